"""A comparison that shows its findings when a notebook or a prompt prints it."""

import functools
from typing import Any

from pucore.comparison import run as comparison
from pucore.comparison.result import Comparison
from pucore.reports.contents import document_of
from pucore.reports.document import Document
from pucore.reports.html import notebook_html
from pucore.reports.terminal import document_text

_TOP_ROWS = 5


class ShownComparison(Comparison):
    def __repr__(self) -> str:
        return document_text(self._document(), notes=False)

    def _repr_html_(self) -> str:
        return notebook_html(self._document())

    def _document(self) -> Document:
        """Notebooks are shared with their output, so it has no cells; ``ranking`` gives those."""
        return document_of(self, top=_TOP_ROWS).shared()


@functools.wraps(comparison.compare)
def compare(*table: Any, **settings: Any) -> Comparison:
    return ShownComparison(**vars(comparison.compare(*table, **settings)))
