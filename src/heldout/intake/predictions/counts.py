"""Predictions from the four counts of a two-by-two table."""

from numbers import Real

import numpy as np

from heldout.common.errors import InputError
from heldout.intake.predictions.frequencies import LARGEST_COUNT
from heldout.records.predictions import Entries, Output, Predictions, Rows, Target
from heldout.records.results import ModelCard

_MODEL = "test"


def from_counts(tp: float, fp: float, fn: float, tn: float) -> Predictions:
    """One row for each cell that is not empty, standing for as many observations as it counts."""
    given = {"tp": tp, "fp": fp, "fn": fn, "tn": tn}
    for name, count in given.items():
        is_real = isinstance(count, Real) and not isinstance(count, bool)
        if not (is_real and 0 <= count <= LARGEST_COUNT and count == int(count)):
            raise InputError(f"--{name} takes a whole number from 0 to 2^53, not {count!r}.")
    copies = np.array([float(count) for count in given.values()])
    filled = copies > 0
    if not filled.any():
        raise InputError("All four counts are 0. Give the numbers of cases in the four cells.")
    truth, predicted = np.array([[1, 0, 1, 0], [1, 1, 0, 0]], np.int8)[:, filled]
    return Predictions(
        Target("condition", "binary", ("negative", "positive"), positive=1),
        Rows(truth, copies=copies[filled]),
        Entries({_MODEL: Output(labels=predicted)}),
        models=(ModelCard(_MODEL),),
    )
