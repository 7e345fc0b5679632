"""Literature reviews to screen, and the rules that screening is compared with."""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import hypergeom
from sklearn.feature_extraction.text import TfidfVectorizer

from pucore._core.arrays import Array

TUNING = ("bannach-brown", "nagtegaal", "cohen-2006-ace", "cohen-2006-calcium")


@dataclass(frozen=True, eq=False)
class Papers:
    """A review's records ``X``, of which those marked in ``s`` are known at the start."""

    data: str
    labeling: str
    seed: int
    X: pd.DataFrame
    y: Array
    s: Array


def literature(data: Path, repeats: int = 1) -> Iterator[Papers]:
    """Each review from 5 and 10 known papers: random ones, or one and those most like it."""
    for path in sorted((data / "screening").glob("*.csv.gz")):
        table, name = pd.read_csv(path), path.name.removesuffix(".csv.gz")
        X, y = table[["title", "abstract"]].fillna(""), table["label"].to_numpy()
        positives = np.flatnonzero(y)
        words = TfidfVectorizer().fit_transform(X["title"] + " " + X["abstract"])[positives]
        for known, alike, repeat in product((5, 10), (False, True), range(repeats)):
            seed = zlib.crc32(f"{name} {known} {alike} {repeat}".encode()) % 2**31
            order = np.random.default_rng(seed).permutation(len(positives))
            if alike:
                order = np.argsort(-(words @ words[order[0]].T).toarray().ravel())
            s = np.isin(np.arange(len(y)), positives[order[:known]]).astype(np.int64)
            yield Papers(name, "alike" if alike else "random", seed, X, y, s)


def asreview_order(case: Papers, batch: int) -> Array:
    """The classes in the order that ASReview's default asks, from random rows until it has a no."""
    from asreview import ActiveLearningCycle
    from asreview.models.models import get_ai_config

    cycle = ActiveLearningCycle.from_meta(get_ai_config()["value"])
    X, known = cycle.transform(case.X), np.flatnonzero(case.s).tolist()
    rng = np.random.default_rng(case.seed)
    while case.y[known].all():
        known.append(rng.choice(np.setdiff1d(np.arange(len(case.y)), known)))
    while case.y[known].sum() < case.y.sum():
        cycle.fit(X[known], case.y[known])
        left = np.setdiff1d(np.arange(len(case.y)), known)
        known += left[cycle.rank(X[left])[:batch]].tolist()
    return case.y[known[case.s.sum() :]]


def hypergeometric_stop(found: Array, rows: int, labeled: int, recall: float, step: int) -> int:
    """When the test of Callaghan and Müller-Hansen (2020) stops, on classes in the order asked.

    It takes each last stretch of the checks for a random sample of the rows that were left then.
    """
    for n in range(step, len(found), step):
        last = np.arange(1, n + 1)
        in_last, known = np.cumsum(found[:n][::-1]), labeled + found[:n].sum()
        too_many = np.floor(known / recall + 1e-9) + 1 - known + in_last
        if too_many[0] - in_last[0] > rows - n:
            return n
        if hypergeom.cdf(in_last, rows - n + last, too_many, last).min() < 0.05:
            return n
    return len(found)
