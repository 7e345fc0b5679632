"""What one visitor's page remembers. It lives in their session, and in no shared cache."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeVar

import streamlit as st

from dashboard.state import kept
from pucore.experiments.comparison.problem import Problem
from pucore.experiments.comparison.result import Comparison

T = TypeVar("T")
_KEY = "your_data"


@dataclass
class Visit:
    """One file and all that follows from it. A new file starts a new visit.

    ``preset`` and ``about`` are an example's settings and its credit. ``due`` asks for a
    comparison at the next run of the page; ``running`` stays set if that run was cut short.
    ``checking`` is the problem whose rows are being checked, while that screen is open.
    """

    number: int
    name: str
    data: bytes = field(repr=False)
    preset: Mapping[str, Any] = field(default_factory=dict)
    about: str = ""
    due: bool = False
    running: bool = False
    result: Comparison | None = None
    checking: Problem | None = None
    _memory: dict[str, tuple[object, Any]] = field(default_factory=dict, repr=False)

    def widget(self, name: str) -> dict[str, Any]:
        """Arguments for a control that resets with the file and survives a trip to another page."""
        return kept(f"{name}-{self.number}")

    def remembered(self, name: str, inputs: object, compute: Callable[[], T]) -> T:
        """The latest value under ``name``, computed again only when ``inputs`` differ."""
        if name not in self._memory or self._memory[name][0] != inputs:
            self._memory.pop(name, None)
            self._memory[name] = (inputs, compute())
        return self._memory[name][1]

    def ask_for_comparison(self) -> None:
        self.due = True

    def check(self, problem: Problem) -> None:
        self.checking = problem


def current() -> Visit | None:
    return st.session_state.get(_KEY)


def begin(name: str, data: bytes, **more: Any) -> None:
    st.session_state["files_opened"] = number = st.session_state.get("files_opened", 0) + 1
    st.session_state[_KEY] = Visit(number, name, data, **more)


def forget() -> None:
    st.session_state.pop(_KEY, None)
