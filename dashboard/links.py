"""What the Explore page shows, and the link that spells it out.

Links outlive releases: a parameter of format 1 keeps its name and meaning for good.
"""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any, Self
from urllib.parse import urlencode

from pucore.data.shapes import SHAPES
from pucore.data.strategies import STRATEGIES
from pucore.experiments.scene import Polygon, SceneSettings
from pucore.methods.registry import METHODS

FORMAT_VERSION = "1"
PAPER_METHODS = ("upu", "nnpu", "ldce", "pusb", "pwe", "lbe-lf")
REPLAYS = ("lbe-lf", "lbe-lf-paper", "lbe-mlp", "lbe-mlp-paper")
TABS = {
    "story": "The story",
    "watch": "Watch it learn",
    "draw": "Draw your own bias",
    "closer": "Look closer",
    "take": "Take it away",
}
PRESENTER_CONTROLS = (
    *("strategy", "kappa", "pi", "shape", "n", "variance", "separation", "class_prior"),
    *("seed", "methods", "published", "estimate_prior"),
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
    "seed": (0, 999_999, 1),
}
MAX_REGIONS, MAX_CORNERS, _FARTHEST = 8, 40, 30.0
_CHOICES: Mapping[str, Collection[str]] = {
    "shape": SHAPES,
    "strategy": STRATEGIES,
    "tab": TABS,
    "methods": METHODS,
    "controls": PRESENTER_CONTROLS,
    "focus": METHODS,
    "replay": REPLAYS,
    "along": ("x1", "x2"),
}
_FLAGS = {"1": True, "true": True, "0": False, "false": False}
_NONE = "none"  # an empty list, which a missing parameter would not convey

Query = Mapping[str, Sequence[str]]


@dataclass(frozen=True)
class View:
    """The scene's ``settings``, and all else that a visitor can choose."""

    settings: SceneSettings = field(default_factory=SceneSettings)
    methods: tuple[str, ...] = ("naive", *PAPER_METHODS, "lbe-mlp")
    published: bool = False
    estimate_prior: bool = False
    weight: bool = False
    mirror: bool = False
    tab: str = "story"
    focus: str = "lbe-lf"
    along: str = "x1"
    at: float = 0.0
    replay: str = "lbe-lf"
    present: bool = False
    controls: tuple[str, ...] = ("kappa", "pi")

    def form_of(self, name: str) -> str:
        """The method to fit for a choice: LBE's published form, if that switch is on."""
        return f"{name}-paper" if self.published and f"{name}-paper" in METHODS else name

    @property
    def fitted_methods(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(map(self.form_of, self.methods)))

    def values(self) -> dict[str, Any]:
        """Every choice, under its name in a link."""
        values = {**vars(self.settings), **vars(self)}
        del values["settings"]
        return values

    @classmethod
    def of(cls, values: Mapping[str, Any]) -> Self:
        """The inverse of :meth:`values`; what is missing takes its default."""
        rest = dict(values)
        names = [item.name for item in fields(SceneSettings) if item.name in rest]
        return cls(SceneSettings(**{name: rest.pop(name) for name in names}), **rest)


def tidy_region(corners: Sequence[Sequence[float]]) -> Polygon:
    """Thin and round a polygon until it fits in a link. Under three corners, it is empty."""
    stride = max(1, math.ceil(len(corners) / MAX_CORNERS))
    region = tuple(
        (_clamp(x1, -_FARTHEST, _FARTHEST, 2), _clamp(x2, -_FARTHEST, _FARTHEST, 2))
        for x1, x2 in corners[::stride]
    )
    return region if len(set(region)) >= 3 else ()


def _clamp(number: float, low: float, high: float, digits: int) -> float:
    if math.isnan(number):
        raise ValueError("not a number")
    return round(float(min(max(number, low), high)), digits)


def _read_region(text: str) -> Polygon:
    try:
        numbers = [float(part) for part in text.split("_")]
        return tidy_region(list(zip(numbers[::2], numbers[1::2], strict=True)))
    except ValueError:
        return ()


def _read(name: str, texts: Sequence[str], default: Any) -> Any:
    last = texts[-1].strip().lower()
    if name == "regions":
        return tuple(filter(None, map(_read_region, texts[:MAX_REGIONS])))
    if isinstance(default, tuple):
        parts = dict.fromkeys(part.strip() for part in ",".join(texts).lower().split(","))
        known = tuple(part for part in parts if part in _CHOICES[name])
        return known if known or last == _NONE else default
    if isinstance(default, bool):
        return _FLAGS.get(last, default)
    if isinstance(default, str):
        return last if last in _CHOICES[name] else default
    try:
        return type(default)(_clamp(float(last), *RANGES[name][:2], digits=4))
    except ValueError:
        return default


def read_query(query: Query) -> View:
    """Absurd values are clamped, malformed ones take their defaults, unknown names are ignored."""
    defaults = View().values()
    given = [name for name in defaults if query.get(name)]
    return View.of({name: _read(name, query[name], defaults[name]) for name in given})


def write_query(view: View) -> dict[str, list[str]]:
    """Every choice and the format's version, so that changed defaults cannot change the picture."""
    query = {"v": [FORMAT_VERSION]}
    for name, value in view.values().items():
        if name == "regions":
            value = ["_".join(f"{x1:g}_{x2:g}" for x1, x2 in region) for region in value]
        if isinstance(value, str):
            query[name] = [value]
        elif isinstance(value, list | tuple):
            query[name] = list(value) or [_NONE]
        else:
            query[name] = [f"{value:g}"]
    return query


def explore_link(view: View, base: str = "./") -> str:
    """The address of a view; by default, relative to any page of the dashboard."""
    return f"{base}?{urlencode(write_query(view), doseq=True)}"
