"""The fits that a view calls for: linear ones at once, slow ones after the page is up."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import takewhile
from typing import Any

import streamlit as st

from dashboard.cache import cache_for
from dashboard.charts import show_panels
from dashboard.links import View
from dashboard.scenes import ready_fit, shared_fit, shared_scene
from pucore.experiments.scene import Scene, SceneFit, SceneSettings, fit_scene, make_scene
from pucore.experiments.trial import method_title
from pucore.plots.panels import Panel
from pucore.plots.replay import Replay, make_replay

_DRAWN = "explore_drawn"
_TURN_SECONDS = 0.6
_HEAD_START_SECONDS = 0.15  # for the linear results, on their way to the browser


@dataclass
class Results:
    """Hands out fits, and remembers which slow ones the page is still ``waiting`` for.

    ``more`` is other work, which is done a little at a time with the page redrawn between.
    """

    view: View
    waiting: list[str] = field(default_factory=list)
    more: Sequence[Callable[[], object]] = ()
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

    def fits(self, names: Sequence[str]) -> list[SceneFit]:
        """Those of the methods' fits that are ready."""
        return [fit for fit in map(self.fit, names) if fit is not None]

    def trained(self, name: str, settings: SceneSettings | None = None) -> SceneFit:
        """A method's fit, however long it takes; by default, to the view's own scene."""
        settings = settings or self.view.settings
        return shared_fit(settings, name, true_prior=not self.view.estimate_prior)

    def panel(self, name: str, draw: Callable[[Scene, SceneFit], Panel]) -> Panel:
        """A picture of a method's fit, or a stand-in that shows its place in the queue."""
        if (fit := self.fit(name)) is not None:
            # Cached, because the page runs again for each network that arrives.
            cache = cache_for(self.view.settings)
            return cache.get((draw, self.scene, fit), lambda: draw(self.scene, fit))
        value = "training…" if name == self.waiting[0] else "next…"
        note = "This takes a moment"
        return Panel(name, method_title(name), self.scene.plane, value, note, pending=True)

    def replay(self, fit: SceneFit) -> Replay:
        draw = partial(make_replay, self.scene, fit)
        return cache_for(self.view.settings).get((Replay, self.scene, fit), draw, kilobytes=4000)

    def show(self, panels: Sequence[Panel], key: str, **options: Any) -> None:
        """Show panels. If a network waits for a visitor's first picture, they report on it."""
        in_browser = bool(st.context.url)
        first = in_browser and _DRAWN not in st.session_state and not self._awaits_picture
        announce = first and bool(self.waiting)
        self._awaits_picture |= announce
        show_panels(panels, key, on_drawn=_note_drawn if announce else None, **options)

    def finish(self) -> None:
        """Train the next network, if the page waits for any, and run the page again.

        Loading torch takes seconds of processor time that the first picture needs more, so until
        that is drawn nothing starts here. The browser's report reruns the page.
        """
        if self.waiting and not self._awaits_picture:
            time.sleep(_HEAD_START_SECONDS)
            self.trained(self.waiting[0])
            st.rerun()
        if self.more:
            turn_ends = time.monotonic() + _TURN_SECONDS
            for step in takewhile(lambda _: time.monotonic() < turn_ends, self.more):
                step()
            st.rerun()


class UnsharedResults(Results):
    """Fits every method at once and in this thread, and leaves the visitors' cache alone."""

    @cached_property
    def scene(self) -> Scene:
        return make_scene(self.view.settings)

    @cached_property
    def _fits(self) -> dict[str, SceneFit]:
        return {}

    def fit(self, name: str) -> SceneFit:
        if name not in self._fits:
            self._fits[name] = fit_scene(self.scene, name, true_prior=not self.view.estimate_prior)
        return self._fits[name]

    def trained(self, name: str, settings: SceneSettings | None = None) -> SceneFit:
        assert settings is None
        return self.fit(name)

    def panel(self, name: str, draw: Callable[[Scene, SceneFit], Panel]) -> Panel:
        return draw(self.scene, self.fit(name))


def _note_drawn() -> None:
    st.session_state[_DRAWN] = True
