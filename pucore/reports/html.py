"""A document as HTML: its parts for a page or a notebook, and one file that needs no network."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from importlib import metadata, resources
from itertools import count
from typing import Any

import plotly.io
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
_TEMPLATES = Environment(
    loader=PackageLoader("pucore.reports"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters["thumbnail_uri"] = thumbnail_uri
_TEMPLATES.tests["figure"] = lambda cell: isinstance(cell, Estimate)


def html_report(
    comparison: Comparison, files: Sequence[str], rows: bool = False, **view: Any
) -> str:
    """Only with ``rows`` does it hold the top of the ranking, or anything that could name someone.

    ``view`` holds the ``method``, ``by`` and ``why`` of :func:`document_of`.
    """
    if rows:
        document = document_of(comparison, files, top=TOP_ROWS, columns=_TOP_COLUMNS, **view)
        evidence = (*document.evidence, *row_maps(comparison, view.get("method")))
        document = replace(document, evidence=evidence, command=f"{document.command} --rows")
    else:
        document = document_of(comparison, files, **view).shared()
    numbers = count()

    def plot(section: Section) -> Markup:
        assert section.draw is not None
        figure = section.draw()
        return Markup(
            plotly.io.to_html(
                figure,
                config={"displayModeBar": False, "responsive": True},
                include_plotlyjs=False,
                full_html=False,
                default_height=f"{figure.layout.height}px",
                div_id=f"figure-{next(numbers)}",
            )
        )

    return _TEMPLATES.get_template("report.html").render(
        document=document,
        name=joined(files),
        rows=rows,
        plot=plot,
        style=Markup(shared_style()),
        plotly=Markup(get_plotlyjs()),
        digest=comparison.problem.table.digest,
        versions=", ".join(f"{package} {metadata.version(package)}" for package in _PACKAGES),
    )


def notebook_html(document: Document) -> str:
    template = _TEMPLATES.get_template("notebook.html")
    return template.render(document=document, style=Markup(shared_style()))


@cache
def shared_style() -> str:
    """The CSS for the parts below, in any theme."""
    return resources.files("pucore.reports").joinpath("templates/parts.css").read_text("utf-8")


def findings_html(document: Document) -> str:
    return _part("findings", document.findings)


def table_html(table: ReportTable) -> str:
    """A table with its note. A figure's spread is set smaller, and the best figure in bold."""
    return _part("table", table)


def strip_html(strip: ThumbnailRow, side: int = 88) -> str:
    """``side`` is a thumbnail's, in pixels."""
    return _part("strip", strip, side)


def _part(macro: str, *arguments: object) -> str:
    return str(getattr(_TEMPLATES.get_template("parts.html").module, macro)(*arguments))
