"""The table of scores, as plain HTML: Streamlit's own tables take too long to redraw."""

from html import escape

from dashboard.views.explore.results import Results
from pucore.experiments.oracle import ORACLE
from pucore.experiments.scene import SceneFit
from pucore.experiments.trial import method_title
from pucore.plots.style import BLUE, MUTED

_COLUMNS = ("Method", "Accuracy", "F1", "AUC", "Prior", "η error")
_KEY = (
    "<b>F1</b> balances positives missed against false alarms, and <b>AUC</b> is the chance that a "
    "positive outranks a negative; 1 is best for both. <b>Prior</b> is the method's estimate of "
    "the share of positives, truly {:.2f}, unless it was told. <b>η error</b> is the mean gap to "
    "the true η, over the positives. The <b>supervised ceiling</b> saw every true class."
)


def _row(title: str, cells: str, kind: str = "", name: str = "") -> str:
    head = f'<th scope="row">{escape(title)}</th>'
    return f'<tr class="{kind}" data-key="{escape(name)}">{head}{cells}</tr>'


def _blank(words: str) -> str:
    return f'<td class="pu-blank" colspan="{len(_COLUMNS) - 1}">{escape(words)}</td>'


def _bar(accuracy: float, color: str) -> str:
    bar = f'<i style="width:{accuracy:.1%};background:{color}"></i>'
    return f'<span class="pu-bar">{bar}</span>{accuracy:.1%}'


def _fit_row(fit: SceneFit) -> str:
    if fit.error:
        return _row(fit.title, _blank(f"Failed: {fit.error}"))
    ceiling = fit.name == ORACLE
    cells = (
        _bar(fit.accuracy, MUTED if ceiling else BLUE),
        f"{fit.metrics['f1']:.3f}",
        f"{fit.metrics['auc']:.3f}",
        "told" if fit.told_prior else f"{fit.class_prior:.2f}",
        "–" if fit.eta_error is None else f"{fit.eta_error:.3f}",
    )
    row = "".join(f"<td>{cell}</td>" for cell in cells)
    return _row(fit.title + " ceiling" * ceiling, row, "pu-ceiling" if ceiling else "", fit.name)


def scores_html(results: Results) -> str:
    """A row for each chosen method, the supervised ceiling and the ideal rule; and the key."""
    scene = results.scene
    rows = [
        _fit_row(fit)
        if (fit := results.fit(name))
        else _row(method_title(name), _blank("training…"))
        for name in (*results.view.fitted_methods, ORACLE)
    ]
    key = _KEY.format(scene.knowledge.true_prior)
    if not scene.settings.real:
        cells = f"<td>{_bar(scene.ideal_accuracy, MUTED)}</td>" + "<td>–</td>" * 4
        rows.append(_row("Ideal rule", cells, "pu-ceiling"))
        key += " The <b>ideal rule</b> knows how the points were drawn."
    head = "".join(f'<th scope="col">{column}</th>' for column in _COLUMNS)
    return (
        f'<div class="pu-scores"><table><thead><tr>{head}</tr></thead>'
        f'<tbody>{"".join(rows)}</tbody></table></div><p class="pu-aside">{key}</p>'
    )
