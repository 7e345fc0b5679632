"""Be the learner: a student classifies the scene from its labels, and is scored."""

from dataclasses import replace
from typing import Any

import numpy as np
import streamlit as st

from dashboard.charts import mount
from dashboard.links import NO_ATTEMPT, RANGES, View
from dashboard.views.explore.fits import ViewFits
from dashboard.views.explore.view_state import change_button, change_view, control, full_link
from pucore.experiments.scene import REACH, SHOWN_ROWS
from pucore.plots import plane, style
from pucore.plots.canvas import canvas_data
from pucore.reports.scene import best_rule_name

TASK = (
    "**You see what the methods see:** the blue points are positive, and each grey one may be "
    "either. Where do the classes part?"
)


def challenge_data(fits: ViewFits) -> dict[str, Any]:
    """All that ``assets/challenge.js`` needs to let a student classify the scene, and to score.

    A shown point is x₁, x₂, its class, and 1 if it is labeled or 2 if it is otherwise known. A
    test point is x₁, x₂ and its class.
    """
    scene, view = fits.scene, fits.view
    status = np.where(scene.s == 1, 1, 2 * (scene.checked | scene.known_negatives))
    rivals = [
        (f"{fit.title}, told the prior" if fit.told_prior else fit.title, fit.accuracy)
        for fit in fits.ready(view.fitted_methods)
        if not fit.error
    ]
    return {
        "views": {name: canvas_data([plane.truth_panel(scene, name)]) for name in ("seen", "both")},
        "reach": REACH * scene.plane.half_width,
        "points": np.column_stack([scene.X.round(2), scene.y, status])[:SHOWN_ROWS].tolist(),
        "test": np.column_stack([scene.X_test.round(3), scene.y_test]).tolist(),
        "rivals": rivals,
        "best": (best_rule_name(view.settings).capitalize(), scene.ideal_accuracy),
        "budget": view.budget,
        "colors": (style.NEGATIVE, style.POSITIVE),
        "marks": (vars(plane.CHECKED_NEGATIVE), vars(plane.CHECKED_POSITIVE)),
    }


def show(fits: ViewFits) -> None:
    view = fits.view
    st.markdown(TASK)
    attempt = {name: getattr(view, name) for name in NO_ATTEMPT}
    data = {"challenge": challenge_data(fits), "attempt": attempt}
    mount("learner", "learner", data, lambda new: change_view(**{n: new[n] for n in NO_ATTEMPT}))
    if view.settings.uploaded is not None:
        st.caption("A link cannot hold your table, so this challenge is yours alone.")
    elif view.revealed:
        st.caption("Hand in this link. It holds your boundary and your checks.")
        st.code(full_link(view), language=None)
    if view.revealed and not view.present:
        with st.container(horizontal=True):
            seed = (view.settings.seed + 1) % (RANGES["seed"][1] + 1)
            change_button("Try another sample", "secondary", seed=seed)
            change_button("Hide the truth and start again", "secondary", **NO_ATTEMPT)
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
