"""A comparison as one HTML file that needs no network and no other file."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from html import escape
from importlib import metadata, resources
from string import Template

import plotly.io
from plotly.offline import get_plotlyjs

from pucore._core.wording import counted
from pucore.experiments.comparison.projection import project, telling_columns
from pucore.experiments.comparison.result import Comparison
from pucore.metrics.estimate import Estimate
from pucore.plots import comparison as plots
from pucore.plots.count import count_pictures
from pucore.plots.exhibit import Exhibit
from pucore.plots.review import review_pictures, screening_pictures
from pucore.reports import comparison as summary
from pucore.reports import review
from pucore.reports.commands import compare_command
from pucore.reports.findings import cautions, count_finding, findings
from pucore.reports.first_page import first_page
from pucore.reports.galleries import galleries_html
from pucore.reports.table import ReportTable

TOP_ROWS = 50
_LOST = "could not be identified"
_NAMES_A_ROW = re.compile(rf"\b(rows?|line) \d|{_LOST}|contradicts the verdict")
_TOP_COLUMNS = 12
_PACKAGES = ("pucore", "numpy", "scipy", "scikit-learn", "pandas")


def html_report(
    comparison: Comparison,
    file_name: str,
    method: str | None = None,
    by: str | None = None,
    why: bool = False,
    rows: bool = True,
) -> str:
    """A page in plain words, then the findings, the figures and the top of ``method``'s ranking.

    ``by`` is the column whose groups a review measures, and ``why`` adds each row's reasons.
    Without ``rows``, nothing shows or names a single row of the table.
    """
    shown = {"use": method, "by": by, "why": why or None, "rows": None if rows else False}
    command = compare_command(comparison, file_name, **shown)
    by = by or review.telling_column(comparison)
    if not rows and (measured := comparison.measured) and measured.progress:
        unnamed = replace(measured, progress=replace(measured.progress, names_rows=False))
        comparison = replace(comparison, measured=unnamed)

    def sayable(notes: Sequence[str]) -> list[str]:
        said = [note for note in notes if rows or not _NAMES_A_ROW.search(note)]
        kept_back = [note for note in notes if note not in said]
        lost = [note.split(":")[0] + "." for note in kept_back if _LOST in note]
        more = f"Left out for naming single rows: {counted(len(kept_back), 'note')}."
        return [*said, *lost, *[more] * bool(kept_back)]

    parts = [
        findings_html(comparison),
        _list(sayable(cautions(comparison)), "cautions"),
        galleries_html(comparison, method) * rows,
        _pictures([*review_pictures(comparison, by), *count_pictures(comparison)]),
        _section(review.disputes_table(comparison.problem.review)) * rows,
        _section(review.groups_table(comparison, by)),
        _section(review.verdict_scores_table(comparison)),
        _pictures(plots.effect_pictures(comparison)),
    ]
    if not comparison.problem.too_few_labels:
        tables = summary.metrics_table, summary.assumptions_table, summary.warnings_table
        parts += [_section(table(comparison)) for table in tables]
        parts += [_pictures([*plots.curve_pictures(comparison), *plots.eta_pictures(comparison)])]
    if comparison.scored:
        parts += [_section(summary.hidden_table(comparison))]
        parts += [_pictures(plots.doubt_pictures(comparison))]
    if comparison.scored and rows:
        where = project(comparison, telling_columns(comparison))
        parts += [
            _pictures(plots.plane_pictures(comparison, where, method)),
            _section(summary.ranking_table(comparison, method, TOP_ROWS, _TOP_COLUMNS, why)),
        ]
    paragraphs = (
        f"<section><h2>{title}</h2><p>{escape(text)}</p></section>"
        for title, text in first_page(comparison).items()
    )
    versions = ", ".join(f"{package} {metadata.version(package)}" for package in _PACKAGES)
    files = resources.files(__package__)
    return Template(files.joinpath("report.html").read_text(encoding="utf-8")).substitute(
        shared_style=shared_style(),
        name=escape(file_name),
        headline=escape(summary.headline(comparison)),
        answer=escape(count_finding(comparison).headline),
        first_page="".join(paragraphs) + _pictures(screening_pictures(comparison)),
        body="\n".join(parts),
        notes=_list(sayable(comparison.notes), "notes"),
        command=escape(command),
        digest=comparison.problem.table.digest,
        versions=versions,
        plotly=get_plotlyjs(),
    )


def shared_style() -> str:
    """The CSS for :func:`findings_html` and :func:`table_html`, in any theme."""
    return resources.files(__package__).joinpath("report.css").read_text(encoding="utf-8")


def findings_html(comparison: Comparison) -> str:
    cards = (
        f"<section><small>{escape(found.topic)}<i>{found.basis}</i></small>"
        f"<strong>{escape(found.headline)}</strong><p>{escape(found.detail)}</p></section>"
        for found in findings(comparison)
    )
    return f'<div class="report-findings">{"".join(cards)}</div>'


def table_html(table: ReportTable) -> str:
    """A table with its note. A figure's spread is set smaller, and the best figure in bold."""

    def cell(value: object, text: str) -> str:
        if not isinstance(value, Estimate):
            return f"<td>{escape(text)}</td>"
        mean, _, rest = escape(text).partition(" ")
        mean = f"<b>{mean}</b>" if value.best else mean
        return f'<td class="figure">{mean} <small>{rest}</small></td>'

    head = "".join(f"<th>{escape(name)}</th>" for name in table.columns)
    rows = ("".join(map(cell, *row)) for row in zip(table.rows, table.cells(), strict=True))
    body = "".join(f"<tr>{row}</tr>" for row in rows)
    note = f'<p class="report-note">{escape(table.note)}</p>' if table.note else ""
    return (
        f'<div class="report-table"><table><thead><tr>{head}</tr></thead>'
        f"<tbody>{body}</tbody></table></div>{note}"
    )


def _section(table: ReportTable) -> str:
    return f"<h2>{escape(table.title)}</h2>{table_html(table)}" if table.rows else ""


def _list(items: Sequence[str], kind: str) -> str:
    lines = "".join(f"<li>{escape(item)}</li>" for item in items)
    return f'<ul class="{kind}">{lines}</ul>' if items else ""


def _pictures(pictures: Iterable[Exhibit]) -> str:
    figures = (
        f"<figure><h3>{escape(picture.title)}</h3>"
        + plotly.io.to_html(
            picture.figure,
            config={"displayModeBar": False, "responsive": True},
            include_plotlyjs=False,
            full_html=False,
            default_height=f"{picture.figure.layout.height}px",
            div_id=picture.key,
        )
        + f'<figcaption class="report-note">{escape(picture.caption)}</figcaption></figure>'
        for picture in pictures
    )
    return f'<div class="pictures">{"".join(figures)}</div>'
