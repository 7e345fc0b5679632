"""Keeps a visitor's settings while a control is hidden, or while another page is open.

Streamlit forgets a control that is not on the screen, and empties the address between pages. So
every control takes its key from here, and a page whose address holds its settings reads it here.
"""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar
from urllib.parse import parse_qs

import streamlit as st

T = TypeVar("T")
Query = Mapping[str, Sequence[str]]
_FIRST = object()
_UNSAVED_WARNING = """<script>{
  const unsaved = (window.pucoreUnsaved ??= new Map()); // by page: the button that saves its work
  const guard = () => (window.onbeforeunload = unsaved.size ? (e) => e.preventDefault() : null);
  const [page, atRisk, button] = %s;
  atRisk ? unsaved.set(page, button) : unsaved.delete(page);
  guard();
  document.onclick = ({target}) => {
    for (const [name, key] of unsaved) {
      if (target.closest(`.st-key-${key} button`)) unsaved.delete(name), guard();
    }
  };
}</script>"""


@dataclass(eq=False)
class Memory:
    """Keeps what is worked out from a visitor's file, so that each run of the page need not."""

    _memory: dict[str, tuple[object, Any]] = field(default_factory=dict, init=False, repr=False)

    def remembered(self, name: str, inputs: object, compute: Callable[[], T]) -> T:
        """The latest value under ``name``, computed again only when ``inputs`` differ."""
        if name not in self._memory or self._memory[name][0] != inputs:
            self.forget(name)
            self._memory[name] = (inputs, compute())
        return self._memory[name][1]

    def forget(self, *names: str) -> None:
        for name in names:
            self._memory.pop(name, None)


def kept(key: str) -> dict[str, Any]:
    """Arguments for a control whose value lasts for the whole visit."""
    return {"key": key, "persist_state": "session"}


def bound(key: str, value: Any, on_change: Callable[[Any], object]) -> dict[str, Any]:
    """Arguments for a control that shows a ``value`` held elsewhere, and reports each move."""
    if key not in st.session_state or st.session_state[key] != value:
        st.session_state[key] = value
    return {**kept(key), "on_change": lambda: on_change(st.session_state[key])}


def menu(control: dict[str, Any], options: Iterable[Any], first: Any = _FIRST) -> dict[str, Any]:
    """Arguments for a ``kept`` or ``bound`` menu whose options can change. It opens at ``first``.

    A browser that rebuilds a menu shows its default, whatever the server holds. So the default is
    always the value that is held. For a menu that takes several choices, ``first`` is a list.
    """
    options = list(options)
    held = st.session_state.get(control["key"], first)
    if isinstance(first, list):
        return {**control, "options": options, "default": [v for v in held if v in options]}
    places = [options.index(value) for value in (held, first) if value in options]
    return {**control, "options": options, "index": [*places, None if first is None else 0][0]}


def uploader(label: str, key: str, take: Callable[[Any], object], **look: Any) -> Any:
    """A file uploader that calls ``take`` once for each change, with its file, files or None.

    Any extension is accepted, since tables come as .data, .txt and .test too.
    """

    def changed() -> None:  # Streamlit calls this again when the uploader leaves the screen
        upload, taken = st.session_state.get(key), f"{key}-taken"
        ids = [file.file_id for file in (upload if isinstance(upload, list) else [upload]) if file]
        if st.session_state.get(taken, []) != ids:
            st.session_state[taken] = ids
            take(upload)

    look = {"label_visibility": "collapsed"} | look
    return st.file_uploader(label, key=key, on_change=changed, **look)


def rerun_on_reconnection() -> None:
    """A restarted server must run the page once before it can tell that a control has moved.

    The browser asks for that run as it reconnects, but only on a page that has a timed fragment.
    """
    st.fragment(lambda: None, run_every=7 * 24 * 3600)()


def note_page_opened(page: str) -> None:
    """A visitor who returns to a page with no parameters gets the address that they left."""
    if st.session_state.get("page") != page:
        st.session_state["page"] = page
        st.session_state["address_on_arrival"] = left = last_address(page)
        if left and not st.query_params:
            set_address(left)


def address() -> Query:
    """The parameters of the page's address."""
    query = {name: st.query_params.get_all(name) for name in st.query_params}
    return _remember_address(query or st.session_state.get("address_on_arrival", {}))


def last_address(page: str) -> Query:
    return st.session_state.get(f"address-{page}", {})


def restore_address(page: str, parameters: str) -> None:
    st.session_state.setdefault(f"address-{page}", parse_qs(parameters))


def set_address(query: Query) -> None:
    st.query_params.from_dict(_remember_address(query))


def _remember_address(query: Query) -> Query:
    st.session_state[f"address-{st.session_state.get('page')}"] = query
    return query


def warn_before_leaving(unsaved: bool, saved_by: str = "") -> None:
    """Have the browser ask before it reloads or leaves, while any page's work is ``unsaved``.

    A download does not rerun the page, so the browser itself stops asking after a click on the
    button whose key is ``saved_by``.
    """
    given = json.dumps([st.session_state.get("page"), unsaved, saved_by])
    st.html(_UNSAVED_WARNING % given, unsafe_allow_javascript=True)
