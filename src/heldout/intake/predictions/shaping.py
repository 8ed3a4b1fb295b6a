"""What `--model`, `--replicate` and `--count` do, whatever kind of predictions they come with."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from heldout.common.errors import InputError
from heldout.common.phrases import repeated_option
from heldout.intake.likely_ids import lacking_id
from heldout.intake.predictions.frequencies import as_single_items, with_counts
from heldout.intake.predictions.long_format import from_long, is_long
from heldout.intake.predictions.stacks import check_one_candidate, unnamed_stacks
from heldout.intake.reading import Reading
from heldout.intake.roles import Roles
from heldout.records.options.shaping import Shape
from heldout.records.predictions import Predictions
from heldout.tables import Column, Table


def scoring_roles(table: Table | None, reading: Reading, shape: Shape, truth: Any) -> Roles:
    """With the columns that say how the rows are laid out."""
    if (shape.model is not None or shape.replicate is not None) and reading.id is None:
        if shape.count is not None and isinstance(shape.model, str):
            raise InputError(
                "--model pairs the rows that have the same --id, and --id is missing. Separate "
                "tables of counts do not say where the models agree: pass "
                f"{repeated_option('--by', [shape.model])} in place of --model to set them side "
                "by side."
            )
        raise lacking_id("that say which rows are of the same item", [table] if table else [])
    layout = {"count": shape.count, "model": shape.model, "replicate": shape.replicate}
    return Roles(table, reading, truth=truth, time=shape.time, **layout)


def shaped(
    predictions: Predictions, by_role: Mapping[str, Column], table: Table | None, *, averaged: bool
) -> Predictions:
    """`predictions` has a row for each kept row of the table, as do the columns `by_role`."""
    count = by_role.get("count")
    if count is not None and is_long(by_role):
        (predictions, by_role), count = as_single_items(predictions, by_role), None
    rows = len(predictions.rows.truth)
    predictions = from_long(predictions, by_role, averaged=averaged)
    repeats = predictions.rows.group is not None or len(predictions.rows.truth) < rows
    if table is not None and (repeats or count is not None):
        unsaid = tuple(unnamed_stacks(table, by_role))
        if repeats and not unsaid:
            check_one_candidate(table, by_role)
        predictions = replace(predictions, findings=(*predictions.findings, *unsaid))
    return with_counts(predictions, count)
