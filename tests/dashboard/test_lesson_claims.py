"""What each lesson's answer says, checked on the first few seeds."""

import re

import numpy as np
import pandas as pd
import pytest

from benchmarks.nhanes_lesson import examined
from dashboard.scenes import shared_fit
from dashboard.views.lessons import LESSONS
from dashboard.views.lessons.practice import PLAYGROUND
from dashboard.views.lessons.survey import survey_figures
from pucore.data.nhanes import CREDIT
from pucore.experiments.failures import FAR
from pucore.experiments.scene import SceneSettings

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
        stuck += strong["accuracy"] < strong["with gap"] - 0.1
        assert strong["with gap"] > 0.98
    assert stuck >= 2


def test_4_the_default_sample_shows_the_spread_and_its_true_cause():
    shown = figures("4", 0, rounds=100, bias="strong")
    assert shown["best"] - shown["worst"] > 0.2
    assert shown["with gap"] - shown["without"] > 0.2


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
    pytest.importorskip("torch")
    line, network = line_and_network(seed, "lbe-mlp", shape="circles", points="many")
    assert network.accuracy > max(0.9, line.accuracy + 0.2)


@pytest.mark.parametrize("seed", SEEDS)
def test_6_the_free_network_gives_up_positives_however_many_the_points(seed):
    pytest.importorskip("torch")
    line, free = line_and_network(seed, "lbe-mlp-paper", shape="gaussians", points="many")
    assert free.metrics["recall"] < line.metrics["recall"] - 0.1 < free.metrics["precision"]


@pytest.mark.parametrize("seed", SEEDS)
def test_6_a_free_network_fits_few_labels_better_and_predicts_worse(seed):
    pytest.importorskip("torch")
    line, free = line_and_network(seed, "lbe-mlp-paper", shape="gaussians", points="few")
    assert free.model.log_likelihood_[-1] > line.model.log_likelihood_[-1]
    assert free.accuracy < line.accuracy - 0.02


@pytest.mark.parametrize("shape", ["circles", "gaussians"])
@pytest.mark.parametrize("points", ["many", "few"])
def test_6_the_sentence_agrees_with_its_own_numbers(shape, points):
    pytest.importorskip("torch")
    while (picture := LESSONS["6"].picture(0, shape=shape, points=points)).waiting:
        picture.train_next()
    free, line = map(float, re.findall(r"-0\.\d+", picture.sentence))
    assert ("better than" in picture.sentence) == (free > line)
    assert ("worse than" in picture.sentence) == (free < line)
    assert ("stays near the line" in picture.sentence) == (shape == "gaussians")
    assert (picture.figures["free"] > picture.figures["line"]) == (shape == "circles")


@pytest.mark.parametrize("seed", SEEDS)
def test_7_no_fit_is_right_in_every_world(seed):
    gap, overlap = (figures("7", seed, world="drawn", classes=each) for each in ("gap", "overlap"))
    for shown in (gap, overlap):
        assert 2 - shown["drawn"] - shown["mirror"] >= shown["apart"] - 1e-9 > 0.4
    assert gap["drawn"] > 0.98 and not gap["warned"] and overlap["warned"]
    assert seed or overlap["drawn"] < 0.6, "the default sample should show LBE failing"


@pytest.mark.parametrize("seed", SEEDS)
def test_8_a_handful_of_checks_turns_the_fit_and_more_narrow_the_count(seed):
    none, few, some, many = (figures("8", seed, checks=n) for n in (0, 5, 25, 100))
    assert none["accuracy"] < 0.2
    assert min(each["accuracy"] for each in (few, some, many)) > none["ideal"] - FAR
    assert 0.3 < (many["high"] - many["low"]) / (some["high"] - some["low"]) < 0.8


def test_9_the_answer_is_true_of_the_figures():
    found = survey_figures()
    truth, shares = found["examined"]["hidden"], found["examined"]["shares"]
    assert min(found["guesses"].values()) > truth
    assert np.median(list(found["guesses"].values())) > 3 * truth
    (_, *few), (_, *more) = (review["hidden"] for review in found["reviews"].values())
    assert few[0] < truth < few[1] and more[0] < truth < more[1] and np.ptp(more) < np.ptp(few)
    assert shares["visits"]["No visit"] == min(min(each.values()) for each in shares.values())


def test_9_the_figures_are_those_of_the_survey(shared_data):
    people = pd.read_csv(shared_data / "natural" / "diabetes.csv.gz")
    assert examined(people) == survey_figures()["examined"]


@pytest.mark.parametrize("lesson", LESSONS.values(), ids=LESSONS)
def test_no_number_is_written_into_a_lessons_prose(lesson):
    prose = lesson.question + lesson.setup + lesson.predict + lesson.answer
    assert not re.search(r"[0-9]", prose.replace(CREDIT, ""))


@pytest.mark.parametrize("lesson", LESSONS.values(), ids=LESSONS)
def test_one_guess_is_right(lesson):
    assert ["Right" in lesson.judge(guess) for guess in lesson.guesses].count(True) == 1


def test_9_a_group_in_which_the_tests_found_too_few_has_no_bar():
    shares = LESSONS["9"].picture(0, knowledge="300", by="visits").charts[1]
    assert re.findall(r'pu-measured" style="width:([\d.]+)', shares) == ["0.0", "78.5", "0.0"]


def test_the_exercises_answers_hold_in_the_playground():
    def right(name, **settings):
        return shared_fit(SceneSettings(**settings), name).accuracy

    fair = {name: right(name, kappa=0, pi=0.6) for name in PLAYGROUND.methods}
    assert min(fair, key=fair.get) == "naive" and sorted(fair.values())[1] > fair["naive"] + 0.2
    assert right("nnpu", kappa=10) < right("nnpu", kappa=0) - 0.1
    assert right("lbe-lf", separation=2) < 0.6 < 0.9 < right("lbe-lf", separation=4)
    few = {"strategy": "boundary", "pi": 0.95, "separation": 3}
    assert right("lbe-lf", **few) < right("naive", **few)
    assert shared_fit(SceneSettings(**few), "lbe-lf").warnings


def test_10_each_kind_of_knowledge_brings_back_more_eights():
    naive, prior, checks = (figures("10", 0, knowledge=k) for k in ("naive", "prior", "checks"))
    assert naive["recall"] < 0.1 and naive["recall"] + 0.2 < prior["recall"] < checks["recall"]
    assert checks["alarms"] > prior["alarms"]
