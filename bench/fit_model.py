"""fit_model.py TIMES.csv...: the weights of src/codegen/schedule_model.cpp, from schedules_bench.

They are fitted both to predict the times and to put each pass's fastest schedule first.
"""

import csv
import sys
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import least_squares

Column = NDArray[Any]

# In the order of block_clocks(), with where the search starts.
START = {
    **{"bytes under way": 0.1, "held": 0.1, "threads": 0.1},
    **{"bytes": 1, "mirrored": 0.1, "split": 30, "load pieces": 12, "store pieces": 25},
    **{"load turns": 1, "store turns": 3},
    **{"long code": 0.3, "wide": 0.1, "few threads": 0.1, "issue": 0.7},
    **{"shared": 1, "tables": 1, "loads": 0.5},
    **{"start": 1500, "instruction": 2, "byte": 0.03, "cache": 1},
}


def read_columns(paths: list[str]) -> dict[str, Column]:
    """A file's first line describes its card, so files may come from different cards."""
    rows: list[dict[str, str]] = []
    for path in paths:
        first, *lines = Path(path).read_text().splitlines()
        card = dict(pair.split("=") for pair in first.split())
        rows += [row | card | {"pass": path + row["pass"]} for row in csv.DictReader(lines)]
    numbers = [key for key in rows[0] if key not in ("pass", "radices")]
    columns = {key: np.array([float(row[key]) for row in rows]) for key in numbers}
    return columns | {"pass": np.unique([row["pass"] for row in rows], return_inverse=True)[1]}


def milliseconds(weights: Column, c: dict[str, Column]) -> Column:
    w = dict(zip(START, weights, strict=True))
    words, resident = 1 + c["is_double"], c["resident"]
    crowding = 1 + w["bytes under way"] * resident * c["bytes"] / 2**18
    crowding += w["held"] * c["held"] * words / 64 + w["threads"] * resident * c["threads"] / 1024
    moved = w["bytes"] * c["bytes"] + w["mirrored"] * c["mirrored_bytes"]
    moved += w["split"] * c["split_stores"] + w["load pieces"] * c["load_pieces"]
    moved += w["store pieces"] * c["store_pieces"] + w["load turns"] * c["load_turns"]
    moved += w["store turns"] * c["store_turns"]
    memory = crowding * moved * c["clock_hertz"] * c["multiprocessors"] / c["bytes_per_second"]
    friction = 1 + w["long code"] * c["thread_instructions"] / 2000
    friction += w["wide"] * np.maximum(c["widest"] * words - 64, 0) / 64
    friction += w["few threads"] * 512 / (resident * c["threads"])
    slowness = np.where(words == 2, c["double_slowness"], 1)
    issue = w["issue"] * friction * np.maximum(c["instructions"], c["arithmetic"] * slowness) / 4
    fullness = np.minimum(resident * (c["shared_bytes"] + 1024) / c["card_shared_bytes"], 1)
    cache = w["shared"] * c["shared_turns"] + w["loads"] * c["load_turns"]
    cache += w["tables"] * fullness * c["table_turns"]
    alone = w["start"] + w["instruction"] * c["thread_instructions"]
    alone += w["byte"] * c["bytes"] + w["cache"] * cache
    clocks = np.cbrt(memory**3 + issue**3 + cache**3 + (alone / resident) ** 3)
    clocks = np.maximum(clocks, 1.3 * c["multiprocessors"])
    return np.asarray(1e3 * clocks * c["blocks"] / c["multiprocessors"] / c["clock_hertz"])


def main() -> None:
    columns = read_columns(sys.argv[1:])
    passes, measured = columns["pass"], np.log(columns["measured"])

    def above_least(values: Column) -> Column:
        least = np.full(passes.max() + 1, np.inf)
        np.minimum.at(least, passes, values)
        return np.asarray(values - least[passes])

    def mean_by_pass(values: Column, shares: Column) -> Column:
        return np.bincount(passes, values * shares) / np.bincount(passes, shares)

    loss = above_least(measured)

    def residuals(weights: Column) -> Column:
        predicted = np.log(milliseconds(weights, columns))
        # Slow schedules matter less, and so does an error that all of a pass's share.
        errors = predicted - measured
        errors -= 0.6 * mean_by_pass(errors, np.exp(-2 * loss))[passes]
        chosen = np.exp(-above_least(predicted) / 0.012)
        return np.concatenate([errors * np.exp(-loss), 10 * mean_by_pass(loss, chosen)])

    start = np.array(list(START.values()), float)
    weights = least_squares(
        residuals, start, bounds=(0, np.inf), loss="soft_l1", f_scale=0.06, x_scale=start
    ).x
    for name, weight in zip(START, weights, strict=True):
        print(f"{name}: {weight:.3g}")
    chosen = np.exp(loss[above_least(milliseconds(weights, columns)) == 0])
    print(f"The first choice takes {chosen.mean():.3f}x the fastest, at worst {chosen.max():.2f}x")


main()
