"""What a lesson is made of."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from dashboard.control import Control
from dashboard.frame import Offer, PageFrame, PanelGroup
from dashboard.links import View, explore_link
from dashboard.views.explore.fits import ViewFits
from pucore.experiments.fan import Fan
from pucore.experiments.scene import Scene
from pucore.plots.fan import fan_panel
from pucore.plots.layers import Panel


@dataclass(frozen=True)
class Picture:
    """A lesson's panels at one setting, and a ``sentence`` of Markdown on what they show.

    ``view`` opens the same setting in Explore. ``waiting`` holds the slow jobs whose results it
    lacks. A lesson with no picture of the plane gives ``html`` in place of panels.
    """

    panels: tuple[Panel, ...]
    sentence: str
    view: View | None = None
    waiting: Sequence[Callable[[], object]] = ()
    html: str = ""

    def frame(self) -> PageFrame:
        link = [Offer("Open this in Explore", href=explore_link(self.view))] if self.view else []
        return PageFrame(
            self.sentence, [PanelGroup("lesson", self.panels, self.html)], link, self.waiting
        )


class Bar(NamedTuple):
    """``kind`` is "guess", "measured" or "truth". The defaults make a bar that is not known."""

    label: str
    text: str = "?"
    kind: str = "guess"
    value: float = 0.0
    interval: tuple[float, float] | None = None


def with_fan(
    picture: Picture,
    shown: Scene,
    note: str,
    assume_gap: bool = False,
    describe: Callable[[Fan], str] = lambda _: "",
) -> Picture:
    """The picture with the plausible fits as its last panel, drawn over the scene ``shown``."""
    fits = ViewFits(View(replace(shown.settings, world="drawn")))  # all worlds have these labels
    panel, sentence = fits.stand_in("fan", "Plausible fits"), picture.sentence
    if fan := fits.fan(assume_gap):
        panel, sentence = (
            replace(fan_panel(shown, fan, "seen"), note=note),
            sentence + describe(fan),
        )
    waiting = list(fits.waiting.values())
    return replace(picture, panels=(*picture.panels, panel), sentence=sentence, waiting=waiting)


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
    controls: tuple[Control, ...]
    picture: Callable[..., Picture]
    answer: str
    formula: str
    formula_note: str

    def finished_picture(self, seed: int, **values: Any) -> Picture:
        while (picture := self.picture(seed, **values)).waiting:
            picture.waiting[0]()
        return picture

    def judge(self, guess: str) -> str:
        return f"**{'Right' if guess == self.right else 'Not quite'}:** you said “{guess}”."
