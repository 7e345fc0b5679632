"""Take it away: a link, a presenter view, the data, the figures, a static page and the code."""

import io
import shlex
from dataclasses import replace
from zipfile import ZIP_DEFLATED, ZipFile

import streamlit as st

from dashboard.charts import mount
from dashboard.jobs import heavy_job
from dashboard.links import NO_ATTEMPT, PRESENTER_CONTROLS, TABS, View, explore_link
from dashboard.markdown_escape import escape
from dashboard.owner import address_for_others
from dashboard.static_site.files import site_files
from dashboard.static_site.scene import SceneExport, embedding_html
from dashboard.views.explore import story
from dashboard.views.explore.controls import all_controls
from dashboard.views.explore.fits import ViewFits
from dashboard.views.explore.view_state import LAST_TAB, control, full_link, uploaded_name
from dashboard.widget_state import bound
from pucore._core.errors import InputError
from pucore.plots.panels import side_by_side
from pucore.reports.scene_code import sample_csv, scene_code

_BUILT = "explore_built_page"
_MOST_SECONDS = 300  # for building a page, by the rough estimate


def _show_presenter(view: View) -> None:
    st.subheader("Presenter view")
    st.caption("Large type, and only the controls that you choose.")
    controls = all_controls()
    st.multiselect(
        "Controls to keep",
        PRESENTER_CONTROLS,
        format_func=lambda name: controls[name].label,
        wrap=True,
        **control("controls"),
    )
    link = full_link(replace(view, present=True))
    st.link_button("Open the presenter view", link, type="primary")
    st.caption("Or put it in your own page:")
    link, advice = address_for_others(link)
    st.code(embedding_html(link), language=None)
    if advice:
        st.caption(f"{advice} The page that you can download below needs no server.")


def _show_files(fits: ViewFits) -> None:
    st.subheader("Data and figures")
    rescaled = " The axes are rescaled as in the pictures." if fits.view.settings.real else ""
    st.caption(f"The columns are x1, x2, the label s, the true class y and the true η.{rescaled}")
    st.download_button(
        "Download the data as CSV",
        sample_csv(fits.scene),
        "pucore-data.csv",
        "text/csv",
        on_click="ignore",
        help="The page Your data opens this file.",
    )
    sections = {
        "The labels, the boundaries and η": (story.opening_panels(fits), 3),
        "Each method's boundary": (story.boundary_panels(fits), 4),
        "Each estimate of η": (story.eta_panels(fits), 4),
    }
    if fits.waiting:
        st.caption("The figures follow when every method is trained.")
    else:
        figures = {
            title: side_by_side(*grid).to_dict() for title, grid in sections.items() if grid[0]
        }
        mount("save_images", "images", {"figures": figures})


def show(fits: ViewFits) -> None:
    view = fits.view
    st.subheader("Share this picture")
    tab = st.session_state.get(LAST_TAB, "story")
    with st.container(horizontal=True, vertical_alignment="center"):
        look = bound("shared-part", tab, lambda chosen: st.session_state.update({LAST_TAB: chosen}))
        look |= {"format_func": TABS.__getitem__, "label_visibility": "collapsed", "width": 230}
        st.selectbox("Part", list(TABS)[:-1], **look)
        st.caption(
            "The link spells out every setting, so it will outlive changed defaults."
            if view.settings.uploaded is None
            else "The link holds the settings, but not your table. It asks for the file again."
        )
    view = replace(view, tab=tab, present=False, **NO_ATTEMPT)
    st.code(address_for_others(full_link(view))[0], language=None)
    presenter, files = st.columns(2, gap="large")
    with presenter:
        _show_presenter(view)
    with files:
        _show_files(fits)
    page = st.container()
    st.subheader("The same numbers in Python")
    true_prior, file = not view.estimate_prior, uploaded_name()
    st.code(scene_code(view.settings, view.fitted_methods, true_prior=true_prior, file=file))
    with page:  # last, since building it takes a while
        _offer_page(fits, view)


def _offer_page(fits: ViewFits, view: View) -> None:
    """Offer to build a static page of ``view``, whose tab is the one that is being shared."""
    st.subheader("A page that needs no server")
    part = "challenge" if view.tab == "learn" else "story"
    st.caption(f"The {part}, with the controls chosen above. Any web host can serve its folder.")
    if fits.waiting:
        st.caption("Its size follows when every method is trained.")
        return
    try:
        export = SceneExport(replace(fits, view=view))
    except InputError as error:
        st.warning(escape(error))
        return
    if view.settings.uploaded is not None:
        st.warning("The page shows your rows as points to anyone whom you give it to.")
    row = st.container(horizontal=True, vertical_alignment="center")
    built_for, archive = st.session_state.get(_BUILT, (None, b""))
    if built_for == view:
        file = "pucore-scene.zip", "application/zip"
        row.download_button("Download the page", archive, *file, type="primary", on_click="ignore")
        row.caption("Unpack it, and open index.html. On the web, this puts it in a page of yours:")
        st.code(embedding_html("scene/index.html"), language=None)
    elif export.seconds > _MOST_SECONDS:
        row.markdown(
            f"{export.cost} That is too long to wait here. Keep fewer controls or methods."
        )
    else:
        pressed = row.button("Build the page")
        row.markdown(export.cost)
        if pressed:
            st.session_state[_BUILT] = view, _zipped_site(export)
            st.rerun()
    if view.settings.uploaded is None:
        command = ["pucore-dashboard", "--export-scene", explore_link(view, "/"), "scene"]
        st.code(shlex.join(command), language=None)


def _zipped_site(export: SceneExport) -> bytes:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        bar = st.progress(0.0, "Starting")
        st.button("Stop", icon=":material/stop:")  # any click ends this run of the script

    def progress(done: int, total: int) -> None:
        bar.progress(done / total, f"{done:,} of {total:,} settings done")

    with heavy_job(), ZipFile(file := io.BytesIO(), "w", ZIP_DEFLATED) as archive:
        for path, content in site_files(export.pages, progress):
            archive.writestr(path, content)
    return file.getvalue()
