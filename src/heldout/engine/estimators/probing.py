"""Whether users' own code counts columns, which only running it on a few rows can tell."""

import io
from contextlib import redirect_stdout
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np
from scipy.sparse import issparse

from heldout.common.vectors import Array
from heldout.engine.estimators.adapting import as_frame
from heldout.engine.estimators.anatomy import deep_copy
from heldout.engine.execution.isolation import isolated, seed_global_generators

ROWS = 100


@dataclass(frozen=True)
class Probe:
    """A transformer, and the truth of the rows that it is tried on."""

    transformer: Any
    truth: Array

    def needs(self, table: Any, padded: Any) -> bool:
        """Whether it runs only on `padded`, which is `table` with some columns of zeros."""
        return self._made(table) is None and self._made(padded) is not None

    def is_shifted(self, table: Any, padded: Any) -> bool:
        """Whether the zeros make it read other columns. A mean of all changes, but in any order."""
        plain, shifted = self._made(table), self._made(padded)
        if plain is None or plain == shifted:
            return False
        table, made = (table, plain) if shifted is None else (padded, shifted)
        return made != self._made(_rotated(table))

    def _made(self, table: Any) -> set[Any] | None:
        """Its columns that vary, in no order. None if it fails."""
        try:
            with isolated(), redirect_stdout(io.StringIO()):
                seed_global_generators(0)
                made = deep_copy(self.transformer).fit_transform(deep_copy(table), self.truth)
                cells = made.toarray() if issparse(made) else np.asarray(made)
                columns = {_cells(column) for column in cells.reshape(len(cells), -1).T}
        except (Exception, SystemExit):  # the fits will say why
            return None
        return {column for column in columns if len(set(column)) > 1}


def _cells(column: Array) -> tuple[str, ...]:
    return tuple(
        f"{cell + 0.0:.6g}" if isinstance(cell, Real) else str(cell) for cell in column.tolist()
    )


def _rotated(table: Any) -> Any:
    order = np.roll(np.arange(table.shape[1]), 1).tolist()
    return table[:, order] if (frame := as_frame(table)) is None else frame[:, order].to_native()
