"""How many rows the predictions rest on, and whether their tables fit in memory."""

import numpy as np

from heldout.analysis.layout import Layout, pick
from heldout.errors import InputError
from heldout.predictions import Entries, Predictions

MOST_TABLE_CELLS = 20_000_000


def check_size(predictions: Predictions) -> None:
    classes, segments = len(predictions.target.classes), len(predictions.rows.segments)
    tables = max(segments, 1) * (predictions.design.repeat[-1] + 1)
    if tables * classes**2 > MOST_TABLE_CELLS:
        raise InputError(
            f"{classes:,} classes in {tables:,} repeats and segments pass the limit of "
            f"{MOST_TABLE_CELLS:,} confusion cells. Use fewer --repeats, or a coarser --by."
        )


def class_counts(predictions: Predictions) -> tuple[float, ...]:
    if not predictions.target.classes:
        return ()
    counts = Layout.of(predictions, Entries({})).class_rows[0]
    return tuple((counts[::-1] if predictions.target.positive == 0 else counts).tolist())


def tested_sizes(predictions: Predictions) -> tuple[int, dict[str, int]]:
    """The rows that were ever held out, in all and in each segment that has some."""
    rows, row = predictions.rows, predictions.test.row
    tested = None if row is None else np.flatnonzero(np.bincount(row))
    count = len(rows.truth if tested is None else tested)
    count = count if rows.copies is None else int(rows.copies.sum())
    segment = pick(rows.segment, tested)
    sizes = [] if segment is None else np.bincount(segment).tolist()
    return count, {name: size for name, size in zip(rows.segments, sizes, strict=False) if size}
