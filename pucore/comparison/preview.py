"""A first ranking, to look at while the comparison runs."""

import numpy as np
import pandas as pd

from pucore._core.wording import unused_name
from pucore.experiments.trial import run_trial
from pucore.preparation.problem import Problem
from pucore.preparation.samples import subsample_rows, table_sample


def first_ranking(problem: Problem, top: int) -> pd.DataFrame | None:
    """The top unlabeled rows by one fit of the naive classifier; None in a simulation."""
    left = np.flatnonzero(problem.review.unlabeled & ~problem.review.checked)
    if problem.settings.simulate or not len(left):
        return None
    sample, _ = table_sample(problem, subsample_rows(problem, np.arange(len(problem.marked))), left)
    if (scores := run_trial("naive", sample).held_out) is None:
        return None
    rows = left[np.argsort(-scores.chance, kind="stable")[:top]]
    shown = problem.table.cells.iloc[rows].reset_index(drop=True)
    shown.insert(0, unused_name("row", set(shown.columns)), problem.table.numbers[rows])
    return shown
