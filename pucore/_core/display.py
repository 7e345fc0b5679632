"""How a result shows itself. Its report is imported only when it is printed."""

from pathlib import Path
from types import ModuleType
from typing import Any


def _notebook() -> ModuleType:
    from pucore.reports import notebook

    return notebook


class Displayed:
    """A result that prints its findings, and has a picture and a report."""

    def __repr__(self) -> str:
        return _notebook().summary_text(self)

    def _repr_html_(self) -> str:
        return _notebook().summary_html(self)

    def _ipython_display_(self) -> None:
        _notebook().show(self)

    def plot(self) -> Any:
        """The Plotly figure that best answers the question. It shows nobody's row or cell."""
        return _notebook().plot(self)

    def report(self, path: str | Path, rows: bool = False) -> None:
        """Write the HTML report. Only with ``rows`` does it hold what could name a person."""
        _notebook().write_report(self, path, rows)
