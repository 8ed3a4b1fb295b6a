"""The column that names each row. Rows with the same name are one subject."""

from collections.abc import Mapping

import numpy as np
import polars as pl

from heldout.common.errors import InputError
from heldout.common.phrases import repeated_option
from heldout.common.vectors import Array, Ints
from heldout.intake.subjects import grouping_note
from heldout.records.results import Finding
from heldout.tables import Column
from heldout.tables.categories import MISSING, identities
from heldout.tables.column import MISSING_WORDS


def with_repeated_ids(
    by_role: Mapping[str, Column], seeks_group: bool, findings: list[Finding]
) -> dict[str, Column]:
    """The columns by role, with ids that repeat as the group unless a wider group holds them."""
    named, group = by_role.get("id"), by_role.get("group")
    if named is None or _is_distinct(named):
        return dict(by_role)
    if group is not None and not is_constant_within(identities(group), identities(named)):
        raise InputError(
            f"Rows with the same {named.name!r} are one subject, but some of them differ in "
            f"{group.name!r}, the group. Give --id a column that names a row across all groups, "
            f"or pass {repeated_option('--group', [named.name])}."
        )
    if group is not None or not seeks_group:
        return dict(by_role)
    reason = f"Rows with the same {named.name!r} are one subject, and are kept together."
    findings.append(grouping_note(reason))
    return {**by_role, "group": named}


def is_constant_within(values: Array, codes: Ints) -> bool:
    """Whether all rows with the same code have the same value. A missing code is like no other."""
    one_of_each = np.empty(int(codes.max()) + 2, values.dtype)
    one_of_each[codes] = values
    return bool(((one_of_each[codes] == values) | (codes == MISSING)).all())


def _is_distinct(column: Column) -> bool:
    hashes = np.sort(column.text().drop_nulls().hash().to_numpy())
    return bool((hashes[1:] != hashes[:-1]).all())


def id_text(column: Column) -> pl.Series:
    text = column.text()
    if column.cells.dtype.is_float():
        text = text.str.strip_suffix(".0")
    if (absent := text.is_null() | text.is_in(MISSING_WORDS)).any():
        raise column.error(absent, "Every row needs an id. Fill these in, or drop --id.")
    return text
