import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import stats
from scipy.special import expit, softmax

import pucore
from pucore.methods.lbe.likelihood import row_terms
from pucore.methods.lbe.plausible import posterior
from pucore.methods.lbe.plausible.sampler import sample_posterior
from pucore.review.view import Review

X, Y = pucore.make_gaussians(200, random_state=0)
S = pucore.label_positives(X, Y, "sideways", random_state=0).s


def checked(rows, y=Y, s=S):
    return Review(s == 1, s == 0).with_chosen(rows, y[rows])


def test_the_loss_is_the_likelihood_of_lbe_and_the_gradient_is_its_slope():
    rng = np.random.default_rng(0)
    design, theta = rng.normal(size=(2, 3, 4)), rng.normal(size=(2, 1, 3))
    kinds = np.array([posterior.LABELED, posterior.UNLABELED, posterior.YES, posterior.NO])
    kinds[2:] += posterior.UNLABELED
    a, b = (theta @ design)[:, 0]
    known = row_terms(a, b, np.array([1, 0, 0, 0]), np.array([np.nan, np.nan, 1, 0]))
    assert posterior.Evidence(design, kinds.T).loss(theta) == pytest.approx(known.loss.sum(), 1e-5)

    evidence = posterior.Evidence(design, kinds.T, class_prior=0.4)
    steps = 1e-3 * np.eye(6).reshape(6, 2, 3).swapaxes(0, 1)
    slopes = (evidence.loss(theta + steps) - evidence.loss(theta - steps)) / 2e-3
    assert evidence.gradient(theta).ravel() == pytest.approx(slopes, rel=0.01, abs=0.01)


def test_the_sampler_agrees_with_a_posterior_on_a_grid():
    counts = [12, 28, 3, 2]
    kinds = np.array([posterior.LABELED, posterior.UNLABELED, posterior.YES, posterior.NO])
    evidence = posterior.Evidence(np.ones((2, 1, 4)), kinds.T * counts)
    drawn = expit(sample_posterior(evidence, np.random.default_rng(0))[:, :, 0])

    grid = np.array(np.meshgrid(*[np.linspace(-25, 25, 500)] * 2)).reshape(2, -1)
    h, eta = expit(grid)
    hidden = h * (1 - eta) / (1 - h * eta)
    likelihood = counts @ np.log([h * eta, 1 - h * eta, hidden, 1 - hidden])
    weight = softmax(likelihood + stats.t.logpdf(grid, 3, scale=3).sum(axis=0))
    mean = expit(grid) @ weight
    assert drawn.mean(axis=1) == pytest.approx(mean, abs=0.03)
    assert drawn.std(axis=1) == pytest.approx(np.sqrt(expit(grid) ** 2 @ weight - mean**2), 0.15)


def test_labels_alone_cannot_tell_h_from_eta_in_any_units():
    fits = pucore.plausible_fits(X, S)
    h = fits.h(X).mean(axis=0)
    assert np.abs(h - fits.eta(X).mean(axis=0)).mean() < 0.05
    table = pd.DataFrame(X * [1e6, 1e-4] + [5e7, -3], columns=["a", "b"])
    assert np.abs(h - pucore.plausible_fits(table, S).h(table).mean(axis=0)).mean() < 0.05
    assert np.array_equal(pucore.plausible_fits(X, S).h(X), fits.h(X))


def test_checking_every_row_gives_the_exact_count():
    count = pucore.plausible_fits(X, S, checked(np.flatnonzero(S == 0))).hidden_count
    assert count.low == count.estimate == count.high == np.sum(Y - S)


def test_a_prior_and_named_columns_are_obeyed():
    fits = pucore.plausible_fits(X, S, class_prior=0.5, propensity_columns=[1])
    assert np.abs(fits.h(X).mean(axis=1) - 0.5).max() < 0.1
    assert np.allclose(fits.eta(X), fits.eta(X * [0, 1]))


def test_an_assumed_gap_leaves_one_bundle():
    called = (pucore.plausible_fits(X, S, assume_gap=True).h(X) > 0.5).mean(axis=0)
    assert np.mean(np.abs(called - Y) < 0.05) > 0.9


@pytest.mark.parametrize("shape", ["moons", "circles", "xor", "sites"])
def test_other_shapes_are_not_sure_and_wrong(shape):
    scene = pucore.make_scene(pucore.SceneSettings(shape, checks=15))
    fits = pucore.plausible_fits(scene.X, scene.s, scene.knowledge.review)
    right = ((fits.h(scene.X) > 0.5) == (scene.best_rule(scene.X) > 0)).mean(axis=0)
    assert np.mean(right <= 0.05) < 0.01
    assert np.mean(right >= 0.95) > 0.3


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ((np.tile(X, 6), S), "at most 10 columns"),
        ((X * np.nan, S), "NaN"),
        ((X, 0 * S), "No row is labeled"),
        ((X, S[1:]), "inconsistent"),
        ((X, S, "yes"), "draw_review"),
        ((X, S, None, -1), "seed"),
        ((pd.DataFrame({"name": ["a", "b"]}), [0, 1]), "holds text"),
    ],
)
def test_bad_input_is_refused(arguments, words):
    with pytest.raises(pucore.InputError, match=words):
        pucore.plausible_fits(*arguments)


@settings(max_examples=10, deadline=None, derandomize=True)
@given(st.data(), st.integers(2, 12), st.integers(1, 3))
def test_the_count_is_always_one_that_the_verdicts_allow(data, n, columns):
    rows = data.draw(arrays(float, (n, columns), elements=st.floats(-1e9, 1e9)))
    s = 1 * (np.arange(n) < data.draw(st.integers(1, n - 1)))
    y = s | data.draw(arrays(bool, n))
    seen = np.flatnonzero((s == 0) & data.draw(arrays(bool, n)))
    fits = pucore.plausible_fits(rows, s, checked(seen, y, s))
    count, most = fits.hidden_count, np.sum(s == 0) - np.sum(y[seen] == 0)
    assert y[seen].sum() <= count.low <= count.estimate <= count.high <= most
    assert np.isfinite([fits.h(rows), fits.eta(rows)]).all()
