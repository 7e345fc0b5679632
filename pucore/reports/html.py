"""A document as HTML: its parts for a page or a notebook, and one file that needs no network."""

from collections.abc import Sequence
from dataclasses import replace
from importlib import metadata
from itertools import count
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup
from plotly.offline import get_plotlyjs

from pucore._core.wording import joined
from pucore.comparison.result import Comparison
from pucore.metrics.estimate import Estimate
from pucore.reports.contents import document_of, row_maps
from pucore.reports.document import Document, Section, ThumbnailRow
from pucore.reports.table import ReportTable
from pucore.tables.pictures import thumbnail_uri

TOP_ROWS = 50
_TOP_COLUMNS = 12
_PACKAGES = ("pucore", "numpy", "scipy", "scikit-learn", "pandas")
TEMPLATES = Environment(
    loader=PackageLoader("pucore.reports"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
TEMPLATES.filters["thumbnail_uri"] = thumbnail_uri
TEMPLATES.tests["figure"] = lambda cell: isinstance(cell, Estimate)
_MACROS: Any = TEMPLATES.get_template("parts.html").module


def html_report(
    comparison: Comparison, files: Sequence[str] = (), rows: bool = False, **view: Any
) -> str:
    """Only with ``rows`` does it hold the top of the ranking, or anything that could name someone.

    ``view`` holds the ``method``, ``by`` and ``why`` of :func:`document_of`.
    """
    name, files = joined(files) if files else "your table", files or ["FILE"]
    if rows:
        document = document_of(comparison, files, top=TOP_ROWS, columns=_TOP_COLUMNS, **view)
        evidence = (*document.evidence, *row_maps(comparison, view.get("method")))
        document = replace(document, evidence=evidence, command=f"{document.command} --rows")
    else:
        document = document_of(comparison, files, **view)
    return document_html(document, name, comparison.problem.table.digest, rows)


def document_html(document: Document, name: str, digest: str, rows: bool = False) -> str:
    """The report on the table of that ``name``. Without ``rows`` it drops the private parts."""
    numbers = count()

    def plot(section: Section) -> Markup:
        assert section.draw is not None
        figure = section.draw()
        return Markup(
            figure.to_html(
                config={"displayModeBar": False, "responsive": True},
                include_plotlyjs=False,
                full_html=False,
                default_height=f"{figure.layout.height}px",
                div_id=f"figure-{next(numbers)}",
            )
        )

    return TEMPLATES.get_template("report.html").render(
        document=document if rows else document.shared(),
        name=name,
        rows=rows,
        plot=plot,
        plotly=Markup(get_plotlyjs()),
        digest=digest,
        versions=", ".join(f"{package} {metadata.version(package)}" for package in _PACKAGES),
    )


def shared_style() -> str:
    """The CSS for the parts below, in any theme."""
    return TEMPLATES.get_template("parts.css").render()


def findings_html(document: Document) -> str:
    return str(_MACROS.findings(document.findings))


def table_html(table: ReportTable) -> str:
    """A table with its note. A figure's spread is set smaller, and the best figure in bold."""
    return str(_MACROS.table(table))


def strip_html(strip: ThumbnailRow, side: int = 88) -> str:
    """``side`` is a thumbnail's, in pixels."""
    return str(_MACROS.strip(strip, side))
