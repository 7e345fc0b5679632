"""What each lesson's answer says, checked on the first few seeds."""

import re

import pytest

from dashboard.scenes import shared_fit
from dashboard.views.lessons import LESSONS

SEEDS = range(5)


def figures(number, seed, **controls):
    return LESSONS[number].picture(seed, **controls).figures


@pytest.mark.parametrize("seed", SEEDS)
def test_1_the_naive_boundary_drifts_until_nothing_is_positive(seed):
    shown = [figures("1", seed, pi=pi) for pi in (0.0, 0.3, 0.6, 0.9)]
    recalls = [each["recall"] for each in shown]
    assert shown[0]["naive"] == shown[0]["ceiling"]
    assert recalls == sorted(recalls, reverse=True)
    assert recalls[2] < 0.5 and recalls[3] < 0.01


@pytest.mark.parametrize("seed", SEEDS)
def test_2_one_constant_repairs_fair_labels(seed):
    for pi in (0.3, 0.6, 0.9):
        shown = figures("2", seed, pi=pi)
        assert shown["corrected"] > max(0.9, shown["naive"])
        assert 0.7 * (1 - pi) < shown["c"] < 1 - pi  # "runs a little low"


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("strategy", ["sideways", "confident", "boundary"])
def test_3_each_bias_breaks_the_constant_in_its_own_way(seed, strategy):
    shown = figures("3", seed, kappa=20.0, strategy=strategy)
    assert shown["biased"] < shown["fair"] - 0.03
    raises_false_alarms = shown["precision"] < shown["recall"]
    assert raises_false_alarms == (strategy == "boundary")


def test_4_em_finds_hidden_positives_under_a_mild_bias_and_often_not_under_a_strong_one():
    stuck = 0
    for seed in SEEDS:
        start, end = (figures("4", seed, rounds=rounds, bias="mild") for rounds in (0, 100))
        assert start["accuracy"] < 0.8 and end["accuracy"] > 0.9
        assert start["found"] < 0.25 and end["found"] > 0.7
        strong = figures("4", seed, rounds=100, bias="strong")
        stuck += strong["accuracy"] < strong["restarted"] - 0.1
    assert stuck >= 2


@pytest.mark.parametrize("seed", SEEDS)
def test_5_labels_cannot_tell_the_mirror_but_knowledge_can(seed):
    a, b = (LESSONS["5"].picture(seed, reading=each, knowledge="labels") for each in "ab")
    assert a.figures["a"] > 0.9 and a.figures["b"] < 0.7
    h, eta, product = (panel.images for panel in a.panels)
    assert [panel.images for panel in b.panels] == [eta, h, product]
    first, second = re.findall(r"\d\.\d+", a.sentence)
    assert first == second
    for knowledge in ("share", "clusters", "column"):
        picture = LESSONS["5"].picture(seed, reading="b", knowledge=knowledge)
        assert picture.sentence.endswith("speaks for **A**.")


def line_and_network(seed, network, **controls):
    settings = LESSONS["6"].picture(seed, **controls).view.settings
    return shared_fit(settings, "lbe-lf"), shared_fit(settings, network)


@pytest.mark.parametrize("seed", SEEDS)
def test_6_a_network_helps_where_no_line_fits(seed):
    line, network = line_and_network(seed, "lbe-mlp", shape="circles", points="many")
    assert network.accuracy > max(0.9, line.accuracy + 0.2)


@pytest.mark.parametrize("seed", SEEDS)
def test_6_a_free_network_fits_few_labels_better_and_predicts_worse(seed):
    line, free = line_and_network(seed, "lbe-mlp-paper", shape="gaussians", points="few")
    assert free.model.log_likelihood_[-1] > line.model.log_likelihood_[-1]
    assert free.accuracy < line.accuracy - 0.02


@pytest.mark.parametrize("lesson", LESSONS.values(), ids=LESSONS)
def test_no_number_is_written_into_a_lessons_prose(lesson):
    assert not re.search(r"[0-9]", lesson.question + lesson.setup + lesson.predict + lesson.answer)
