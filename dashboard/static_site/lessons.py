"""The pages of the lessons' site: the lessons, a playground, challenges, exercises and methods."""

from dataclasses import replace
from typing import Any

from latex2mathml.converter import convert

from dashboard.control import choice
from dashboard.resources import markdown_html, render
from dashboard.static_site.files import SitePage
from dashboard.static_site.scene import scene_page, scene_picture
from dashboard.views.explore.fits import UncachedFits
from dashboard.views.lessons.course import CONTENTS, LESSONS, METHODS_INTRODUCTION
from dashboard.views.lessons.exercises import CHALLENGES, EXERCISES, PLAYGROUND
from dashboard.views.lessons.lesson import Lesson
from pucore.data.shapes import PAPER_SEPARATION
from pucore.methods.reference import method_reference
from pucore.methods.registry import METHODS

PLAYGROUND_GRID = {
    "strategy": ("confident", "boundary", "sideways", "subgroup"),
    "kappa": (0.0, 2.0, 5.0, 10.0),
    "pi": (0.2, 0.4, 0.6, 0.8, 0.95),
    "separation": (2.0, 3.0, 4.0, PAPER_SEPARATION),
}


def lesson_pages() -> list[SitePage]:
    references = {method.title: method_reference(name) for name, method in METHODS.items()}
    return [
        *(_lesson_page(number, lesson) for number, lesson in LESSONS.items()),
        scene_page(PLAYGROUND, "playground", PLAYGROUND_GRID),
        _challenges_page(),
        _text_page("exercises", "", render("exercises", EXERCISES)),
        _text_page("methods", METHODS_INTRODUCTION, render("method_references", references)),
    ]


def _lesson_page(number: str, lesson: Lesson) -> SitePage:
    def picture(**values: Any) -> dict[str, Any]:
        return replace(lesson.finished_picture(0, **values).frame(), offers=()).data()

    prose = ("question", "setup", "predict", "answer", "formula_note")
    texts: dict[str, Any] = {name: markdown_html(getattr(lesson, name)) for name in prose}
    texts["formula"] = convert(lesson.formula, display="block")
    texts["guesses"] = [(guess, markdown_html(lesson.judge(guess))) for guess in lesson.guesses]
    return SitePage(number, CONTENTS.title_of(number), texts, lesson.controls, picture)


def _challenges_page() -> SitePage:
    def picture(challenge: int, seed: int) -> dict[str, Any]:
        return scene_picture(UncachedFits(CHALLENGES[challenge - 1].with_settings(seed=seed)))

    controls = [
        choice("challenge", "Challenge", {n: str(n) for n in range(1, len(CHALLENGES) + 1)}),
        choice("seed", "Sample", dict(enumerate("ABC"))),
    ]
    return SitePage("learner", "Be the learner", scene_page(CHALLENGES[0]).texts, controls, picture)


def _text_page(name: str, introduction: str, html: str) -> SitePage:
    title = CONTENTS.title_of(name)
    return SitePage(name, title, {"question": title, "setup": introduction, "reading": html})
