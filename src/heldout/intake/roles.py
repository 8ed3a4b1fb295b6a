"""Finds the column for each role, whether it was named or passed as a vector."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from os import PathLike
from typing import Any

from heldout.common.errors import InputError
from heldout.common.keywords import says_none
from heldout.common.vectors import check_paired
from heldout.intake.reading import Reading
from heldout.intake.subjects import is_subject_name
from heldout.records.options import option
from heldout.tables import Column, Notation, Table, column_from
from heldout.tables.column import quoted


def is_name(value: object) -> bool:
    """pandas and NumPy users name columns by number too."""
    return isinstance(value, str | int) and not isinstance(value, bool)


def find_name(table: Table | None, name: object, role: str) -> str:
    if table is None:
        raise InputError(
            f"{role}={name!r} names a column, but there is no table. Pass the table as the first "
            f"argument, or pass the values themselves as {role}."
        )
    if isinstance(name, int) and table.match(f"x{name}"):
        return table.match(name) or f"x{name}"
    return table.find(name, option(role))


def separate_names(table: Table, asked: Iterable[Any]) -> Iterator[Any]:
    """A name that is no column's may be several names with commas between them."""
    for name in asked:
        yield from name.split(",") if isinstance(name, str) and not table.match(name) else [name]


def role_of(key: str) -> str:
    """The role of a key in `Roles`. The columns of `--by` are keyed "by", "by 2" and so on."""
    return key.partition(" ")[0]


def _each_by(table: Table | None, by: Any) -> dict[str, Any]:
    """`by` is a vector, a name or a list of names. Text that repeats is a vector."""
    asked = [by] if isinstance(by, str) else by
    is_text = isinstance(asked, list | tuple) and all(isinstance(name, str) for name in asked)
    if table is None or not is_text or len(set(asked)) < len(asked):
        return {"by": by}
    names = dict.fromkeys(find_name(table, name, "by") for name in separate_names(table, asked))
    return {f"by {at + 1}" if at else "by": name for at, name in enumerate(names)}


class Roles:
    """The roles that were given, by name in `names` or by value in `vectors`."""

    def __init__(self, table: Table | None, reading: Reading, **given: Any) -> None:
        given |= {"group": None if says_none(reading.group) else reading.group}
        given |= {"id": reading.id, "weight": reading.weight}
        given |= {"follow_up": reading.follow_up if reading.is_followed else None}
        given |= _each_by(table, reading.by)
        self.table = table
        self.notation: Notation = reading.notation
        self.seeks_group = reading.group is None
        self.names = {
            role: find_name(table, value, role_of(role))
            for role, value in given.items()
            if is_name(value)
        }
        self.vectors = {
            role: value for role, value in given.items() if value is not None and not is_name(value)
        }
        truth = next(iter(given))
        for role, name in self.names.items():
            if role != truth and name == self.names.get(truth):
                raise InputError(
                    f"{option(role_of(role))} and {option(truth)} both name column {quoted(name)}. "
                    f"Choose another column for {option(role_of(role))}."
                )

    def busy(self, *, but: Collection[str] = ("by",)) -> dict[str, str]:
        """The role of each named column. One that only makes segments is free for other uses."""
        return {name: role for role, name in self.names.items() if role_of(role) not in but}

    def subject_names(self, taken: Iterable[str]) -> list[str]:
        """Those of the possible subjects whose names suggest one."""
        return list(filter(is_subject_name, self.possible_subjects(taken)))

    def possible_subjects(self, taken: Iterable[str]) -> list[str]:
        """The columns that could be the group, when that is left to us."""
        if self.table is None or not self.seeks_group:
            return []
        busy = {*self.busy(but=("by", "fold_column")), *taken}
        return [name for name in self.table.names if name not in busy]

    def read(
        self, more_names: Iterable[str], more_vectors: Mapping[str, Any] | None = None
    ) -> tuple[dict[str, Column], dict[str, Column]]:
        """The columns by role, and all that were read from the table by name."""
        by_name = self.table.read([*self.names.values(), *more_names]) if self.table else {}
        by_role = {role: by_name[name] for role, name in self.names.items()}
        for role, vector in self.vectors.items():
            by_role[role] = column_from(vector, own_name(vector) or role, self.notation)
        paired = {**self.vectors, **(more_vectors or {})}
        if self.table is not None and hasattr(self.table.native, "iloc"):
            paired["the data"] = self.table.native
        elif self.table is not None and by_name:
            paired["the data"] = next(iter(by_name.values()))
        check_paired(paired)
        return by_role, by_name


def own_name(vector: Any) -> str | None:
    """The name that a series, or a frame of one column, carries."""
    columns = getattr(vector, "columns", ())
    name = next(iter(columns)) if len(columns) == 1 else getattr(vector, "name", None)
    return name.strip() or None if isinstance(name, str) else None


def file_name(data: Any, table: Table | None) -> str:
    """What a report calls the source: nothing, for data in memory."""
    return table.source if table and isinstance(data, str | PathLike | Table) else ""
