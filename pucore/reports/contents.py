"""Decides what a comparison's document holds, and in which order."""

from collections.abc import Iterator, Sequence
from functools import partial

from pucore._core.errors import InputError
from pucore._core.wording import counted, shared
from pucore.comparison.agreement import top_size
from pucore.comparison.diagnosis import Effect
from pucore.comparison.projection import best_axes
from pucore.comparison.result import Comparison
from pucore.plots import comparison as plots
from pucore.plots import review as review_plots
from pucore.plots import style
from pucore.plots.hidden_count import count_curve
from pucore.plots.layers import Panel
from pucore.plots.panels import side_by_side
from pucore.plots.table_panels import table_panels
from pucore.reports import comparison_tables as tables
from pucore.reports import review
from pucore.reports.audit import group_sections
from pucore.reports.background import background
from pucore.reports.commands import repeating_command
from pucore.reports.differences import difference_sections, term_label
from pucore.reports.document import Basis, Document, Section
from pucore.reports.findings import cautions, findings, forecast
from pucore.reports.galleries import gallery

_EFFECTS = 8
_SPELLED_OUT = ("methods", "seed", "kappa", "pi")


def document_of(
    comparison: Comparison,
    files: Sequence[str] = ("FILE",),
    method: str | None = None,
    by: Sequence[str] = (),
    top: int = 0,
    columns: int = 0,
    why: bool = False,
) -> Document:
    """``by`` names the columns whose groups a review measures; by default the most telling one.

    The ranking is ``method``'s, with as many ``top`` rows and ``columns`` as there is room for.
    """
    ranking = []
    if top and comparison.scored:
        table = tables.ranking_table(comparison, method, top, columns, why)
        ranking = Section.of(table, comparison.ranking_basis(method), private=why or columns > 0)
    return Document(
        size=tables.headline(comparison),
        background=background(comparison),
        findings=tuple(findings(comparison)),
        warnings=tuple(cautions(comparison)),
        ranking=tuple(ranking),
        evidence=tuple(_evidence(comparison, method, by)),
        guesses=tuple(_guesses(comparison)),
        notes=tuple(comparison.notes),
        command=repeating_command(
            "compare", comparison.problem, files, _SPELLED_OUT, use=method, by=by, why=why or None
        ),
    )


def _evidence(comparison: Comparison, method: str | None, by: Sequence[str]) -> Iterator[Section]:
    problem, measured = comparison.problem, comparison.measured
    yield from gallery(comparison, method)
    disputes = review.disputes_table(problem.review, problem.table.numbers)
    yield from Section.of(disputes, "measured", private=True)
    if measured and (progress := measured.progress):
        draw = partial(review_plots.finds_so_far, problem.review, progress.likely_left)
        yield Section("Positives found as the checks went on", "measured", draw=draw)
    if audit := review.groups_audit(comparison, by):
        for column in dict.fromkeys(group.column for group in audit.groups):
            yield from group_sections(audit, True, column)
    if finds := forecast(comparison):
        draw = partial(review_plots.finds_to_expect, finds)
        yield from Section.of(review.finds_table(finds), "measured", draw)
    yield from difference_sections(comparison)
    yield from Section.of(review.verdict_scores_table(comparison), "measured")
    if problem.y is not None and not problem.too_few_labels:
        yield from Section.of(tables.metrics_table(comparison), "measured")
        yield from _against_the_truth(comparison)


def _against_the_truth(comparison: Comparison) -> Iterator[Section]:
    if plots.has_roc_curves(comparison):
        caption = "Held-out scores of the unlabeled rows. Nearer the top left is better."
        yield Section("ROC curves", "measured", caption, draw=partial(plots.roc_curves, comparison))
        caption = "Nearer the top right is better; the dotted line is guessing."
        draw = partial(plots.precisions, comparison)
        yield Section("Precision and recall", "measured", caption, draw=draw)
    caption = (
        "η is the chance that a positive gets a label. Each mark is a held-out positive; on the "
        "dotted line the estimate is right."
    )
    for name, scores in comparison.scored.items():
        if comparison.eta is not None and scores.propensity is not None:
            title = f"True and estimated η: {comparison.outcome(name).title}"
            draw = partial(plots.eta_against_truth, comparison, name)
            yield Section(title, "measured", caption, draw=draw, private=True)


def _guesses(comparison: Comparison) -> Iterator[Section]:
    problem = comparison.problem
    if problem.too_few_labels:
        return
    if problem.y is None:
        yield from Section.of(tables.metrics_table(comparison), "assumed")
    yield from Section.of(tables.assumptions_table(comparison), "assumed")
    yield from Section.of(tables.warnings_table(comparison), "")
    if not comparison.scored:
        return
    curve = None if problem.settings.case_control else partial(count_curve, comparison)
    yield from Section.of(tables.hidden_table(comparison), "assumed", curve)
    yield from _effects(comparison)
    if comparison.prior_curves is not None:
        caption = (
            "Each linear method is refitted with each prior, on halves of a sample. The dotted "
            "line is the count that the prior itself implies; a flat line ignores the prior."
        )
        draw = partial(plots.prior_curves, comparison)
        yield Section("If the prior were different", "assumed", caption, draw=draw)
    if len(comparison.scored) > 1:
        caption = (
            f"The share of their top {counted(top_size(comparison), 'unlabeled row')} that two "
            "methods have in common. Chance alone gives 10%. Methods can agree and all be wrong."
        )
        draw = partial(plots.agreement_matrix, comparison)
        yield Section("How far the methods agree", "measured", caption, draw=draw)


def row_maps(comparison: Comparison, method: str | None) -> list[Section]:
    """Two of the page's panels: the rows' labels, and which rows a method calls positive."""
    if not comparison.scored:
        return []
    name = comparison.outcome(method).name
    try:
        story = table_panels(comparison, best_axes(comparison), [name])
    except InputError:  # no row has a value in both columns
        return []

    def section(title: str, basis: Basis, caption: str, panel: Panel) -> Section:
        # With no width of its own, the figure takes that of its place in the report.
        figure = side_by_side([panel], panel_width=540).update_layout(width=None)
        return Section(title, basis, caption, draw=lambda: figure, private=True)

    labels = next(panel for panel in story.labels if panel.key == "seen")
    basis = comparison.ranking_basis(method)
    return [
        section("The rows and their labels", "", "", labels),
        section("Which rows are called positive", basis, story.calls_caption, story.calls[0]),
    ]


def _effects(comparison: Comparison) -> Iterator[Section]:
    """How LBE-LF splits the labels into class and labeling, while nothing better is known."""
    found, problem = comparison.diagnosis, comparison.problem
    if comparison.contrasts.positive.evidence != "labels":
        return

    def section(what: str, caption: str, effects: Sequence[Effect], color: str) -> list[Section]:
        shown = [e for e in effects if not problem.table.describes_picture(e.term.column)]
        rows = [(shared(term_label(problem, e.term)), e.interval, e.clear) for e in shown]
        draw = partial(plots.intervals, rows[:_EFFECTS], "Log-odds per standard deviation", color)
        return [Section(f"LBE-LF's guess at {what}", "assumed", caption, draw=draw)] if rows else []

    legend = "To the right, a row is likelier to be positive. A hollow mark may be no effect."
    caption = " ".join([legend, *found.notes])
    yield from section("the class", caption, found.on_class, style.POSTERIOR)
    if found.bias and found.bias.biased:
        caption = f"To the right, a positive is likelier to get a label. {found.bias.message}"
        yield from section("the labeling", caption, found.on_labeling, style.PROPENSITY)
