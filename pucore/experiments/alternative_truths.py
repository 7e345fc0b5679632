"""Other true classes that would have given a sample exactly the same labels.

The labels show only g = h·η. Any h between g and 1 gives them the same chances, with η = g / h.
The lessons call each such truth a world.
"""

from dataclasses import replace

import numpy as np
from scipy.special import expit, logit

from pucore._core.arrays import Array
from pucore._core.errors import InputError, check_choice
from pucore.experiments.sample import Sample

WORLDS = ("drawn", "mirror", "complete")


def _factors(sample: Sample, world: str, points: Array) -> tuple[Array, Array]:
    """A world's h and η.

    In the "mirror" h and η trade places. In the "complete" world every positive has a label.
    """
    assert sample.best_rule is not None and sample.labeling is not None
    h, eta = expit(sample.best_rule(points)), sample.labeling.eta_at(points)
    pairs = (h, eta), (eta, h), (h * eta, np.ones(len(h)))
    return pairs[WORLDS.index(check_choice("world", world, WORLDS))]


def with_alternative_truth(sample: Sample, world: str) -> Sample:
    """The sample's points and labels, with the classes drawn again to suit ``world``."""
    if world == "drawn":
        return sample
    assert sample.X_test is not None and sample.labeling is not None
    rng = np.random.default_rng(sample.seed)
    h, eta = _factors(sample, world, sample.X)
    y = np.maximum(sample.s, rng.random(len(h)) * (1 - h * eta) < h - h * eta)
    if y.all():
        raise InputError("In this world every point would be positive. Raise π above 0.")
    h_test = _factors(sample, world, sample.X_test)[0]
    return replace(
        sample,
        y=y,
        y_test=1 * (rng.random(len(h_test)) < h_test),
        labeling=replace(
            sample.labeling, eta=eta, _eta_at=lambda at: _factors(sample, world, at)[1]
        ),
        knowledge=replace(sample.knowledge, true_prior=float(h_test.mean()), negatives=None),
        ceiling="line or trees",
        best_rule=lambda at: logit(np.clip(_factors(sample, world, at)[0], 1e-9, 1 - 1e-9)),
    )
