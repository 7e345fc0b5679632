"""Labeling bias in pictures: three strips of a table's thumbnails."""

import numpy as np

from pucore._core.arrays import Array
from pucore.experiments.comparison.result import Comparison
from pucore.plots.strips import strip_html

_SHOWN, _SIDE = 12, 88
_ETA_FROM = ("lbe-review", "lbe-lf", "lbe-mlp")


def gallery_rows(comparison: Comparison, method: str | None = None) -> list[tuple[str, str, Array]]:
    """Each strip's title, what its order rests on, and its rows."""
    scores, title = comparison.scores(method), comparison.outcome(method).title
    labeled = np.flatnonzero(comparison.s == 1)
    known = np.flatnonzero(comparison.known_classes == 1)
    rarely, basis = scores.p_positive, f"the lowest scores from {title}"
    for name in (*_ETA_FROM, *comparison.scored):
        if name in comparison.scored and (eta := comparison.scores(name).propensity) is not None:
            # The labels show h·η, while its split into h and η rests on assumptions.
            rarely = eta * comparison.scores(name).p_positive
            basis = f"the lowest chance of one, by {comparison.outcome(name).title}"
            break
    return [
        (
            "Typical labeled positives.",
            f"The labeled rows that {title} is surest of.",
            labeled[np.argsort(-scores.p_positive[labeled], kind="stable")][:_SHOWN],
        ),
        (
            "The positives least likely to get a label.",
            f"Of the rows known to be positive, those with {basis}.",
            known[np.argsort(rarely[known], kind="stable")][:_SHOWN],
        ),
        (
            "The likeliest hidden positives.",
            f"The top of {title}'s ranking. Nobody has checked them.",
            comparison.ranked_rows(method)[:_SHOWN],
        ),
    ]


def galleries_html(comparison: Comparison, method: str | None = None) -> str:
    """Empty unless the table has thumbnails, and a method has scored it."""
    table = comparison.problem.table
    if not (table.has_thumbnails and comparison.scored):
        return ""
    strips = []
    for title, note, rows in gallery_rows(comparison, method):
        pictures = zip(table.thumbnails(rows), (f"Row {row + 1:,}" for row in rows), strict=True)
        strips.append(strip_html(title, note, list(pictures), _SIDE))
    return "".join(strips)
