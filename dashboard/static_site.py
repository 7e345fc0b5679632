"""Writes the lessons as a static site: every setting of every control is computed beforehand.

A page opened from a folder may neither fetch nor import. So the drawing code is set into the page,
and each lesson's pictures are a plain script that it loads when that lesson opens.
"""

import json
import re
from html import escape
from itertools import product
from pathlib import Path
from string import Template
from typing import Any

from latex2mathml.converter import convert

from dashboard.styles import read_asset, read_config
from dashboard.views.lessons.course import CONTENTS, LESSONS, METHODS_INTRODUCTION
from dashboard.views.lessons.lesson import Lesson, Slider
from pucore._core.errors import InputError
from pucore._core.files import check_outputs, write_file
from pucore.methods.reference import method_reference
from pucore.methods.registry import METHODS
from pucore.plots.panels import as_cards, shared_legend
from pucore.plots.style import INK

_MARK = '<meta name="generator" content="pucore">'
_INLINE = {r"\*\*(.+?)\*\*": r"<strong>\1</strong>", r"`(.+?)`": r"<code>\1</code>"}


def export_lessons(folder: Path) -> Path:
    """Write the site, and return its front page."""
    front = folder / "index.html"
    if front.is_file() and _MARK.encode() not in front.read_bytes():
        raise InputError(f"{front} exists, and is not an export of pucore. Name another folder")
    folder.mkdir(parents=True, exist_ok=True)
    check_outputs([front])
    for number, lesson in LESSONS.items():
        script = (
            f"pucoreLessons[{number}] = {json.dumps(_pictures(lesson), separators=(',', ':'))};"
        )
        write_file(folder / f"pucore-lesson-{number}.js", script.encode())
    write_file(front, _front_page().encode())
    return front


def _html(markdown: str) -> str:
    """The lessons use only bold type and code."""
    text = escape(markdown, quote=False)
    for pattern, tags in _INLINE.items():
        text = re.sub(pattern, tags, text)
    return text


def _pictures(lesson: Lesson) -> dict[str, Any]:
    """A picture for each setting, the last control varying fastest."""
    sources: dict[str, int] = {}
    pictures, names = [], [control.name for control in lesson.controls]
    for values in product(*(control.values for control in lesson.controls)):
        while (picture := lesson.picture(0, **dict(zip(names, values, strict=True)))).waiting:
            picture.train_next()
        pictures.append(
            {"panels": as_cards(picture.panels, sources), "legend": shared_legend(picture.panels)}
            | {"sentence": _html(picture.sentence), "charts": "".join(picture.charts)}
        )
    return {"pictures": pictures, "sources": list(sources)}


def _texts(lesson: Lesson) -> dict[str, Any]:
    prose = ("question", "setup", "predict", "answer", "formula_note")
    controls = [
        {"name": c.name, "label": c.label, "values": c.values, "first": c.values.index(c.default)}
        | {"titles": None if isinstance(c, Slider) else list(c.options.values())}
        for c in lesson.controls
    ]
    texts = {name: _html(getattr(lesson, name)) for name in prose}
    return {**texts, "formula": convert(lesson.formula, display="block"), "controls": controls}


def _reference() -> str:
    def card(name: str) -> str:
        lines = (line.removeprefix("- ") for line in method_reference(name).splitlines() if line)
        body = "".join(f"<p>{_html(line)}</p>" for line in lines)
        return f"<section><h2>{escape(METHODS[name].title)}</h2>{body}</section>"

    return f"<p>{METHODS_INTRODUCTION}</p><div>{''.join(map(card, METHODS))}</div>"


def _colours() -> str:
    """The dashboard's two themes, under the names that its style sheets use."""
    theme = read_config()["theme"]
    kinds = ("primary", "link", "text", "background", "border")
    light, dark = (
        "".join(f"--st-{kind}-color:{theme[mode][f'{kind}Color']};" for kind in kinds)
        for mode in ("light", "dark")
    )
    return f":root{{{light}}} @media (prefers-color-scheme: dark) {{ :root{{{dark}}} }}"


def _front_page() -> str:
    modules = "".join(read_asset(f"{name}.js") for name in ("drawing", "cards", "site"))
    course = {"contents": list(CONTENTS.options.items()), "ink": INK}
    texts = {number: _texts(lesson) for number, lesson in LESSONS.items()}
    return Template(read_asset("site.html")).substitute(
        mark=_MARK,
        styles=_colours() + "".join(read_asset(f"{n}.css") for n in ("page", "lessons", "site")),
        reference=_reference(),
        course=json.dumps({**course, "lessons": texts}).replace("<", "\\u003c"),
        script=re.sub(r"^import .*$|^export ", "", modules, flags=re.MULTILINE),
    )
