"""Which columns hold numbers, and what numbers they are."""

import numpy as np
import polars as pl

from heldout.common.labels import is_number
from heldout.common.vectors import Floats
from heldout.tables.column import MISSING_WORDS, Column, as_missing, blanked

_MARKS = {"point": (".", ","), "comma": (",", ".")}  # the decimal mark, and the one for thousands
_ONE_GROUP = r"^[+-]?[1-9]\d{0,2}[.,]\d{3}$"  # 1,234: a thousand and more, or one and a bit
# <0.5, (1.25), 1.25-, 12.5* or 70 kg: a quantity still, though not one that can be read safely.
_ADORNED = (
    r"""^([<>≤≥~≈]=? ?|="|'|\(?\p{Sc}? ?)-?\d[\d.,]*"""
    r"""([)*+"'-]|\p{Sc}|( |\.\d+)[^\d\s]{1,8})?$"""
)
_FEW_VALUES = 10
_STRAY_SHARE = 0.2


def numbers(column: Column, remedy: str = "") -> Floats:
    """The values of a column that must hold numbers. NaN stands for a missing one."""
    if column.value_labels:
        column = column.as_codes()
    if not column.holds_text:
        return _stored_numbers(column)
    text, values = _parsed(column)
    _refuse_words(column, text, values, remedy)
    return values.to_numpy()


def numbers_unless_words(column: Column, remedy: str) -> Floats | None:
    """As `numbers`, but None for a column of words. A few words among numbers are an error."""
    if not column.holds_text:
        return _stored_numbers(column)
    if _has_words_alone(column):
        return None
    text, values = _parsed(column)
    words = values.null_count() - text.null_count()
    # Levels such as 2, 4 and "more", or codes of which some happen to be all digits.
    if words > 0 and words >= _STRAY_SHARE * text.count() and not _are_measurements(text, values):
        return None
    _refuse_words(column, text, values, remedy)
    return values.to_numpy()


def _are_measurements(text: pl.Series, values: pl.Series) -> bool:
    """Whether a column has too many different numbers, however adorned, to be categories."""
    words, values = text.filter(values.is_null()).drop_nulls(), values.drop_nulls()
    is_adorned = words.str.contains(_ADORNED)
    adorned, others = words.filter(is_adorned), words.filter(~is_adorned)
    distinct = values.n_unique()
    fractions = values.filter(values != values.floor()).n_unique()
    # Diagnosis codes such as 250.1 and V57 have digits, which remarks such as "lost" lack.
    if fractions > max(others.n_unique(), 2) and not others.str.contains(r"\d").any():
        return True
    varied = distinct > _FEW_VALUES or distinct + adorned.n_unique() > 2 * _FEW_VALUES
    seldom_repeat = distinct > max(0.75 * len(values), len(words), 3)
    return (varied or seldom_repeat) and others.n_unique() <= _FEW_VALUES


def _has_words_alone(column: Column) -> bool:
    """A short cut for most columns of categories, from their distinct cells."""
    if column.starts_with_numbers:
        return False
    distinct = column.distinct_text()
    return not distinct.is_in(MISSING_WORDS).all() and not distinct.str.contains(r"^\W*\d").any()


def _stored_numbers(column: Column) -> Floats:
    cells = column.cells
    if cells.dtype == pl.Duration:
        cells = cells.dt.total_microseconds() / 1e6
    elif not (cells.dtype.is_numeric() or cells.dtype in (pl.Boolean, pl.Null)):
        column.text()
        raise column.error(cells.is_not_null() | True, "That is not a number.")
    values: Floats = (cells if cells.dtype == pl.Float32 else cells.cast(pl.Float64)).to_numpy()
    if codes := _missing_codes(column):
        return np.where(np.isin(values, np.array(codes, values.dtype)), np.nan, values)
    return values


def _missing_codes(column: Column) -> list[float]:
    missing = column.notation.missing
    return [float(word) for word in missing if is_number(word) or word.lower() in ("inf", "-inf")]


def _parsed(column: Column) -> tuple[pl.Series, pl.Series]:
    """The text of the cells that are not missing, and the values of those that are numbers."""
    text = column.cells.cast(pl.String)
    values = None if column.notation.missing else _plain_numbers(column, text)
    if values is None:
        text = column.text()
        text = blanked(text, text.str.to_lowercase().is_in([w.lower() for w in MISSING_WORDS]))
        values = _plain_numbers(column, text)
    if values is None:
        values = _written_numbers(column, text)
    if codes := _missing_codes(column):
        values = values.set(values.is_in(codes).fill_null(False), np.nan)
    return text, values


def _plain_numbers(column: Column, text: pl.Series) -> pl.Series | None:
    """None unless every cell is a bare number with the decimal mark that the file is known for."""
    decimal = column.notation.decimal or column.usual_decimal
    if decimal == "comma" and not text.str.contains(".", literal=True).any():
        text = text.str.replace(",", ".", literal=True)
    elif decimal != "point":
        return None
    values = text.cast(pl.Float64, strict=False)
    return values if values.null_count() == text.null_count() else None


def _written_numbers(column: Column, text: pl.Series) -> pl.Series:
    """Numbers as people write them: 1.234,5 or 12 % or $1,200.50."""
    percent = text.str.ends_with("%")
    bare = text.str.replace("−", "-", literal=True).str.replace(r"\s*%$", "")
    if text.str.extract(r"(\p{Sc})").drop_nulls().n_unique() == 1:
        bare = bare.str.replace(r"^(-?)\p{Sc}\s*|\s*\p{Sc}$", "$1")
    readings = {decimal: _read_with(bare, percent, *marks) for decimal, marks in _MARKS.items()}
    values = readings[column.notation.decimal or _evident_decimal(column, bare, readings)]
    if percent.any() and (unmarked := ~percent & (values.abs() > 1) & values.is_finite()).any():
        raise column.error(unmarked, "Other cells there end in %. Write them all in one way.")
    return values


def _read_with(bare: pl.Series, percent: pl.Series, decimal: str, thousands: str) -> pl.Series:
    separator = rf"[{thousands}\s'’]"
    grouped = rf"^[+-]?[1-9]\d{{0,2}}({separator}\d{{2,3}})*{separator}\d{{3}}([{decimal}]\d*)?$"
    if (is_grouped := bare.str.contains(grouped)).any():
        bare = bare.str.replace_all(separator, "").zip_with(is_grouped, bare)
    if decimal == ",":
        bare = blanked(bare, bare.str.contains(".", literal=True))
        bare = bare.str.replace(",", ".", literal=True)
    if percent.any():
        bare = (bare + "e-2").zip_with(percent, bare)  # exact, where dividing by 100 would round
    return bare.cast(pl.Float64, strict=False)


def _evident_decimal(column: Column, bare: pl.Series, readings: dict[str, pl.Series]) -> str:
    """The mark that reads more cells. A lone mark is never taken for thousands unproven."""
    point, comma = readings["point"].count(), readings["comma"].count()
    decimal = column.usual_decimal if point == comma else "point" if point > comma else "comma"
    doubtful = bare.str.contains(_ONE_GROUP)
    if decimal:
        grouped = (
            bare.str.contains(_MARKS[decimal][1], literal=True) & readings[decimal].is_not_null()
        )
        if (grouped & ~doubtful).any():
            return decimal
        doubtful &= grouped
    if doubtful.any() and 2 * max(point, comma) > bare.count():
        raise column.error(
            doubtful,
            "That mark may set off decimals or thousands. Pass --decimal point if 1,234.5 is how "
            "this file writes numbers, or --decimal comma if it is 1.234,5.",
        )
    return decimal or "point"


def _refuse_words(column: Column, text: pl.Series, values: pl.Series, remedy: str) -> None:
    if values.null_count() > text.null_count():
        stray = values.is_null() & text.is_not_null()
        option = as_missing(text.filter(stray)[0])
        raise column.error(
            stray,
            "That is not a number as the column writes them. Correct it (delete a row of units or "
            f"totals), or pass {option} if it stands for a missing value. {remedy}".strip(),
        )
