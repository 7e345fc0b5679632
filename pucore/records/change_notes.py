"""Tells the user what the changes to a table have done to its review."""

from collections.abc import Iterator

from pucore._core.wording import DataWarning, counted, joined, private
from pucore.records.table_rows import TableRows
from pucore.review.count import unsampled_rows
from pucore.review.history import FIND, NO, YES, History
from pucore.review.view import Review

_NAMED = 20


def change_notes(history: History, rows: TableRows, review: Review) -> Iterator[str]:
    keys = [key for key in history.verdicts if history.answer(key) and history.questions_about(key)]
    lost, found, overruled = [], 0, []
    for key, row in rows.located(keys):
        if row < 0:
            lost.append(history.questions_about(key)[0].title or "a row")
        elif not rows.unlabeled[row]:
            answer = history.answer(key)
            found += bool(rows.labeled[row] and answer == YES)
            if answer == (NO if rows.labeled[row] else YES):
                overruled.append(rows.title(row))
    if lost:
        way = "" if rows.id else " Name an id column to follow rows whose cells were corrected."
        yield DataWarning(
            f"{counted(len(lost), 'checked row')} could not be identified in this table",
            private(f": {joined(lost, _NAMED)}, as numbered when drawn"),
            f". No other row gets those verdicts, and they apply again if their rows return.{way}",
        )
    if found:
        yield (
            f"The table now labels {counted(found, 'positive')} that checks found. The sample "
            "keeps them, but they no longer count as hidden."
        )
    if overruled:
        yield DataWarning(
            "The table's label now contradicts the verdict on ",
            private(joined(overruled, _NAMED), counted(len(overruled), "row")),
            ". The label is taken to be right.",
        )
    drawn = sum(q.stratum for q in history.questions.values() if q.purpose == FIND)
    if void := drawn - sum(asked.at_random for asked in review.screened):
        yield DataWarning(
            f"The bound on the positives left cannot use {counted(void, 'random check')}. Either "
            "a sheet or some of its lines are missing, or two sheets were drawn side by side, or "
            "the table has changed in a way that only a review file can follow."
        )
    if later := unsampled_rows(review):
        yield DataWarning(
            f"The random sample does not cover {counted(later, 'row')} that joined the unlabeled "
            "ones after it was drawn. The count's interval allows for anything there until a "
            "top-up is checked."
        )
