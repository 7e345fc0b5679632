"""Be the learner: a student classifies the scene from its labels, and meets the methods."""

from dataclasses import replace
from typing import Any

import streamlit as st

from dashboard.charts import show_sketch
from dashboard.links import NO_ATTEMPT, RANGES, View
from dashboard.views.explore import story
from dashboard.views.explore.results import Results
from dashboard.views.explore.state import choose, control, full_link
from pucore.plots.challenge import challenge
from pucore.reports.scene import yardstick

TASK = (
    "**You see what the methods see:** the blue points are positive, and each grey one may be "
    "either. Where do the classes part?"
)


def challenge_of(results: Results) -> dict[str, Any]:
    view = results.view
    fits = results.fits(view.fitted_methods)
    return challenge(results.scene, fits, yardstick(view.settings), view.budget)


def _note(attempt: dict[str, Any]) -> None:
    answer = [tuple(map(tuple, line)) for line in attempt["answer"]]
    choose(answer=answer, spent=list(map(tuple, attempt["spent"])), revealed=attempt["revealed"])


def show(results: Results) -> None:
    view = results.view
    st.markdown(TASK)
    attempt = {name: getattr(view, name) for name in NO_ATTEMPT}
    show_sketch("learner", {"challenge": challenge_of(results), "attempt": attempt}, _note)
    if view.settings.uploaded is not None:
        st.caption("A link cannot hold your table, so this challenge is yours alone.")
    elif view.revealed:
        st.caption("Hand in this link. It holds your boundary and your checks.")
        st.code(full_link(view), language=None)
    if view.revealed:
        again = {"seed": (view.settings.seed + 1) % (RANGES["seed"][1] + 1)}
        if not view.present:
            row = st.container(horizontal=True)
            row.button("Try another sample", on_click=choose, kwargs=again)
            row.button("Hide the truth and start again", on_click=choose, kwargs=dict(NO_ATTEMPT))
        results.show(story.boundary_panels(results), "learner-boundaries")
    elif not view.present:
        _offer_challenge(view)


def _offer_challenge(view: View) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom", wrap=False):
        low, high, _ = RANGES["budget"]
        st.number_input("Checks allowed", low, high, width=150, **control("budget"))
        if view.settings.uploaded is None:
            with st.container():
                st.caption("This link sets the challenge, with no settings and no other tabs.")
                blank = replace(view, present=True, controls=(), **NO_ATTEMPT)
                st.code(full_link(blank), language=None)
