"""Finds a gap in the data at the edge of the labeled rows: the likeliest place for a boundary.

The labels show only where h·η fades. If the rows themselves thin out there, the classes part
there; if they do not, it may as well be the labeling that stops.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.ndimage import gaussian_filter1d

from pucore._core.arrays import Array, Matrix

_REACH, _BINS_PER_SD = 4, 20  # the histogram of the standardised score
_LEAST_DEPTH, _LEAST_Z = 0.05, 1.2  # how far below the lower peak, and in how many standard errors
_MOST_LABELS_BELOW = 0.3
_MOST_ROWS_BEFORE_LABELS = 0.35  # of the rows above the gap, those below the first labels
_FEW_LEVELS = 20
_CLIFF_RATE, _CLIFF_SPREAD, _RATE_AT_CLIFF = 0.85, 3.5, 0.75


@dataclass(frozen=True)
class Gap:
    """A valley in the density of the rows along one direction.

    ``depth`` is 1 for an empty valley and 0 for none. ``coef`` gives the log-odds of lying in the
    upper cluster, as two Gaussians of one variance that meet in the valley would.
    """

    depth: float
    coef: Array


def level_spacing(design: Matrix) -> Array:
    """The widest step between the values of each column with few levels, and 0 for the others."""
    if sparse.issparse(design):
        return np.zeros(design.shape[1])
    steps = np.diff(np.sort(design, axis=0), axis=0)
    return np.where((steps > 0).sum(axis=0) < _FEW_LEVELS, steps.max(axis=0), 0)


def find_gap(design: Matrix, s: Array, coef: Array, spacing: Array) -> Gap | None:
    """The deepest valley along ``coef`` with the labeled rows just above it."""
    score = design @ coef
    centre, spread, n = score.mean(), score.std(), len(s)
    if spread < 1e-6:
        return None
    t = np.clip((score - centre) / spread, -_REACH, _REACH)
    bins = ((t + _REACH) * _BINS_PER_SD).round().astype(np.int64)
    counts = np.bincount(bins, minlength=2 * _REACH * _BINS_PER_SD + 1).astype(float)
    rows_below = np.cumsum(counts)
    labels_below = np.cumsum(np.bincount(bins, s, len(counts))) / s.sum()

    # Any yes/no column splits the rows in two. Smoothing by half of the typical step that such
    # columns add to the score keeps that from counting as a gap.
    steps = (coef * spacing / spread) ** 2
    blur = steps @ steps / (steps.sum() + 1e-12) / 4
    width = _BINS_PER_SD * np.sqrt(max(0.55 * n**-0.2, 0.12) ** 2 + blur)
    counts[[0, -1]] = 0  # clipped outliers are no cluster
    density = gaussian_filter1d(counts, min(width, len(counts)), mode="constant") + 1e-9
    peak = np.minimum(np.maximum.accumulate(density), np.maximum.accumulate(density[::-1])[::-1])
    depth = 1 - density / peak
    error = np.sqrt((peak + density) / (2 * np.sqrt(np.pi) * width))

    first_labels = rows_below[np.searchsorted(labels_below, 0.03)]
    eligible = (
        (density <= np.minimum(np.roll(density, 1), np.roll(density, -1)))
        & (depth > _LEAST_DEPTH)
        & (peak - density > _LEAST_Z * error)
        & (rows_below > 0.05 * n)
        & (labels_below < _MOST_LABELS_BELOW)
        & (first_labels - rows_below < _MOST_ROWS_BEFORE_LABELS * (n - rows_below))
    )
    if not eligible.any():
        return None
    deepest = depth[eligible].max()
    floor = np.flatnonzero(eligible & (depth >= deepest))  # an empty valley has a flat floor
    threshold = floor[len(floor) // 2] / _BINS_PER_SD - _REACH

    upper = t > threshold
    distance = t[upper].mean() - t[~upper].mean()
    slope = distance / max(t.var() - upper.var() * distance**2, 0.02)
    anchor = coef * slope / spread
    anchor[-1] -= slope * (centre / spread + threshold)
    return Gap(float(deepest), anchor)


def beyond_cliff(design: Matrix, s: Array, coef: Array, label_rate: float) -> Array | None:
    """Where the classes may part, if the labels end in a cliff that is no gap in the data.

    ``coef`` and ``label_rate`` are h and a constant η. Nearly all rows on one side of a sharp
    line having labels, and none on the other, is the mark of labeling the clearest cases. How
    many positives lie beyond the line cannot be learned, so a modest share is assumed.
    """
    score = design @ coef
    if label_rate < _CLIFF_RATE or score.std() < _CLIFF_SPREAD:
        return None
    share = min(s.mean() / _RATE_AT_CLIFF, (1 + s.mean()) / 2)
    anchor = coef.copy()
    anchor[-1] -= np.quantile(score, 1 - share)
    return anchor
