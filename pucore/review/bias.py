"""Whether labeling is biased: do the positives that a review found resemble the labeled ones?"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.special import ndtri
from scipy.stats import rankdata

from pucore._core.arrays import Array, Matrix
from pucore._core.interrupt import checkpoint
from pucore._core.wording import counted
from pucore.metrics.significance import LEVEL, BiasCheck, p_text
from pucore.review.count import design_weights
from pucore.review.verdicts import Review

_SHUFFLES, _AT_ONCE = 4000, 500
_MOST_LABELED, _FEWEST_TO_COMPARE = 2000, 10


@dataclass(frozen=True)
class MeasuredBias(BiasCheck):
    """``contrasts`` says by how many standard errors each column is higher among the missed.

    ``telling`` holds the columns whose contrast is beyond chance, allowing for their number.
    """

    contrasts: tuple[float, ...] = ()
    telling: tuple[int, ...] = ()


def measure_bias(
    Z: Matrix, g: Array, review: Review, rng: np.random.Generator, groups: Array | None = None
) -> MeasuredBias:
    """Under uniform labeling, labeled and hidden positives have one distribution. Test that.

    Two permutation tests on mean ranks share the level. Any bias gives the hidden positives a
    lower held-out chance of a label ``g``; bias by a column makes that column differ most. The rows
    of one of ``groups`` are shuffled as one.
    """
    weights = design_weights(review)
    found = np.flatnonzero((review.verdicts == 1) & (weights > 0))
    if not len(found):
        message = "The random checks found no hidden positive, so bias cannot be tested yet."
        return MeasuredBias(1.0, False, message)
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

    seen, lower, farther = contrast @ ranks, 0, np.zeros(columns.shape[1])
    for _ in range(_SHUFFLES // _AT_ONCE):
        checkpoint()
        shuffled = rng.permuted(np.tile(contrast, (_AT_ONCE, 1)), axis=1) @ ranks
        lower += np.sum(shuffled[:, 0] <= seen[0] + 1e-9)
        farthest = np.abs(shuffled[:, 1:]).max(axis=1, keepdims=True)
        farther += np.sum(farthest >= np.abs(seen[1:]) - 1e-9, axis=0)
    p_values = (1 + np.append(lower, farther)) / (1 + _SHUFFLES)
    p_value = float(min(2 * p_values.min(), 1))

    basis = f"the {counted(len(found), 'hidden positive')} that the random checks found"
    if p_value < LEVEL:
        message = (
            f"The labeling is biased: the labeled rows are unlike {basis} ({p_text(p_value)})."
        )
    else:
        message = (
            f"No bias shows: the labeled rows cannot be told from {basis} ({p_text(p_value)}). "
            "More checks could still reveal one."
        )
    telling = [j for j in np.argsort(-np.abs(seen[1:])).tolist() if p_values[1 + j] < LEVEL]
    return MeasuredBias(p_value, p_value < LEVEL, message, tuple(seen[1:].tolist()), tuple(telling))


def find_contrasts(X: Array, review: Review) -> list[tuple[int, float]]:
    """The columns whose ranks differ beyond chance between the finds and the labeled rows.

    Each comes with how many standard errors it is higher among the finds, the largest first. The
    comparison is fair only once most positives are found, since the clearest are found first.
    """
    found, labeled = review.verdicts == 1, review.first_labeled
    if min(found.sum(), labeled.sum()) < _FEWEST_TO_COMPARE or not X.shape[1]:
        return []
    ranks, side = rankdata(X[found | labeled], axis=0), found[found | labeled]
    error = np.maximum(ranks.std(axis=0), 1e-9) * np.sqrt(1 / side.sum() + 1 / np.sum(~side))
    z = (ranks[side].mean(axis=0) - ranks[~side].mean(axis=0)) / error
    beyond = -ndtri(LEVEL / 2 / X.shape[1])
    return [(j, float(z[j])) for j in np.argsort(-np.abs(z)).tolist() if abs(z[j]) > beyond]
