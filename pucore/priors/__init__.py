"""Estimates the class prior α = P(y=1) from positive and unlabeled rows alone.

Begin with :func:`estimate_prior`; each estimator has a file. All assume uniform labeling and some
region that holds only positives. Overlapping classes push the estimate up, and labeling bias
usually pushes it down.
"""

import numpy as np
from numpy.typing import ArrayLike

from pucore._core.arrays import Matrix, Seed, as_binary, check_rows, make_rng
from pucore._core.errors import InputError, check_choice
from pucore._core.scaling import Scaler
from pucore.priors.bbe import bbe
from pucore.priors.km2 import km2
from pucore.priors.tice import tice

# Each maps scaled rows and their labels to the share of positives among the unlabeled rows.
PRIOR_ESTIMATORS = {"bbe": bbe, "tice": tice, "km2": km2}


def estimate_prior(
    X: Matrix,
    s: ArrayLike,
    estimator: str = "bbe",
    *,
    case_control: bool = False,
    random_state: Seed = None,
) -> float:
    """Estimate P(y=1) with "bbe", "tice" or "km2". The result lies strictly between 0 and 1.

    ``case_control`` says that the unlabeled rows are a sample of the whole population and that
    the labeled rows were collected separately. Otherwise all rows form one sample.

    Examples
    --------
    >>> X, y = pucore.make_gaussians(2000, random_state=0)  # half of the rows are positive
    >>> s = pucore.label_positives(X, y, random_state=0).s
    >>> round(pucore.estimate_prior(X, s, random_state=0), 1)
    0.5
    """
    share_of_unlabeled = PRIOR_ESTIMATORS[check_choice("estimator", estimator, PRIOR_ESTIMATORS)]
    X, s = check_rows(X, s)
    labels = as_binary(s, "a labeled positive")
    if labels.min() == labels.max():
        raise InputError("Estimating the prior needs some labeled rows and some unlabeled rows.")
    share = share_of_unlabeled(Scaler.fit(X)(X), labels, make_rng(random_state))
    share = float(np.clip(share, 0.001, 0.99))
    return share if case_control else float(labels.mean() + (1 - labels.mean()) * share)
