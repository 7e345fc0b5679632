"""A comparison that shows its findings when a notebook or a prompt prints it."""

import functools
from html import escape
from typing import Any

from pucore.experiments import comparison
from pucore.experiments.comparison.result import Comparison
from pucore.reports import comparison as summary
from pucore.reports.findings import cautions, findings
from pucore.reports.terminal import bullets, wrapped


class ShownComparison(Comparison):
    def __repr__(self) -> str:
        said = [f"{found.headline}. {found.detail}" for found in findings(self)]
        parts = bullets("Findings", said), bullets("Warnings", cautions(self))
        table = wrapped(summary.metrics_table(self))
        return "\n\n".join(filter(None, [summary.headline(self), *parts, table]))

    def _repr_html_(self) -> str:
        from pucore.reports.html import findings_html, shared_style, table_html  # loads Plotly

        tables = [summary.metrics_table(self)]
        tables += [summary.ranking_table(self, None, 5, 6)] if self.scored else []
        return "".join(
            [
                f"<style>{shared_style()}</style><p>{escape(summary.headline(self))}</p>",
                findings_html(self),
                *(f"<p><b>Warning:</b> {escape(warning)}</p>" for warning in cautions(self)),
                *(f"<h4>{escape(table.title)}</h4>{table_html(table)}" for table in tables),
            ]
        )


@functools.wraps(comparison.compare)
def compare(*table: Any, **settings: Any) -> Comparison:
    return ShownComparison(**vars(comparison.compare(*table, **settings)))
