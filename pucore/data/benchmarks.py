"""The public tables of the two papers, read from a folder or downloaded from OpenML."""

import zlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from http.client import HTTPException
from pathlib import Path
from uuid import UUID, uuid4

import numpy as np
import pandas as pd

from pucore._core.arrays import Array
from pucore._core.errors import InputError, check_choice

_ODD = ("1", "3", "5", "7", "9")


@dataclass(frozen=True)
class Origin:
    """Who made a table, its size, and how OpenML's copy names the positive class.

    ``first_digit`` is, for images of digits, OpenML's class for the digit 0.
    """

    credit: str
    openml_id: int
    positive: tuple[str, ...]
    rows: int
    columns: int
    positives: int
    first_digit: int | None = None


BENCHMARKS: Mapping[str, Origin] = {
    "australian": Origin("Ross Quinlan", 40981, ("1",), 690, 14, 307),
    "banknote": Origin("Volker Lohweg", 1462, ("2",), 1372, 4, 610),
    "breast": Origin("William Wolberg and Olvi Mangasarian", 15, ("malignant",), 683, 9, 239),
    "madelon": Origin("Isabelle Guyon", 1485, ("2",), 2000, 500, 1000),
    "phishing": Origin("Rami Mohammad and Lee McCluskey", 4534, ("1",), 11055, 30, 6157),
    "vote": Origin("Congressional Quarterly and Jeff Schlimmer", 56, ("democrat",), 435, 16, 267),
    "usps": Origin("J. J. Hull", 41082, ("2", "4", "6", "8", "10"), 9298, 256, 4422, 1),
    "mnist": Origin("Yann LeCun and Corinna Cortes", 554, _ODD, 70000, 784, 35582, 0),
}


@dataclass(frozen=True)
class Benchmark:
    """A table with true classes. ``digit`` is given for usps and mnist, whose odd digits have y=1.

    Wherever its results are shown, show its :func:`credit_line` too.
    """

    name: str
    X: Array = field(compare=False)
    y: Array = field(compare=False)
    digit: Array | None = field(default=None, compare=False)
    # Identifies the table in a worker's cache. Unlike ``id()``, it survives pickling.
    _token: UUID = field(default_factory=uuid4, init=False, repr=False)


def load_benchmark(name: str, data_dir: str | Path | None = None) -> Benchmark:
    """Read ``NAME.csv.gz`` or ``NAME.csv`` from ``data_dir``, or else fetch the table from OpenML.

    A file has a header, numeric columns and the class, 0 or 1, in a column ``y``; a column
    ``digit`` is not a feature. Any such file in ``data_dir`` loads, the papers' or not. Downloads
    stay in scikit-learn's cache, and none is tried when ``data_dir`` is given.
    """
    if data_dir is None:
        return _download(check_choice("data set", name, BENCHMARKS))
    folder = Path(data_dir).expanduser()
    files = find_tables(folder)
    if name not in files and name in BENCHMARKS:
        raise InputError(f"{folder} has no {name}.csv.gz. Put it there: {_describe_file(name)}.")
    path = files[check_choice("data set", name, {**BENCHMARKS, **files})]
    try:
        frame = pd.read_csv(path)
    except (EOFError, OSError, ValueError, zlib.error) as error:
        raise InputError(f"{path} is not a readable CSV file ({error}). Replace it.") from error
    return _from_frame(name, frame, str(path))


def find_tables(data_dir: str | Path) -> dict[str, Path]:
    """The CSV files in a folder, by the name that loads them."""
    folder = Path(data_dir).expanduser()
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder. Name the folder that holds the tables.")
    found = {
        path.name.removesuffix(suffix): path
        for suffix in (".csv", ".csv.gz")  # if there are both, the later one is kept
        for path in folder.glob(f"*{suffix}")
    }
    return dict(sorted(found.items()))


def credit_line(names: Iterable[str]) -> str:
    """One sentence that credits the public tables among ``names``, or "" if there are none."""
    credits = [f"{name} by {BENCHMARKS[name].credit}" for name in names if name in BENCHMARKS]
    return f"Data: {'; '.join(credits)}." if credits else ""


def _describe_file(name: str) -> str:
    source = BENCHMARKS[name]
    digit = "" if source.first_digit is None else ", a column `digit`"
    return (
        f"a gzipped CSV with a header, {source.rows:,} rows, {source.columns} numeric columns"
        f"{digit} and a last column `y` of 0 or 1 (OpenML data set {source.openml_id})"
    )


def _from_frame(name: str, frame: pd.DataFrame, origin: str) -> Benchmark:
    if "y" not in frame or set(frame["y"].unique()) != {0, 1}:
        raise InputError(f"{origin} needs a column `y` that holds the classes 0 and 1, both.")
    features = frame.drop(columns=["y", "digit"], errors="ignore")
    text = features.select_dtypes(exclude=["number", "bool"]).columns
    if len(text) or features.empty:
        cause = f"its column {text[0]!r} holds text" if len(text) else "it has none"
        raise InputError(f"{origin} needs numeric feature columns, but {cause}.")
    X = np.ascontiguousarray(features.to_numpy(dtype=float))
    if not np.isfinite(X).all():
        raise InputError(f"{origin} has blank or infinite cells. Fill them in or drop those rows.")
    digit = frame["digit"].to_numpy() if "digit" in frame else None
    source = BENCHMARKS.get(name)
    if source and source.first_digit is not None and digit is None:
        raise InputError(f"{origin} has no column `digit`. It should be {_describe_file(name)}.")
    return Benchmark(name, X, frame["y"].to_numpy(np.int64), digit)


def _download(name: str) -> Benchmark:
    from sklearn import datasets  # slow to import, and needed only here

    source = BENCHMARKS[name]
    remedy = f"Put {name}.csv.gz in a folder and pass that as --data-dir: {_describe_file(name)}."
    try:
        fetched = datasets.fetch_openml(
            data_id=source.openml_id, as_frame=True, n_retries=1, parser="liac-arff"
        )  # pandas' parser fails on numeric class names
    except (HTTPException, OSError, ValueError) as error:
        raise InputError(f"Could not download {name} ({error}). {remedy}") from error
    frame = fetched.data.astype(object)
    if name == "vote":
        frame = frame.map(lambda cell: {"y": 1, "n": -1}.get(cell, 0))
    classes = fetched.target.astype(str)
    frame = frame.apply(pd.to_numeric, errors="coerce")
    frame["y"] = classes.isin(source.positive).astype(int)
    if source.first_digit is not None:
        frame["digit"] = pd.to_numeric(classes) - source.first_digit
    # breast has rows with a blank cell, and madelon's validation rows follow the paper's 2,000.
    table = _from_frame(name, frame.dropna().head(source.rows), f"OpenML's {name}")
    if (*table.X.shape, table.y.sum()) != (source.rows, source.columns, source.positives):
        raise InputError(
            f"OpenML's {name} has {len(table.X):,} rows, {table.X.shape[1]} columns and "
            f"{table.y.sum():,} positives, so it is not the papers' table. {remedy}"
        )
    return table
