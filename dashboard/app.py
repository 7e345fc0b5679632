"""The script that Streamlit runs for each visitor: the frame around every page."""

from pathlib import Path

import streamlit as st

from dashboard.pages import IMPORT_LOCK, make_pages

ASSETS = Path(__file__).parent / "assets"

with IMPORT_LOCK:  # wait for the server's warm-up
    import pucore  # noqa: F401

# A Material icon as the page icon would be fetched from Google.
st.set_page_config(
    page_icon=(ASSETS / "icon.svg").read_text(encoding="utf-8"),
    layout="wide",
    initial_sidebar_state="auto",
)
st.logo((ASSETS / "logo.svg").read_text(encoding="utf-8"), size="large")
st.html(ASSETS / "page.css")
st.navigation(make_pages(), position="top").run()
