"""The menu of the tabs that show one method."""

from collections.abc import Sequence
from typing import Any

import streamlit as st

from dashboard.markdown_escape import escape
from dashboard.views.explore.fits import ViewFits
from dashboard.views.explore.view_state import control
from dashboard.widget_state import menu
from pucore.experiments.scene import SceneFit
from pucore.experiments.trial import method_title
from pucore.reports.scene import unseen_rows_name


def chosen_fit(fits: ViewFits, name: str, methods: Sequence[str]) -> SceneFit | None:
    """Offer a menu of methods, and fit the chosen one. A failure is shown, and gives None."""
    view = fits.view
    with st.container(horizontal=True, vertical_alignment="center"):
        if not view.present:
            look: dict[str, Any] = {"label_visibility": "collapsed", "width": 250}
            st.selectbox("Method", format_func=method_title, **look, **menu(control(name), methods))
        with st.container():
            with st.spinner("Training…"):
                fit = fits.trained(view.form_of(view.values()[name]))
            if fit.error:
                st.error(f"{fit.title} failed: {escape(fit.error)}")
                return None
            told = ", told the true prior" if fit.told_prior else ""
            tested = unseen_rows_name(view.settings)
            st.markdown(f"{fit.title} gets **{fit.accuracy:.1%}** of {tested} right{told}.")
    return fit
