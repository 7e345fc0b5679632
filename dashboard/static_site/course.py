"""The pages of the lessons' site: the lessons, a playground, challenges, exercises and methods."""

from dataclasses import replace
from html import escape
from typing import Any
from urllib.parse import urlencode

from latex2mathml.converter import convert

from dashboard.static_site.files import SiteControl, SitePage, as_html, shown
from dashboard.static_site.scene import challenge_picture, scene_page
from dashboard.views.explore.results import UnsharedResults
from dashboard.views.lessons.course import CONTENTS, LESSONS, METHODS_INTRODUCTION
from dashboard.views.lessons.lesson import Lesson, Slider
from dashboard.views.lessons.practice import CHALLENGES, EXERCISES, PLAYGROUND, Exercise
from pucore.data.shapes import PAPER_SEPARATION
from pucore.methods.reference import method_reference
from pucore.methods.registry import METHODS

PLAYGROUND_GRID = {
    "strategy": ("confident", "boundary", "sideways", "subgroup"),
    "kappa": (0.0, 2.0, 5.0, 10.0),
    "pi": (0.2, 0.4, 0.6, 0.8, 0.95),
    "separation": (2.0, 3.0, 4.0, PAPER_SEPARATION),
}


def course_pages() -> list[SitePage]:
    return [
        *(_lesson_page(number, lesson) for number, lesson in LESSONS.items()),
        scene_page(PLAYGROUND, "playground", PLAYGROUND_GRID),
        _challenges(),
        _text_page("exercises", "", list(map(_exercise, EXERCISES))),
        _text_page("methods", METHODS_INTRODUCTION, list(map(_method, METHODS))),
    ]


def _lesson_page(number: str, lesson: Lesson) -> SitePage:
    def picture(**values: Any) -> dict[str, Any]:
        while (found := lesson.picture(0, **values)).waiting:
            found.train_next()
        charts = f'<div class="pu-charts">{"".join(found.charts)}</div>'
        return shown(found.sentence, [("", found.panels)], html=charts)

    prose = ("question", "setup", "predict", "answer", "formula_note")
    texts: dict[str, Any] = {name: as_html(getattr(lesson, name)) for name in prose}
    texts["formula"] = convert(lesson.formula, display="block")
    texts["guesses"] = [(guess, as_html(lesson.judge(guess))) for guess in lesson.guesses]
    controls = [
        SiteControl(c.name, c.label, c.values, c.default)
        if isinstance(c, Slider)
        else SiteControl(c.name, c.label, c.values, c.default, list(c.options.values()))
        for c in lesson.controls
    ]
    return SitePage(number, CONTENTS.options[number], texts, controls, picture)


def _challenges() -> SitePage:
    def picture(challenge: int, seed: int) -> dict[str, Any]:
        view = CHALLENGES[challenge - 1]
        view = replace(view, settings=replace(view.settings, seed=seed))
        return challenge_picture(UnsharedResults(view))

    numbers = list(range(1, len(CHALLENGES) + 1))
    controls = [
        SiteControl("challenge", "Challenge", numbers, 1, list(map(str, numbers))),
        SiteControl("seed", "Sample", [0, 1, 2], 0, ["A", "B", "C"]),
    ]
    page = scene_page(replace(CHALLENGES[0], controls=()))
    return SitePage("learner", "Be the learner", page.texts, controls, picture)


def _text_page(name: str, introduction: str, sections: list[str]) -> SitePage:
    body = "".join(f"<section>{section}</section>" for section in sections)
    texts = {"question": CONTENTS.options[name], "setup": introduction, "reading": body}
    return SitePage(name, CONTENTS.options[name], texts)


def _exercise(exercise: Exercise) -> str:
    link = ""
    if exercise.start is not None:
        address = escape(urlencode({"lesson": "playground", **exercise.start}))
        link = f'<p><a href="#{address}">Try it in the playground</a></p>'
    answer = f"<details><summary>The answer</summary><p>{as_html(exercise.answer)}</p></details>"
    return f"<p>{as_html(exercise.question)}</p>{link}{answer}"


def _method(name: str) -> str:
    lines = (line.removeprefix("- ") for line in method_reference(name).splitlines() if line)
    body = "".join(f"<p>{as_html(line)}</p>" for line in lines)
    return f"<h2>{escape(METHODS[name].title)}</h2>{body}"
