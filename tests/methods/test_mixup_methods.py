"""VPU's and Dist-PU's gradients, against torch's of the losses as their papers write them."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import pucore
from pucore.methods.dist_pu import distribution_loss, mixture_loss
from pucore.methods.vpu import variational_loss, vpu_objective

torch = pytest.importorskip("torch")
LABELED, POOL = np.repeat([0.25, 0], [4, 6]), np.full(10, 0.1)


def agree(ours, loss, scores):
    assert ours[0] == pytest.approx(loss.item())
    assert ours[1] == pytest.approx(torch.autograd.grad(loss, scores)[0].numpy(), abs=1e-9)


def entropy(p):
    return -(p * p.log() + (1 - p) * (1 - p).log()).mean()


@settings(deadline=None, max_examples=20)
@given(st.integers(0, 999), st.floats(0, 1))
def test_vpu(seed, own):
    scores = torch.tensor(np.random.default_rng(seed).normal(0, 3, 20), requires_grad=True)
    phi, mixed = scores.sigmoid().split(10)
    penalty = ((own * phi + 1 - own).log() - mixed.log()).square().mean()
    loss = phi.mean().log() - phi[:4].log().mean() + 0.3 * penalty
    agree(vpu_objective(scores.detach().numpy(), LABELED, POOL, own, 0.3), loss, scores)


@settings(deadline=None, max_examples=20)
@given(st.integers(0, 999), st.floats(0.1, 0.9))
def test_dist_pu(seed, prior):
    rng = np.random.default_rng(seed)
    scores, wanted = torch.tensor(rng.normal(0, 8, 10), requires_grad=True), rng.random(10)
    p, g = scores.clamp(-10, 10).sigmoid(), scores.detach().numpy()
    loss = (p[:4].mean() - 1).abs() + (p.mean() - prior).abs() / (2 * prior) + 0.1 * entropy(p)
    agree(distribution_loss(g, LABELED, POOL, prior, 0.1), loss, scores)
    p = scores.clamp(-10, 10).sigmoid()
    loss = 5 * torch.nn.functional.binary_cross_entropy(p, torch.tensor(wanted)) + 0.04 * entropy(p)
    agree(mixture_loss(g, wanted, 5), loss, scores)


def test_a_perfect_classifier_has_the_known_losses():
    perfect = np.repeat([50.0, -50], [4, 6])
    assert distribution_loss(perfect, LABELED, POOL, 0.4, 0)[0] == pytest.approx(0, abs=1e-4)
    assert variational_loss(perfect, LABELED, POOL)[0] == pytest.approx(np.log(0.4))


def test_dist_pu_follows_its_prior_and_vpu_reaches_one_without():
    X, y = pucore.make_gaussians(400, variance=4, random_state=0)
    s = pucore.label_positives(X, y, pi=0.7, random_state=0).s
    for prior in (0.5, 0.7):  # below the true 0.5, the labeled rows' term would outweigh it
        # Mixup's targets of 1 would pull the mean above the prior, so it is left out.
        model = pucore.DistPUClassifier(
            class_prior=prior, mixup_weight=0, max_iter=100, random_state=0
        )
        model.fit(X, s)
        assert model.predict_proba(X)[:, 1].mean() == pytest.approx(prior, abs=0.05)
    h = pucore.make_method("vpu", max_iter=20, random_state=0).fit(X, s).predict_proba(X)[:, 1]
    assert h.max() == pytest.approx(1)
