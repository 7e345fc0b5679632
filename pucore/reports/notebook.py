"""What a result shows when a notebook or a prompt prints it.

Notebooks are shared with their output, so this holds no cells. ``ranking()`` gives those.
"""

import json
from contextlib import suppress
from pathlib import Path

from plotly.graph_objects import Figure

from pucore._core.errors import InputError
from pucore._core.files import write_file
from pucore.auditing.result import Audit
from pucore.comparison.result import Comparison
from pucore.plots import audit, hidden_count, review, style
from pucore.plots import comparison as plots
from pucore.reports.audit import audit_document
from pucore.reports.contents import document_of
from pucore.reports.document import Document
from pucore.reports.html import TEMPLATES, document_html, html_report
from pucore.reports.terminal import document_text

# The charts that answer a question, from the firmest footing to the weakest.
_MAIN_CHARTS = (
    *(audit.precision_recall_curves, plots.roc_curves, review.finds_so_far, review.finds_to_expect),
    audit.group_chart,
    *(hidden_count.count_curve, plots.prior_curves, plots.agreement_matrix),
)


def _summary(result: Audit | Comparison) -> Document:
    whole = audit_document(result) if isinstance(result, Audit) else document_of(result, top=5)
    return whole.shared()


def summary_text(result: Audit | Comparison) -> str:
    return document_text(_summary(result), notes=False)


def summary_html(result: Audit | Comparison) -> str:
    return TEMPLATES.get_template("notebook.html").render(document=_summary(result))


def plot(result: Audit | Comparison) -> Figure:
    """The first of the main charts that it has, made to stand alone in a light or dark notebook."""
    document = _summary(result)
    sections = {getattr(s.draw, "func", None): s for s in (*document.evidence, *document.guesses)}
    section = next((sections[chart] for chart in _MAIN_CHARTS if chart in sections), None)
    if section is None or section.draw is None:
        raise InputError("This result has nothing to draw. Print it to see its findings.")
    title = style.literal(section.title) + (f" [{section.basis}]" if section.basis else "")
    legend = {"orientation": "v", "x": 1.02, "y": 1, "yanchor": "top"}
    look = {"paper_bgcolor": style.PAPER, "width": 780, "margin_t": 52, "legend": legend}
    return section.draw().update_layout(title_text=title, **look)


def show(result: Audit | Comparison) -> None:
    """Display the summary, and under it the figure as data, which the notebook's Plotly draws."""
    from IPython.display import display

    display({"text/plain": summary_text(result), "text/html": summary_html(result)}, raw=True)
    with suppress(InputError):
        data = {"application/vnd.plotly.v1+json": json.loads(plot(result).to_json())}
        display(data | {"text/plain": "The method plot() gives the picture."}, raw=True)


def write_report(result: Audit | Comparison, path: str | Path, rows: bool) -> None:
    if isinstance(result, Audit):
        document, digest = audit_document(result, rows=rows), result.problem.table.digest
        page = document_html(document, "your table", digest, rows)
    else:
        page = html_report(result, rows=rows)
    write_file(Path(path), page.encode(errors="replace"))
