"""How the kinds of rows differ, by the best evidence at hand: true classes, verdicts or labels."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from pucore._core.arrays import Array
from pucore._core.tracing import dense
from pucore.comparison.review_results import ReviewResults
from pucore.experiments.sample import Sample
from pucore.metrics.differences import effective_size, significant_differences
from pucore.metrics.estimate import Interval
from pucore.preparation.problem import Problem
from pucore.review.audit.estimates import FEWEST_FINDS
from pucore.review.count import design_weights
from pucore.tables.encoding import Term

Evidence = Literal["truth", "checks", "screening", "labels"]
_MOST_ROWS, _MOST_WORDS = 3000, 500  # of one kind, and of all texts
_NEARLY_ALL = 0.9  # with fewer true classes, those that are known may be of one kind
_MOSTLY_FOUND = 0.25  # the most that a screening may have left, as a share of its finds


@dataclass(frozen=True)
class Contrast:
    """The terms in which a first set of rows clearly differs from a second, the clearest first.

    ``rows`` counts the rows that were seen of the first set, and ``effective`` how many independent
    and equally weighted ones each set amounts to.
    """

    evidence: Evidence
    rows: int
    effective: tuple[float, float]
    differences: tuple[tuple[Term, Interval], ...]

    def refutes(self, term: Term, effect: float) -> bool:
        opposed = any(t == term and gap.estimate * effect < 0 for t, gap in self.differences)
        return opposed and self.evidence != "labels"


@dataclass(frozen=True)
class Contrasts:
    """``missed`` sets the hidden positives against the labeled ones, if any hidden one is known.

    ``positive`` sets the positives against the negatives. Where too few of those are known, it sets
    the labeled rows against the unlabeled ones, and its evidence is "labels".
    """

    positive: Contrast
    missed: Contrast | None = None


def true_classes(problem: Problem, unlabeled: Array) -> Array | None:
    """The true classes, if those of nearly all the unlabeled rows are known."""
    y = problem.y
    return y if y is not None and np.mean(y[unlabeled] >= 0) >= _NEARLY_ALL else None


def contrasts_of(
    problem: Problem, sample: Sample, terms: Sequence[Term], measured: ReviewResults | None
) -> Contrasts:
    rng, review = np.random.default_rng(sample.seed), problem.review
    labeled = (sample.s == 1) & ~review.checked
    assert sample.knowledge.negatives is not None
    unlabeled = (sample.s == 0) & ~sample.knowledge.negatives

    def some(rows: Array) -> Array:
        """The weights of a sample of the marked rows."""
        picked = rng.permutation(np.flatnonzero(rows))[:_MOST_ROWS]
        return np.bincount(picked, minlength=len(rows)) * rows.sum() / max(len(picked), 1)

    evidence: Evidence = "checks"
    progress, weights = measured and measured.progress, design_weights(review)
    hidden, negative = (weights * (review.verdicts == verdict) for verdict in (1, 0))
    if (y := true_classes(problem, unlabeled)) is not None:
        evidence, hidden, negative = "truth", some(~labeled & (y == 1)), some(~labeled & (y == 0))
    elif (
        progress and (progress.likely_left or progress.left.high) <= _MOSTLY_FOUND * progress.found
    ):
        # The clearest positives are found first, so only nearly all of them are a fair sample.
        found = review.verdicts == 1
        evidence, hidden, negative = "screening", some(found), some(unlabeled & ~found)
    labels = some(labeled)
    missed = None
    if hidden.any() and labels.any():
        missed = _contrast(evidence, sample, terms, hidden, labels)
        if evidence == "checks" and not (measured and measured.biased):
            # Only the review's test for bias decides, since a second test would add false alarms.
            missed = replace(missed, differences=())
    positive = hidden if sample.knowledge.case_control else hidden + labels
    if min(np.count_nonzero(hidden), np.count_nonzero(negative)) < FEWEST_FINDS:
        evidence, positive, negative = "labels", some(sample.s == 1), some(unlabeled)
    return Contrasts(_contrast(evidence, sample, terms, positive, negative), missed)


def _contrast(
    evidence: Evidence, sample: Sample, terms: Sequence[Term], first: Array, second: Array
) -> Contrast:
    rows, groups = np.flatnonzero(first + second), sample.knowledge.groups
    X, first, second = sample.X[rows], first[rows], second[rows]
    groups = None if groups is None else groups[rows]
    is_word = np.array([term.kind == "word" for term in terms])
    uses = np.ravel((X != 0).sum(axis=0))
    words = np.flatnonzero(is_word)[np.argsort(-uses[is_word], kind="stable")[:_MOST_WORDS]]
    columns = np.append(np.flatnonzero(~is_word), words)
    found = significant_differences(dense(X[:, columns]), first, second, groups)
    return Contrast(
        evidence,
        int(np.count_nonzero(first)),
        (effective_size(first, groups), effective_size(second, groups)),
        tuple((terms[columns[j]], interval) for j, interval in found.items()),
    )
