"""Times ``pucore compare`` on a mixed-type file, beside pandas and boosted trees, and as it grows.

Each run is a process of its own, whose start-up counts. Needs a Unix, to read peak memory.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit

_BLOCK = 50_000  # written in blocks, since a child's peak memory starts from its parent's
_COMMAND = "import sys, pucore.cli; sys.exit(pucore.cli.main())"
_FIRST_RANKING = """
import sys, time, pucore
from pucore.comparison.run import run_comparison
from pucore.preparation.problem import prepare
from pucore.preparation.settings import ComparisonSettings
from pucore.comparison.preview import first_ranking
problem = prepare(pucore.read_table(sys.argv[1]), ComparisonSettings(label="label", positive="yes"))
start = time.perf_counter()
first_ranking(problem, 8)
first = time.perf_counter() - start
run_comparison(problem)
print(f"{first:.2f} s, or {first / (time.perf_counter() - start):.0%} of the wait")
"""
_FRAME = """
import sys, timeit, pandas as pd, pucore
frame = pd.read_csv(sys.argv[1], parse_dates=["joined"]).drop(columns=["id", "amount", "comment"])
works = lambda: pucore.read_table(frame), frame.to_csv
taking, writing = (min(timeit.repeat(work, number=1, repeat=3)) for work in works)
print(f"{taking:.2f} s, or {taking / writing:.0%} of writing it as CSV")
"""
_BOOSTING = """
import sys, pandas as pd
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.model_selection import cross_val_predict
table = pd.read_csv(sys.argv[1], parse_dates=["joined"])
X = table.drop(columns=["id", "comment", "label"])
X["amount"] = X["amount"].str.replace("[$,]", "", regex=True).astype(float)
X["joined"] = X["joined"].astype("int64")
X = X.astype({name: "category" for name in X if name.startswith("group")})
model, s = HistGradientBoostingClassifier(random_state=0), table["label"] == "yes"
table["score"] = cross_val_predict(model, X, s, method="predict_proba")[:, 1]
table.to_csv(sys.argv[2], index=False)
"""


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu_seconds: float
    megabytes: float


def make_rows(start: int, n: int, columns: int = 30) -> pd.DataFrame:
    """30 columns: an id, 17 numbers, an amount, a date, 8 categories, free text and the label.

    Any further ``columns`` are noise.
    """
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
    noise = pd.DataFrame(rng.normal(size=(n, columns - 30)).round(3)).add_prefix("noise_")
    return frame.join(noise).assign(label=np.where(s, "yes", ""))


def cost_of(*words: str) -> tuple[Cost, bytes]:
    """Run Python on one thread for each numeric library, so that none spins while it waits."""
    with tempfile.TemporaryFile() as output:
        began, threads = time.perf_counter(), os.environ | {"OMP_NUM_THREADS": "1"}
        process = subprocess.Popen([sys.executable, "-c", *words], stdout=output, env=threads)
        _, status, usage = os.wait4(process.pid, 0)
        seconds, unit = time.perf_counter() - began, 2**20 if sys.platform == "darwin" else 2**10
        if status:
            raise SystemExit(f"This run failed: {words}")
        output.seek(0)
        return Cost(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / unit), output.read()


@contextmanager
def table_file(rows: int, columns: int = 30) -> Iterator[str]:
    with tempfile.TemporaryDirectory() as folder:
        file, size = Path(folder, "table.csv"), _BLOCK * 30 // columns
        for start in range(0, rows, size):
            block = make_rows(start, min(size, rows - start), columns)
            block.to_csv(file, mode="a", header=start == 0, index=False)
        yield str(file)


def screened(file: str) -> Cost:
    options = ["--label", "label", "--positive", "yes", "--find", "--out", f"{file}.sheet.csv"]
    return cost_of(_COMMAND, "review", file, *options)[0]


def compared(file: str, *more: str) -> Cost:
    options = ["--label", "label", "--positive", "yes", "--scores", f"{file}.out", "--json"]
    cost, output = cost_of(_COMMAND, "compare", file, *options, *more)
    if any(method["error"] for method in json.loads(output)["methods"]):
        raise SystemExit("A method failed.")
    return cost


def say(work: str, cost: Cost, base: Cost) -> None:
    time, memory = cost.cpu_seconds / base.cpu_seconds, cost.megabytes / base.megabytes
    figures = f"{cost.seconds:6.2f} s, {cost.cpu_seconds:6.2f} CPU s ({time:5.2f}×)"
    print(f"{work:<36}{figures}, {cost.megabytes:6.0f} MB ({memory:.2f}×)", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=100_000, help="default: %(default)s")
    parser.add_argument("--quick", action="store_true", help="skip the larger tables")
    arguments = parser.parse_args()
    say("import pandas, sklearn", base := cost_of("import pandas, sklearn")[0], base)
    say("pucore --help", cost_of(_COMMAND, "--help")[0], base)
    with table_file(rows := arguments.rows) as file:
        say("pandas and boosted trees", base := cost_of(_BOOSTING, file, f"{file}.out")[0], base)
        say(f"compare, {rows:,} × 30", ours := compared(file), base)
        say("review --find, against that", screened(file), ours)
        print("The page's first ranking:", cost_of(_FIRST_RANKING, file)[1].decode().strip())
        print("Taking a DataFrame:", cost_of(_FRAME, file)[1].decode().strip())
        if arguments.quick:
            return
        say("with --all-rows", compared(file, "--all-rows"), base)
    print("The rest are against that run of compare.")
    for size in ((rows, 100), (rows, 190), (rows, 300), (10 * rows, 30)):
        with table_file(*size) as file:
            say("compare, {:,} × {}".format(*size), compared(file), ours)


if __name__ == "__main__":
    main()
