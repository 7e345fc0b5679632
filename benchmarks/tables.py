"""Times ``pucore compare`` from a mixed-type file to its results, at one size and at ten times it.

Each size runs in a process of its own, whose start-up counts. Needs a Unix, to read peak memory.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit

TARGET_SECONDS, TARGET_ROWS, TARGET_GROWTH = 60, 100_000, 12
_BLOCK = 50_000  # written in blocks, since a child's peak memory starts from its parent's
_COMMAND = "import sys, pucore.cli; sys.exit(pucore.cli.main())"


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu_seconds: float
    megabytes: float


def make_rows(start: int, n: int) -> pd.DataFrame:
    """30 columns: an id, 17 numbers, an amount, a date, 8 categories, free text and the label."""
    rng = np.random.default_rng(start)
    y = rng.random(n) < 0.3
    numbers = rng.normal(size=(n, 17)) + np.outer(y, np.linspace(1, 0, 17) ** 2)
    s = y & (rng.random(n) < expit(1.5 * numbers[:, -1] - 0.5))
    numbers[:, :4][rng.random((n, 4)) < 0.05] = np.nan
    frame = pd.DataFrame(numbers.round(3)).add_prefix("measure_")
    frame.insert(0, "id", [f"{number:08d}" for number in range(start, start + n)])
    frame["amount"] = [f"${amount:,.2f}" for amount in rng.lognormal(7 + 0.3 * y)]
    frame["joined"] = np.datetime64("2015-01-01") + rng.integers(3650, size=n)
    for j, levels in enumerate([2, 2, 2, 3, 4, 5, 8, 12]):
        level = np.minimum(rng.integers(levels, size=n) + (y & (rng.random(n) < 0.2)), levels - 1)
        frame[f"group_{j}"] = np.array([f"kind {k}" for k in range(levels)])[level]
    frame["comment"] = [f"called, see ticket {k}" for k in rng.integers(10**8, size=n)]
    frame["label"] = np.where(s, "yes", "")
    return frame


def measure(rows: int) -> Cost:
    with tempfile.TemporaryDirectory() as folder:
        file, result = Path(folder, "table.csv"), Path(folder, "result.json")
        for start in range(0, rows, _BLOCK):
            block = make_rows(start, min(_BLOCK, rows - start))
            block.to_csv(file, mode="a", header=start == 0, index=False)
        options = [
            "--label",
            "label",
            "--positive",
            "yes",
            "--scores",
            f"{folder}/out.csv",
            "--json",
        ]
        began = time.perf_counter()
        with result.open("wb") as output:
            command = [sys.executable, "-c", _COMMAND, "compare", str(file), *options]
            process = subprocess.Popen(command, stdout=output)
            _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - began
        if status or any(m["error"] for m in json.loads(result.read_bytes())["methods"]):
            raise SystemExit(f"The comparison of {rows:,} rows failed.")
    unit = 2**20 if sys.platform == "darwin" else 2**10
    return Cost(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / unit)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=TARGET_ROWS, help="default: %(default)s")
    parser.add_argument("--quick", action="store_true", help="skip the run of ten times the rows")
    arguments = parser.parse_args()
    print(f"{'rows':>10} {'seconds':>8} {'CPU s':>8} {'peak MB':>8}")
    costs = []
    for rows in [arguments.rows] if arguments.quick else [arguments.rows, 10 * arguments.rows]:
        costs.append(cost := measure(rows))
        figures = f"{cost.seconds:8.1f} {cost.cpu_seconds:8.1f} {cost.megabytes:8.0f}"
        print(f"{rows:10,} {figures}", flush=True)
    print(f"Target: under {TARGET_SECONDS} s for {TARGET_ROWS:,} rows on two cores.")
    if not arguments.quick:
        small, large = costs
        print(
            f"Ten times the rows took {large.seconds / small.seconds:.1f}× the time and "
            f"{large.megabytes / small.megabytes:.1f}× the memory (target: {TARGET_GROWTH}×)."
        )


if __name__ == "__main__":
    main()
