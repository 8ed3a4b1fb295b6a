"""Findings about the columns that were left out of the features."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import polars as pl
from scipy.special import chdtrc

from heldout.common.errors import InputError
from heldout.common.phrases import repeated_option
from heldout.common.vectors import codes_of
from heldout.intake.training import features
from heldout.intake.training.features import LeftOut
from heldout.outcomes.observed import Observed
from heldout.records.dataset import RawColumn
from heldout.records.results import Finding
from heldout.tables import Column
from heldout.tables.column import listing, quoted
from heldout.tables.dates import days

_ORDERED = (features.ROW_NUMBER, features.IDENTIFIER, features.DATE)
_SAMPLE = 5_000
_MOST_BINS = 10
_FEWEST_A_BIN = 8
_SHARE_EXPLAINED = 0.05
_BY_CHANCE = 1e-4


def left_out_findings(
    left_out: Mapping[str, LeftOut], columns: Mapping[str, Column], truth: Observed, is_timed: bool
) -> list[Finding]:
    """One finding a column, but one for a whole kind when a wide table has many of it.

    `columns` are those to try as predictors, and hold the rows that `truth` does.
    """
    findings = []
    for why in dict.fromkeys(left_out.values()):
        names = [name for name, other in left_out.items() if other == why]
        remedy = "" if why == features.DATE and is_timed else why.remedy
        for some in [[name] for name in names] if len(names) <= 5 else [names]:
            opening = f"Left {listing(some, 50)} out of the features: {why.reason}."
            tried = [name for name in some if why in _ORDERED and name in columns]
            telling = [name for name in tried if _predicts(columns[name], why, truth)]
            if telling:
                message = (
                    f"{opening} Yet {quoted(telling[0])} would have predicted the target. If it is "
                    f"a real feature, pass {repeated_option('--keep', telling[:1])}; if not, the "
                    "outcome differs with when or where the rows were collected, or they are "
                    f"sorted by it. {remedy if why == features.DATE else ''}"
                )
                findings.append(Finding(why.code, message.strip()))
            else:
                findings.append(Finding(why.code, f"{opening} {remedy}".strip(), "note"))
    return findings


def raw_column(column: Column, why: LeftOut, position: int) -> RawColumn:
    """A column that only a pipeline can take, with its values in a form that can be checked."""
    values = None
    if why == features.DATE:
        values = _in_order(column, why)
    elif why == features.FREE_TEXT:
        values = column.text()
    return RawColumn(column.name, why.code, why.reason, position, values)


def _in_order(column: Column, why: LeftOut) -> pl.Series:
    """Numbers in the order of the values, as far as they have one."""
    if why == features.DATE:
        try:
            return days(column)
        except InputError:  # the day or the month may come first: a guess will do for a check
            return days(replace(column, notation=replace(column.notation, date_order="dmy")))
    text = column.text()
    numbers = text.cast(pl.Float64, strict=False)
    if numbers.null_count() > text.null_count():
        return text.str.zfill(32).rank("dense").cast(pl.Float64)
    return numbers


def _predicts(column: Column, why: LeftOut, truth: Observed) -> bool:
    """Whether the target clearly differs between the ranges of a column."""
    if column.is_nested:
        return False
    sampled = np.random.default_rng(0).random(len(truth)) < _SAMPLE / len(truth)
    truth, ranks = truth[sampled], _in_order(column.only(sampled), why).rank()
    bins = min(_MOST_BINS, len(truth) // _FEWEST_A_BIN)
    if bins < 2 or not truth.varies:
        return False
    cell = ((ranks - 1) * bins / len(truth)).floor().fill_null(bins).cast(pl.Int64).to_numpy()
    cell = codes_of(cell)
    sizes = np.bincount(cell)
    outcomes = truth.columns()
    centred = outcomes - outcomes.mean(axis=0)
    between = np.array([(np.bincount(cell, one) ** 2 / sizes).sum() for one in centred.T])
    share = float((between / (centred**2).sum(axis=0)).mean())
    free = max(1, outcomes.shape[1] - 1)
    p = chdtrc(free * (len(sizes) - 1), share * free * len(truth))
    return bool(share >= _SHARE_EXPLAINED and p < _BY_CHANCE)
