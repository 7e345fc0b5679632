"""Places a sample of a table's rows in a plane: over two of its columns, or a projection."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from pucore._core.arrays import TEXT, Array
from pucore._core.errors import check_choice
from pucore.comparison.result import Comparison
from pucore.tables.pictures import is_vector_position
from pucore.tables.principal_components import Axis, principal_components

POINTS = 1200
_TICKS = 12


@dataclass(frozen=True, eq=False)
class Projection:
    rows: Array
    x: Axis
    y: Axis


def sample_rows(rows: Array) -> Array:
    """As many of ``rows`` as a scatter plot can hold, always the same ones."""
    return np.sort(np.random.default_rng(0).permutation(rows)[:POINTS])


def plotted_columns(comparison: Comparison) -> pd.DataFrame:
    """The columns in use that can be an axis: all but free text and the parts of a vector."""
    features = comparison.problem.features.select_dtypes(["number", "category"])
    return features[[name for name in features.columns if not is_vector_position(name)]]


def best_axes(comparison: Comparison) -> tuple[str, str] | None:
    """The column that most drives the class, and another that most drives the labeling.

    Those with many values are preferred, since they spread the rows out.
    """
    features, diagnosis = plotted_columns(comparison), comparison.diagnosis
    if features.shape == comparison.problem.features.shape and features.shape[1] == 2:
        return features.columns[0], features.columns[1]
    head, picked = features.head(POINTS), []
    for effects in (diagnosis.on_class, diagnosis.on_labeling):
        names = [effect.term.column for effect in effects] or list(features.columns)
        names = [name for name in names if name not in picked and name in features]
        picked += sorted(names[:5], key=lambda name: head[name].nunique() < 8)[:1]
    return (picked[0], picked[1]) if len(picked) == 2 else None


def project(comparison: Comparison, columns: tuple[str, str] | None = None) -> Projection:
    """Rows over two columns in use, or by default over the first two principal components."""
    rows = sample_rows(np.arange(len(comparison.s)))
    frame = comparison.problem.features.iloc[rows]
    rng = np.random.default_rng(0)
    if columns is not None:
        for name in columns:
            check_choice("column in use", name, list(plotted_columns(comparison).columns))
        shown = comparison.problem.table.frame.iloc[rows]
        axes = (_axis(n, (shown if shown[n].dtype.kind == "M" else frame)[n], rng) for n in columns)
        return Projection(rows, *axes)
    return Projection(rows, *principal_components(frame))


def _axis(name: str, values: pd.Series, rng: np.random.Generator) -> Axis:
    """Rows that share one of few values are jittered, or they would hide each other."""
    jitter = rng.uniform(-0.3, 0.3, len(values))
    if values.dtype == "category":
        counts = values.value_counts()
        levels = pd.Index(list(counts[counts > 0].index[:_TICKS]))
        places = levels.get_indexer(values.astype(TEXT))
        ticks = [level or "(blank)" for level in levels]
        if (places < 0).any():
            ticks.append("(other)")
        return Axis(name, np.where(places < 0, len(levels), places) + jitter, tuple(ticks))
    distinct = np.unique(values.dropna())
    if values.dtype.kind == "f" and 1 < len(distinct) <= 30:
        return Axis(name, values.to_numpy() + jitter * np.diff(distinct).min())
    return Axis(name, values.to_numpy())
