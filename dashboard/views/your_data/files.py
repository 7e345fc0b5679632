"""Where a file comes from: an upload, or an example."""

from typing import Any

import streamlit as st
from starlette.formparsers import MultiPartParser

from dashboard.views.your_data import state
from pucore.data.examples import EXAMPLES
from pucore.tables.reading.options import MAX_COLUMNS, MAX_MEGABYTES, MAX_ROWS

# The server would otherwise spool any upload above 1 MB to a temporary file.
MultiPartParser.spool_max_size = 2**40

_LIMITS = (
    f"CSV, TSV or Excel (.xlsx), up to {MAX_MEGABYTES} MB, {MAX_ROWS:,} rows and {MAX_COLUMNS:,} "
    "columns. It stays in this server's memory for your visit: never on disk, and seen by no "
    "other visitor."
)


def uploader(label: str, key: str, **more: Any) -> Any:
    """Any extension is accepted, since tables come as .data, .txt and .test too."""
    return st.file_uploader(
        label, key=key, max_upload_size=MAX_MEGABYTES, label_visibility="collapsed", **more
    )


def _upload_key() -> str:
    return f"upload-{st.session_state.get('examples_opened', 0)}"


def _take_upload() -> None:
    if (upload := st.session_state[_upload_key()]) is None:
        state.forget()
    else:
        state.begin(upload.name, upload.getvalue())


def _take_example(name: str) -> None:
    # A new key empties the uploader, which would still show the previous file.
    st.session_state["examples_opened"] = st.session_state.get("examples_opened", 0) + 1
    example = EXAMPLES[name]
    state.begin(
        example.file_name,
        example.make(),
        preset=example.settings,
        about=example.description,
        due=True,
    )


def _example_button(name: str, **more: Any) -> None:
    title = EXAMPLES[name].title
    st.button(title, key=f"example-{name}", on_click=_take_example, args=(name,), **more)


def choose_file() -> None:
    """The uploader and the examples; until a file is open, with a welcome around them.

    The uploader keeps its place in both layouts, since moving it would drop an upload under way.
    An empty slot clears the welcome at once, where Streamlit would leave it up while we work.
    """
    welcome = state.current() is None
    above = st.empty()
    left, right = st.columns([4, 6], vertical_alignment="center", gap="medium")
    with left:
        uploader("Your table", _upload_key(), on_change=_take_upload)
    if not welcome:
        with right.container(
            horizontal=True, horizontal_alignment="right", vertical_alignment="center"
        ):
            st.caption("Examples", width="content")
            for name, example in EXAMPLES.items():
                _example_button(name, help=example.description)
        st.empty()
        return
    above.markdown(
        "Bring a table in which some positives are marked and the rest is unknown. You get back "
        "**the unlabeled rows ranked, the likeliest positives first**. Check a random sample of "
        "them, and you also learn how many are hidden and who is being missed."
    )
    right.caption(_LIMITS)
    with st.container():
        st.header("No file at hand? Try an example")
        for card, (name, example) in zip(st.columns(3, border=True), EXAMPLES.items(), strict=True):
            with card:
                st.markdown(example.description)
                _example_button(name, icon=":material/play_arrow:")
