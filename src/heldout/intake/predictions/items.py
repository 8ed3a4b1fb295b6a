"""The items of a long table, and where each run's predictions of them are."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from itertools import pairwise

import numpy as np
import polars as pl

from heldout.common.errors import InputError
from heldout.common.phrases import counted
from heldout.common.vectors import Array, Floats, Ints, places_in_runs
from heldout.intake.ids import id_text
from heldout.records.predictions import Output, Rows
from heldout.tables import Column
from heldout.tables.categories import by_appearance, identities
from heldout.tables.column import listing, quoted

_EXAMPLES = 3


@dataclass(frozen=True)
class Items:
    of_row: Ints
    first: Ints  # each item's first row
    ids: Column


@dataclass(frozen=True)
class Lineup:
    """Entries that every run has, in the order of the items."""

    index: Ints  # [run, entry]: the row with the prediction, in a `condensed` output
    item: Ints
    most: int  # rows of one run for one item
    share: Floats | None = None  # of its item, where items have unequal numbers of entries
    cell: Ints | None = None  # what each row is averaged into, if anything

    @property
    def repeats(self) -> bool:
        return bool(len(self.item) > self.item[-1] + 1)

    def condensed(self, output: Output) -> Output:
        if self.cell is None or output.scores is None:
            return output
        return replace(
            output, scores=np.bincount(self.cell, output.scores) / np.bincount(self.cell)
        )


def first_rows(codes: Ints) -> Ints:
    """Where each code first occurs, if they are numbered in order of appearance."""
    return np.flatnonzero(np.diff(np.maximum.accumulate(codes), prepend=-1))


def id_codes(ids: Column) -> Ints:
    return _codes(id_text(ids))


def _codes(keys: pl.Series) -> Ints:
    return by_appearance(keys)[1].astype(np.int64)


def items_of(rows: Rows, by_role: Mapping[str, Column]) -> Items:
    """An item is an id within its segments, for ids may start again in each task of a benchmark."""
    codes = id_codes(by_role["id"])
    for by in rows.by:
        codes = _codes(pl.Series(codes * len(by.labels) + by.codes))
    items = Items(codes, first_rows(codes), by_role["id"])
    for name in (field.name for field in fields(rows) if field.name not in ("id", "place")):
        if isinstance(values := getattr(rows, name), np.ndarray):
            _check_agreement(values, by_role.get(name), name, items)
    if "truth" in by_role and not rows.truth.any():  # answers are marked, and not kept
        _check_agreement(identities(by_role["truth"]), by_role["truth"], "truth", items)
    return items


def _check_agreement(values: Array, column: Column | None, role: str, items: Items) -> None:
    first = items.first[items.of_row]
    differs = values != values[first]
    if values.dtype.kind == "f" and differs.any():  # single precision, or fewer digits
        differs = ~np.isclose(values, values[first], rtol=1e-6, atol=0, equal_nan=True)
    if not differs.any():
        return
    wrong = np.unique(items.of_row[differs])
    problem = (
        f"The rows of an item must agree, but those of {counted(len(wrong), 'id')} do not: "
        f"{_examples(items, wrong)}. Correct them. If {items.ids.name!r} names a subject with "
        "several items, pass it as --group, and give --id the column that names an item."
    )
    if column is None:
        raise InputError(f"The {role.replace('_', '-')} differs. {problem}")
    at = int(first[differs.argmax()])
    raise column.error(differs, f"{column.locate(at)} has {quoted(column.cells[at])}. {problem}")


def _examples(items: Items, codes: Ints) -> str:
    names = items.ids.cells.gather(items.first[codes[:_EXAMPLES]])
    return listing(names) + " and others" * (len(codes) > _EXAMPLES)


def lined_up(items: Items, run: Ints, names: Sequence[str], *, averaged: bool) -> Lineup:
    """`run` numbers each row's run. Results can be `averaged`; predictions would be an ensemble."""
    width = len(items.first)
    cell = run * width + items.of_row
    order = cell.argsort(kind="stable")
    starts = np.flatnonzero(np.diff(cell[order], prepend=-1))
    if len(starts) < len(names) * width:
        raise _incomplete(items, cell[order[starts]], names)
    counts = np.diff(starts, append=len(cell)).reshape(-1, width)
    most = int(counts.max())
    if averaged and most > 1:
        return Lineup(np.arange(counts.size).reshape(-1, width), np.arange(width), most, cell=cell)
    if (counts == most).all():
        return Lineup(order.reshape(len(names), -1), np.repeat(np.arange(width), most), most)
    # Each item is a length of 1 that a run's rows share equally. Cut wherever any run's rows meet.
    sizes = counts.ravel()
    within = places_in_runs(sizes) / np.repeat(sizes, sizes)
    begins = items.of_row[order] + within
    cuts = np.unique(begins)
    bounds = np.append(starts[::width], len(cell))
    index = [
        order[start + begins[start:stop].searchsorted(cuts, "right") - 1]
        for start, stop in pairwise(bounds)
    ]
    return Lineup(np.array(index), cuts.astype(np.int64), most, np.diff(cuts, append=width))


def _incomplete(items: Items, cells: Ints, names: Sequence[str]) -> InputError:
    width = len(items.first)
    run, item = np.divmod(cells, width)
    short = np.flatnonzero(np.bincount(run) < width)
    lacks = []
    for each in short[:_EXAMPLES]:
        absent = np.setdiff1d(np.arange(width), item[run == each])
        lacks.append(f"{names[each]} lacks {len(absent):,} ({_examples(items, absent)})")
    more = f"; so do {len(short) - _EXAMPLES:,} more" * (len(short) > _EXAMPLES)
    return InputError(
        f"Each of the {width:,} items in {items.ids.name!r} needs a whole row from every model and "
        f"seed, so that all are compared on the same items. But {'; '.join(lacks)}{more}. Add "
        "those rows, or delete those items from all."
    )
