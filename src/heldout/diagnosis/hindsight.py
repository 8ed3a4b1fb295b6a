"""Columns of a file of predictions that were worked out from the truth, such as `correct`.

A segment of such a column says only that the model is wrong where it is wrong.
"""

import numpy as np
import polars as pl

from heldout.common.vectors import Array, Bools, codes_of, midranks
from heldout.diagnosis.gauge import Gauge
from heldout.diagnosis.misses import Misses

_SAMPLE = 2000
_SAME_ORDER = 0.999  # rank correlation
_CHANGES_LEFT = 0.1  # of those between rows with a like forecast, once their class is equal too
_FEWEST_CHANGES = 10
_EXCEPTIONS = 0.05  # for each row of the rarer side


def from_hindsight(columns: pl.DataFrame, gauge: Gauge) -> tuple[str, ...]:
    """Those that follow from the truth and some model's forecasts."""
    rows = np.random.default_rng(0).permutation(len(columns))[:_SAMPLE]
    sample = gauge.at(rows)
    if Misses.of(sample, sample.models[0]).truth is None:
        return ()
    truth = sample.layout.truth
    ranked = [midranks(each) for model in sample.models for each in _errors(sample, model)]
    orders = [
        forecasts["scores"] if np.ndim(forecasts.get("scores", 0)) == 1 else forecasts["labels"]
        for forecasts in sample.forecasts.values()
        if "values" not in forecasts
    ]
    ending = sample.predictions.rows.truth  # unlike `truth`, it counts events past a horizon
    classes = [ending == code for code in np.bincount(ending).argsort()[-2:]] if orders else []

    def is_derived(column: pl.Series) -> bool:
        codes = column.rank("dense").fill_null(0).to_numpy()
        ranks = midranks(codes)
        return (
            any(abs(np.corrcoef(ranks, each)[0, 1]) > _SAME_ORDER for each in ranked)
            or any(_is_settled_by_class(codes, truth, forecast) for forecast in orders)
            or any(_marks(codes, members) for members in classes)
        )

    return tuple(column.name for column in columns[rows] if is_derived(column))


def _errors(gauge: Gauge, model: str) -> list[Array]:
    """The truth, and the errors in each order that the usual formulas give them."""
    misses = Misses.of(gauge, model)
    truth, guess = misses.truth, misses.guess
    assert truth is not None
    if guess.ndim == 2:
        return [misses.loss, guess[np.arange(len(truth)), truth]]
    if guess.dtype.kind != "f":
        return []
    relative = [guess / truth, np.abs(guess / truth - 1)] * ("values" in gauge.forecasts[model])
    return [truth, misses.loss, truth - guess, *relative]


def _is_settled_by_class(codes: Array, truth: Array, forecast: Array) -> bool:
    """It varies among rows with a like forecast, and hardly does among those of one true class."""
    cell = np.zeros(len(codes), np.intp) if forecast.dtype.kind == "f" else codes_of(forecast)
    changes = []
    for cells in (cell, cell * (int(truth.max()) + 1) + truth):
        order = np.lexsort((forecast, cells))
        changes.append((np.diff(codes[order]) != 0)[np.diff(cells[order]) == 0])
    before, after = changes
    is_known = min(before.sum(), len(after)) >= _FEWEST_CHANGES
    return bool(is_known and after.mean() < _CHANGES_LEFT * before.mean())


def _marks(codes: Array, members: Bools) -> bool:
    """One value stands for a class, as an empty cause of death does for the living."""
    if (rarer := min(members.sum(), (~members).sum())) < _FEWEST_CHANGES:
        return False
    marked = codes == np.bincount(codes[members]).argmax()
    return bool((marked != members).sum() <= _EXCEPTIONS * rarer)
