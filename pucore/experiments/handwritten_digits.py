"""The experiment of the last lesson: find the eights, when only the neat ones are labeled."""

import numpy as np

from pucore._core.arrays import Array
from pucore.data.digits import neat_digits
from pucore.experiments.knowledge import Knowledge
from pucore.experiments.sample import Sample
from pucore.experiments.trial import fit_method

CHECKS = 100
_METHODS = {"naive": "naive", "prior": "nnpu", "checks": "lbe-review"}


def predicted_eights(knowledge: str, seed: int) -> tuple[Array, Array]:
    """Masks of the digits that are called eights, and of those that were checked."""
    digits = neat_digits()
    known = Knowledge(true_prior=float(digits.y.mean()), prior_for_all=knowledge != "naive")
    sample = Sample(X=digits.X, s=digits.s, y=digits.y, knowledge=known, seed=seed)
    sample = sample.reviewed(CHECKS if knowledge == "checks" else 0)
    called = fit_method(_METHODS[knowledge], sample).training_scores(digits.X).p_positive > 0.5
    review = sample.knowledge.review
    return called, np.zeros_like(called) if review is None else review.checked
