"""plot_lengths.py LENGTHS.json OUT.svg: draws what `gpuship_bench --only lengths --json` prints."""

import json
import math
import re
import sys
from collections import defaultdict
from pathlib import Path

from matplotlib import pyplot

MARKERS = {
    "factors up to 7": "o",
    "factors up to 31": "s",
    "a larger prime factor": "^",
    "two or three dimensions": "D",
}
TITLES = ("Float C2C", "Float R2C", "Float C2R", "Double")


def family(sides: list[int]) -> str:
    if len(sides) > 1:
        return "two or three dimensions"
    rest = sides[0]
    for factor in range(2, 32):
        while rest % factor == 0:
            rest //= factor
        if rest == 1:
            return "factors up to 7" if factor <= 7 else "factors up to 31"
    return "a larger prime factor"


results = json.loads(Path(sys.argv[1]).read_text())
dots: dict[tuple[str, str], list[tuple[int, float]]] = defaultdict(list)
for row in results["rows"]:
    found = re.fullmatch(r"(Float \w+|Double)(?: \w+)? of ([\dx]+)", row["work"])
    if found and row.get("met", True):
        sides = [int(side) for side in found[2].split("x")]
        dots[found[1], family(sides)].append((math.prod(sides), row["ratio"]))

pyplot.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "gpuship"})
figure, plots = pyplot.subplots(
    2, 2, sharex=True, sharey=True, figsize=(9, 6), layout="constrained"
)
for plot, title in zip(plots.flat, TITLES, strict=True):
    plot.axhline(1, color="gray", linewidth=1)
    for name, marker in MARKERS.items():
        sizes = [size for size, _ in dots[title, name]]
        plot.loglog(sizes, [ratio for _, ratio in dots[title, name]], marker, label=name, ms=4)
    plot.set_title(title)
for plot in plots.flat:
    plot.set_yticks([0.25, 0.5, 1, 2], ["0.25", "0.5", "1", "2"])
    plot.minorticks_off()
figure.suptitle(f"The built-in FFT on 2^26 points; lower is faster. {results['machine']}")
figure.supxlabel("Points in one transform")
figure.supylabel("Time over cuFFT's")
plots[0, 1].legend(fontsize="small", loc="upper center", ncols=2)
figure.savefig(sys.argv[2], metadata={"Date": None})
