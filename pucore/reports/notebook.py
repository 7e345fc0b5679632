"""What a result shows when a notebook or a prompt prints it.

Notebooks are shared with their output, so this holds no cells. ``ranking()`` gives those.
"""

import json
from functools import partial
from pathlib import Path

from plotly.graph_objects import Figure

from pucore._core.files import write_file
from pucore.comparison.result import Comparison
from pucore.plots import comparison as plots
from pucore.plots import hidden_count, review, style
from pucore.reports.contents import document_of
from pucore.reports.document import Document, Section
from pucore.reports.html import TEMPLATES, html_report
from pucore.reports.terminal import document_text

summary_of = partial(document_of, top=5)
# The charts that answer a comparison's question, from the firmest footing to the weakest.
_MAIN_CHARTS = (
    *(plots.roc_curves, review.finds_so_far, review.finds_to_expect),
    *(hidden_count.count_curve, plots.prior_curves, plots.agreement_matrix),
)


def summary_text(document: Document) -> str:
    return document_text(document.shared(), notes=False)


def summary_html(document: Document) -> str:
    return TEMPLATES.get_template("notebook.html").render(document=document.shared())


def show(document: Document, figure: Figure | None) -> None:
    """Display the summary, and under it the figure as data, which the notebook's Plotly draws."""
    from IPython.display import display

    display({"text/plain": summary_text(document), "text/html": summary_html(document)}, raw=True)
    if figure is not None:
        data = {"application/vnd.plotly.v1+json": json.loads(figure.to_json())}
        display(data | {"text/plain": "The method plot() gives the picture."}, raw=True)


def titled_figure(section: Section) -> Figure:
    """A section's figure, made to stand alone in a light or a dark notebook."""
    assert section.draw is not None
    title = style.literal(section.title) + (f" [{section.basis}]" if section.basis else "")
    legend = {"orientation": "v", "x": 1.02, "y": 1, "yanchor": "top"}
    look = {"paper_bgcolor": style.PAPER, "width": 780, "margin_t": 52, "legend": legend}
    return section.draw().update_layout(title_text=title, **look)


def main_figure(document: Document) -> Figure | None:
    """The first of the main charts that a comparison's document has."""
    sections = {getattr(s.draw, "func", None): s for s in (*document.evidence, *document.guesses)}
    return next((titled_figure(sections[c]) for c in _MAIN_CHARTS if c in sections), None)


def write_report(comparison: Comparison, path: str | Path, rows: bool) -> None:
    write_file(Path(path), html_report(comparison, rows=rows).encode(errors="replace"))
