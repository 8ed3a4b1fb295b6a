"""Sorts the columns that have no role into features and the rest."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from functools import cached_property

import polars as pl

from heldout.common.errors import InputError
from heldout.common.vectors import Bools
from heldout.intake.training import features
from heldout.intake.training.features import LeftOut
from heldout.intake.training.serials import follows_rows
from heldout.tables import Column, Table, limits
from heldout.tables.categories import has_more_values
from heldout.tables.column import quoted
from heldout.tables.dates import days
from heldout.tables.table import unnamed


@dataclass(frozen=True)
class Sorted:
    """`typed` holds the features for all the training rows, and `left_out` the other columns."""

    typed: dict[str, pl.Series] = field(default_factory=dict)
    left_out: dict[str, LeftOut] = field(default_factory=dict)
    kept_as: dict[str, LeftOut] = field(default_factory=dict)  # dates and text under --keep

    def reaches_pipelines(self, name: str) -> bool:
        return name in self.typed or (name in self.left_out and self.left_out[name].for_pipelines)

    @cached_property
    def kinds(self) -> dict[str, features.Kind]:
        dates = {name for name, why in self.kept_as.items() if why == features.DATE}
        return {
            name: "days" if name in dates else "category" if one.dtype == pl.String else "number"
            for name, one in self.typed.items()
        }


def sort_columns(
    table: Table,
    offered: Mapping[str, Column],
    categorical: Collection[str],
    meant: Collection[str],
    kept: Bools | None,
) -> Sorted:
    found, serials = Sorted(), {}
    for name, column in offered.items():
        why = features.ROW_NUMBER if table.holds_row_names(name) else None
        why = None if name in categorical else why or features.unfit_by_kind(column)
        if name in table.aside and name not in meant:
            why = features.ASIDE
        if why and name in meant and _can_be_typed(column, why):
            if why.for_pipelines:
                found.kept_as[name] = why
            why = None
        if found.kept_as.get(name) == features.DATE:
            found.typed[name] = days(column)
        elif why is None:
            values = features.typed_feature(
                column, categorical=name in categorical or column.categorical
            )
            if name not in meant:
                why = features.unfit_by_values(
                    name, values if kept is None else values.filter(kept)
                )
                if why is None and follows_rows(values):
                    serials[name] = features.ROW_NUMBER
            if why is None:
                found.typed[name] = values
        if why and not (why == features.EMPTY and name == unnamed(table.positions[name])):
            found.left_out[name] = why
    if len(offered) > 1:  # a lone column that rises, such as a dose, is what the user came to study
        found.left_out.update(serials)
        for name in serials:
            del found.typed[name]
    if not found.typed and not {features.DATE, features.FREE_TEXT} & {*found.left_out.values()}:
        raise _nothing_to_learn(table.source, found.left_out)
    return found


def _nothing_to_learn(source: str, left_out: Mapping[str, LeftOut]) -> InputError:
    reasons = "; ".join(f"{quoted(n)} is {why.reason}" for n, why in list(left_out.items())[:8])
    return InputError(
        f"{source} has no feature to learn from{reasons and ': '}{reasons}. Add columns that "
        "describe each row, or name one that is meant with --keep."
    )


def _can_be_typed(column: Column, why: LeftOut) -> bool:
    if why == features.FREE_TEXT:
        return not has_more_values(column, limits.CATEGORIES)
    return why != features.NESTED
