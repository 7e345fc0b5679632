"""What a lesson is made of."""

from collections.abc import Callable
from dataclasses import dataclass

from dashboard.links import View
from dashboard.shared_fits import shared_fit
from dashboard.stepped_control import SteppedControl
from pucore.plots.layers import Panel


@dataclass(frozen=True)
class Picture:
    """A lesson's panels at one setting, and a ``sentence`` of Markdown on what they show.

    ``view`` opens the same setting in Explore. ``waiting`` names the networks that have yet to be
    trained for it. A lesson with no picture of the plane gives ``html`` in place of panels.
    """

    panels: tuple[Panel, ...]
    sentence: str
    view: View | None = None
    waiting: tuple[str, ...] = ()
    html: str = ""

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
    controls: tuple[SteppedControl, ...]
    picture: Callable[..., Picture]
    answer: str
    formula: str
    formula_note: str

    def judge(self, guess: str) -> str:
        return f"**{'Right' if guess == self.right else 'Not quite'}:** you said “{guess}”."
