"""Labeling bias in pictures: strips of a table's thumbnails."""

import numpy as np

from pucore._core.arrays import Array
from pucore.comparison.result import Comparison
from pucore.reports.document import Section, ThumbnailRow

_SHOWN = 12


def gallery_rows(comparison: Comparison, method: str | None = None) -> list[tuple[str, str, Array]]:
    """Each strip's title, what its order rests on, and its rows. Empty strips are left out."""
    score, title = comparison.scores(method).chance, comparison.outcome(method).title
    labeled = np.flatnonzero(comparison.s == 1)
    missed = np.flatnonzero(comparison.unlabeled & (comparison.known_classes == 1))
    strips = [
        (
            "Typical labeled positives.",
            f"The labeled rows that {title} scores highest.",
            labeled[np.argsort(-score[labeled], kind="stable")],
        ),
        (
            "Positives that the labels missed.",
            f"They are known to be positive, and {title} scores them lowest.",
            missed[np.argsort(score[missed], kind="stable")],
        ),
        (
            "The likeliest hidden positives.",
            f"The top of {title}'s ranking. Nobody has checked them.",
            comparison.ranked_rows(method),
        ),
    ]
    return [(name, note, rows[:_SHOWN]) for name, note, rows in strips if len(rows)]


def gallery(comparison: Comparison, method: str | None = None) -> list[Section]:
    """Empty unless the table has thumbnails, and a method has scored it."""
    table, strips = comparison.problem.table, []
    if not (table.has_thumbnails and comparison.scored):
        return []
    for title, note, rows in gallery_rows(comparison, method):
        captions = (f"Row {number:,}" for number in table.numbers[rows])
        pictures = zip(table.thumbnails(rows), captions, strict=True)
        strips.append(ThumbnailRow(title, note, list(pictures)))
    return [Section("The pictures", "", strips=tuple(strips), private=True)]
