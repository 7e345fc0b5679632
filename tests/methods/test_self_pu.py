import copy

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import expit
from scipy.stats import bernoulli

from pucore import NNPUClassifier, SelfPUClassifier
from pucore.methods.training.descent import Batch
from pucore.methods.training.networks import NetworkTrainer, make_mlp, predict_scores
from pucore.methods.training.risk import Risk, marginal_weights
from pucore.methods.training.students import Student, entropy_gradient

torch = pytest.importorskip("torch")

SHORT = {"hidden": (8,), "max_iter": 80, "class_prior": 0.5, "random_state": 0}
OFF = {"self_paced": False, "self_calibrated": False, "self_distilled": False}


def student_for(s):
    network = make_mlp(2, (4,), np.random.default_rng(0), torch.nn.Tanh)
    risk = Risk(0.5 * s / s.sum(), marginal_weights(s, False), beta=0)
    return Student(NetworkTrainer(network, 0, "cpu"), risk)


def test_with_all_three_parts_off_a_student_is_nnpu(uniform):
    X, _, s = uniform
    student = SelfPUClassifier(validate=False, **OFF, **SHORT).fit(X, s)
    nnpu = NNPUClassifier(**SHORT).fit(X, s)
    assert_allclose(student.decision_function(X), nnpu.decision_function(X), atol=1e-5)


def test_each_part_changes_the_training_and_keeps_it_sound(uniform):
    X, y, s = uniform
    without = SelfPUClassifier(**OFF, **SHORT).fit(X, s)
    for part in OFF:
        model = SelfPUClassifier(**(OFF | {part: True}), **SHORT).fit(X, s)
        assert not np.array_equal(model.risk_curve_, without.risk_curve_), part
        assert model.score(X, y) > 0.95, part


def test_entropy_gradient(numerical_gradient):
    g = np.linspace(-4, 4, 9)
    expected = numerical_gradient(lambda g: bernoulli.entropy(expit(g)).sum(), g)
    assert_allclose(entropy_gradient(g), expected, atol=1e-7)


def test_a_student_trusts_the_unlabeled_rows_at_both_ends(uniform):
    X, _, s = uniform
    student = student_for(s)
    student.trust_surest(X, s, 0.1)
    ranked = np.argsort(predict_scores(student.trainer.network, X))
    assert student._trusted[ranked[s[ranked] == 0]].tolist() == [1] * 32 + [0] * 256 + [1] * 32
    assert not student._trusted[s == 1].any()


def test_calibration_favours_entropy_where_a_virtual_step_on_it_helps(uniform):
    X, _, s = uniform
    rows, probe, student = X[:32], X[32:], student_for(s[:32])
    student.loss_gradient(rows, Batch(slice(None), None), None)
    g = predict_scores(student.trainer.network, rows)

    def entropy(network, at):
        return torch.distributions.Bernoulli(logits=network(torch.tensor(at))).entropy().mean()

    def gain(row, loss):
        network = copy.deepcopy(student.trainer.network).double()
        before = entropy(network, probe).item()
        loss(network, rows[[row]]).backward()
        for weight in network.parameters():
            weight.data -= 1e-5 * weight.grad
        return max(before - entropy(network, probe).item(), 0)

    for row in range(8):
        on_risk = gain(row, lambda network, at: network(torch.tensor(at)).sigmoid().sum())
        on_entropy = gain(row, entropy)
        moved = student._calibrate(g, probe, np.arange(32) == row)
        assert moved[row] == pytest.approx(on_entropy / (on_risk + on_entropy + 1e-12), abs=0.01)
