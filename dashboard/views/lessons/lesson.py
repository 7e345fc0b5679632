"""What a lesson is made of."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from dashboard.links import View
from dashboard.scenes import shared_fit
from pucore.plots.panels import Panel


@dataclass(frozen=True)
class Slider:
    """A number, called ``name`` in the lesson's link."""

    name: str
    label: str
    default: Any
    low: Any
    high: Any
    step: Any

    def read(self, text: str) -> Any:
        """The step nearest to a link's value, so that a class shares the same few fits."""
        try:
            steps = round((min(max(float(text), self.low), self.high) - self.low) / self.step)
        except ValueError:
            return self.default
        return self.values[steps]

    @property
    def values(self) -> list[Any]:
        steps = round((self.high - self.low) / self.step)
        return [round(self.low + step * self.step, 6) for step in range(steps + 1)]


@dataclass(frozen=True)
class Choice:
    """One of a few ``options``, each a word for the link and a title for the page."""

    name: str
    label: str
    options: Mapping[str, str]

    def read(self, text: str) -> str:
        return text if text in self.options else self.default

    @property
    def default(self) -> str:
        return self.values[0]

    @property
    def values(self) -> list[str]:
        return list(self.options)


@dataclass(frozen=True)
class Picture:
    """A lesson's panels at one setting, and a ``sentence`` of Markdown on what they show.

    ``view`` opens the same setting in Explore. ``figures`` holds the sentence's numbers by name.
    ``waiting`` names the networks that have yet to be trained for it. ``charts`` are pieces of
    HTML, for what is no picture of the plane.
    """

    panels: tuple[Panel, ...]
    sentence: str
    view: View | None
    figures: Mapping[str, float] = field(default_factory=dict)
    waiting: tuple[str, ...] = ()
    charts: tuple[str, ...] = ()

    def train_next(self) -> None:
        assert self.view is not None
        shared_fit(self.view.settings, self.waiting[0])


@dataclass(frozen=True, kw_only=True)
class Lesson:
    """A question, and the means to answer it. ``picture`` takes a seed and each control's value.

    The texts are Markdown and state no measured number; those belong in the picture's sentence.
    A student answers ``predict`` with one of the ``guesses``, of which one is ``right``.
    """

    tab: str
    question: str
    setup: str
    predict: str
    guesses: tuple[str, ...]
    right: str
    controls: tuple[Slider | Choice, ...]
    picture: Callable[..., Picture]
    answer: str
    formula: str
    formula_note: str

    def judge(self, guess: str) -> str:
        return f"**{'Right' if guess == self.right else 'Not quite'}:** you said “{guess}”."
