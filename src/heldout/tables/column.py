"""A column's cells as they were stored, and where each came from."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TypeAlias

import numpy as np
import polars as pl

from heldout.common.errors import InputError
from heldout.common.labels import class_order, label_key
from heldout.common.phrases import first_few, repeated_option
from heldout.common.vectors import Bools, Ints

# From a position in a column to its file and row, as in "heart.csv, row 5".
Locator: TypeAlias = Callable[[int], str]

_FROM_ZERO = " (counting from 0)"
_LONGEST_HASH = 64  # bytes
MISSING_WORDS = ("NA", "N/A", "n/a", "?", "NaN", "nan", "NULL", "null", "<NA>", "#N/A")


@dataclass(frozen=True)
class Notation:
    """What the user said of how a file is written."""

    encoding: str | None = None
    sheet: str | int | None = None
    decimal: str | None = None
    date_order: str | None = None
    missing: tuple[str, ...] = ()
    header: bool | None = None


@dataclass(frozen=True)
class Column:
    """Cells that have no type of ours yet."""

    name: str
    cells: pl.Series
    locate: Locator
    notation: Notation
    categorical: bool = False  # the source says so, as a factor or a nominal attribute does
    usual_decimal: str | None = "point"  # the mark that the rest of the file uses, if it shows
    value_labels: Mapping[str, str] = field(default_factory=dict)  # by code; the cells hold labels

    def __len__(self) -> int:
        return len(self.cells)

    @property
    def holds_text(self) -> bool:
        return self.cells.dtype in (pl.String, pl.Categorical, pl.Enum)

    @property
    def is_nested(self) -> bool:
        return self.cells.dtype.is_nested() or self.cells.dtype in (pl.Object, pl.Binary)

    @cached_property
    def levels(self) -> dict[str, int]:
        """The places of the levels that an ordered factor declares, by `label_key`."""
        dtype = self.cells.dtype
        levels = dtype.categories.to_list() if isinstance(dtype, pl.Enum) else []
        return {label_key(level): place for place, level in enumerate(levels)}

    def in_natural_order(self, labels: Collection[str]) -> list[str]:
        """Sorted, unless the column declares their order."""
        if all(label_key(label) in self.levels for label in labels):
            return sorted(labels, key=lambda label: self.levels[label_key(label)])
        return class_order(labels)

    def as_codes(self) -> "Column":
        """The codes that the file stores for its value labels."""
        codes = {label: code for code, label in self.value_labels.items()}
        return replace(self, cells=self.cells.cast(pl.String).replace(codes), value_labels={})

    @cached_property
    def starts_with_numbers(self) -> bool:
        """Whether most of the first cells are plainly numbers: a cheap hint, never a type."""
        head = self.cells.head(20).cast(pl.String)
        return 2 * head.cast(pl.Float64, strict=False).count() > head.count()

    def head(self, rows: int) -> "Column":
        return replace(self, cells=self.cells.head(rows))

    def distinct_text(self) -> pl.Series:
        return replace(self, cells=self.cells.unique()).text().drop_nulls()

    def label_keys(self) -> pl.Series:
        """Text that is equal just where two cells would be one label."""
        text = self.text()
        spellings = text.drop_nulls().unique()
        keys = pl.Series([label_key(each) for each in spellings], dtype=pl.String)
        return text.replace_strict(spellings, keys, default=None, return_dtype=pl.String)

    def early_text(self) -> pl.Series:
        """The first cells as text: enough for a hint, at no cost a row."""
        return self.head(1000).text()

    def early_fractions(self) -> pl.Series:
        """Which of the first cells are numbers that are not whole: a hint of a measurement."""
        return self.early_text().str.contains(r"^\W*[\d.,]*[.,]\d*[1-9]\d*([eE].?\d+)?\W*$")

    def text(self) -> pl.Series:
        """The cells as trimmed text; null where empty or listed in --missing."""
        if self.is_nested:
            raise InputError(
                f"Column {self.name!r} holds lists or other objects. Give it one value a cell."
            )
        text = self.cells.cast(pl.String).str.strip_chars()
        return blanked(text, text.is_in(["", *self.notation.missing]))

    def only(self, kept: Bools | None) -> "Column":
        """The kept rows, which still know their places in the file."""
        if kept is None:
            return self
        locate = self.locate
        return replace(
            self,
            cells=self.cells.filter(pl.Series(kept)),
            locate=lambda position: locate(int(np.flatnonzero(kept)[position])),
        )

    def taken(self, index: Ints) -> "Column":
        """The rows at these positions, which still know their places in the file."""
        locate = self.locate
        cells = self.cells.rechunk().gather(index)
        return replace(self, cells=cells, locate=lambda at: locate(int(index[at])))

    def followed_by(self, other: "Column") -> "Column":
        """This column's rows, and then those of another file."""
        parts = [self.cells, other.cells]
        if self.cells.dtype != other.cells.dtype:
            numeric = all(part.dtype.is_numeric() or part.dtype == pl.Boolean for part in parts)
            parts = [part.cast(pl.Float64 if numeric else pl.String) for part in parts]
        return replace(
            self,
            cells=pl.concat(parts),
            locate=lambda at: self.locate(at) if at < len(self) else other.locate(at - len(self)),
        )

    def error(self, wrong: Bools | pl.Series, problem: str) -> InputError:
        """An error that names the first of the wrong cells, their rows and values."""
        positions = pl.Series(wrong).arg_true()
        first, *others = positions.head(4)
        value = self.cells[first]
        holds = "is empty" if value is None or value == "" else f"holds {quoted(value)}"
        place = self.locate(first)
        also = [self.locate(position) for position in others]
        source = place.rpartition(", ")[0] + ", "
        also = [other.removeprefix(source).removesuffix(_FROM_ZERO) for other in also]
        if len(positions) > 4:
            also.append(f"{len(positions) - 4:,} more")
        aside = f" (see also {', '.join(also)})" if also else ""
        return InputError(f"{place}, column {self.name!r} {holds}{aside}. {problem}")


def spells_missing(text: str) -> bool:
    """Among numbers, or yes and no, a word for missing is one in any letter case."""
    return text.lower() in map(str.lower, MISSING_WORDS)


def legible(cells: pl.Series) -> pl.Series:
    """Short bytes, such as a UUID or a hash, as hexadecimal text. Other cells stay as they are."""
    if hasattr(cells.dtype, "ext_storage"):  # such as JSON, which is stored as text
        cells = cells.ext.storage()
    is_short = cells.dtype == pl.Binary and (cells.bin.size() <= _LONGEST_HASH).all()
    return cells.bin.encode("hex") if is_short else cells


def blanked(cells: pl.Series, where: pl.Series) -> pl.Series:
    """The cells, null where the mask is true."""
    return cells.set(where.fill_null(False), None) if where.any() else cells


def quoted(value: object) -> str:
    """A user's value, short enough for a message."""
    text = str(value)
    return repr(text if len(text) <= 60 else text[:57] + "...")


def as_missing(word: str) -> str:
    """The option that makes a cell missing, ready to paste."""
    return repeated_option("--missing", [word]) if len(word) <= 200 else "it to --missing"


def listing(values: Iterable[object], most: int = 12) -> str:
    """Users' values for a message: the first few, quoted."""
    return first_few(map(quoted, values), most)


def rows_from(source: str, first: int) -> Locator:
    """Locates rows that follow one another from row number `first`."""
    return lambda position: f"{source}, row {first + position}"


def rows_in_memory(source: str) -> Locator:
    """Locates the rows of a frame or an array, as Python numbers them."""
    return lambda position: f"{source}, row {position}{_FROM_ZERO}"
