"""What a comparison shows when a notebook or a prompt prints it.

Notebooks are shared with their output, so this holds no cells. ``ranking()`` gives those.
"""

from pucore.comparison.result import Comparison
from pucore.reports.contents import document_of
from pucore.reports.html import notebook_html
from pucore.reports.terminal import document_text

_TOP_ROWS = 5


def summary_text(comparison: Comparison) -> str:
    return document_text(document_of(comparison, top=_TOP_ROWS).shared(), notes=False)


def summary_html(comparison: Comparison) -> str:
    return notebook_html(document_of(comparison, top=_TOP_ROWS).shared())
