"""Rows that each stand for several observations."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import polars as pl

from heldout.common.errors import InputError
from heldout.common.phrases import repeated_option
from heldout.common.vectors import Bools, Ints, places_in_runs
from heldout.intake.predictions.items import items_of
from heldout.intake.rows import finite_numbers, narrowed
from heldout.intake.subjects import without_grouping_note
from heldout.records.predictions import Predictions
from heldout.records.results import Finding
from heldout.records.selecting import at_rows
from heldout.tables import Column
from heldout.tables.numbers import numbers

# Up to here rows are written out, and all that follows sees what a row for each would give.
_WRITTEN_OUT = 2_000_000
_MOST_IN_GROUPS = 20_000_000
LARGEST_COUNT = 2**53  # floats hold every whole number up to here
_HANDFUL = 50


def counted_rows(kept: Bools | None, count: Column | None) -> Bools | None:
    """Of the kept rows, those that stand for any observation."""
    if count is None:
        return kept
    problem = "A count must be a whole number, zero or more. Sampling weights go in --weight."
    counts = finite_numbers(own := count.only(kept), problem)
    if (wrong := (counts < 0) | (counts > LARGEST_COUNT) | (counts != counts.round())).any():
        raise own.error(wrong, problem)
    if not counts.any():
        raise own.error(counts == 0, "Every count is zero, which leaves no rows.")
    return kept if counts.all() else narrowed(kept, counts > 0)


def with_counts(predictions: Predictions, count: Column | None) -> Predictions:
    if count is None:
        return _pointing_to_count(predictions)
    rows, copies = predictions.rows, numbers(count).astype(np.float64)
    total = copies.sum()
    if total > _WRITTEN_OUT and rows.group is None:
        return replace(predictions, rows=replace(rows, copies=copies))
    if total > _MOST_IN_GROUPS:
        raise InputError(
            f"--count: with groups the limit is {_MOST_IN_GROUPS:,} observations, and column "
            f"{count.name!r} adds up to {total:,.0f}. Pass --group none if they are independent."
        )
    return _written_out(predictions, np.repeat(np.arange(len(copies)), copies.astype(np.int64)))


def as_single_items(
    stacked: Predictions, by_role: Mapping[str, Column]
) -> tuple[Predictions, dict[str, Column]]:
    """A long table and its columns, with an item for each observation that an id stands for."""
    count, rows = by_role["count"], stacked.rows
    copies = numbers(count).astype(np.float64)
    items_of(replace(rows, copies=copies), {**by_role, "copies": count})  # they must agree
    if copies.sum() > _MOST_IN_GROUPS:
        raise InputError(
            f"--count: in long format the limit is {_MOST_IN_GROUPS:,} predictions, and column "
            f"{count.name!r} adds up to {copies.sum():,.0f}. Give each model a column of its own."
        )
    findings = tuple(without_grouping_note(stacked.findings))
    # Ids repeat from model to model, which does not make one subject of an id's observations.
    if by_role.get("group") is by_role["id"] and findings != stacked.findings:
        stacked = replace(
            stacked, rows=replace(rows, group=None, group_name=None), findings=findings
        )
    sizes = copies.astype(np.int64)
    index = np.repeat(np.arange(len(sizes)), sizes)
    columns = {role: column.taken(index) for role, column in by_role.items()}
    ids = columns["id"].text() + " #" + pl.Series(places_in_runs(sizes) + 1).cast(pl.String)
    columns["id"] = replace(columns["id"], cells=ids)
    return _written_out(stacked, index), columns


def _written_out(predictions: Predictions, index: Ints) -> Predictions:
    rows, test = predictions.rows, predictions.test
    outputs = {model: at_rows(output, index) for model, output in test.outputs.items()}
    return replace(predictions, rows=at_rows(rows, index), test=replace(test, outputs=outputs))


def _pointing_to_count(predictions: Predictions) -> Predictions:
    weight, name = predictions.rows.weight, predictions.rows.weight_name or ""
    if weight is None or len(weight) > _HANDFUL or (weight % 1).any() or weight.max() == 1:
        return predictions
    message = (
        f"The weights in {name!r} are whole numbers, but the intervals rest on {len(weight)} rows. "
        f"If the rows stand for {weight.sum():,.0f} observations, pass "
        f"{repeated_option('--count', [name])} in place of --weight."
    )
    finding = Finding("weights_as_counts", message)
    return replace(predictions, findings=(*predictions.findings, finding))
