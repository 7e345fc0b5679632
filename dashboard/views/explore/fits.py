"""The fits that a view calls for: linear ones at once, slow ones after the page is up."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import takewhile
from typing import Any

import streamlit as st

from dashboard.charts import show_panels
from dashboard.links import View
from dashboard.shared_fits import ready_fit, shared_fit, shared_scene
from pucore.experiments.scene import Scene, SceneFit, fit_scene, make_scene
from pucore.experiments.trial import method_title
from pucore.plots.layers import Panel

_DRAWN = "explore_drawn"
_TURN_SECONDS = 0.6
_HEAD_START_SECONDS = 0.15  # lets the linear results reach the browser before a slow fit starts


@dataclass
class ViewFits:
    """Hands out fits, and remembers which slow ones the page is still ``waiting`` for.

    ``background_steps`` is other work, which is done a few steps at a time between reruns.
    """

    view: View
    waiting: list[str] = field(default_factory=list)
    background_steps: Sequence[Callable[[], object]] = ()
    _awaits_picture: bool = False

    @cached_property
    def scene(self) -> Scene:
        return shared_scene(self.view.settings)

    def fit(self, name: str) -> SceneFit | None:
        """A method's fit, or None while it has yet to be trained."""
        fit = ready_fit(self.view.settings, name, true_prior=not self.view.estimate_prior)
        if fit is None and name not in self.waiting:
            self.waiting.append(name)
        return fit

    def ready(self, names: Sequence[str]) -> list[SceneFit]:
        return [fit for fit in map(self.fit, names) if fit is not None]

    def trained(self, name: str) -> SceneFit:
        """A method's fit, however long it takes."""
        return shared_fit(self.view.settings, name, true_prior=not self.view.estimate_prior)

    def panel(self, name: str, draw: Callable[[Scene, SceneFit], Panel]) -> Panel:
        """A picture of a method's fit, or a stand-in that shows its place in the queue."""
        if (fit := self.fit(name)) is not None:
            return draw(self.scene, fit)
        value = "training…" if name == self.waiting[0] else "next…"
        note = "This takes a moment"
        return Panel(name, method_title(name), self.scene.plane, (), value, note, pending=True)

    def show(self, panels: Sequence[Panel], key: str, **options: Any) -> None:
        """Show panels. If a slow fit is waiting, a visitor's first panels report when drawn."""
        first = bool(st.context.url) and _DRAWN not in st.session_state
        if first and self.waiting and not self._awaits_picture:
            self._awaits_picture = True
            options["on_drawn"] = lambda: st.session_state.update({_DRAWN: True})
        show_panels(panels, key, **options)

    def finish(self) -> None:
        """Train the next network, if the page waits for any, and run the page again.

        Loading torch takes seconds of processor time that the first picture needs more, so until
        that is drawn nothing starts here. The browser's report reruns the page.
        """
        if self.waiting and not self._awaits_picture:
            time.sleep(_HEAD_START_SECONDS)
            self.trained(self.waiting[0])
            st.rerun()
        if self.background_steps:
            turn_ends = time.monotonic() + _TURN_SECONDS
            for step in takewhile(lambda _: time.monotonic() < turn_ends, self.background_steps):
                step()
            st.rerun()


@dataclass
class UncachedFits(ViewFits):
    """For an export: fits every method in this thread, and leaves the visitors' cache alone."""

    _fits: dict[str, SceneFit] = field(default_factory=dict)

    @cached_property
    def scene(self) -> Scene:
        return make_scene(self.view.settings)

    def trained(self, name: str) -> SceneFit:
        if name not in self._fits:
            self._fits[name] = fit_scene(self.scene, name, true_prior=not self.view.estimate_prior)
        return self._fits[name]

    fit = trained
