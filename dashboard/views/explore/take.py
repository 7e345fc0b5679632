"""Take it away: a link, a presenter view, the data, the figures and the code."""

from dataclasses import replace
from html import escape
from typing import Any

import streamlit as st

from dashboard.charts import offer_images
from dashboard.links import NO_ATTEMPT, PRESENTER_CONTROLS, TABS, View
from dashboard.owner import for_others
from dashboard.state import bound
from dashboard.views.explore import story
from dashboard.views.explore.controls import LABELS
from dashboard.views.explore.publish import offer_page
from dashboard.views.explore.results import Results
from dashboard.views.explore.state import (
    control,
    full_link,
    last_part,
    set_last_part,
    uploaded_name,
)
from pucore.plots.panels import side_by_side
from pucore.reports.scene_code import sample_csv, scene_code


def _show_presenter(view: View) -> None:
    st.subheader("Presenter view")
    st.caption("Large type, and only the controls that you choose.")
    st.multiselect(
        "Controls to keep",
        PRESENTER_CONTROLS,
        format_func=LABELS.__getitem__,
        wrap=True,
        **control("controls"),
    )
    link = full_link(replace(view, present=True))
    st.link_button("Open the presenter view", link, type="primary")
    st.caption("Or put it in your own page:")
    link, advice = for_others(link)
    frame = f'<iframe src="{escape(link)}" title="pucore" width="100%" height="720"></iframe>'
    st.code(frame, language=None)
    if advice:
        st.caption(f"{advice} The page that you can download below needs no server.")


def _show_files(results: Results) -> None:
    st.subheader("Data and figures")
    st.caption(
        "The columns are x1, x2, the label s, the true class y and the true η."
        + " The axes are rescaled as in the pictures." * results.view.settings.real
    )
    st.download_button(
        "Download the data as CSV",
        sample_csv(results.scene),
        "pucore-data.csv",
        "text/csv",
        on_click="ignore",
        help="The page Your data opens this file.",
    )
    sections = {
        "What biased labels do": story.opening_panels(results),
        "Who gets a label": story.eta_panels(results),
        "The boundaries": story.boundary_panels(results),
    }
    if results.waiting:
        st.caption("The figures follow when every method is trained.")
    else:
        figures = {title: side_by_side(panels) for title, panels in sections.items() if panels}
        offer_images(figures, "images")


def show(results: Results) -> None:
    view = results.view
    st.subheader("Share this picture")
    with st.container(horizontal=True, vertical_alignment="center"):
        parts, look = list(TABS)[:-1], bound("shared-part", last_part(), set_last_part)
        st.selectbox(
            "Part", parts, 0, TABS.__getitem__, label_visibility="collapsed", width=230, **look
        )
        st.caption(
            "The link spells out every setting, so it will outlive changed defaults."
            if view.settings.uploaded is None
            else "The link holds the settings, but not your table. It asks for the file again."
        )
    view = replace(view, tab=last_part(), present=False, **NO_ATTEMPT)
    st.code(for_others(full_link(view))[0], language=None)
    presenter, files = st.columns(2, gap="large")
    with presenter:
        _show_presenter(view)
    with files:
        _show_files(results)
    page = st.container()
    st.subheader("The same numbers in Python")
    given: dict[str, Any] = {"true_prior": not view.estimate_prior, "file": uploaded_name()}
    st.code(scene_code(view.settings, view.fitted_methods, **given))
    with page:  # last, since building it takes a while
        offer_page(results, view)
