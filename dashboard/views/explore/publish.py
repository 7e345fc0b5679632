"""Offers the scene as a static page, which needs no server."""

import io
import shlex
from dataclasses import replace
from zipfile import ZIP_DEFLATED, ZipFile

import streamlit as st

from dashboard.links import View, explore_link
from dashboard.static_site.files import site_files
from dashboard.static_site.scene import SceneExport
from dashboard.text import escape
from dashboard.views.explore.results import Results
from dashboard.work import heavy_job
from pucore._core.errors import InputError

_BUILT = "explore_built_page"
_MOST_SECONDS = 300  # by the rough estimate


def offer_page(results: Results, view: View) -> None:
    """``view`` is that of the ``results``, on the tab that is to be shared."""
    st.subheader("A page that needs no server")
    part = "challenge" if view.tab == "learn" else "story"
    st.caption(f"The {part}, with the controls chosen above. Any web host can serve its folder.")
    if results.waiting:
        st.caption("Its size follows when every method is trained.")
        return
    try:
        export = SceneExport(replace(results, view=view))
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
        row.caption("Unpack it, and open index.html.")
    elif export.seconds > _MOST_SECONDS:
        row.markdown(
            f"{export.cost} That is too long to wait here. Keep fewer controls or methods."
        )
    else:
        pressed = row.button("Build the page")
        row.markdown(export.cost)
        if pressed:
            st.session_state[_BUILT] = view, _built(export)
            st.rerun()
    if view.settings.uploaded is None:
        command = ["pucore-dashboard", "--export-scene", explore_link(view, "/"), "scene"]
        st.code(shlex.join(command), language=None)


def _built(export: SceneExport) -> bytes:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        bar = st.progress(0.0, "Starting")
        st.button("Stop", icon=":material/stop:")  # any click ends this run of the script

    def progress(done: int, total: int) -> None:
        bar.progress(done / total, f"{done:,} of {total:,} settings done")

    with heavy_job(), ZipFile(file := io.BytesIO(), "w", ZIP_DEFLATED) as archive:
        for path, content in site_files(export.pages, progress):
            archive.writestr(path, content)
    return file.getvalue()
