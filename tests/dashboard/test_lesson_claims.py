"""What each lesson's answer says, checked on the first few seeds."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from benchmarks.nhanes_lesson import examined
from dashboard.shared_fits import shared_fit, shared_scene
from dashboard.views.lessons import LESSONS
from dashboard.views.lessons.biased_test import audited_groups
from dashboard.views.lessons.diabetes_survey import FIGURES
from dashboard.views.lessons.exercises import PLAYGROUND
from pucore.data.nhanes import CREDIT
from pucore.experiments.failures import FAILURE_GAP
from pucore.experiments.scene import SceneSettings
from pucore.experiments.trial import score_fit

SEEDS = [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(1, 5))]


def fits(number, seed, *names, **controls):
    """Fits to the scene that a lesson shows."""
    settings = LESSONS[number].picture(seed, **controls).view.settings
    return [shared_fit(settings, name) for name in names]


def sure(number, seed, **controls):
    """The percentage of the points on which a lesson's plausible fits agree."""
    fan = LESSONS[number].finished_picture(seed, **controls).panels[-1]
    return int(fan.value.removesuffix("% sure"))


def numbers(number, seed, **controls):
    """The numbers in a lesson's sentence, with percentages as shares."""
    found = re.findall(r"(\d+(?:\.\d+)?)(%?)", LESSONS[number].picture(seed, **controls).sentence)
    return [float(digits) / (100 if percent else 1) for digits, percent in found]


@pytest.mark.parametrize("seed", SEEDS)
def test_1_the_naive_boundary_drifts_until_nothing_is_positive(seed):
    shown = [fits("1", seed, "naive", "oracle", pi=pi) for pi in (0.0, 0.3, 0.6, 0.9)]
    recalls = [naive.metrics["recall"] for naive, _ in shown]
    assert shown[0][0].accuracy == shown[0][1].accuracy
    assert recalls == sorted(recalls, reverse=True)
    assert recalls[2] < 0.5 and recalls[3] < 0.01


@pytest.mark.parametrize("seed", SEEDS)
def test_2_one_constant_repairs_fair_labels(seed):
    for pi in (0.3, 0.6, 0.9):
        naive, corrected = fits("2", seed, "naive", "elkan-noto", pi=pi)
        assert corrected.accuracy > max(0.9, naive.accuracy)
        assert 0.7 * (1 - pi) < corrected.model.label_frequency_ < 1 - pi  # "runs a little low"


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("strategy", ["sideways", "confident", "boundary"])
def test_3_each_bias_breaks_the_constant_in_its_own_way(seed, strategy):
    (fair,), (biased,) = (
        fits("3", seed, "elkan-noto", kappa=kappa, strategy=strategy) for kappa in (0.0, 20.0)
    )
    assert biased.accuracy < fair.accuracy - 0.03
    raises_false_alarms = biased.metrics["precision"] < biased.metrics["recall"]
    assert raises_false_alarms == (strategy == "boundary")


@pytest.mark.parametrize("seed", SEEDS)
def test_4_em_finds_hidden_positives_under_a_mild_bias(seed):
    found, hidden, accuracy = numbers("4", seed, rounds=0, bias="mild")
    assert accuracy < 0.8 and found < 0.25 * hidden
    _, found, hidden, accuracy, *_ = numbers("4", seed, rounds=100, bias="mild")
    assert accuracy > 0.9 and found > 0.7 * hidden


def test_4_says_when_em_has_converged():
    (em,) = fits("4", 0, "lbe-lf-paper", rounds=0, bias="mild")
    for more in (-1, 0, 10):
        sentence = LESSONS["4"].picture(0, rounds=em.model.n_iter_ + more, bias="mild").sentence
        assert ("It has converged" in sentence) == (more >= 0)


def test_4_under_a_strong_bias_em_often_sticks_and_the_gap_is_what_helps():
    _, _, _, *ends, with_gap, without = numbers("4", 0, rounds=100, bias="strong")
    assert max(ends[1:]) - min(ends[1:]) > 0.2 and with_gap - without > 0.2
    stuck = 0
    for seed in range(5):
        em, ours = fits("4", seed, "lbe-lf-paper", "lbe-lf", rounds=0, bias="strong")
        stuck += em.accuracy < ours.accuracy - 0.1
        assert ours.accuracy > 0.98
    assert stuck >= 2


@pytest.mark.parametrize("seed", SEEDS)
def test_5_labels_cannot_tell_the_mirror_but_knowledge_can(seed):
    a, b = (LESSONS["5"].picture(seed, reading=each, knowledge="labels") for each in "ab")
    right_a, right_b = (float(each.panels[0].value.removesuffix("% right")) for each in (a, b))
    assert right_a > 90 and right_b < 70
    h, eta, product = (panel.layers[0].png() for panel in a.panels[:3])
    assert [panel.layers[0].png() for panel in b.panels[:3]] == [eta, h, product]
    for knowledge in ("labels", "share", "clusters", "column"):
        said = LESSONS["5"].finished_picture(seed, reading="b", knowledge=knowledge).sentence
        for_a = int(re.search(r"(\d+)%", said)[1])
        assert 35 < for_a < 65 if knowledge == "labels" else for_a > 70, knowledge


@pytest.mark.parametrize("seed", SEEDS)
def test_6_a_network_helps_where_no_line_fits(seed):
    pytest.importorskip("torch")
    line, network = fits("6", seed, "lbe-lf", "lbe-mlp", shape="circles", points="many")
    assert network.accuracy > max(0.9, line.accuracy + 0.2)


@pytest.mark.parametrize("seed", SEEDS)
def test_6_the_free_network_gives_up_positives_however_many_the_points(seed):
    pytest.importorskip("torch")
    line, free = fits("6", seed, "lbe-lf", "lbe-mlp-paper", shape="gaussians", points="many")
    assert free.metrics["recall"] < line.metrics["recall"] - 0.1 < free.metrics["precision"]


@pytest.mark.parametrize("seed", SEEDS)
def test_6_a_free_network_fits_few_labels_better_and_predicts_worse(seed):
    pytest.importorskip("torch")
    line, free = fits("6", seed, "lbe-lf", "lbe-mlp-paper", shape="gaussians", points="few")
    assert free.model.log_likelihood_[-1] > line.model.log_likelihood_[-1]
    assert free.accuracy < line.accuracy - 0.02


@pytest.mark.parametrize(
    ("shape", "points"),
    [
        ("circles", "many"),
        pytest.param("circles", "few", marks=pytest.mark.slow),
        ("gaussians", "many"),
        ("gaussians", "few"),
    ],
)
def test_6_the_sentence_agrees_with_its_own_numbers(shape, points):
    pytest.importorskip("torch")
    picture = LESSONS["6"].finished_picture(0, shape=shape, points=points)
    free, line = map(float, re.findall(r"-0\.\d+", picture.sentence))
    assert ("better than" in picture.sentence) == (free - line >= 0.01)
    assert ("about as well as" in picture.sentence) == (abs(free - line) < 0.01)
    assert shape != "gaussians" or "worse than" not in picture.sentence  # as the premise says
    assert ("stays near the line" in picture.sentence) == (shape == "gaussians")
    line, free = fits("6", 0, "lbe-lf", "lbe-mlp-paper", shape=shape, points=points)
    assert (free.accuracy > line.accuracy) == (shape == "circles")


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("classes", ["gap", "overlap"])
def test_7_no_fit_is_right_in_every_world(seed, classes):
    picture = LESSONS["7"].picture(seed, world="drawn", classes=classes)
    fit = shared_fit(picture.view.settings, "lbe-lf")
    a, b = (shared_scene(replace(picture.view.settings, world=w)) for w in ("drawn", "mirror"))
    apart = np.mean(a.y_test != b.y_test)
    assert f"disagree on {apart:.0%}" in picture.sentence
    assert 2 - fit.accuracy - score_fit(fit, b).accuracy >= apart - 1e-9 > 0.4
    assert (sure("7", seed, world="drawn", classes=classes) > 75) == (classes == "gap")
    if classes == "gap":
        assert fit.accuracy > 0.98 and not fit.warnings
    else:
        assert fit.warnings
        assert seed or fit.accuracy < 0.6, "the default sample should show LBE failing"


@pytest.mark.parametrize("seed", SEEDS)
def test_8_a_handful_of_checks_turns_the_fit_and_more_narrow_the_count(seed):
    none, few, some, many = (numbers("8", seed, checks=n) for n in (0, 5, 25, 100))
    _, accuracy, ideal, *_ = none
    assert accuracy < 0.2
    assert min(accuracy for _, accuracy, *_ in (few, some, many)) > ideal - FAILURE_GAP
    wide, narrow = (high - low for _, _, _, low, high, *_ in (some, many))
    assert 0.3 < narrow / wide < 0.8
    assert sure("8", seed, checks=0) < 20 and sure("8", seed, checks=25) > 60


def test_9_the_answer_is_true_of_the_figures():
    truth, shares = FIGURES["examined"]["hidden"], FIGURES["examined"]["shares"]
    assert min(FIGURES["guesses"].values()) > truth
    assert np.median(list(FIGURES["guesses"].values())) > 3 * truth
    (_, *few), (_, *more) = (review["hidden"] for review in FIGURES["reviews"].values())
    assert few[0] < truth < few[1] and more[0] < truth < more[1] and np.ptp(more) < np.ptp(few)
    assert shares["visits"]["No visit"] == min(min(each.values()) for each in shares.values())


def test_9_the_figures_are_those_of_the_survey(shared_data):
    people = pd.read_csv(shared_data / "natural" / "diabetes.csv.gz")
    assert examined(people) == FIGURES["examined"]


@pytest.mark.parametrize("lesson", LESSONS.values(), ids=LESSONS)
def test_no_number_is_written_into_a_lessons_prose(lesson):
    prose = lesson.question + lesson.setup + lesson.predict + lesson.answer
    assert not re.search(r"[0-9]", prose.replace(CREDIT, ""))


@pytest.mark.parametrize("lesson", LESSONS.values(), ids=LESSONS)
def test_one_guess_is_right(lesson):
    assert ["Right" in lesson.judge(guess) for guess in lesson.guesses].count(True) == 1


def test_9_a_group_in_which_the_tests_found_too_few_has_no_bar():
    shares = LESSONS["9"].picture(0, knowledge="300", by="visits").html.split("<table")[2]
    assert re.findall(r'pu-measured" style="width:([\d.]+)', shares) == ["0.0", "80.8", "0.0"]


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
    shown = [numbers("10", 0, knowledge=name)[-3:] for name in ("naive", "prior", "checks")]
    naive, prior, checks = (found / hidden for hidden, found, _ in shown)
    assert naive < 0.1 and naive + 0.2 < prior < checks
    _, prior_alarms, checks_alarms = (alarms for *_, alarms in shown)
    assert checks_alarms > prior_alarms


@pytest.mark.parametrize("seed", SEEDS)
def test_11_the_score_looks_fair_on_the_diagnoses_and_checks_show_that_it_is_not(seed):
    claimed, true = (np.array(numbers("11", seed, knowledge=k)) for k in ("labels", "all"))
    assert abs(claimed[0] - claimed[1]) < 0.1 and (claimed > true + 0.05).all()
    assert true[1] < 0.5 < true[0] - 0.2
    assert audited_groups(seed, "150")[1].recall_gap.estimate < -0.1
    _, insured_low, _, _, uninsured_high = numbers("11", seed, knowledge="500")
    assert uninsured_high < insured_low
