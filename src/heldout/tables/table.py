"""A table whose names are known and whose columns are read when asked for."""

import re
import unicodedata
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from functools import cached_property
from itertools import product
from typing import Any, TypeAlias

import polars as pl

from heldout.common.errors import InputError
from heldout.tables import limits
from heldout.tables.column import Column, Locator, Notation, legible, listing, quoted
from heldout.tables.factors import with_levels, with_value_labels

# Reads the columns at some positions.
Loader: TypeAlias = Callable[[Sequence[int]], tuple[Sequence[pl.Series], Locator]]

READ_ERRORS = (
    pl.exceptions.PolarsError,
    pl.exceptions.PanicException,
    OSError,
    EOFError,
    zlib.error,
)
NO_HEADER = "pass --no-header, which names the columns 1, 2, 3 and so on"
ROW_NAMES = "(row names)"
_SAVED_INDEX = re.compile(r"\(row names\)|Unnamed: 0(\.\d+)?|__index_level_\d+__|\.\.\.1")


@dataclass(frozen=True)
class Table:
    """Any source of rows. `native` is the user's own frame or array, when they passed one."""

    source: str
    names: tuple[str, ...]
    load: Loader
    notation: Notation
    categorical: frozenset[str] = frozenset()
    index: frozenset[str] = frozenset()  # named levels of a pandas index
    usual_decimal: str | None = "point"
    native: Any = None
    levels: Mapping[str, Sequence[str]] = field(default_factory=dict)  # of columns of text
    value_labels: Mapping[str, Mapping[Any, str]] = field(default_factory=dict)
    aside: frozenset[str] = frozenset()  # the file marks them as no features
    header_is_assumed: bool = False  # the names are a row's cells, and nobody said that they are

    @cached_property
    def positions(self) -> dict[str, int]:
        return {name: position for position, name in enumerate(self.names)}

    def holds_row_names(self, name: str) -> bool:
        return name in self.index or bool(_SAVED_INDEX.fullmatch(name))

    def match(self, asked: object) -> str | None:
        """The column that a user's spelling stands for, if there is exactly one."""
        name = tidy_name(asked)
        if name in self.positions:
            return name
        for fold in _FOLDS:
            if found := self._spellings.get((fold, fold(name))):
                return found[0] if len(found) == 1 else None
        return name if name in self._fields_near(name) else None

    def _fields_near(self, name: str) -> dict[str, Column]:
        """The nested fields, named as in `meta.topic`, of the columns that a name begins with."""
        starts = (name[: dot.start()] for dot in re.finditer(r"\.", name))
        columns = self._read([start for start in starts if start in self.positions])
        return {each.name: each for column in columns.values() for each in _fields(column)}

    @cached_property
    def _spellings(self) -> dict[tuple[Callable[[str], str], str], list[str]]:
        spellings = defaultdict(list)
        for fold, name in product(_FOLDS, self.names):
            spellings[fold, fold(name)].append(name)
        return spellings

    def find(self, asked: object, option: str) -> str:
        """As `match`, but a name that fits no column is an error."""
        if (name := self.match(asked)) is not None:
            return name
        known = [*self._fields_near(str(asked)), *self.names]
        close = get_close_matches(str(asked), known[:2000], n=1)
        guess = f" Did you mean {quoted(close[0])}?" if close else ""
        if self.header_is_assumed and str(asked).isdecimal():
            guess += f" If the file has no row of names, {NO_HEADER}."
        raise InputError(
            f"{option}: {self.source} has no column {quoted(asked)}.{guess} "
            f"Its columns are {listing(self.names, 30)}."
        )

    def read(self, names: Iterable[str]) -> dict[str, Column]:
        """These columns, or nested fields, and no others."""
        names = list(names)
        fields = {
            name: self._fields_near(name)[name] for name in names if name not in self.positions
        }
        return self._read([name for name in names if name not in fields]) | fields

    def _read(self, names: Iterable[str]) -> dict[str, Column]:
        """In one pass over the source."""
        positions = sorted({self.positions[name] for name in names})
        if not positions:
            return {}
        try:
            series, locate = self.load(positions)
        except READ_ERRORS as error:
            raise unreadable(self.source, error) from None
        if not len(series[0]):
            raise InputError(f"{self.source} has column names but no rows. Check its export.")
        return {
            name: self._column(name, cells, locate)
            for name, cells in zip((self.names[at] for at in positions), series, strict=True)
        }

    def read_as(self, names: Iterable[str], which: str, opening: str = "") -> dict[str, Column]:
        """Columns under the names that another table has. `which` says why one may not lack."""
        matched = {name: self.match(name) for name in names}
        if lacking := [name for name, match in matched.items() if match is None]:
            raise InputError(
                f"{opening}{self.source} has no column {listing(lacking)}, which {which}. "
                f"Its columns are {listing(self.names, 30)}."
            )
        read = self.read(filter(None, matched.values()))
        return {name: read[match] for name, match in matched.items() if match}

    def _column(self, name: str, cells: pl.Series, locate: Locator) -> Column:
        categorical = name in self.categorical
        column = Column(
            name, legible(cells), locate, self.notation, categorical, self.usual_decimal
        )
        if name in self.levels:
            return with_levels(column, self.levels[name])
        if name in self.value_labels:
            return with_value_labels(column, self.value_labels[name])
        return column


def _fields(column: Column) -> Iterator[Column]:
    for cells in column.cells.struct.unnest() if column.cells.dtype == pl.Struct else ():
        inner = replace(column, name=tidy_name(f"{column.name}.{cells.name}"), cells=legible(cells))
        yield from (inner, *_fields(inner))


def tidy_name(name: object) -> str:
    return unicodedata.normalize("NFC", str(name)).strip().lstrip("\ufeff")


def name_key(name: str) -> str:
    """What `Chest Pain` and `chest_pain` share. NumPy starts its header with `# `."""
    return re.sub(r"[\s_-]+", " ", tidy_name(name).casefold().removeprefix("# "))


_FOLDS: tuple[Callable[[str], str], ...] = (str.casefold, name_key)  # the stricter first


def column_names(header: Sequence[object], place: str) -> tuple[str, ...]:
    """Distinct, tidy names. R and pandas leave the name of their row labels empty."""
    remedy = "If its rows are the variables, transpose it."
    limits.check_limit(len(header), limits.COLUMNS, holder=place, things="columns", remedy=remedy)
    names = tuple(
        tidy_name(name) or (unnamed(position) if position else ROW_NAMES)
        for position, name in enumerate(header)
    )
    if not names:
        raise InputError(f"{place} is empty: it has no columns.")
    name, count = Counter(names).most_common(1)[0]
    if count > 1:
        first, second, *_ = (at + 1 for at, other in enumerate(names) if other == name)
        raise InputError(
            f"{place} has duplicate column names: columns {first} and {second} are both "
            f"{quoted(name)}. Rename or delete one. If these are values, {NO_HEADER}."
        )
    return names


def unnamed(position: int) -> str:
    return f"(column {position + 1})"


def unreadable(source: str, error: BaseException) -> InputError:
    reason = str(error).strip().partition("\n")[0][:200]
    return InputError(f"Cannot read {source}: {reason}. Check that it is whole, or save it again.")
