"""Draws a stratified random sample of unlabeled rows to check."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit

from pucore._core.arrays import Array, Matrix, Seed, as_binary, check_rows, draw_seed, make_rng
from pucore._core.errors import InputError, check_count
from pucore._core.folds import group_codes
from pucore._core.scaling import Scaler
from pucore._core.trees import LabelForest
from pucore.review.view import NO, UNSURE, YES, Check, Design, Review, check_review

STRATA = 10
NONE_LEFT = "Every unlabeled row has been drawn or checked already, so none is left."


@dataclass(frozen=True, eq=False)
class ReviewSample:
    """Unlabeled rows to check, and the ``earlier`` verdicts that theirs will pool with.

    ``resemblance`` is each stratum's mean chance of a label, from which forecasts are made.
    """

    design: Design
    checks: tuple[Check, ...] = field(repr=False)
    earlier: Review = field(repr=False)
    resemblance: Array = field(repr=False)

    @property
    def rows(self) -> Array:
        """Their positions in X, in the order in which to check them. Stop wherever you like."""
        return np.array([check.row for check in self.checks if not check.carried], dtype=np.int64)

    def first(self, n: int) -> "ReviewSample":
        """The sample that asking for only ``n`` rows would have given."""
        fresh = [place for place, check in enumerate(self.checks) if not check.carried][:n]
        return replace(
            self, checks=self.checks[: fresh[-1] + 1] if len(fresh) == n else self.checks
        )

    def answered(self, verdicts: ArrayLike) -> Review:
        """The review, given 1, 0 or NaN (unsure, or not checked) for each of ``rows``."""
        rows = self.rows
        wanted = f"verdicts must hold 1, 0 or NaN for each of the {len(rows):,} rows drawn"
        try:
            values = np.asarray(verdicts, dtype=float)
        except (TypeError, ValueError) as error:
            raise InputError(f"{wanted}, and no text.") from error
        if values.shape != rows.shape:
            raise InputError(f"{wanted}; got the shape {values.shape}.")
        if len(odd := values[~np.isnan(values) & (values != 0) & (values != 1)]):
            raise InputError(f"{wanted}; got {odd[0]:g}.")
        done = np.trim_zeros(~np.isnan(values), "b")  # a NaN after the last verdict is not reached
        words = np.select([values == 1, values == 0], [YES, NO], UNSURE)[: len(done)]
        answers = dict(zip(rows.tolist(), words.tolist(), strict=False))
        return self.earlier.with_checks(self.checks).with_answers(answers)


def draw_review(
    X: Matrix,
    s: ArrayLike,
    n: int = 100,
    random_state: Seed = None,
    *,
    earlier: Review | None = None,
    negatives: ArrayLike | None = None,
    groups: ArrayLike | None = None,
) -> ReviewSample:
    """Draw ``n`` unlabeled rows at random, for someone to check; all of them if there are fewer.

    The rows are cut into strata by how much they resemble the labeled ones. Those that do are
    drawn more often, and every estimate from the review is weighted to correct for that.

    Parameters
    ----------
    earlier : a review of the same table to go on from. Its rows are not drawn again.
    negatives : True for each row known to be negative. Those are not drawn, nor counted.
    groups : the same value for rows that belong together, such as one person's.

    Examples
    --------
    >>> X, y = pucore.make_gaussians(200, random_state=0)
    >>> s = pucore.label_positives(X, y, random_state=0).s
    >>> sample = pucore.draw_review(X, s, 40, random_state=0)
    >>> print(sample.answered(y[sample.rows]).n_random)  # here y plays the person who checks
    40
    """
    X, labels = check_rows(X, s)
    labels, n = as_binary(labels, "a labeled positive"), check_count("The number of rows", n)
    unlabeled = labels == 0
    if negatives is not None:
        if (known := as_binary(negatives, "a known negative")).shape != labels.shape:
            raise InputError(
                f"negatives must hold True or False for each of the {len(labels)} rows."
            )
        unlabeled &= known == 0
    if not (labels.any() and unlabeled.any()):
        raise InputError("A review needs some labeled positives (1) and some unlabeled rows (0).")
    earlier = Review(labels == 1, unlabeled) if earlier is None else check_review(earlier, labels)
    design, rows, strata, resemblance = random_order(X, earlier, random_state, groups)
    checks = tuple(_next_checks(design, rows, strata, earlier, n))
    if all(check.carried for check in checks):
        raise InputError(NONE_LEFT)
    return ReviewSample(design, checks, earlier, resemblance)


def random_order(
    X: Matrix, earlier: Review, random_state: Seed, groups: ArrayLike | None
) -> tuple[Design, Array, Array, Array]:
    """A design, the unlabeled rows in its order, their strata, and each stratum's resemblance.

    If the table is that of the ``earlier`` checks, their order is reused.
    """
    seeds = [c.design.seed for c in earlier.checks if c.design and c.design.seed is not None]
    seed = seeds[-1] if seeds else draw_seed(make_rng(random_state))
    rng, frame = np.random.default_rng(seed), np.flatnonzero(earlier.unlabeled)
    labels = earlier.labeled.astype(np.int64)
    together = group_codes(groups, len(labels))
    g = expit(LabelForest.fit(Scaler.fit(X)(X), labels, rng, groups=together).out_of_bag[frame])
    strata = _strata(g, rng)
    order = _in_turn(strata, rng)
    rows, sizes = frame[order], np.bincount(strata)
    design = Design(order_name(rows, strata[order]), seed, tuple(sizes.tolist()))
    return design, rows, strata[order], np.bincount(strata, g) / sizes


def order_name(rows: Array, strata: Array) -> str:
    return hashlib.sha256(np.array([rows, strata], dtype="<i8").tobytes()).hexdigest()[:8]


def _strata(g: Array, rng: np.random.Generator) -> Array:
    """Cut the rows, sorted by g, into strata of equal total weight ½ + √(g / mean g).

    The root is Neyman's allocation for rare positives in proportion to g. The half ensures
    checks of rows unlike the labeled ones, where biased labeling leaves hidden positives.
    """
    order = np.lexsort((rng.random(len(g)), g))
    weight = 0.5 + np.sqrt(g[order] / max(g.mean(), 1e-12))
    strata = np.empty(len(g), dtype=np.int64)
    strata[order] = STRATA * (np.cumsum(weight) - weight / 2) / weight.sum()
    return np.unique(strata, return_inverse=True)[1]


def _in_turn(strata: Array, rng: np.random.Generator) -> Array:
    """Take a random row from each stratum in rounds, shuffled so that order reveals no stratum."""
    turn = np.empty(len(strata))
    for stratum in np.unique(strata):
        turn[strata == stratum] = rng.permutation(np.sum(strata == stratum))
    return np.argsort(turn + rng.random(len(turn)), kind="stable")


def _next_checks(
    design: Design, rows: Array, strata: Array, earlier: Review, n: int
) -> Iterator[Check]:
    """Go on down the order until ``n`` rows without a verdict have come up."""
    places = (c.place for c in earlier.checks if c.design and c.design.name == design.name)
    start = 1 + max(places, default=-1)
    for place in range(start, len(rows)):
        if n == 0:
            return
        row, stratum = int(rows[place]), int(strata[place])
        if earlier.checked[row]:
            yield Check(row, YES if earlier.verdicts[row] else NO, design, place, stratum, True)
        else:
            n -= 1
            yield Check(row, design=design, place=place, stratum=stratum)
