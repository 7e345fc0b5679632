"""The dashboard as a Streamlit app.

``streamlit run`` imports this file to find the app, and then runs it for each visitor.
"""

import re
import sys
from pathlib import Path

import streamlit as st

# A host that runs this file from a checkout may have installed only the requirements.
if (root := str(Path(__file__).resolve().parents[1])) not in sys.path:
    sys.path.append(root)

from dashboard.launcher import limit_threads
from dashboard.live import ROUTES
from dashboard.pages import IMPORT_LOCK, make_pages
from dashboard.patches import apply_patches
from dashboard.resources import read_asset, use_styles

limit_threads()
apply_patches()

if __name__ != "__main__":
    app = st.App(__file__, routes=ROUTES)
else:
    with IMPORT_LOCK:  # wait for the server's warm-up
        from pucore import METHODS  # noqa: F401

    # A Material icon as the page icon would be fetched from Google.
    st.set_page_config(page_icon=read_asset("icon.svg"), layout="wide")
    st.logo(read_asset("logo.svg"), size="large")
    use_styles("page")
    if not re.match(r"$|https:|http://(localhost|127\.)", st.context.url or ""):
        with st.container(key="script"):
            st.html(f"<script>{read_asset('clipboard.js')}</script>", unsafe_allow_javascript=True)
    st.navigation(make_pages(), position="top").run()
