"""scikit-learn's nearest neighbours, with a quicker search that finds the same rows.

Distances in single precision settle most queries. Where rounding or a tie leaves the last
neighbour in doubt, scikit-learn's own search decides.
"""

import math
from typing import Any

import numpy as np
from sklearn import neighbors
from sklearn.utils.validation import validate_data

from heldout.common.vectors import Array, Bools, Floats, Ints

_FEWEST_ROWS = 2_000  # below this, screening saves nothing
_FEWEST_ROWS_A_NEIGHBOUR = 50
_MOST_COLUMNS = 200  # beyond this, rounding leaves too many queries in doubt
_BLOCK_CELLS, _FEWEST_QUERIES = 1 << 20, 32
_STACK = 16  # rows whose least distance is found at one go
_ROUNDING = 2.0**-24
# Squared lengths between these neither overflow nor lose digits in single precision.
_TINY, _HUGE = 1e-30, 1e30


class _Screened:
    """Goes before one of scikit-learn's estimators among the bases."""

    def fit(self: Any, X: Any, y: Any) -> Any:
        super().fit(X, y)  # type: ignore[misc]
        is_plain = (
            isinstance(X, np.ndarray) and X.dtype == np.float64 and X.shape[1] <= _MOST_COLUMNS
        )
        is_brute = self.algorithm == "brute" and self.effective_metric_ == "euclidean"
        self._rows = X if is_plain and is_brute else None
        return self

    def kneighbors(
        self: Any, X: Any = None, n_neighbors: int | None = None, return_distance: bool = True
    ) -> Any:
        search = super().kneighbors  # type: ignore[misc]
        rows = getattr(self, "_rows", None)
        if return_distance or n_neighbors is not None or rows is None or type(X) is not np.ndarray:
            return search(X, n_neighbors, return_distance)
        if len(rows) < max(_FEWEST_ROWS, _FEWEST_ROWS_A_NEIGHBOUR * self.n_neighbors):
            return search(X, return_distance=False)
        queries = validate_data(self, X, reset=False, dtype=np.float64)
        nearest, settled = screen(rows, queries, self.n_neighbors)
        if not settled.all():
            nearest[~settled] = search(queries[~settled], return_distance=False)
        return nearest


class KNeighborsClassifier(_Screened, neighbors.KNeighborsClassifier):
    """scikit-learn's, with the quicker search."""


class KNeighborsRegressor(_Screened, neighbors.KNeighborsRegressor):
    """scikit-learn's, with the quicker search."""


def screen(rows: Floats, queries: Floats, k: int) -> tuple[Ints, Bools]:
    """The `k` rows nearest to each query, and for which queries they certainly are.

    It gives up once most queries are in doubt, as they are among many equal rows.
    """
    nearest, settled = np.zeros((len(queries), k), np.intp), np.zeros(len(queries), np.bool_)
    row_squares, squares = (np.einsum("ij,ij->i", each, each) for each in (rows, queries))
    if not (row_squares.max() < _HUGE and squares.max() < _HUGE):
        return nearest, settled

    # One product gives |row|² - 2 row·query, which is the squared distance less |query|².
    width = rows.shape[1]
    right = np.zeros((width + 1, math.ceil(len(rows) / _STACK) * _STACK), np.float32)
    right[:width, : len(rows)], right[width, : len(rows)] = rows.T, row_squares
    right[width, len(rows) :] = 10 * _HUGE  # padding, further than any row
    left = np.ones((len(queries), width + 1), np.float32)
    left[:, :width] = -2 * queries

    step = max(_FEWEST_QUERIES, _BLOCK_CELLS // len(rows))
    products = np.empty((step, right.shape[1]), np.float32)
    doubts = 0
    for start in range(0, len(queries), step):
        block = slice(start, start + step)
        part = left[block]
        found, least = _least(np.matmul(part, right, out=products[: len(part)]), k + 1)
        last, runner_up = least[:, -2:].astype(np.float64).T
        # A product errs by (width + 4) roundings of |row|² + 2 |row| |query|, and so, for a row
        # at distance d, of 5 |query|² + 3 d² at most. The gap must exceed two such errors.
        reach = 12 * squares[block] + 8 * np.maximum(runner_up + squares[block], _TINY)
        nearest[block] = found[:, :k]
        settled[block] = runner_up - last > (width + 4) * _ROUNDING * reach
        doubts += len(part) - int(settled[block].sum())
        if 2 * doubts > start + len(part):
            break
    return nearest, settled


def _least(values: Array, count: int) -> tuple[Ints, Array]:
    """The places and values of the least few in each line, in order."""
    # So many values lie at or under the least few of the stacks' minima, and seldom many more.
    minima = values.reshape(len(values), _STACK, -1).min(axis=1)
    minima.partition(count - 1, axis=1)
    cells = np.flatnonzero(values <= minima[:, count - 1, None])
    lines = cells // values.shape[1]
    cells = cells[np.lexsort((values.take(cells), lines))]
    kept = cells[lines.searchsorted(np.arange(len(values)))[:, None] + np.arange(count)]
    return kept % values.shape[1], values.take(kept)
