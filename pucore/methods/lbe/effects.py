"""Bootstrap intervals for the class prior and for each column's effect on h and on η."""

from dataclasses import dataclass
from itertools import count, islice

import numpy as np
from numpy.typing import ArrayLike

from pucore._core.arrays import Matrix, Seed, as_binary, make_rng
from pucore._core.errors import InputError, check_count, check_number
from pucore.methods.lbe.linear import LBEClassifier
from pucore.methods.lbe.search import search_size
from pucore.metrics.estimate import Interval

_WIDE = 100  # to save time, a resample is no larger than the search sample for this many columns


@dataclass(frozen=True)
class Effects:
    """The class prior, and for each column the change in log-odds for one standard deviation.

    ``posterior`` holds the effects on h and ``propensity`` those on η.
    """

    class_prior: Interval
    posterior: tuple[Interval, ...]
    propensity: tuple[Interval, ...]


def bootstrap_effects(
    model: LBEClassifier,
    X: Matrix,
    s: ArrayLike,
    *,
    n_resamples: int = 100,
    level: float = 0.95,
    random_state: Seed = None,
) -> Effects:
    """Refit a fitted ``lbe-lf`` to resamples of the rows that it was fitted to.

    The intervals show sampling error only. They take the model's orientation and its logistic form
    as given, and a prior that the user gave has no interval. If the model held η uniform, η's
    effects mean nothing. A large table is resampled at a smaller size, and the spread is scaled
    down to match.

    Examples
    --------
    >>> X, y = pucore.make_gaussians(200, random_state=0)
    >>> s = pucore.label_positives(X, y, "sideways", random_state=0).s
    >>> effects = pucore.bootstrap_effects(pucore.LBEClassifier().fit(X, s), X, s, n_resamples=39)
    >>> effects.propensity[1].low > 0  # a high second column makes a label likelier
    True
    """
    if not isinstance(model, LBEClassifier):
        raise InputError(f"Effects need a fitted lbe-lf model; got {type(model).__name__}.")
    n_resamples = check_count("n_resamples", n_resamples, 10)
    tail = (1 - check_number("level", level, 0, 1, ends="()")) / 2
    labels = as_binary(s, "a labeled positive")
    if labels.ndim != 1 or labels.min() == labels.max():
        raise InputError("s must be the labels that the model was fitted to, one for each row.")
    rng = make_rng(random_state)
    size = search_size(labels, columns=_WIDE)

    resamples = (rng.integers(len(labels), size=size) for _ in count())
    usable = islice((rows for rows in resamples if 0 < labels[rows].sum() < size), n_resamples)
    draws = [np.append(prior, theta[:, :-1]) for theta, prior in model.refits(X, labels, usable)]
    estimate = np.append(model.class_prior_, model.standardized_coef_[:, :-1])
    # This kind of quantile keeps the nominal level with few resamples.
    low, middle, high = np.quantile(draws, [tail, 0.5, 1 - tail], axis=0, method="weibull")
    if size < len(labels):
        shrink = np.sqrt(size / len(labels))
        low, high = estimate + shrink * (low - middle), estimate + shrink * (high - middle)
    if model.class_prior is not None:
        low[0] = high[0] = estimate[0]
    ends = np.column_stack([estimate, np.minimum(low, estimate), np.maximum(high, estimate)])
    prior_interval, *columns = (Interval(*row) for row in ends.tolist())
    half = model.n_features_in_
    return Effects(prior_interval, tuple(columns[:half]), tuple(columns[half:]))
