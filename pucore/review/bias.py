"""Whether labeling is biased: do the positives that a review found resemble the labeled ones?"""

import numpy as np
from scipy import sparse
from scipy.stats import rankdata

from pucore._core.arrays import Array, Matrix
from pucore._core.interrupt import checkpoint
from pucore._core.wording import counted
from pucore.metrics.significance import LEVEL, BiasCheck, p_text
from pucore.review.count import design_weights
from pucore.review.view import Review

_SHUFFLES, _AT_ONCE = 4000, 500
_MOST_LABELED = 2000


def measure_bias(
    Z: Matrix, g: Array, review: Review, rng: np.random.Generator, groups: Array | None = None
) -> BiasCheck:
    """Under uniform labeling, labeled and hidden positives have one distribution. Test that.

    Two permutation tests on mean ranks share the level. Any bias gives the hidden positives a
    lower held-out chance of a label ``g``; bias by a column makes that column differ most. The rows
    of one of ``groups`` are shuffled as one.
    """
    weights = design_weights(review)
    found = np.flatnonzero((review.verdicts == 1) & (weights > 0))
    if not len(found):
        message = "The random checks found no hidden positive, so bias cannot be tested yet."
        return BiasCheck(1.0, False, message)
    labeled = rng.permutation(np.flatnonzero(review.first_labeled))[:_MOST_LABELED]
    rows = np.append(labeled, found)
    columns = Z[rows].toarray() if sparse.issparse(Z) else Z[rows]
    ranks = rankdata(np.column_stack([g[rows], columns]), axis=0)
    contrast = np.append(
        np.full(len(labeled), -1 / len(labeled)), weights[found] / weights[found].sum()
    )
    if groups is not None:
        unit = np.unique(2 * groups[rows] + (contrast > 0), return_inverse=True)[1]
        sums = sparse.csr_array((contrast, (unit, np.arange(len(rows))))) @ ranks
        contrast = np.bincount(unit, contrast)
        ranks = sums / contrast[:, None]
    ranks = (ranks - ranks.mean(axis=0)) / np.maximum(ranks.std(axis=0), 1e-9)
    contrast /= np.linalg.norm(contrast)

    seen, lower, farther = contrast @ ranks, 0, 0
    for _ in range(_SHUFFLES // _AT_ONCE):
        checkpoint()
        shuffled = rng.permuted(np.tile(contrast, (_AT_ONCE, 1)), axis=1) @ ranks
        lower += np.sum(shuffled[:, 0] <= seen[0] + 1e-9)
        farther += np.sum(np.abs(shuffled[:, 1:]).max(axis=1) >= np.abs(seen[1:]).max() - 1e-9)
    p_value = float(min(2 * (1 + min(lower, farther)) / (1 + _SHUFFLES), 1))

    positives = counted(len(found), "hidden positive")
    basis = f"the {positives} that the random checks found ({p_text(p_value)})"
    if p_value < LEVEL:
        message = f"The labeling is biased: the labeled rows are unlike {basis}."
    else:
        message = (
            f"No bias shows: the labeled rows cannot be told from {basis}. More checks could still "
            "reveal one."
        )
    return BiasCheck(p_value, p_value < LEVEL, message)
