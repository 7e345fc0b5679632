"""What one visitor's page remembers. It lives in their session, and in no shared cache."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeVar

import streamlit as st

from dashboard.jobs import sized_job
from dashboard.markdown_escape import escape
from dashboard.widget_state import Memory, address, kept, menu, set_address
from pucore._core.errors import InputError
from pucore.comparison.result import Comparison
from pucore.preparation.problem import Problem

T = TypeVar("T")
_KEY, _EARLIER = "your_data", "your_data_earlier"
_MOST_EARLIER = 3


@dataclass(eq=False)
class Visit(Memory):
    """One file and all that follows from it. A new file starts a new visit.

    ``preset`` and ``about`` are an example's settings and its credit. ``due`` asks for a
    comparison at the next run of the page; ``running`` stays set if that run was cut short.
    ``problem`` is the one that the settings last made, whose rows the checking screen shows.
    ``second`` is the name and the content of a file to score, and ``method`` the one that the
    visitor chose in place of the advised. ``declined`` has the links of the reviews of similar
    tables that the visitor chose not to go on with.
    ``files`` names all the files that were joined in ``data``. ``positives`` is a file of known
    positives, and ``ticked`` holds the positions of the rows that were picked as such.
    ``audit`` holds the fields of an audit's question, and whether the audit is "open".
    """

    number: int
    name: str
    files: tuple[str, ...]
    data: bytes = field(repr=False)
    preset: Mapping[str, Any] = field(default_factory=dict)
    about: str = ""
    due: bool = False
    running: bool = False
    result: Comparison | None = None
    problem: Problem | None = None
    method: str | None = None
    second: tuple[str, bytes] | None = field(default=None, repr=False)
    positives: tuple[str, bytes] | None = field(default=None, repr=False)
    ticked: frozenset[int] = frozenset()
    audit: dict[str, Any] = field(default_factory=dict)
    declined: set[str] = field(default_factory=set)
    open_folds: dict[str, bool] = field(default_factory=dict)

    def worked_out(
        self, name: str, inputs: object, work: Callable[[], T], doing: str, cells: float = math.inf
    ) -> T:
        """Like ``remembered``, for a slow job: a big one, unless its ``cells`` are few.

        A spinner says what it is ``doing``. If the work is refused, that is remembered too.
        """

        def attempt() -> T | InputError:
            try:
                with st.spinner(doing), sized_job(cells):
                    return work()
            except InputError as error:
                return InputError(str(error))  # the original's traceback would hold on to the data

        if isinstance(outcome := self.remembered(name, inputs, attempt), InputError):
            raise InputError(str(outcome))
        return outcome

    def widget(self, name: str) -> dict[str, Any]:
        """Arguments for a control that resets with the file and survives a trip to another page."""
        return kept(f"{name}-{self.number}")

    def menu(self, name: str, *options_and_first: Any) -> dict[str, Any]:
        """The same for a menu whose options can change."""
        return menu(self.widget(name), *options_and_first)

    def ask_for_comparison(self) -> None:
        self.due = True

    def set_controls(self, values: Mapping[str, Any]) -> None:
        st.session_state.update({self.widget(name)["key"]: v for name, v in values.items()})


def go_to(link: str | None, checking: bool) -> None:
    """The address names the review and the screen, so that a reload and Back both work."""
    st.session_state["own_link"] = link
    query = ({"review": [link]} if link else {}) | ({"view": ["check"]} if checking else {})
    shown = query and st.query_params and query == address()
    if not shown:  # setting it again could undo a press of Back
        set_address(query)


def current() -> Visit | None:
    return st.session_state.get(_KEY)


def earlier() -> list[Visit]:
    """Files that have given way to another, and whose results and settings are kept."""
    return st.session_state.setdefault(_EARLIER, [])


def begin(name: str, data: bytes, files: tuple[str, ...] = (), **more: Any) -> Visit:
    st.session_state["files_opened"] = number = st.session_state.get("files_opened", 0) + 1
    switch_to(visit := Visit(number, name, files or (name,), data, **more))
    return visit


def switch_to(visit: Visit | None) -> None:
    last, others = current(), [other for other in earlier() if other is not visit]
    others += [last] if last and (last.result or last.audit.get("open")) else []
    for dropped in others[:-_MOST_EARLIER]:
        st.toast(
            f"The results for {escape(dropped.name)} were dropped: only {_MOST_EARLIER} are kept."
        )
    st.session_state[_KEY], st.session_state[_EARLIER] = visit, others[-_MOST_EARLIER:]
