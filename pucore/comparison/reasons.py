"""Why a row is ranked where it is: the columns whose ordinary value would lower its score most."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
from scipy import sparse
from scipy.special import logit

from pucore._core.arrays import Array, Matrix
from pucore._core.interrupt import checkpoint
from pucore._core.tracing import dense
from pucore._core.wording import printable, quoted
from pucore.comparison.model import TableModel
from pucore.preparation.problem import Problem

MOST_REASONS = 3
_MINOR = 0.2  # a reason must have this share of the strongest one's effect
_FAINT = 0.01  # and this effect, in log-odds
_BLOCK, _ORDINARY_ROWS = 500, 2000
_TRIED_WORDS = 30
_BLOCK_WORDS = 1_000_000  # in the copies of texts that are scored at once


def reasons(model: TableModel, problem: Problem, rows: Array) -> list[str]:
    """For each row, up to three columns with their values. A word's ordinary state is absence."""
    encoder, features = model.encoder, problem.features
    usual = np.random.default_rng(0).permutation(np.flatnonzero(~problem.marked))[:_ORDINARY_ROWS]
    X_usual = encoder(features.iloc[usual])
    X_labeled = encoder(features.iloc[np.flatnonzero(problem.marked)[:_ORDINARY_ROWS]])
    ordinary = np.median(dense(X_usual[:, : encoder.n_plain]), axis=0)
    columns = defaultdict(list)
    for j, term in enumerate(encoder.terms[: encoder.n_plain]):
        columns[term.column].append(j)
    differences = np.ravel(X_labeled.mean(axis=0) - X_usual.mean(axis=0))
    said: list[str] = []
    for start in range(0, len(rows), _BLOCK):
        block = rows[start : start + _BLOCK]
        X, cells = encoder(features.iloc[block]), problem.table.cells.iloc[block]
        own = _log_odds(model, X)
        found: list[list[tuple[float, str]]] = [[] for _ in block]
        for name, places in columns.items():
            drops = own - _log_odds(model, _with_values(X, places, ordinary[places]))
            for each, drop, cell in zip(found, drops, cells[name], strict=True):
                each.append((drop, f"{name}: {cell.strip()[:30] or 'blank'}"))
        if sparse.issparse(X):
            at, word = _words_to_try(X, encoder.n_plain, differences)
            for row, j, score in zip(at, word, _without(model, X, at, word), strict=True):
                term = encoder.terms[j]
                found[row].append((own[row] - score, f"{term.column}: {quoted(term.levels[0])}"))
        said += map(_strongest, found)
    return said


def _words_to_try(X: Matrix, first: int, differences: Array) -> tuple[Array, Array]:
    """The rows and terms of the words to try. Trying all would cost a text's length squared."""
    words = sparse.coo_array(X[:, first:])
    order = np.lexsort((-words.data * differences[first + words.col], words.row))
    rows = words.row[order]
    tried = order[np.arange(len(order)) - np.searchsorted(rows, rows) < _TRIED_WORDS]
    return words.row[tried], first + words.col[tried]


def _log_odds(model: TableModel, X: Matrix) -> Array:
    checkpoint()
    return logit(np.clip(model.scores(X).chance, 1e-15, 1 - 1e-15))


def _with_values(X: Matrix, places: list[int], values: Array) -> Matrix:
    if not sparse.issparse(X):
        changed = X.copy()
        changed[:, places] = values
        return changed
    change = sparse.csr_array(values - X[:, places].toarray())
    return X + change @ sparse.eye_array(X.shape[1], format="csr")[places]


def _without(model: TableModel, X: Matrix, rows: Array, words: Array) -> Iterator[float]:
    """The score of each of the ``rows`` once its one of ``words`` is taken out."""
    size = max(_BLOCK_WORDS * X.shape[0] // max(X.nnz, 1), 1)
    for start in range(0, len(rows), size):
        part, left_out = X[rows[start : start + size]], words[start : start + size]
        part.data[part.indices == np.repeat(left_out, np.diff(part.indptr))] = 0
        yield from _log_odds(model, part)


def _strongest(found: list[tuple[float, str]]) -> str:
    ranked = sorted(found, reverse=True)[:MOST_REASONS]
    least = max(_MINOR * ranked[0][0], _FAINT) if ranked else 0
    return printable("; ".join(text for drop, text in ranked if drop > least))
