"""Lessons 7 and 8: what labels alone cannot tell, and what a few checks buy."""

from dataclasses import replace

import numpy as np

from dashboard.control import choice, slider
from dashboard.links import View
from dashboard.shared_fits import shared_fit, shared_scene
from dashboard.views.lessons.lesson import Lesson, Picture, with_fan
from pucore._core.wording import counted
from pucore.data.shapes import PAPER_SEPARATION
from pucore.experiments.alternative_truths import WORLDS
from pucore.experiments.failures import failure_kind
from pucore.experiments.scene import SceneSettings
from pucore.experiments.trial import score_fit
from pucore.plots import plane
from pucore.review.count import hidden_count

_SEPARATIONS = {"overlap": 2.0, "gap": PAPER_SEPARATION}
_LETTERS = dict(zip(WORLDS, "ABC", strict=True))


def _worlds(seed: int, world: str, classes: str) -> Picture:
    settings = SceneSettings(separation=_SEPARATIONS[classes], seed=seed)
    scene, fit = shared_scene(settings), shared_fit(settings, "lbe-lf")
    scenes = {name: shared_scene(replace(settings, world=name)) for name in WORLDS}
    right = {name: score_fit(fit, each).accuracy for name, each in scenes.items()}
    apart = float(np.mean(scenes["drawn"].y_test != scenes["mirror"].y_test))
    panels = (
        replace(plane.seen_panel(scene), note="The same in every world"),
        replace(plane.truth_panel(scenes[world], "both"), title=f"World {_LETTERS[world]}"),
    )
    scores = ", ".join(f"**{right[name]:.0%}** in {letter}" for name, letter in _LETTERS.items())
    sentence = (
        f"LBE-LF gets {scores}. A and B disagree on {apart:.0%} of the points, so every method "
        f"gets at least {np.floor(50 * apart):.0f}% wrong in one of them."
    )
    picture = Picture(panels, sentence, View(scenes[world].settings, ("naive", "lbe-lf")))
    gap = classes == "gap"
    note = "Assuming that the gap parts them" if gap else "The same fits in every world"
    return with_fan(picture, scenes[world], note, assume_gap=gap)


def _checks(seed: int, checks: int) -> Picture:
    settings = SceneSettings(strategy="boundary", pi=0.95, separation=3.0, seed=seed, checks=checks)
    scene, fit = shared_scene(settings), shared_fit(settings, "lbe-lf")
    truth, review = int(scene.y.sum() - scene.s.sum()), scene.knowledge.review
    sentence = f"With {counted(checks, 'check')}, LBE-LF gets **{fit.accuracy:.1%}** right"
    if failure_kind(scene, fit) == "mirrored":
        sentence += ", since it is mirrored"
    sentence += f" (ideal: {scene.ideal_accuracy:.1%}). "
    if review is not None and (count := hidden_count(review)):
        sentence += f"The checks alone put the hidden positives at **{count.low:.0f} to "
        sentence += f"{count.high:.0f}**, at 95%; truly there are {truth}."
    else:
        sentence += f"If nothing is assumed, from 0 to {np.sum(scene.s == 0)} positives are hidden."
    boundary = plane.boundary_panel(scene, fit, "seen")
    boundary = replace(boundary, value=f"{boundary.value} right")
    view = View(settings, methods=("naive", "lbe-lf"))
    picture = Picture((plane.truth_panel(scene), boundary), sentence, view)
    return with_fan(picture, scene, "Sure where 95% of them agree")


LIMIT = Lesson(
    tab="The limit",
    question="When LBE fails, could a better method succeed?",
    setup="Here are three worlds with the same points and the same labels. In A the right side is "
    "positive, and the upper points get noticed. In B it is the other way round. In C every "
    "positive has its label. A method sees only the first picture.",
    predict="Switch between the worlds. Can any method be right in all of them?",
    guesses=("Yes", "No"),
    right="No",
    controls=(
        choice(
            "world",
            "The truth",
            {"drawn": "A: the right side", "mirror": "B: the top", "complete": "C: none hidden"},
        ),
        choice("classes", "The points", {"overlap": "No gap", "gap": "A gap"}),
    ),
    picture=_worlds,
    answer="No. The same input gives the same answer, and the worlds need different ones. "
    "Statisticians say that h is not **identifiable** from the labels: more rows do not help, and "
    "nor does a cleverer method. Every method adds an assumption, and is right where that holds. "
    "Given a gap, LBE-LF bets that the classes part there, and one bundle of fits is left.",
    formula=r"h\,\eta = g \quad \text{for any } h \ge g, \text{ with } \eta = g / h",
    formula_note="g(x) is the chance of a label, which is all that the data show. World B takes "
    "A's η for its h, and world C takes h = g and η = 1.",
)

CHECKS = Lesson(
    tab="Checks",
    question="What do a few checks buy?",
    setup="The classes overlap, and only a few borderline positives have a label. Now someone "
    "finds out the true class of some unlabeled points, drawn at random. Such a sample is a "
    "**review**; statisticians call it a second phase of sampling.",
    predict="How many checks will it take to turn the boundary the right way round? And to count "
    "the hidden positives?",
    guesses=("Few for both", "Few, then more", "Many for both"),
    right="Few, then more",
    controls=(slider("checks", "Checked points", high=100, step=5, default=0),),
    picture=_checks,
    answer="A handful settles which way round it goes, because the two readings disagree nearly "
    "everywhere. The count takes more: on average, four times the checks halve its interval. "
    "That interval rests on no model, only on the draw being **random**. Points that you pick "
    "yourself can teach a classifier, but cannot count for you.",
    formula=r"\text{hidden} \approx \sum_k N_k \, \frac{m_k}{n_k}",
    formula_note="The unlabeled points are cut into strata k by how much they resemble the labeled "
    "ones. Of a stratum's N points, n are checked and m prove positive. The page Your data does "
    "the same for your own table.",
)
