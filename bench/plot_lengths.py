"""plot_lengths.py SURVEY.json OUT.svg: draws what `gpuship_bench --only survey --json` printed."""

import json
import re
import sys
from pathlib import Path

from matplotlib import pyplot

survey = json.loads(Path(sys.argv[1]).read_text())
pyplot.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "gpuship"})
figure, plots = pyplot.subplots(2, sharex=True, figsize=(9, 6), layout="constrained")


def family(length: int) -> str:
    if length & (length - 1) == 0:
        return "powers of two"
    for prime in (2, 3, 5, 7, 11, 13):
        while length % prime == 0:
            length //= prime
    return "factors up to 13" if length == 1 else "a larger prime factor"


for plot, kind in zip(plots, ("C2C", "R2C"), strict=True):
    ratios = {
        int(found[1]): row["ratio"]
        for row in survey["rows"]
        if (found := re.fullmatch(rf"Float {kind} of (\d+)", row["work"]))
    }
    plot.axhline(1, color="gray", linewidth=1)
    styles = {"powers of two": "o-", "factors up to 13": "s", "a larger prime factor": "^"}
    for name, style in styles.items():
        lengths = [length for length in ratios if family(length) == name]
        plot.loglog(lengths, [ratios[length] for length in lengths], style, label=name, ms=4)
    plot.set_yticks([0.5, 1, 2, 4, 8], ["0.5", "1", "2", "4", "8"])
    plot.minorticks_off()
    plot.set_ylabel(f"Float {kind}: time over cuFFT's")
plots[0].set_title(f"The built-in FFT on 2^26 points; lower is faster. {survey['machine']}")
plots[0].legend()
plots[1].set_xlabel("Length")
figure.savefig(sys.argv[2], metadata={"Date": None})
