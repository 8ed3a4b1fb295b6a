"""An external test table, matched with the training table by column name."""

from collections.abc import Collection, Mapping
from typing import Any

import numpy as np
import polars as pl

from heldout.common.errors import InputError
from heldout.common.vectors import check_paired
from heldout.intake.roles import Roles
from heldout.tables import Column, Table, column_from, open_table
from heldout.tables.factors import as_one


class External:
    """`test` is a path or a frame, or a pair of features and their truth."""

    def __init__(self, test: Any, roles: Roles, target_name: str) -> None:
        self._truth: Any
        data, self._truth = test if isinstance(test, tuple) and len(test) == 2 else (test, None)
        self.data = data
        self.table: Table = open_table(
            data, roles.notation, wanted=target_name, name="The test data"
        )
        self._roles = roles
        widths = [len(table.names) for table in (roles.table, self.table) if table]
        if (
            isinstance(self.table.native, np.ndarray)
            and self._truth is not None
            and widths[0] != widths[1]
        ):
            raise InputError(
                f"The test matrix has {widths[1]} columns, but the training data has {widths[0]}. "
                "Give both the same columns in the same order."
            )

    def columns(self, names: Collection[str], remedy: str = "") -> dict[str, Column]:
        """The test table's columns, under the names that they have in training."""
        return self.table.read_as(names, f"the training data has. Add it{remedy}", "--test: ")

    def first_column(self) -> Column:
        """Which tells how many rows there are."""
        return next(iter(self.table.read(self.table.names[:1]).values()))

    def joined(self, by_role: Mapping[str, Column]) -> dict[str, Column]:
        """Each role's training rows followed by its test rows."""
        names = {role: column.name for role, column in by_role.items()}
        tails = {}
        if self._truth is not None:
            tails["target"] = column_from(self._truth, names.pop("target"), self._roles.notation)
            check_paired({"the test data": self.first_column(), "its truth": self._truth})
        absent = [r for r in ("id", "group") if r in names and not self.table.match(names[r])]
        names = {role: name for role, name in names.items() if role not in absent}
        read = self.columns(names.values())
        tails |= {role: read[name] for role, name in names.items()}
        for role in absent:
            # Test rows that name no subject are each taken to be a new one.
            fresh = "test row " + pl.int_range(len(tails["target"]), eager=True).cast(pl.String)
            tails[role] = column_from(fresh, role, self._roles.notation)
        return {role: as_one([column, tails[role]]) for role, column in by_role.items()}
