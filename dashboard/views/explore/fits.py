"""The fits that a view calls for: linear ones at once, slow ones after the pictures are up."""

import time
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import takewhile
from typing import Any, Self, TypeVar

import streamlit as st

from dashboard.cache import cache_for
from dashboard.jobs import background_job
from dashboard.links import View
from dashboard.shared_fits import prepare_fits, ready_fit, shared_fit, shared_scene
from pucore.experiments.fan import Fan, scene_fan
from pucore.experiments.scene import Scene, SceneFit, fit_scene, make_scene
from pucore.experiments.trial import method_title
from pucore.methods.lookup import known_method
from pucore.plots.layers import Panel

T = TypeVar("T")
_TURN_SECONDS = 0.6


@dataclass
class ViewFits:
    """Hands out fits, and notes the slow jobs that the page is still ``waiting`` for.

    ``background_steps`` is other work, which is done a few steps at a time between reruns.
    ``checks_postponed`` says that the view has lost its checks until a drag ends.
    """

    view: View
    dragged: bool = False
    checks_postponed: bool = False
    waiting: dict[Hashable, Callable[[], object]] = field(default_factory=dict)
    background_steps: Sequence[Callable[[], object]] = ()

    @classmethod
    def during_drag(cls, view: View, moving: str) -> Self:
        """Drawing random checks for new labels grows trees, which is too slow to follow a hand."""
        if view.settings.checks and moving != "checks":
            return cls(view.with_settings(checks=0, clicks=()), True, checks_postponed=True)
        return cls(view, dragged=True)

    @cached_property
    def scene(self) -> Scene:
        return shared_scene(self.view.settings)

    def prepare(self, names: Sequence[str]) -> None:
        """Have the linear ones among these methods fitted side by side."""
        prepare_fits(self.view.settings, names, not self.view.estimate_prior)

    def fit(self, name: str) -> SceneFit | None:
        """A method's fit, or None while it has yet to be trained."""
        if self.checks_postponed and (method := known_method(name)) and method.takes_review:
            return None
        fit = ready_fit(self.view.settings, name, true_prior=not self.view.estimate_prior)
        if fit is None:
            self.waiting[name] = partial(self.trained, name)
        return fit

    def ready(self, names: Sequence[str]) -> list[SceneFit]:
        return [fit for fit in map(self.fit, names) if fit is not None]

    def trained(self, name: str) -> SceneFit:
        """A method's fit, however long it takes."""
        return shared_fit(self.view.settings, name, true_prior=not self.view.estimate_prior)

    def slow_result(self, name: Hashable, compute: Callable[[], T], kilobytes: int) -> T | None:
        """Some other result for these settings, or None while it has yet to be computed."""
        cache, key = cache_for(self.view.settings), (name, self.view.settings)
        if (result := cache.peek(key)) is None:
            self.waiting[name] = partial(cache.get, key, compute, kilobytes)
        return result

    def fan(self, assume_gap: bool = False) -> Fan | None:
        def compute() -> Fan:
            with background_job():
                return scene_fan(self.scene, assume_gap)

        return self.slow_result(("fan", assume_gap), compute, kilobytes=200)

    def panel(self, name: str, draw: Callable[[Scene, SceneFit], Panel]) -> Panel:
        """A picture of a method's fit, or a stand-in for it."""
        if (fit := self.fit(name)) is not None:
            return draw(self.scene, fit)
        return self.stand_in(name, method_title(name))

    def stand_in(self, key: str, title: str) -> Panel:
        note = "It catches up when you rest" if self.dragged else "This takes a moment"
        return Panel(key, title, self.scene.plane, (), "training…", note, pending=True)

    def finish(self) -> None:
        """Do the next slow job, if a tab waits for any, and run the page again."""
        if self.waiting:
            next(iter(self.waiting.values()))()
            st.rerun()
        if self.background_steps:
            turn_ends = time.monotonic() + _TURN_SECONDS
            for step in takewhile(lambda _: time.monotonic() < turn_ends, self.background_steps):
                step()
            st.rerun()


@dataclass
class UncachedFits(ViewFits):
    """For an export: does every job at once in this thread, and spares the visitors' cache."""

    _results: dict[Hashable, Any] = field(default_factory=dict)

    @cached_property
    def scene(self) -> Scene:
        return make_scene(self.view.settings)

    def prepare(self, names: Sequence[str]) -> None:
        """Nothing is prepared, since workers would fill that cache."""

    def slow_result(self, name: Hashable, compute: Callable[[], T], kilobytes: int = 0) -> T:
        if name not in self._results:
            self._results[name] = compute()
        return self._results[name]

    def trained(self, name: str) -> SceneFit:
        true_prior = not self.view.estimate_prior
        return self.slow_result(name, partial(fit_scene, self.scene, name, true_prior=true_prior))

    fit = trained
