"""The time and extra memory of ``lbe-lf`` on tall tables, beside one logistic regression."""

import argparse
import time
import tracemalloc
from typing import Any

import pandas as pd
from sklearn.linear_model import LogisticRegression

import pucore
from benchmarks.lbe_accuracy import show
from benchmarks.lbe_cases import Blob, blob


def seconds(model: Any, data: Blob) -> float:
    """The quicker of two fits."""
    times = []
    for _ in range(2):
        start = time.perf_counter()
        model.fit(data.X, data.s)
        times.append(time.perf_counter() - start)
    return min(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, nargs="+", default=[100_000, 300_000, 1_000_000])
    found = {}
    for rows in parser.parse_args().rows:
        data, model = blob(rows, seed=0, columns=20), pucore.LBEClassifier(random_state=0)
        ours, theirs = seconds(model, data), seconds(LogisticRegression(), data)
        tracemalloc.start()
        model.fit(data.X, data.s)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        found[f"{rows:,} × 20"] = {
            "lbe-lf, s": ours,
            "LogisticRegression, s": theirs,
            "Ratio": ours / theirs,
            "Extra memory over the data's": peak / data.X.nbytes,
        }
    show("lbe-lf on tall tables", pd.DataFrame(found).T.rename_axis("Size"))


if __name__ == "__main__":
    main()
