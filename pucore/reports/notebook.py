"""What a comparison shows when a notebook or a prompt prints it.

Notebooks are shared with their output, so this holds no cells. ``ranking()`` gives those.
"""

from pucore.comparison.result import Comparison
from pucore.reports.contents import document_of
from pucore.reports.html import TEMPLATES
from pucore.reports.terminal import document_text

_TOP_ROWS = 5


def summary_text(comparison: Comparison) -> str:
    return document_text(document_of(comparison, top=_TOP_ROWS).shared(), notes=False)


def summary_html(comparison: Comparison) -> str:
    document = document_of(comparison, top=_TOP_ROWS).shared()
    return TEMPLATES.get_template("notebook.html").render(document=document)
