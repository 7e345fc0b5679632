"""A review's way out to a spreadsheet or a file, and back."""

from typing import Any

import streamlit as st

from dashboard.jobs import background_job
from dashboard.markdown_escape import escape
from dashboard.views.your_data.open_review import OpenReview
from dashboard.widget_state import uploader
from pucore._core.errors import InputError
from pucore._core.wording import counted, quoted
from pucore.records.review_file import SUFFIX
from pucore.records.sheets.writing import sheet_to_fill
from pucore.reports.commands import file_stem
from pucore.review.history import Verdict


def show_spreadsheet(opened: OpenReview) -> None:
    table, stem = opened.table, file_stem(opened.visit.name)
    if table.waiting():
        st.markdown(
            "Write **yes**, **no** or **unsure** in the sheet's column “verdict”, from the top, "
            "and your name under “reviewer”. It may come back sorted, half done, or saved as a "
            "workbook."
        )
        opened.download(
            "Download the sheet",
            f"{stem}-to-check.csv",
            lambda: sheet_to_fill(table.history, table.blind_rows, table.waiting()),
        )
    else:
        st.markdown("No row is waiting, so there is no sheet to fill in. You can return one here.")
    key = f"sheet-upload-{opened.stored.link}"

    def take(upload: Any) -> None:
        if not upload:
            return
        try:
            with background_job():
                taken = table.take(upload.getvalue(), upload.name)
            opened.stored.save()
        except InputError as error:
            st.session_state[f"{key}-outcome"] = False, str(error)
        else:
            news = counted(sum(isinstance(event, Verdict) for event in taken.events), "new answer")
            said = f"{quoted(upload.name)} is in, with {news}. Verdicts: {opened.review.summary()}."
            st.session_state[f"{key}-outcome"] = True, " ".join([said, *taken.notes])

    upload = uploader("A sheet with verdicts", key, take)
    if upload and (outcome := st.session_state.get(f"{key}-outcome")):
        taken, text = outcome
        (st.success if taken else st.error)(escape(text))
    st.caption(
        "Rows that you chose yourself can come in any file that has the column “verdict” and the "
        "rows' ids or cells, such as the ranking with a column added."
    )
    if opened.stored.begun:
        with st.container(horizontal=True):
            opened.download_verdicts("All verdicts, as a sheet")
            offer_file(opened, "The review file, with the table")


def offer_file(opened: OpenReview, label: str) -> None:
    opened.download(label, file_stem(opened.visit.name) + SUFFIX, opened.stored.record.to_bytes)
