"""The table of scores, as plain HTML: Streamlit's own tables take too long to redraw."""

from html import escape

import streamlit as st

from dashboard.views.explore.results import Results
from pucore.experiments.oracle import ORACLE
from pucore.experiments.scene import SceneFit
from pucore.experiments.trial import method_title
from pucore.plots.style import BLUE, MUTED

_COLUMNS = ("Method", "Accuracy", "F1", "AUC", "Prior", "η error")


def _row(title: str, cells: str, kind: str = "") -> str:
    return f'<tr class="{kind}"><th scope="row">{escape(title)}</th>{cells}</tr>'


def _blank(words: str) -> str:
    return f'<td class="pu-blank" colspan="{len(_COLUMNS) - 1}">{escape(words)}</td>'


def _fit_row(fit: SceneFit) -> str:
    if fit.error:
        return _row(fit.title, _blank(f"Failed: {fit.error}"))
    ceiling = fit.name == ORACLE
    bar = f"width:{fit.accuracy:.1%};background:{MUTED if ceiling else BLUE}"
    cells = (
        f'<span class="pu-bar"><i style="{bar}"></i></span>{fit.accuracy:.1%}',
        f"{fit.metrics['f1']:.3f}",
        f"{fit.metrics['auc']:.3f}",
        "told" if fit.told_prior else f"{fit.class_prior:.2f}",
        "–" if fit.eta_error is None else f"{fit.eta_error:.3f}",
    )
    row = "".join(f"<td>{cell}</td>" for cell in cells)
    return _row(fit.title + " ceiling" * ceiling, row, "pu-ceiling" if ceiling else "")


def show_table(results: Results) -> None:
    """A row for each chosen method, and one for the supervised ceiling."""
    rows = [
        _fit_row(fit)
        if (fit := results.fit(name))
        else _row(method_title(name), _blank("training…"))
        for name in (*results.view.fitted_methods, ORACLE)
    ]
    head = "".join(f'<th scope="col">{column}</th>' for column in _COLUMNS)
    st.html(
        f'<div class="pu-scores"><table><thead><tr>{head}</tr></thead>'
        f"<tbody>{''.join(rows)}</tbody></table></div>"
    )
