"""Which of a table's values a shared report may name."""

import re

import pandas as pd

from pucore._core.arrays import Array

_FEWEST_PEOPLE, _MOST_VALUES, _COVERED = 20, 10, 0.8
_ABOUT_A_PERSON = re.compile(
    r"(?i)(name|mail|phone|address|street|patient|subject|person|participant|respondent|customer"
    r"|client|user|owner|author|employee|agent|reviewer|doctor|physician|clinician|nurse|teacher"
    r"|student|manager|[\W_]by|(^|[\W_])(id|gp))$"
)
_LIKE_A_NAME = re.compile(r"@|^[A-ZÀ-Þ].*\s[A-ZÀ-Þ]|^(Dr|Prof|Mrs?|Ms)\b")


def shareable_values(values: pd.Series, people: Array | None = None) -> set[object]:
    """The values that each stand for many people, such as a sex or a region.

    A column has none if its name says that it names people, if a common value is written like a
    name or a mail address, or if its rows are spread over many values, as they are over customers
    or streets. ``people`` says whose each row is.
    """
    if _ABOUT_A_PERSON.search(str(values.name)):
        return set()
    if people is not None:
        values = pd.DataFrame({"value": values, "person": people}).drop_duplicates()["value"]
    counts = values.value_counts()
    common = counts[counts >= _FEWEST_PEOPLE].head(_MOST_VALUES)
    named = any(_LIKE_A_NAME.search(str(value)) for value in common.index)
    return set(common.index) if common.sum() >= _COVERED * counts.sum() and not named else set()
