"""A ``View`` holds every choice on the Explore page. This file writes it as a link, and back.

Links outlive releases: a parameter of format 1 keeps its name and meaning for good.
"""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any, Self
from urllib.parse import urlencode

from dashboard.offered_methods import OWN, offered
from dashboard.widget_state import Query
from pucore.data.painting import Stroke
from pucore.data.strategies import STRATEGIES
from pucore.experiments.alternative_truths import WORLDS
from pucore.experiments.scene import AXES, MOST_CHECKS, SHAPE_TITLES, Point, Polygon, SceneSettings
from pucore.methods.registry import ALIASES, METHODS

FORMAT_VERSION = "1"
PAPER_METHODS = ("upu", "nnpu", "ldce", "pusb", "pwe", "lbe-lf")
REPLAYS = ("lbe-lf", "lbe-lf-paper", "lbe-mlp", "lbe-mlp-paper")
TABS = {
    "story": "The story",
    "watch": "Watch it learn",
    "draw": "Draw your own bias",
    "closer": "Look closer",
    "learn": "Be the learner",
    "map": "Where does it work?",
    "take": "Take it away",
}
PRESENTER_CONTROLS = (
    *("strategy", "kappa", "pi", "shape", "n", "variance", "separation", "class_prior"),
    *("seed", "methods", "published", "estimate_prior", "tell_prior", "axis", "checks"),
)
# The lowest value, the highest and the slider's step. A link's values are clamped to these.
RANGES: Mapping[str, tuple[Any, Any, Any]] = {
    "kappa": (0.0, 30.0, 0.5),
    "pi": (0.0, 0.95, 0.05),
    "n": (100, 5000, 100),
    "variance": (0.1, 5.0, 0.1),
    "separation": (0.0, 10.0, 0.2),
    "class_prior": (0.1, 0.9, 0.05),
    "negatives": (0.0, 0.5, 0.05),
    "at": (-6.0, 6.0, 0.25),
    "checks": (0, MOST_CHECKS, 1),
    "budget": (0, 20, 1),
    "iteration": (0, 10_000, 1),
    "seed": (0, 999_999, 1),
}
MAX_REGIONS, MAX_CORNERS, MAX_CLICKS, _FARTHEST = 8, 40, 100, 30.0
MAX_STROKE_POINTS = 400  # in all; a web server may refuse an address of over 8,000 characters
AUTOMATIC = "auto"
NO_ATTEMPT: Mapping[str, Any] = {"answer": (), "spent": (), "revealed": False, "side": "labels"}
_CHOICES: Mapping[str, Collection[str]] = {
    "shape": SHAPE_TITLES,
    "world": WORLDS,
    "strategy": STRATEGIES,
    "tab": TABS,
    "fan": (AUTOMATIC, "1", "0"),
    "controls": PRESENTER_CONTROLS,
    "replay": REPLAYS,
    "along": AXES,
    "axis": ("none", *AXES),
    "side": ("labels", "checks", "inside", "outside"),
}
_FLAGS = {"1": True, "true": True, "0": False, "false": False}
_NONE = "none"  # an empty list, which a missing parameter would not convey


@dataclass(frozen=True)
class View:
    """The scene's ``settings``, and all else that a visitor can choose. The names are the link's.

    The story is ``about`` one method. In Be the learner, a student may check ``budget`` points;
    ``spent`` holds their places, ``answer`` the lines drawn, and ``side`` which side is positive.
    """

    settings: SceneSettings = field(default_factory=SceneSettings)
    methods: tuple[str, ...] = field(
        default_factory=lambda: ("naive", *PAPER_METHODS, "lbe-mlp", *OWN)
    )
    published: bool = False
    estimate_prior: bool = False
    weight: bool = False
    mirror: bool = False
    fan: str = AUTOMATIC
    tab: str = "story"
    focus: str = "lbe-lf"
    along: str = "x1"
    at: float = 0.0
    replay: str = "lbe-lf"
    iteration: int = 0
    present: bool = False
    controls: tuple[str, ...] = ("kappa", "pi")
    about: str = AUTOMATIC
    budget: int = 5
    answer: tuple[Polygon, ...] = ()
    spent: tuple[Point, ...] = ()
    revealed: bool = False
    side: str = "labels"

    def form_of(self, name: str) -> str:
        """The method to fit for a choice: LBE's published form, if that switch is on."""
        return f"{name}-paper" if self.published and f"{name}-paper" in METHODS else name

    @property
    def fitted_methods(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(map(self.form_of, self.methods)))

    def values(self) -> dict[str, Any]:
        """Every choice, under its name in a link."""
        values = {**vars(self.settings), **vars(self)}
        del values["settings"], values["uploaded"]
        return values

    def with_settings(self, **changes: Any) -> Self:
        return replace(self, settings=replace(self.settings, **changes))

    @classmethod
    def of(cls, values: Mapping[str, Any]) -> Self:
        """The inverse of :meth:`values`; what is missing takes its default."""
        rest = dict(values)
        names = [item.name for item in fields(SceneSettings) if item.name in rest]
        return cls(SceneSettings(**{name: rest.pop(name) for name in names}), **rest)


def tidy_region(corners: Sequence[Sequence[float]]) -> Polygon:
    """Thin and round a polygon until it fits in a link. Under three corners, it is empty."""
    stride = max(1, math.ceil(len(corners) / MAX_CORNERS))
    region = tuple(tidy_point(*corner) for corner in corners[::stride])
    return region if len(set(region)) >= 3 else ()


def tidy_point(x1: float, x2: float) -> Point:
    return _clamp(x1, -_FARTHEST, _FARTHEST, 2), _clamp(x2, -_FARTHEST, _FARTHEST, 2)


def _clamp(number: float, low: float, high: float, digits: int) -> float:
    if math.isnan(number):
        raise ValueError("not a number")
    return round(float(min(max(number, low), high)), digits)


def _read_points(text: str) -> list[Point]:
    try:
        numbers = [float(part) for part in text.split("_")]
        return [tidy_point(*pair) for pair in zip(numbers[::2], numbers[1::2], strict=True)]
    except ValueError:
        return []


def _read_strokes(texts: Sequence[str]) -> tuple[Stroke, ...]:
    """Each is its class and then its points. Those beyond the limit on points are dropped."""
    strokes, room = [], MAX_STROKE_POINTS
    for painted, _, points in (text.partition("_") for text in texts):
        if painted in ("0", "1") and (path := _read_points(points)[:room]):
            strokes.append((int(painted), tuple(path)))
            room -= len(path)
    return tuple(strokes)


def _points_text(points: Sequence[Point]) -> str:
    return "_".join(f"{x1:g}_{x2:g}" for x1, x2 in points)


def _read(name: str, texts: Sequence[str], default: Any) -> Any:
    """One parameter's value. A choice that ``_CHOICES`` does not list is a choice of method."""
    last = texts[-1].strip().lower()
    if name == "regions":
        regions = (tidy_region(_read_points(text)) for text in texts[:MAX_REGIONS])
        return tuple(filter(None, regions))
    if name in ("clicks", "spent"):
        return tuple(_read_points(last)[:MAX_CLICKS])
    if name == "strokes":
        return _read_strokes(texts)
    if name == "answer":
        return tuple(path for _, path in _read_strokes([f"1_{t}" for t in texts[:MAX_REGIONS]]))
    choices = {c: c for c in _CHOICES[name]} if name in _CHOICES else {**ALIASES, **offered()}
    if isinstance(default, tuple):
        lowered = (text.lower() for text in texts)
        parts = (p for text in lowered for p in ([text] if text in choices else text.split(",")))
        known = tuple(dict.fromkeys(choices[p] for p in map(str.strip, parts) if p in choices))
        return known if known or last == _NONE else default
    if isinstance(default, bool):
        return _FLAGS.get(last, default)
    if isinstance(default, str):
        return choices.get(last, default)
    try:
        return type(default)(_clamp(float(last), *RANGES[name][:2], digits=4))
    except ValueError:
        return default


def read_query(query: Query) -> View:
    """Absurd values are clamped, malformed ones take their defaults, unknown names are ignored."""
    defaults = View().values()
    given = [name for name in defaults if query.get(name)]
    view = View.of({name: _read(name, query[name], defaults[name]) for name in given})
    return replace(view, revealed=view.revealed and any(len(set(line)) > 1 for line in view.answer))


def write_query(view: View) -> dict[str, list[str]]:
    """Every choice and the format's version, so that changed defaults cannot change the picture."""
    query = {"v": [FORMAT_VERSION]}
    for name, value in view.values().items():
        if name in ("regions", "answer"):
            value = list(map(_points_text, value))
        elif name == "strokes":
            value = [f"{painted}_{_points_text(path)}" for painted, path in value]
        elif name in ("clicks", "spent"):
            value = _points_text(value) or _NONE
        if isinstance(value, str):
            query[name] = [str(value)]
        elif isinstance(value, list | tuple):
            query[name] = list(map(str, value)) or [_NONE]
        else:
            query[name] = [f"{value:g}"]
    return query


def explore_link(view: View, base: str = "./") -> str:
    """The address of a view; by default, relative to any page of the dashboard."""
    return f"{base}?{urlencode(write_query(view), doseq=True)}"
