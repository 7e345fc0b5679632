"""Makes rows from a second file look like the table's own, so that no model learns their source."""

import numpy as np
import pandas as pd
from scipy.stats import fisher_exact

from pucore._core.arrays import Array
from pucore.tables.words import without_other_words

_MOST_DIGITS, _BEYOND_CHANCE = 7, 0.01


def disguise_added_rows(
    features: pd.DataFrame, added: Array, peers: Array, seed: int
) -> tuple[pd.DataFrame, list[str]]:
    """Rewrite the rows marked ``added`` in the style of the other rows, which stay unchanged.

    Added numbers are rounded as the others are, and words that only added rows have are dropped. A
    value unlike any in the table is replaced by a random one from its column. If added rows are
    blank more or less often than the rows ``peers``, each copies the blanks of a random peer. Also
    returns the columns in which most added values were replaced.
    """
    rng, features, replaced = np.random.default_rng(seed), features.copy(), []
    peer = rng.choice(np.flatnonzero(peers), len(added))
    for name, values in features.items():
        numeric, categorical = values.dtype.kind == "f", values.dtype == "category"
        blank = (values.isna() if numeric else values == "").to_numpy()
        if (own := values[~added & ~blank]).empty:
            continue
        counts = [np.bincount(blank[rows], minlength=2) for rows in (added, peers)]
        unlike = blank.any() and fisher_exact(counts).pvalue < _BEYOND_CHANCE
        if numeric:
            values = values.mask(added, _rounded_like(own, values, rng))
            outside = ~values.between(own.min(), own.max()).to_numpy() & ~blank
            foreign = outside & (2 * outside.sum() > (added & ~blank).sum())  # only if most are
        elif categorical:
            foreign = ~values.isin(own.unique()).to_numpy() & ~blank
        else:
            values = values.mask(added, without_other_words(values[added], own))
            foreign = np.zeros_like(blank)
        if unlike and (numeric or categorical):
            foreign = foreign | (added & blank)
        if foreign.any():
            if foreign[added].mean() > 0.5:
                replaced.append(str(name))
            values = values.mask(foreign, rng.choice(own.to_numpy(), len(values)))
        if unlike and (to_blank := added & blank[peer]).any():
            values = values.mask(to_blank, np.nan if numeric else "")
        features[name] = values.cat.remove_unused_categories() if categorical else values
    return features, replaced


def _rounded_like(own: pd.Series, values: pd.Series, rng: np.random.Generator) -> pd.Series:
    """Round to as many digits as ``own`` has, at random, since a rule would favour some digits."""
    for digits in range(_MOST_DIGITS):
        if own.round(digits).equals(own):
            return (values + rng.uniform(-0.499, 0.499, len(values)) / 10**digits).round(digits)
    return values
