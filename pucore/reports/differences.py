"""How the kinds of rows differ, in words and in figures. Only broad values are named in public."""

from collections.abc import Iterator
from functools import partial

from pucore._core.wording import joined, printable, private, quoted, shared
from pucore.comparison.contrasts import Contrast
from pucore.comparison.result import Comparison
from pucore.plots import style
from pucore.plots.comparison import intervals
from pucore.preparation.problem import Problem
from pucore.reports.document import Section
from pucore.reports.table import ReportTable
from pucore.tables.encoding import Term
from pucore.tables.privacy import shareable_values

_IN_WORDS, _IN_FIGURE, _IN_TABLE = 3, 8, 12
SOURCES = {
    "truth": "the true classes",
    "checks": "the random checks",
    "screening": "the screening",
    "labels": "the labels",
}


def term_phrase(problem: Problem, term: Term, higher: bool = True) -> str:
    """The rows in which a term is high, or low. A word or a narrow category is private."""
    phrase, name = term.phrase(higher), quoted(term.column)
    if problem.table.describes_picture(term.column):
        return "the picture has a certain look"
    if term.kind == "word":
        return private(phrase, f"{name} has certain words")
    if term.kind == "level":
        named = {*term.levels, term.opposite} - {""}
        if not named <= shareable_values(problem.features[term.column], problem.groups):
            return private(phrase, f"{name} has certain values")
    return phrase


def term_label(problem: Problem, term: Term) -> str:
    return term.column if term.kind == "number" else term_phrase(problem, term)


def where(problem: Problem, contrast: Contrast) -> str:
    """Where the contrast's first set is commoner, by its clearest few columns; blank if nowhere."""
    phrases: dict[str, str] = {}
    for term, gap in contrast.differences:
        if term.column not in phrases and len(phrases) < _IN_WORDS:
            phrases[term.column] = shared(term_phrase(problem, term, gap.estimate > 0))
    return joined(list(dict.fromkeys(phrases.values())))


def difference_sections(comparison: Comparison) -> Iterator[Section]:
    problem, positive = comparison.problem, comparison.contrasts.positive
    if missed := comparison.contrasts.missed:
        yield from _sections(problem, missed, "hidden positives", "labeled ones", style.PROPENSITY)
    if positive.evidence == "labels":
        yield from _sections(problem, positive, "labeled rows", "the rest", style.POSTERIOR)
    else:
        yield from _sections(problem, positive, "positives", "negatives", style.POSTERIOR)


def _sections(
    problem: Problem, contrast: Contrast, first: str, second: str, color: str
) -> Iterator[Section]:
    """A figure of the columns, and a private table of the words and the narrow categories."""
    seen = (d for d in contrast.differences if not problem.table.describes_picture(d[0].column))
    labeled = [(term_label(problem, term), gap) for term, gap in seen]
    public = [(label, gap, True) for label, gap in labeled if shared(label) == label]
    source = SOURCES[contrast.evidence]
    caption = (
        f"By {source}. To the right, {first} have more of it: at 1 they always do, and "
        "at 0 there is no difference. Only differences beyond chance are shown, with intervals "
        "that hold together at 95%."
    )
    if public:
        draw = partial(intervals, public[:_IN_FIGURE], "Rank-biserial correlation", color)
        yield Section(f"How {first} differ from {second}", "measured", caption, draw=draw)
    rows = tuple(
        (printable(label), f"{gap.estimate:+.2f} ({gap.low:+.2f} to {gap.high:+.2f})")
        for label, gap in labeled
        if shared(label) != label
    )
    title = f"Words and values that tell {first} from {second}"
    note = f"The share among {first}, less that among {second}, by {source}."
    table = ReportTable(title, ("Where", "Difference"), rows[:_IN_TABLE], note)
    yield from Section.of(table, "measured", private=True)
