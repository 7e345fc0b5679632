"""The server's half of ``assets/browser_storage.js``, which keeps reviews in the browser.

The browser notes each review that it works on. Of one that is in no file it also keeps a small copy
and every verdict, and hands them back when the table is opened again.
"""

import zlib
from base64 import b64decode, b64encode
from contextlib import suppress
from functools import partial
from typing import Any

import streamlit as st

from dashboard import reviews
from dashboard.charts import mount
from dashboard.reviews import LINK
from dashboard.views.your_data import state
from dashboard.views.your_data.card import save_verdicts
from dashboard.views.your_data.open_review import OpenReview, recent_reviews
from dashboard.views.your_data.saved_reviews import in_browser
from pucore._core.errors import InputError
from pucore.records.review_file import ReviewFile
from pucore.tables.reading.options import MAX_MEGABYTES


@st.fragment
def sync_with_browser(opened: OpenReview | None, checking: bool, asks: bool = False) -> None:
    """Off the checking screen it also delivers any verdict that the card left unsent.

    If it ``asks``, the browser reports even though it keeps nothing.
    """
    session = st.session_state
    if session.pop("storage_news", False) or (opened and opened.stored.deleted):
        st.rerun()
    data: dict[str, Any] = {"forget": sorted(session.get("forgotten", ()))}
    data |= {"known": session.get("in_browser", {}), "saved": session.get("storage_saved", [])}
    data |= {"wanted": _wanted(opened), "asks": asks}
    if opened and opened.stored.begun:
        data["keep"] = _copy(opened)
        data["deliver"] = None if checking else opened.stored.link
    with st.container(key="storage"):
        take = partial(_take, checking, asks)
        mount("browser_storage", "storage-script", data, on_report_change=take)


def _wanted(opened: OpenReview | None) -> list[str]:
    """The browser's reviews that ask about the label column now chosen, until each has come."""
    label = opened and opened.table.rows.label
    tried = {*recent_reviews(), *st.session_state.get("storage_tried", ())}
    return sorted(
        link for link, kept in in_browser().items() if kept["label"] == label and link not in tried
    )


def _copy(opened: OpenReview) -> dict[str, Any]:
    stored, on_disk = opened.stored, opened.stored.record.path is not None
    facts = {"name": opened.visit.name, "label": opened.table.rows.label, "onDisk": on_disk}
    facts |= {"count": len(opened.table.history.answered), "edition": stored.edition}
    facts["secret"] = stored.secret
    copy = {"link": stored.link, "facts": facts}
    if not on_disk and in_browser().get(stored.link, {}).get("edition") != stored.edition:
        copy["content"] = opened.visit.remembered(
            "copy",
            stored.edition,
            lambda: b64encode(zlib.compress(stored.record.small_copy().to_bytes())).decode(),
        )
    return copy


def _take(checking: bool, asked: bool) -> None:
    session = st.session_state
    if not (report := session["storage-script"].report):
        return
    known = {link: facts for link, facts in report["known"].items() if LINK.fullmatch(link)}
    seen = {*recent_reviews(), *in_browser(), *session.get("forgotten", ())}
    if asked or (not checking and known.keys() - seen):
        session["storage_news"] = True
    session["in_browser"], session["storage_saved"] = known, []
    reviews.own_secrets().update(facts.get("secret", "") for facts in known.values())
    for link, (content, verdicts) in report["reviews"].items():
        session.setdefault("storage_tried", set()).add(link)
        with suppress(InputError, zlib.error):  # the browser keeps its copy, to try again
            if not (stored := reviews.find(link)) and content and link in known:
                plain = zlib.decompressobj().decompress(b64decode(content), MAX_MEGABYTES * 2**20)
                stored = reviews.add(ReviewFile(content=plain), link, known[link].get("secret"))
            if stored and reviews.find(link):  # another browser's may have that link
                save_verdicts(stored, verdicts)
                session["storage_saved"] += [verdict["token"] for verdict in verdicts]
                if link not in recent_reviews() and (visit := state.current()):
                    # A review that was open already comes later, and so is preferred.
                    session["reviews"] = {link: stored, **recent_reviews()}
                    visit.forget("review")
                session["storage_news"] = True
