"""Reopens a saved review: by its link, the owner's list, its file, the browser or its table."""

from collections.abc import Callable
from datetime import datetime
from functools import partial
from typing import Any

import streamlit as st

from dashboard import reviews
from dashboard.jobs import sized_job
from dashboard.markdown_escape import escape
from dashboard.reviews import SharedReview
from dashboard.views.your_data import question, reading, state
from dashboard.views.your_data.open_review import OpenReview, recent_reviews, remember_review
from pucore._core.errors import InputError
from pucore._core.wording import counted, listed, quoted
from pucore.preparation.problem import prepare
from pucore.records.old_formats import stored_table
from pucore.records.table_changes import ADDED, UNLABELED
from pucore.records.table_review import TableReview

_UNKNOWN = (
    "This server does not have the review that this address names. It may have a new link. If the "
    "server saves no reviews, each stays in the browser that began it: open the same table there."
)


def drop_deleted() -> None:
    """Close any review that was deleted in another tab, or whose file has gone."""
    for link in [link for link, stored in recent_reviews().items() if stored.deleted]:
        _close(link)
        state.go_to(None, checking=False)
        st.session_state["link_trouble"] = (
            "The review that you had open has been deleted or has a new link, or its file was "
            "moved. To go on, ask for the link or upload the file."
        )


def follow_link() -> bool:
    """Open the review that the address names, unless this session has been there already.

    Returns False until the browser has said whether an unsaved review is its own.
    """
    link = st.query_params.get("review")
    if link and link not in recent_reviews() and link != st.session_state.get("own_link"):
        if reviews.is_unsaved(link) and "in_browser" not in st.session_state:
            return False
        go_on_with(partial(reviews.find, link), st.query_params.get("view") == "check")
    return True


def _resume(stored: SharedReview) -> None:
    """Bring back a review's table and its settings."""
    record = stored.record
    remember_review(stored)
    if (content := record.latest("file")) is None:
        raise InputError(f"Open {quoted(record.latest('name') or '')}, and your verdicts return.")
    settings = record.settings()
    with sized_job(len(content) // reading.BYTES_A_CELL):
        table = stored_table(content, settings, next(record.versions()).cells)
        problem = prepare(table, question.offered_settings(settings["question"]), reviewing=True)
        if "ignore" in problem.settings.roles.values():  # earlier releases stored such columns
            TableReview.of(problem, record).keep_table(record.latest("name"), content)
            _resume(stored)
            return
    visit = state.begin(record.latest("name"), content, problem=problem)
    visit.audit |= settings.get("audit", {})
    reading.restore(visit, table, problem.settings.roles)
    question.restore(visit, table, problem.settings)
    visit.remembered("table", reading.overrides(visit), lambda: table)
    visit.remembered("problem", (table, problem.settings), lambda: problem)


def go_on_with(find: Callable[[], SharedReview | None], checking: bool = True) -> None:
    try:
        if not (stored := find()):
            raise InputError(_UNKNOWN)
        _resume(stored)
        state.go_to(stored.link, checking)
    except InputError as error:
        st.session_state["link_trouble"] = str(error)


def ask_to_join(opened: OpenReview) -> None:
    """Let the visitor choose between a review of a similar table and a new one."""
    if not opened.similar:
        if opened.other_question and not opened.stored.begun:
            st.info(escape(f"This table has the rows of your review of {opened.other_question}"))
        return
    other = opened.similar[0]
    tracked, columns = other.table.tracked, other.table.new_columns()
    shows_more = bool(other.stored.record.path and (columns or ADDED in tracked.changes))
    said = tracked.notes
    if columns:
        said.append(f"Reviewers would now see {listed(columns)}, unless you choose to ignore that.")
    if relabeled := UNLABELED in tracked.changes:
        said.append("Labels were taken away. If they now mark something else, begin a new review.")
    if shows_more:
        said.append("Going on gives the review a new link, so that the old one shows nothing more.")
    with st.container(border=True):
        verdicts = counted(len(other.table.history.answered), "verdict")
        st.markdown(
            f"**Is this the table of your review of {escape(quoted(tracked.name))}, with its "
            f"{verdicts}?** {escape(' '.join(said))}"
        )
        with st.container(horizontal=True):
            go_on: dict[str, Any] = {"on_click": _join, "args": (other, shows_more)}
            new: dict[str, Any] = {"on_click": _decline, "args": (opened,)}
            (new if relabeled else go_on)["type"] = "primary"
            st.button("Go on with that review", "join", **go_on)
            st.button("Begin a new review", "new-review", **new)
            if shows_more:
                label = "Go on, and show this table to all who have the link"
                st.button(label, "join-link", type="tertiary", on_click=_join, args=(other, False))


def _decline(opened: OpenReview) -> None:
    opened.visit.declined |= {other.stored.link for other in opened.similar}
    opened.similar = []


def _join(other: OpenReview, new_link: bool) -> None:
    try:
        if new_link:
            old, other.stored = other.stored.link, reviews.with_new_link(other.stored)
            other.table.record = other.stored.record
            _forget(old)
        other.visit.forget("review")
        other.keep_table()
        other.visit.remembered("review", other.table.problem, lambda: other)
    except InputError as error:
        st.session_state["link_trouble"] = str(error)


def _forget(link: str) -> None:
    """Take a link off the visitor's list. Any review of their own that it opens is deleted."""
    reviews.delete(link)
    st.session_state.setdefault("forgotten", set()).add(link)
    _close(link)


def _close(link: str) -> None:
    recent_reviews().pop(link, None)
    for visit in filter(None, [state.current(), *state.earlier()]):
        visit.forget("review")


def in_browser() -> dict[str, dict[str, Any]]:
    """The reviews that this browser has been to, as it last reported them."""
    known = st.session_state.get("in_browser", {})
    return {link: known[link] for link in known.keys() - st.session_state.get("forgotten", set())}


def show_saved(opened: OpenReview | None) -> None:
    """List the visitor's reviews. With a table open, those of other tables are folded away."""
    if trouble := st.session_state.pop("link_trouble", None):
        st.info(escape(trouble))
    own = reviews.own_files()
    recent = reversed(recent_reviews().values())
    begun = [stored.link for stored in recent if stored.record.path or stored.begun]
    links = list(dict.fromkeys([*own, *begun, *sorted(in_browser())]))
    if not links:
        return
    if state.current() is None:
        st.header("Your reviews")
    title = f"Your reviews ({len(links):,})"
    with st.expander(title, type="compact") if state.current() else st.container():
        for link in links:
            with st.container(horizontal=True, vertical_alignment="center", border=True):
                _show_entry(link, link in own, opened.mismatches.get(link, "") if opened else "")


def _show_entry(link: str, own: bool, mismatch: str) -> None:
    whole, on_disk = False, own
    try:
        if stored := reviews.find(link):
            record, name = stored.record, stored.record.latest("name")
            whole, on_disk = bool(record.latest("length(file)")), record.path is not None
            facts = [counted(len(record.history().answered), "verdict")]
            facts.append(f"label {quoted(record.settings()['question']['label'])}")
            if record.path:
                changed = datetime.fromtimestamp(record.path.stat().st_mtime)
                facts.append(f"saved {changed:%d %b %Y, %H:%M}")
        else:
            kept = in_browser().get(link, {})
            name, facts = kept.get("name", ""), [counted(int(kept.get("count", 0)), "verdict")]
            on_disk = bool(kept.get("onDisk"))
        if not on_disk:
            facts.append("kept in this browser")
            if not whole:
                facts.append("open the table, and they return")
        elif not stored:
            facts.append("no longer on this server")
        text = f"**{escape(name)}** · {escape(' · '.join(facts))}"
    except (InputError, OSError) as error:
        text = escape(error)
    if mismatch:
        text += f"  \n:small[Not in use here. {escape(mismatch)}]"
    st.markdown(text, width="stretch")
    if whole:
        find = partial(reviews.find, link)
        st.button("Continue", f"continue-{link}", on_click=go_on_with, args=(find,))
    only_listed = on_disk and not own
    with st.popover("Forget" if only_listed else "Delete", type="tertiary", key=f"ask-{link}"):
        st.markdown(
            "This takes it off the list. Its link still works, if the server has it."
            if only_listed
            else "This deletes its verdicts and its copy of the table, for good."
        )
        label = "Forget it" if only_listed else "Delete the review"
        st.button(label, f"delete-{link}", type="primary", on_click=_forget, args=(link,))
