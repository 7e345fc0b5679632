"""The audit of a score and of groups: its question, the threshold to move, and its document."""

import math
from collections.abc import Callable
from dataclasses import fields, replace
from functools import partial
from typing import Any

import numpy as np
import streamlit as st

from dashboard.markdown_escape import escape
from dashboard.views.your_data import results, screening, state
from dashboard.views.your_data.open_review import OpenReview
from dashboard.views.your_data.question import optional
from dashboard.widget_state import bound, menu
from pucore._core.errors import InputError
from pucore._core.wording import joined
from pucore.auditing.question import AuditQuestion
from pucore.auditing.result import Audit
from pucore.auditing.run import run_audit
from pucore.preparation.problem import Problem
from pucore.preparation.row_groups import group_columns
from pucore.reports.audit import audit_document
from pucore.reports.document import Document
from pucore.reports.html import document_html

_FEWEST_STEPS = 50


def is_auditing(opened: OpenReview) -> bool:
    return bool(opened.audit.get("open")) and not screening.is_finding(opened)


def set_goal(opened: OpenReview, goal: str) -> None:
    """Go on to "count", "find" or "audit". An audit that has no question yet opens to ask it."""
    screening.switch_goal(opened, goal == "find")
    if goal == "audit" or opened.audit:
        opened.keep_audit(open=goal == "audit")
    asked = question_of(opened)
    state.go_to(opened.stored.link, goal != "audit" or bool(asked.score or asked.by))


def question_of(opened: OpenReview) -> AuditQuestion:
    """The question as it was last asked, without the columns that the table no longer offers."""
    kept, names = opened.audit, group_columns(opened.table.problem)
    asked: dict[str, Any] = {field.name: kept.get(field.name) for field in fields(AuditQuestion)}
    asked["by"] = [name for name in asked["by"] or () if name in names]
    if asked["score"] not in names:
        asked |= {"score": None, "threshold": None}
    asked["weights"] = asked["weights"] if asked["weights"] in names else None
    return AuditQuestion(**asked)


def _control(opened: OpenReview, name: str, value: Any, key: str = "") -> dict[str, Any]:
    def keep(new: Any) -> None:
        opened.keep_audit(**{name: new}, **{"threshold": None} if name == "score" else {})

    return bound(f"audit-{key or name}-{opened.visit.number}", value, keep)


def _ask(opened: OpenReview, asked: AuditQuestion) -> None:
    names, control = group_columns(opened.table.problem), partial(_control, opened)
    score, threshold, by, weights, cases, known = st.columns([4, 3, 5, 4, 5, 4])
    use = "Numbers that are higher for positives, or calls of yes and no."
    options = menu(control("score", asked.score or ""), ["", *names])
    optional(score, "Score", "None", options, help=use)
    look: dict[str, Any] = {"placeholder": "None", "format": "%g", "disabled": not asked.score}
    look |= control("threshold", None if asked.threshold is None else float(asked.threshold))
    use = "A row is flagged if its score is at least this."
    threshold.number_input("Threshold", value=None, step=0.01, help=use, **look)
    options = menu(control("by", list(asked.by)), names, [])
    by.multiselect("Compare the groups of", placeholder="No column", **options)
    options = menu(control("weights", asked.weights or ""), ["", *names])
    optional(weights, "Survey weights", "None", options)
    words = control("cases", asked.cases or "")
    cases.text_input("Your words for the positives", placeholder="real cases", **words)
    words = control("known_as", asked.known_as or "")
    known.text_input("And for having a label", placeholder="on record", **words)


def _show_slider(opened: OpenReview, audit: Audit, at: float | None) -> None:
    """A score of only two values has no threshold to move."""
    score = audit.rows.score
    values = [] if score is None else np.unique(score[np.isfinite(score)]).tolist()
    if len(values) > 2:
        digits = -math.floor(math.log10((values[-1] - values[0]) / _FEWEST_STEPS))
        step = 10.0**-digits
        low, high = (round(math.floor(values[end] / step) * step, digits) for end in (0, -1))
        label = "Drag to set a threshold" if at is None else "Move the threshold"
        at = low if at is None else float(min(max(at, low), high))
        control = _control(opened, "threshold", at, f"slider-{low}-{high}")
        st.slider(label, low, high, step=step, format="%g", **control)


def _problem(opened: OpenReview) -> Problem:
    """Until there are checks, true classes are held back, so that they can play the reviewer."""
    problem = replace(opened.table.problem, review=opened.review)
    if problem.y is None or problem.review.random:
        return problem
    if st.toggle("Use the true classes in place of checks", **opened.visit.widget("audit-truth")):
        return problem
    settings = replace(problem.settings, truth=None, truth_positive=None, true_eta=None)
    return replace(problem, y=None, settings=settings)


def _audited(opened: OpenReview, problem: Problem, asked: AuditQuestion) -> tuple[Audit, Document]:
    """The audit that made the forecast, which a move of the threshold keeps, and the document."""
    visit, columns = opened.visit, (asked.score, asked.by, asked.weights, asked.threshold is None)
    rows = opened.review, problem.y is None
    audit = visit.remembered("audit", (rows, asked), partial(run_audit, problem, asked))
    first = visit.remembered("forecast", (rows, columns), lambda: audit)
    if "forecast" in vars(first):
        vars(audit)["forecast"] = first.forecast
    work = partial(audit_document, audit, visit.files, rows=True)
    return first, visit.worked_out("audit document", audit, work, "Auditing", problem.features.size)


def show_audit(opened: OpenReview, offer_review: Callable[[], None]) -> None:
    visit, asked = opened.visit, question_of(opened)
    opened.keep_audit()  # other settings for the labels may have begun another review

    def report(rows: bool) -> str:
        document = audit_document(run_audit(problem, asked), visit.files, rows)
        return document_html(document, joined(visit.files), problem.table.digest, rows)

    with st.container(horizontal=True, vertical_alignment="center"):
        st.subheader("The audit", anchor=False, width="content")
        st.caption(escape(opened.table.problem.label_notes[0]), width="stretch")
        problem = _problem(opened)
        close = partial(opened.keep_audit, open=False)
        st.button("Close the audit", "close-audit", on_click=close, type="tertiary")
    _ask(opened, asked)
    if not (asked.score or asked.by):
        st.info("Choose a score to measure, or columns whose groups to compare, or both.")
        return
    try:
        with st.container():
            first, document = _audited(opened, problem, asked)
            results.show_findings(document)
    except InputError as error:
        st.error(escape(error), icon=":material/error:")
        return
    offer_review()
    with st.container(horizontal=True, vertical_alignment="center"):
        results.offer_report(visit, "audit", report, "the names of groups that could be people")
    title, slider = st.columns([2, 3], vertical_alignment="bottom")
    title.header("The evidence")
    with slider:
        _show_slider(opened, first, asked.threshold)
    results.show_sections(visit, document.evidence, "audited")
    if "forecast" in vars(first) and first.question.threshold != asked.threshold:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.caption(f"This forecast is for the threshold {first.question.threshold:g}.")
            again = partial(visit.forget, "audit", "forecast")
            st.button("Forecast again", "forecast-again", on_click=again)
    with st.expander("Notes on this audit, and the command that repeats it"):
        results.show_notes(document)
