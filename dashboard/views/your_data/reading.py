"""Shows how the file was read and what each column is used for, and lets the user overrule it."""

from collections.abc import Mapping
from typing import Any

import pandas as pd
import streamlit as st

from dashboard.markdown_escape import escape
from dashboard.views.your_data.state import Visit
from pucore._core.errors import InputError
from pucore._core.wording import quoted
from pucore.preparation.problem import Problem
from pucore.tables.reading import Table
from pucore.tables.reading.options import DECIMALS, QUOTES, SEPARATORS

PREVIEW_COLUMNS = 60
BYTES_A_CELL = 35  # reading this many bytes takes about as long as fitting one cell
_PREVIEW_ROWS = 100
_MOST_NOTES = 30
_ENCODINGS = ("utf-8", "utf-16", "cp1252", "cp1250", "cp1251", "mac_roman", "shift_jis", "gbk")
_MENUS: dict[str, tuple[str, dict[str, Any]]] = {
    "separator": ("Separator", {name.capitalize(): name for name in SEPARATORS}),
    "decimal": ("Decimal mark", {name.capitalize(): name for name in DECIMALS}),
    "quote": ("Quoting", {name.capitalize(): name for name in QUOTES}),
    "header": ("First row", {"Column names": True, "Data": False}),
    "row_names": ("Row names", {"The first column has no name": True, "The last has none": False}),
    "ragged": ("Ragged rows", {"Even them out": True, "Refuse them": False}),
    "day_first": ("Order of dates", {"Day first": True, "Month first": False}),
    "encoding": ("Encoding", {name: name for name in _ENCODINGS}),
}
_NO_WORD = "(only blanks)"
_COUNTS = {"skip_rows": "Lines above the table", "skip_footer": "Rows below the table"}
_KINDS = {"number": "Read as numbers", "date": "Read as dates", "text": "Read as plain text"}
_ROLES = {
    "ignore": "Ignore",
    "id": "Treat as ids",
    "category": "Use as categories",
    "number": "Use as numbers",
    "text": "Use as free text",
}


def _chosen(visit: Visit, name: str) -> Any:
    return st.session_state.get(visit.widget(name)["key"])


def _by_column(visit: Visit, prefix: str, choices: Mapping[str, str]) -> dict[str, str]:
    found: dict[str, str] = {}
    for choice, label in choices.items():
        for name in _chosen(visit, f"{prefix}-{choice}") or ():
            if found.setdefault(name, choice) != choice:
                raise InputError(
                    f"{quoted(name)} is under both “{choices[found[name]]}” and “{label}”. Take it "
                    "out of one."
                )
    return found


def overrides(visit: Visit, file: str = "") -> dict[str, Any]:
    """The arguments of ``read_table``. Their controls come later, as some need the table.

    ``file`` tells a second file's controls from the first's.
    """
    given = {name: _chosen(visit, file + name) for name in (*_MENUS, *_COUNTS, "sheet")}
    given |= {name: menu.get(given[name], given[name]) for name, (_, menu) in _MENUS.items()}
    words = _chosen(visit, f"{file}missing") or ()
    given["missing"] = tuple("" if word == _NO_WORD else word for word in words) or None
    given["kinds"] = _by_column(visit, f"{file}kind", _KINDS) or None
    return {name: value for name, value in given.items() if value is not None}


def restore(visit: Visit, table: Table, roles: Mapping[str, str]) -> None:
    """Set the controls to the options that a table was read with, and to its columns' roles."""
    given = table.given
    values = {name: getattr(given, name) for name in (*_MENUS, *_COUNTS, "sheet")}
    words = {mark: word for word, mark in DECIMALS.items()}
    values["decimal"] = words.get(values["decimal"], values["decimal"])
    for name, (_, menu) in _MENUS.items():
        values[name] = next((title for title, v in menu.items() if v == values[name]), values[name])
    values["missing"] = [word or _NO_WORD for word in given.missing or ()]
    for prefix, chosen, choices in (("kind", given.kinds, _KINDS), ("role", roles, _ROLES)):
        for choice in choices:
            values[f"{prefix}-{choice}"] = [table.column(n) for n in chosen if chosen[n] == choice]
    visit.set_controls({name: value for name, value in values.items() if value not in (None, [])})


def roles(visit: Visit, table: Table) -> dict[str, str]:
    chosen = _by_column(visit, "role", _ROLES)
    return {name: role for name, role in chosen.items() if name in table.frame}


def bullets(notes: list[str]) -> str:
    """Notes as a Markdown list, in which users' text stays literal."""
    if len(notes) > _MOST_NOTES:
        notes = [*notes[:_MOST_NOTES], f"…and {len(notes) - _MOST_NOTES} more, in the report."]
    return "\n".join(f"- {escape(note)}" for note in notes)


def grid_height(frame: pd.DataFrame, most_rows: int) -> int:
    return 38 + 35 * min(len(frame), most_rows)


def show_preview(table: Table) -> None:
    preview = table.cells.iloc[:_PREVIEW_ROWS, :PREVIEW_COLUMNS]
    st.dataframe(preview, hide_index=True, height=grid_height(preview, 4))


def show_reading(visit: Visit, table: Table | None, file: str = "") -> None:
    """A control for each guess, offered even when the file could not be read."""
    st.caption("Overrule any guess here. What you leave empty is guessed.")
    places = (place for _ in range(4) for place in st.columns(4))
    for name, (label, options) in _MENUS.items():
        next(places).selectbox(
            label,
            list(options),
            index=None,
            placeholder="Guess",
            accept_new_options=name in ("encoding", "separator"),
            **visit.widget(file + name),
        )
    for name, label in _COUNTS.items():
        next(places).number_input(
            label, 0, value=None, placeholder="Guess", **visit.widget(file + name)
        )
    next(places).multiselect(
        "Words for a missing value",
        ["NA", "N/A", "?", "null", "-", "-999", _NO_WORD],
        placeholder="The usual ones",
        accept_new_options=True,
        **visit.widget(f"{file}missing"),
    )
    picked = (name for kind in _KINDS for name in _chosen(visit, f"{file}kind-{kind}") or ())
    names = list(dict.fromkeys(picked) if table is None else table.frame.columns)
    for kind, label in _KINDS.items():
        next(places).multiselect(
            label, placeholder="Guess", **visit.menu(f"{file}kind-{kind}", names, [])
        )
    sheets = table.sheets if table else list(filter(None, [_chosen(visit, f"{file}sheet")]))
    if table is None or len(sheets) > 1:  # a refusal names the sheets, and one can be typed
        look: dict[str, Any] = {"placeholder": "Guess", "accept_new_options": True}
        next(places).selectbox("Sheet", **look, **visit.menu(f"{file}sheet", sheets, None))


def show_columns(visit: Visit, table: Table, problem: Problem | None) -> None:
    left, right = st.columns([2, 1], gap="large")
    for role, label in _ROLES.items():
        right.multiselect(label, placeholder="Guess", **visit.menu(f"role-{role}", table.frame, []))
    if problem is None:
        left.caption("The columns' roles appear here once the labels are settled.")
        return
    rows = [
        (c.name, table.reading.kinds[c.name], c.role if c.used else "not used", c.reason)
        for c in sorted(problem.columns, key=lambda column: (column.used, not column.leak))
    ]
    frame = pd.DataFrame(rows, columns=["Column", "Read as", "Used as", "Why"])
    left.dataframe(frame, hide_index=True, height=grid_height(frame, 8))
