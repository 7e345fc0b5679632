import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import pucore
from pucore import InputError, PUbNClassifier, PUbNeClassifier
from pucore.methods.pubn import negative_weights


@given(st.floats(0, 1), st.integers(0, 100))
def test_exact_v_recovers_the_whole_negative_class_at_any_threshold(threshold, seed):
    """The population has ten points, with the masses of its three kinds of row known at each."""
    positive, labeled, other = np.random.default_rng(seed).uniform(0.01, 1, (3, 10))
    marginal = positive + labeled + other
    v = (positive + labeled) / marginal
    assert_allclose(negative_weights(v, threshold, positive, labeled, marginal), labeled + other)


@pytest.mark.parametrize("share", [0, 0.2])
def test_constant_propensities_turn_pubne_into_pubn(uniform, share):
    X, y, s = uniform
    known = pucore.label_negatives(X, y, share, random_state=0)
    settings = {"hidden": (8,), "max_iter": 10, "class_prior": 0.5, "random_state": 0}
    constant = pucore.LBEClassifier(propensity_columns=[], random_state=0)
    weighted = PUbNeClassifier(propensity=constant, **settings).fit(X, s, negatives=known)
    plain = PUbNClassifier(**settings).fit(X, s, negatives=known)
    assert_allclose(weighted.decision_function(X), plain.decision_function(X), atol=1e-4)
    told = PUbNClassifier(rho=known.mean(), **settings).fit(X, s, negatives=known)
    assert np.array_equal(told.decision_function(X), plain.decision_function(X))


@pytest.mark.parametrize("kind", [PUbNClassifier, PUbNeClassifier])
def test_labeled_negatives_push_their_region_negative(kind):
    """The prior is too high, so without negatives the nearer negative cluster looks positive."""
    centres = np.repeat([[3, 0], [0, 0], [-3, 0]], 150, axis=0)
    X = centres + np.random.default_rng(0).normal(0, 0.4, centres.shape)
    index = np.arange(450)
    s, known, middle = index < 45, (index >= 150) & (index < 230), slice(230, 300)
    model = kind(hidden=(), class_prior=0.5, random_state=0)
    without = model.fit(X, s).predict_proba(X[middle])[:, 1].mean()
    assert model.fit(X, s, negatives=known).predict_proba(X[middle])[:, 1].mean() < without - 0.03


@pytest.mark.parametrize(
    ("negatives", "cause"),
    [
        (lambda s: s, "both positive and negative"),
        (lambda s: 1 - s, "supervised"),
        (lambda s: [True], "each of the 400 rows"),
        (lambda s: np.flatnonzero(s == 0), "labeled negative"),
    ],
)
def test_bad_negatives_are_named(uniform, negatives, cause):
    X, _, s = uniform
    with pytest.raises(InputError, match=cause):
        PUbNClassifier().fit(X, s, negatives=negatives(s))
