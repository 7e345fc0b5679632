"""Any methods, fitted to two columns of a user's own and drawn in their units."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from plotly.graph_objects import Figure

from pucore._core.arrays import Array, as_binary
from pucore._core.errors import InputError
from pucore.comparison.projection import sample_rows
from pucore.experiments.sample import Sample
from pucore.experiments.trial import run_trial
from pucore.methods.lookup import find_method, resolve_method
from pucore.metrics.supervised import eta_error
from pucore.plots import plane, style
from pucore.plots.layers import Panel
from pucore.plots.panels import side_by_side
from pucore.plots.table_panels import PlacedRows
from pucore.tables.principal_components import Axis


def plot_methods(
    X: ArrayLike,
    s: ArrayLike,
    methods: Any = ("lbe-lf",),
    y: ArrayLike | None = None,
    eta: ArrayLike | None = None,
) -> Figure:
    """Draw the labels, η and each method's boundary over the two columns of ``X``, in their units.

    ``methods`` lists names, estimators or their classes. A copy of each is fitted to ``X`` and
    ``s``. The true classes ``y`` and each row's true ``eta`` are only drawn and scored against.

    Examples
    --------
    >>> X, y = pucore.make_gaussians(200, random_state=0)
    >>> s = pucore.label_positives(X, y, random_state=0).s
    >>> pucore.plot_methods(X, s, ["naive"], y=y).layout.xaxis.title.text
    'x₁'
    """
    titles, X = getattr(X, "columns", ("x₁", "x₂")), _numbers("X", X)
    s = as_binary(_numbers("s", s, n := len(X)), "a labeled positive")
    y = None if y is None else as_binary(_numbers("y", y, n), "a positive")
    eta = None if eta is None else _numbers("eta", eta, n)
    if eta is not None and (eta.min() < 0 or eta.max() > 1):
        raise InputError("eta holds each row's chance of a label, so it must be from 0 to 1.")
    rows = sample_rows(np.arange(n))
    placed = PlacedRows(list(map(Axis, map(str, titles), X[rows].T)), X[rows], rows)
    points = {plane.UNLABELED: s == 0, plane.LABELED: s == 1}
    seen, etas, calls = placed.seen_panel(points), [], []
    if len(rows) < n:
        seen = replace(seen, value=f"{len(rows):,} shown")
    if y is not None:
        points = {plane.NEGATIVE: y == 0, plane.HIDDEN: y > s, plane.LABELED: s == 1}
        calls.append(placed.truth_panel(y))
    if eta is not None:
        positive = np.full(n, True) if y is None else y == 1
        etas.append(placed.eta_panel("true-eta", "True η", "As given", eta, positive))

    sample = Sample(X=X, s=s, seed=0, X_test=np.vstack([X, placed.grid]))
    names = list(map(resolve_method, methods if isinstance(methods, list | tuple) else [methods]))
    for name, title in [(name, style.shortened(find_method(name).title, 28)) for name in names]:
        fit = run_trial(name, sample)
        warnings = (fit.error,) if fit.error else tuple(map(str, fit.warnings))
        if (scores := fit.held_out) is None:
            calls.append(Panel(name, title, placed.plane, note="Failed", warnings=warnings))
            continue
        called = scores.p_positive[:n] > 0.5
        note = f"Calls {called.mean():.0%} positive"
        if y is not None:
            note = f"Training accuracy {np.mean(called == y):.1%}"
        panel = placed.with_boundary(placed.panel(name, title, note, points), scores.p_positive[n:])
        calls.append(replace(panel, warnings=warnings))
        if scores.propensity is not None:
            note, positive = "Estimated η", called | (s == 1) if y is None else y == 1
            if y is not None and eta is not None and y.any():
                note += f", error {eta_error(y, eta, scores.propensity[:n]):.2f}"
            etas.append(placed.eta_panel(name, title, note, scores.propensity, positive))
    figure = side_by_side([seen, *etas, *calls], columns=3, panel_width=260)
    return figure.update_layout(paper_bgcolor=style.PAPER)  # its ink is dark in any notebook


def _numbers(name: str, given: Any, rows: int | None = None) -> Array:
    """Finite numbers: one for each of the ``rows``, or else two columns of them."""
    try:
        values = np.array(given, dtype=float)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must hold only numbers, with no text and no blanks.") from error
    if values.shape != ((rows,) if rows else (*values.shape[:1], 2)) or not values.size:
        wanted = f"one value for each of the {rows:,} rows" if rows else "rows of two columns"
        raise InputError(f"{name} must have {wanted}, but its shape is {values.shape}.")
    if not np.isfinite(values).all():
        raise InputError(f"{name} has blank or infinite values. Drop those rows, or fill them.")
    return values
