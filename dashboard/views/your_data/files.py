"""Where a file comes from: an upload, or an example."""

from typing import Any

import streamlit as st

from dashboard import reviews
from dashboard.markdown_escape import escape
from dashboard.views.your_data import saved_reviews, state
from dashboard.views.your_data.open_review import review_for
from dashboard.widget_state import uploader
from pucore._core.errors import InputError
from pucore.data.examples import EXAMPLES, Example, fetched_examples
from pucore.preparation.problem import prepare
from pucore.preparation.settings import ComparisonSettings
from pucore.records.review_file import ReviewFile, is_review_file
from pucore.tables.reading import read_table
from pucore.tables.reading.options import MAX_COLUMNS, MAX_MEGABYTES, MAX_ROWS
from pucore.tables.reading.references import combine_files

_LIMITS = (
    f"CSV, Excel, Parquet, JSON Lines, Stata or SAS, up to {MAX_MEGABYTES} MB, {MAX_ROWS:,} rows "
    f"and {MAX_COLUMNS:,} columns; one or more exports of references (RIS, PubMed, Web of "
    "Science); or a review file. It stays in this server's memory until a few minutes after you "
    "leave, and no other visitor sees it. "
)


def _take_upload(uploads: list[Any]) -> None:
    """Lists of references add up. Any other file takes the place of what was there."""
    earlier = st.session_state.get("uploaded", [])
    new = [upload for upload in uploads if upload.file_id not in earlier]
    st.session_state["uploaded"] = [upload.file_id for upload in uploads]
    if len(uploads) > 1:
        try:
            content = combine_files([upload.getvalue() for upload in uploads])
        except InputError as error:
            _empty_uploader()
            if len(new) != 1:
                st.session_state["link_trouble"] = str(error)
                state.switch_to(None)
                return
            uploads = new
        else:
            state.begin(uploads[0].name, content, tuple(upload.name for upload in uploads))
            return
    if not uploads:
        state.switch_to(None)
    elif is_review_file(uploads[0].getvalue()):  # it becomes a review of its own here
        saved_reviews.go_on_with(lambda: reviews.add(ReviewFile(content=uploads[0].getvalue())))
    else:
        state.begin(uploads[0].name, uploads[0].getvalue())


def _empty_uploader() -> None:
    """It would still show the previous file; a new key is the only way to clear it."""
    st.session_state["examples_opened"] = st.session_state.get("examples_opened", 0) + 1


def _go_back(visit: state.Visit) -> None:
    _empty_uploader()
    state.switch_to(visit)


def show_earlier() -> None:
    for visit in state.earlier():
        with st.container(horizontal=True, vertical_alignment="center"):
            st.caption(
                f"Your earlier results for **{escape(visit.name)}** are kept.", width="content"
            )
            link: dict[str, Any] = {"type": "tertiary", "args": (visit,)}
            st.button("Go back to them", f"back-{visit.number}", on_click=_go_back, **link)
            st.button(
                "Forget them", f"forget-{visit.number}", on_click=state.earlier().remove, **link
            )


def _take_example(example: Example) -> None:
    _empty_uploader()
    visit = state.begin(example.file_name, example.make(), preset=example.settings)
    visit.about = example.description
    if example.screened:  # it opens on the screening screen, where the truth will answer
        settings = ComparisonSettings(**example.settings)
        visit.problem = prepare(read_table(visit.data), settings, reviewing=True)
        state.go_to(review_for(visit, visit.problem).stored.link, True)
    elif example.audited:
        visit.audit = {"open": True, **example.audited}
    else:
        visit.ask_for_comparison()


def _example_button(name: str, example: Example, **more: Any) -> None:
    st.button(example.title, f"example-{name}", on_click=_take_example, args=(example,), **more)


def choose_file() -> None:
    """The uploader and the examples; until a file is open, with a welcome and the saved reviews.

    The uploader keeps its place in both layouts, since moving it would drop an upload under way.
    An empty slot clears the welcome at once, where Streamlit would leave it up while we work.
    """
    fetched = fetched_examples()
    above = st.empty()
    left, right = st.columns([35, 65], vertical_alignment="center", gap="medium")
    with left:
        key = f"upload-{st.session_state.get('examples_opened', 0)}"
        uploader("Your table", key, _take_upload, accept_multiple_files=True)
    if state.current() is not None:
        with right.container(
            key="example-links",
            horizontal=True,
            horizontal_alignment="right",
            vertical_alignment="center",
        ):
            st.caption("Examples", width="content")
            for name, example in {**EXAMPLES, **fetched}.items():
                _example_button(name, example, help=example.description, type="tertiary")
        st.empty()
        return
    above.markdown(
        "Bring a table in which some positives are marked and the rest is unknown. You get back "
        "**the unlabeled rows ranked, the likeliest positives first**. Check a random sample of "
        "them, and you learn how many are hidden and who is being missed. Or check the likeliest, "
        "until pucore can say that nearly all are found. If you have a model already, audit it."
    )
    unless = ", unless you begin a review" if reviews.folder_for_new() else ""
    right.caption(f"{_LIMITS}It is never written to disk{unless}.")
    with st.container():
        saved_reviews.show_saved(None)
        st.header("No file at hand? Try an example")
        with st.container(key="examples"):
            for name, example in {**EXAMPLES, **fetched}.items():
                with st.container(border=True, height="stretch", vertical_alignment="distribute"):
                    st.markdown(example.description)
                    _example_button(name, example, icon=":material/play_arrow:")
        if not fetched:
            st.caption("For real undiagnosed disease, run `pucore fetch nhanes` on this server.")
