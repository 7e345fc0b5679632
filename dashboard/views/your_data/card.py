"""The server's half of the checking card, whose other half is ``assets/card.js``.

The card holds the next rows, and sends each verdict with its row's key and a token until it is
confirmed. So neither a slow link nor a repeated message can put a verdict on another row.
"""

import getpass
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from itertools import filterfalse, islice
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from dashboard.charts import mount
from dashboard.owner import is_owner
from dashboard.reviews import SharedReview
from dashboard.views.your_data.open_review import OpenReview
from dashboard.views.your_data.screening import AHEAD, is_finding, refill_card
from pucore._core.arrays import Array
from pucore._core.errors import InputError
from pucore._core.wording import printable, quoted
from pucore.records.table_review import TableReview
from pucore.review.history import BLANK, CHOSEN, NO, SECOND, UNSURE, YES, Event, Question, Verdict
from pucore.tables.pictures import thumbnail_uri
from pucore.tables.roles import KNOWN

_AHEAD = 30
_SHOWN_COLUMNS = 200
_LONGEST_NAME, _LONGEST_NOTE = 60, 2000


@dataclass
class CardState:
    """What the card last reported, and the tokens of the verdicts in that report that are saved."""

    reviewer: str | None = None
    has: set[int] = field(default_factory=set)
    wants: list[int] = field(default_factory=list)
    search: str = ""
    turn: str | None = None
    saved: list[str] = field(default_factory=list)
    answered_before: list[int] = field(default_factory=list)
    error: str = ""
    paused: bool = False


def save_verdicts(stored: SharedReview, sent: list[dict[str, Any]]) -> list[int]:
    """Store the verdicts that a browser sent, each once.

    A card may show a row that its reviewer has answered in another tab. That verdict is kept, and
    the keys of such rows are returned.
    """
    verdicts, standing, kept = list[Event](), {}, []
    with stored.record.lock:
        history = stored.record.history()
        for verdict in sent:
            key, name, answer = verdict["key"], _name(verdict["reviewer"]), verdict["answer"]
            # A screening asks as it goes, so a browser's copy of it may lack its last questions.
            asked = history.questions_about(key)
            valid = answer in (YES, NO, UNSURE, BLANK) and (asked or history.has_screening)
            if not valid or verdict["token"] in history.tokens:
                continue
            verdicts += [] if asked else [Question(key, "a row", CHOSEN)]
            if (key, name) not in standing:
                earlier = history.by_reviewer.get(name, {}).get(key)
                standing[key, name] = earlier.answer if earlier else BLANK
            if verdict["first"] and standing[key, name] not in (BLANK, answer):
                kept.append(key)
                continue
            standing[key, name] = answer
            time = datetime.fromtimestamp(verdict["time"] // 1000, UTC).isoformat()
            note, token = str(verdict["note"])[:_LONGEST_NOTE], str(verdict["token"])
            verdicts.append(
                history.new_verdict(key, name, answer, note=note, time=time, token=token)
            )
        if verdicts:
            stored.record.add(verdicts)
    return kept


def _name(typed: object) -> str:
    return " ".join(printable(str(typed)).split())[:_LONGEST_NAME]


def receive_card_message(stored: SharedReview, report: dict[str, Any]) -> CardState:
    name = _name(report["reviewer"])
    state = CardState(name, set(report["has"]), report["wants"], report["search"], report["turn"])
    try:
        state.reviewer = stored.record.history().spelling_of(name)
        own = {"reviewer": state.reviewer}
        sent = [v | own if v["reviewer"] == report["reviewer"] else v for v in report["verdicts"]]
        state.answered_before = save_verdicts(stored, sent)
        state.saved, state.paused = [verdict["token"] for verdict in sent], report["paused"]
        with stored.record.lock:  # the verdicts from before the reviewer typed a name
            if verdicts := stored.record.history().renaming(report["formerly"], state.reviewer):
                stored.save()
                stored.record.add(verdicts)
                state.paused = True
    except InputError as error:
        state.error = str(error)
    return state


def card_data(
    stored: SharedReview, table: TableReview, state: CardState, finding: bool = False
) -> dict[str, Any]:
    """What the card needs next. It holds no score, and nobody else's answer."""
    with stored.record.lock:
        history, rows = table.history, table.rows
        mine = history.by_reviewer.get(state.reviewer or "", {})
        waiting = {q.key: q for q in table.waiting()}
        mine_to_do = [key for key in waiting if key not in mine]
        ahead, queue = AHEAD if finding else _AHEAD, []
        if state.reviewer is not None:
            queue = stored.reserve(state.reviewer, mine_to_do, ahead)
        latest = (entry for entry in reversed(mine.values()) if entry.key in rows.index)
        recent = list(islice(latest, _AHEAD))
        found = _search(table, list(mine.values()), state.search) if state.search else []
        wanted = [*queue, *(entry.key for entry in recent + found), *state.wants]
        lacking = {key for key in wanted if key not in state.has and history.questions_about(key)}
        done = len(history.answered)
    columns = _readable_columns(table)
    return {
        "queue": queue,
        "finding": finding,
        "chosen": [key for key in queue if waiting[key].purpose == CHOSEN],
        "recent": [(entry.key, entry.answer, entry.note) for entry in recent],
        "found": [(entry.key, entry.answer, entry.note) for entry in found],
        "columns": columns[:_SHOWN_COLUMNS],
        "moreColumns": max(len(columns) - _SHOWN_COLUMNS, 0),
        "rows": _cells(table, lacking),
        "secondOpinions": any(q.purpose == SECOND for q in waiting.values()),
        "done": done,
        "left": len(mine_to_do),
        "forOthers": len(waiting) - len(mine_to_do),
        "saved": state.saved,
        "answeredBefore": state.answered_before,
        "error": state.error,
        "search": state.search,
    }


def _readable_columns(table: TableReview) -> list[str]:
    """The columns to show. A picture takes the place of its vector."""
    names = table.blind_rows.shown.columns.drop(table.rows.label, errors="ignore")
    return list(filterfalse(table.problem.table.describes_picture, names))


def shown_cells(table: TableReview, rows: Sequence[int] | Array) -> pd.DataFrame:
    return table.rows.shown.take(rows)[_readable_columns(table)[:_SHOWN_COLUMNS]]


def _cells(table: TableReview, keys: set[int]) -> list[tuple[int, int, list[str], str]]:
    """Each row's key, number, cells and picture."""
    here = {key: row for key, row in table.rows.located(keys) if row >= 0}
    rows = list(here.values())
    cells = shown_cells(table, rows).to_numpy().tolist()
    pictures = map(thumbnail_uri, table.problem.table.thumbnails(rows))
    return list(zip(here, table.rows.numbers[rows].tolist(), cells, pictures, strict=True))


def _search(table: TableReview, verdicts: list[Verdict], text: str) -> list[Verdict]:
    """A reviewer's verdicts, the latest first: by the row's number, the answer, or any text."""
    text, positions = text.strip().lower(), table.rows.positions(entry.key for entry in verdicts)
    if text in (YES, NO, UNSURE):
        fits = np.array([entry.answer == text for entry in verdicts], dtype=bool)
    else:
        fits = np.array([text in entry.note.lower() for entry in verdicts], dtype=bool)
        for _, cells in shown_cells(table, positions).items():
            fits |= cells.str.lower().str.contains(text, regex=False).to_numpy()
    number = text.removeprefix("row ").replace(",", "")
    numbered = table.rows.numbers[positions].astype(str) == number
    order = [*np.flatnonzero(numbered), *np.flatnonzero(fits & ~numbered)[::-1]]
    return [verdicts[at] for at in order if positions[at] >= 0][:_AHEAD]


def _login_name() -> str:
    with suppress(OSError, KeyError, ImportError):
        return getpass.getuser()
    return ""


def _card_key(opened: OpenReview) -> str:
    return f"card-{opened.stored.link}"


def reviewer_name(opened: OpenReview) -> str:
    return st.session_state.get(f"{_card_key(opened)}-state", CardState()).reviewer or "someone"


@st.fragment
def show_card(opened: OpenReview) -> None:
    """Saving reruns only this. The rest of the screen follows when the reviewer pauses."""
    stored, table, key = opened.stored, opened.table, _card_key(opened)

    def take() -> None:
        if report := st.session_state[key].report:
            before = st.session_state.get(f"{key}-state", CardState()).reviewer
            st.session_state[f"{key}-state"] = taken = receive_card_message(stored, report)
            if taken.reviewer != before:
                stored.release(before)

    state = st.session_state.get(f"{key}-state") or CardState()
    if state.paused or stored.deleted:
        state.paused = False
        st.rerun()
    place = st.container()  # choosing more rows may show a notice, which must not move the card
    try:
        finding = is_finding(opened)
        if finding and state.reviewer is not None and table.history.has_screening:
            refill_card(opened, state.reviewer)
        data = card_data(stored, table, state, finding)
        data["target"] = stored.record.settings().get("recall")
    except InputError as error:
        data = {"error": str(error), "saved": []}
    read, label, score = table.problem.table, table.rows.label, opened.audit.get("score")
    cases = opened.audit.get("cases")
    data |= {
        "review": stored.link,
        "table": repr((read.digest, read.given, table.rows.ignored, table.rows.hidden, score)),
        "turn": state.turn,
        "onDisk": stored.record.path is not None,
        "suggestedName": _login_name() if is_owner() else "",
        "kind": f"one of the {cases}" if cases else "a positive",
        "like": "the known ones" if label == KNOWN else f"the labeled rows of {quoted(label)}",
    }
    with place:
        mount("card", key, data, on_report_change=take)
