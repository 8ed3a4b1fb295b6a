"""The tables to be joined, each with a short name of its own."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from heldout.common.errors import InputError
from heldout.tables import Column, Notation, Table, open_table
from heldout.tables.column import listing, rows_in_memory


@dataclass(frozen=True)
class Part:
    stem: str
    table: Table
    columns: dict[str, Column]


@dataclass(frozen=True)
class Assembled(Table):
    """Columns from several sources. Each still knows its own file, rows and notation."""

    columns: Mapping[str, Column] = field(default_factory=dict)

    @classmethod
    def of(cls, source: str, columns: Mapping[str, Column], notation: Notation) -> "Assembled":
        cells = [column.cells for column in columns.values()]

        def load(positions: Sequence[int]) -> Any:
            return [cells[at] for at in positions], rows_in_memory(source)

        return cls(source, tuple(columns), load, notation, columns=columns)

    def _read(self, names: Any) -> dict[str, Column]:
        wanted = set(names)
        return {name: column for name, column in self.columns.items() if name in wanted}


def opened(sources: Sequence[Any] | Mapping[str, Any], notation: Notation, key: Any) -> list[Part]:
    """`key` is the name of a column that all should have."""
    named = (
        sources
        if isinstance(sources, Mapping)
        else dict(zip(_stems(sources), sources, strict=True))
    )
    wanted, parts = key if isinstance(key, str) else None, []
    for stem, source in named.items():
        table = open_table(source, notation, wanted=wanted, name=str(stem))
        ids = filter(None, [wanted and table.match(wanted)])  # which may be a nested field
        parts.append(Part(str(stem), table, table.read([*table.names, *ids])))
    return parts


def _stems(sources: Sequence[Any]) -> list[str]:
    """Files of one name are told apart by their folders."""
    paths = [
        Path(source if isinstance(source, str | os.PathLike) else f"table {at}")
        for at, source in enumerate(sources, start=1)
    ]
    stems = [Path(path.name.removesuffix(".gz")).stem for path in paths]
    for longer in (lambda path: path.absolute().parent.name, str):
        stems = [
            longer(path) if stems.count(stem) > 1 else stem
            for path, stem in zip(paths, stems, strict=True)
        ]
    if twice := {stem for stem in stems if stems.count(stem) > 1}:
        raise InputError(f"The file {listing(twice)} is given twice. Name each once.")
    return stems
