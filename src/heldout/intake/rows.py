"""Which rows count, and their weights, groups and segments."""

from collections.abc import Mapping

import numpy as np

from heldout.common.errors import InputError
from heldout.common.labels import class_order
from heldout.common.phrases import counted
from heldout.common.vectors import Array, Bools, Floats, Ints
from heldout.intake.ids import id_text
from heldout.intake.roles import role_of
from heldout.intake.times import timing
from heldout.records.predictions import Rows, Segments
from heldout.records.results import Finding
from heldout.tables import Column, limits
from heldout.tables.categories import MISSING, coded, identities
from heldout.tables.column import MISSING_WORDS
from heldout.tables.numbers import numbers

NO_SEGMENT = "(missing)"


def finite_numbers(column: Column, problem: str, remedy: str = "") -> Floats:
    values = numbers(column, remedy)
    if not np.isfinite(values).all():
        raise column.error(~np.isfinite(values), problem)
    return values


def kept_rows(
    truth: Column, unknown: Bools | None, weight: Column | None, findings: list[Finding]
) -> Bools | None:
    """The rows with a truth and a weight above zero; None when that is all of them."""
    kept = None
    if unknown is not None:
        if unknown.all():
            raise truth.error(unknown, "No row has a true value. Name another column.")
        kept = ~unknown
        count, first = np.count_nonzero(unknown), truth.locate(int(unknown.argmax()))
        message = (
            f"Dropped {counted(count, 'row')} with no {truth.name!r}; the first is at {first}."
        )
        findings.append(Finding("missing_truth", message, rows=int(count)))
    return weighty_rows(kept, weight, findings)


def weighty_rows(
    kept: Bools | None, weight: Column | None, findings: list[Finding]
) -> Bools | None:
    """Of the kept rows, those with a weight above zero."""
    if weight is None:
        return kept
    problem = "A weight must be a finite number, zero or more."
    weights = finite_numbers(weight := weight.only(kept), problem)
    if (weights < 0).any():
        raise weight.error(weights < 0, f"A weight cannot be negative. {problem}")
    if not weights.any():
        raise weight.error(weights == 0, "Every weight is zero, which leaves no rows.")
    if count := np.count_nonzero(weights == 0):
        message = f"Dropped {counted(count, 'row')} of weight zero."
        findings.append(Finding("zero_weight", message, "note", int(count)))
        return narrowed(kept, weights > 0)
    return kept


def narrowed(kept: Bools | None, passing: Bools) -> Bools:
    """`passing` has an element for each kept row."""
    fewer = np.zeros(len(passing if kept is None else kept), bool)
    fewer[slice(None) if kept is None else kept] = passing
    return fewer


def kept_of(columns: Mapping[str, Column], kept: Bools | None) -> dict[str, Column]:
    return {name: column.only(kept) for name, column in columns.items()}


def described_rows(truth: Array, roles: Mapping[str, Column]) -> Rows:
    """`roles` holds the kept rows of the id, weight, group and segment columns that there are."""
    id, weight, group, times = map(roles.get, ("id", "weight", "group", "follow_up"))
    by = [column for key, column in roles.items() if role_of(key) == "by"]
    return Rows(
        truth,
        weight=None if weight is None else np.asarray(numbers(weight), np.float64),
        group=None if group is None else _groups(group),
        by=tuple(_segments(column, among_several=len(by) > 1) for column in by),
        weight_name=None if weight is None else weight.name,
        group_name=None if group is None else group.name,
        id=None if id is None else id_text(id).to_numpy(),
        id_name=None if id is None else id.name,
        follow_up=None if times is None else np.asarray(numbers(times), np.float64),
        **timing(roles.get("time")),
    )


def fold_codes(column: Column) -> Ints:
    found = coded(column)
    absent = (found.codes == MISSING) | found.rows_of(*set(found.labels) & set(MISSING_WORDS))
    if absent.any():
        raise column.error(absent, "--fold-column needs a fold in every row.")
    return found.in_order(class_order(found.labels))


def _groups(column: Column) -> Ints:
    codes = identities(column)
    if (codes == MISSING).any():
        raise column.error(
            codes == MISSING,
            "Every row needs a group. Fill these in, or pass --group none if rows are independent.",
        )
    if codes.max() == 0:
        raise InputError(
            f"--group: column {column.name!r} has one value, and one group says nothing of others. "
            "Name the column that tells subjects apart, or pass --group none."
        )
    return codes


def _segments(column: Column, *, among_several: bool) -> Segments:
    remedy = "Give --by a column with fewer values, such as bands of this one."
    found = coded(column, (limits.SEGMENTS, "segments", remedy)).without_missing_words()
    names = class_order(found.labels)
    codes = found.in_order(names)
    if sum(found.counts) < len(codes):
        names += [NO_SEGMENT] if NO_SEGMENT not in names else []
        codes = np.where(codes == MISSING, names.index(NO_SEGMENT), codes.astype(np.int16))
    prefix = f"{column.name}=" if among_several else ""
    return Segments(column.name, tuple(prefix + name for name in names), codes)
