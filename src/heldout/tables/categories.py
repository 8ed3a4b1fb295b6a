"""Columns as codes into their distinct values, with no string made for each row."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import cast

import numpy as np
import polars as pl

from heldout.common.labels import CASELESS_LABELS, label_key
from heldout.common.vectors import Bools, Ints
from heldout.tables.column import MISSING_WORDS, Column, as_missing, blanked
from heldout.tables.limits import check_limit

MISSING = -1
_SMALL = 64  # integers nearer zero than this differ by no more than an int8 holds
_CHUNK = 1 << 20
_FORMULA_ERROR = re.compile(r"#(DIV/0|VALUE|REF|NUM|NULL|SPILL|CALC)!|#NAME\?|Err:5\d\d")


@dataclass(frozen=True)
class Coded:
    """`codes` index `labels`, or are MISSING. Every label occurs, `counts` times."""

    labels: list[str]
    codes: Ints
    counts: list[int]
    declared: Collection[str] = ()  # levels of a factor, which are never words for missing

    def rows_of(self, *labels: str) -> Bools:
        return np.isin(self.codes, [self.labels.index(label) for label in labels])

    def recoded(self, new_codes: Sequence[int]) -> Ints:
        """The rows' codes, given a new code for each label."""
        if all(old == new for old, new in enumerate(new_codes)):
            return self.codes
        smallest = np.min_scalar_type(-max(new_codes) - 2)
        return np.array([*new_codes, MISSING], smallest)[self.codes]

    def in_order(self, labels: Sequence[str]) -> Ints:
        """The rows' codes as positions in another list that holds all the labels."""
        position = {label: code for code, label in enumerate(labels)}
        return self.recoded([position[label] for label in self.labels])

    def renamed(self, names: Sequence[str | None]) -> "Coded":
        """Labels with the same new name merge, and those with None become missing."""
        counts: Counter[str] = Counter()
        for name, count in zip(names, self.counts, strict=True):
            if name is not None and count:
                counts[name] += count
        position: dict[str | None, int] = {name: code for code, name in enumerate(counts)}
        codes = self.recoded([position.get(name, MISSING) for name in names])
        return Coded(list(counts), codes, list(counts.values()), self.declared)

    def only(self, kept: Bools) -> "Coded":
        codes = self.codes[kept]
        counts = _counts(codes, len(self.labels))
        return replace(self, codes=codes, counts=counts).renamed(self.labels)

    def without_missing_words(self) -> "Coded":
        labels = pl.Series(self.labels, dtype=pl.String)
        pairs = zip(self.labels, _without_missing_words(labels), strict=True)
        return self.renamed([old if old in self.declared else new for old, new in pairs])


def has_more_values(column: Column, most: int) -> bool:
    """Whether there are more distinct cells than that. The first rows often tell."""
    cells = column.cells
    if len(cells) <= most or column.is_nested or cells.dtype == pl.Boolean:
        return False
    if cells.head(4 * most).drop_nulls().n_unique() > most:
        return True
    if (
        cells.dtype.is_integer()
        and cast(int, cells.max() or 0) - cast(int, cells.min() or 0) < most
    ):
        return False
    return len(cells.unique().drop_nulls()) > most


def coded(column: Column, limit: tuple[int, str, str] | None = None) -> Coded:
    """One code for all spellings of a label, as `label_key` has it.

    `limit` is the most labels allowed, what to call them, and the remedy for too many.
    """
    distinct, codes = _small_integers(column.cells) or _factorised(column)
    if limit is not None:
        most, things, remedy = limit
        holder = f"Column {column.name!r}"
        check_limit(len(distinct), most, holder=holder, things=things, remedy=remedy)
    counts = _counts(codes, len(distinct))
    texts = [text or "" for text in replace(column, cells=distinct).text()]
    keys = list(map(label_key, texts))
    missing = {"", *map(label_key, column.notation.missing)}
    spellings: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for key, text, count in zip(keys, texts, counts, strict=True):
        if key in CASELESS_LABELS:
            spellings[key][text] += count
    usual = {key: _usual_spelling(key, found) for key, found in spellings.items()}
    names = [None if key in missing else usual.get(key, key) for key in keys]
    found = Coded(texts, codes, counts, column.levels).renamed(names)
    if errors := [label for label in found.labels if _FORMULA_ERROR.fullmatch(label)]:
        raise column.error(
            found.rows_of(errors[0]),
            f"That is a spreadsheet's error. Correct it, or pass {as_missing(errors[0])}.",
        )
    return found


def identities(column: Column) -> Ints:
    """Codes from 0 in order of first appearance, or MISSING. Suits millions of distinct values."""
    cells = column.cells.fill_nan(None) if column.cells.dtype.is_float() else column.cells
    if cells.dtype.is_integer() or cells.dtype.is_float():
        return by_appearance(cells)[1]
    # Subjects repeat, so each spelling is tidied once.
    spellings, codes = by_appearance(cells if cells.dtype == pl.String else column.text())
    text = replace(column, cells=spellings).text().str.normalize("NFC")
    text = _without_missing_words(text.str.replace(r"^(\d+)\.0+$", "$1"))
    if text.equals(spellings):
        return codes
    return np.append(by_appearance(text)[1], np.int32(MISSING))[codes]


def by_appearance(cells: pl.Series) -> tuple[pl.Series, Ints]:
    """The distinct cells in the order of their first rows, and each row's place among them."""
    distinct = cells.unique(maintain_order=True).drop_nulls()
    codes = pl.int_range(len(distinct), dtype=pl.Int32, eager=True)
    if len(distinct) == len(cells):
        return distinct, codes.to_numpy()
    coded = cells.replace_strict(distinct, codes, default=MISSING, return_dtype=pl.Int32)
    return distinct, coded.to_numpy()


def _without_missing_words(text: pl.Series) -> pl.Series:
    """Among two-letter codes such as EU and US, NA is one of them."""
    missing = text.is_in(MISSING_WORDS)
    if missing.any() and (others := text.filter(~missing)).str.contains("^[A-Z]{2}$").all():
        missing &= (text != "NA") | others.is_empty()
    return blanked(text, missing)


def _usual_spelling(key: str, spellings: Counter[str]) -> str:
    spelling, count = spellings.most_common(1)[0]
    return spelling if 2 * count > spellings.total() else key


def _small_integers(cells: pl.Series) -> tuple[pl.Series, Ints] | None:
    """Labels such as 0 and 1 are nearly their own codes."""
    if cells.null_count() or cells.is_empty():
        return None
    if cells.dtype == pl.Boolean:
        return pl.Series([False, True]), cells.cast(pl.Int8).to_numpy()
    if not (cells.dtype.is_integer() or cells.dtype.is_float()):
        return None
    low, high = cast(float, cells.min()), cast(float, cells.max())
    if not -_SMALL <= low <= high < _SMALL or (cells.dtype.is_float() and cells.is_nan().any()):
        return None
    codes = np.empty(len(cells), np.int8)
    start = 0
    for chunk in cells.get_chunks():
        values, narrow = chunk.to_numpy(), codes[start : start + len(chunk)]
        narrow[:] = values
        if values.dtype.kind == "f" and (narrow != values).any():
            return None
        start += len(chunk)
    codes -= int(low)
    return pl.Series(range(int(low), int(high) + 1)), codes


def _factorised(column: Column) -> tuple[pl.Series, Ints]:
    cells = column.cells.fill_nan(None) if column.cells.dtype.is_float() else column.cells
    if column.is_nested or cells.dtype == pl.Null:
        cells = column.text()
    distinct = cells.unique().drop_nulls().sort()
    if column.holds_text and len(distinct):
        codes = cells.cast(pl.Enum(distinct.cast(pl.String))).to_physical()
    else:
        codes = blanked(distinct.search_sorted(cells), cells.is_null())
    narrow = pl.Int8 if len(distinct) < 128 else pl.Int32
    return distinct, codes.cast(narrow).fill_null(MISSING).to_numpy()


def _counts(codes: Ints, size: int) -> list[int]:
    """In chunks, as bincount widens every code to eight bytes."""
    counts = np.zeros(size, np.int64)
    for start in range(0, len(codes), _CHUNK):
        chunk = codes[start : start + _CHUNK]
        if size <= 8:
            counts += np.array([np.count_nonzero(chunk == code) for code in range(size)], np.int64)
        else:
            counts += np.bincount(chunk[chunk != MISSING], minlength=size)
    return list(counts.tolist())
