"""Tells a row of names from a row of data, by how its cells fit the columns below them."""

import re
from collections import Counter
from collections.abc import Sequence
from enum import Enum, auto
from itertools import pairwise

from heldout.tables.column import spells_missing

NUMBER = re.compile(r"[+-]?[.,]?\d[\d.,]*(e[+-]?\d+)? ?%?", re.IGNORECASE)
_SPOILT_NUMBER = re.compile(r"^[+-]?inf(inity)?$|^#.+[!?]$|^\W+\d|\b\d+\W\d", re.IGNORECASE)
_MOST = 0.8
_WIDEST_CODES = 20
_COLUMNS_JUDGED = 500


class _Fit(Enum):
    NAME = auto()  # a word above numbers, which settles the row
    ODD = auto()
    ALIKE = auto()
    UNKNOWN = auto()


def looks_like_data(
    cells: Sequence[str], others: Sequence[Sequence[str]], *, plainly: bool = False
) -> bool:
    """Whether a row is like the `others`. `plainly` asks that most of its cells show it."""
    # A copy of the row would vouch for it, though it may be a repeated header.
    others = [row for row in others if row != cells]
    half = _COLUMNS_JUDGED // 2
    judged = sorted({*range(len(cells))[:half], *range(len(cells))[-half:]})
    fits: Counter[_Fit] = Counter()
    numbered = []
    for at in judged:
        below = [row[at] for row in others if at < len(row) and _is_given(row[at])]
        if _is_given(cells[at]) and below:
            if (fit := _fit(cells[at], below)) == _Fit.NAME:
                return False
            fits[fit] += 1
            if cells[at].isdecimal() and len(cells[at]) < 10:
                numbered.append((at, int(cells[at]), fit == _Fit.ALIKE and _are_codes(below)))
    if fits[_Fit.ALIKE] < max(fits[_Fit.ODD], 1) or _is_series(numbered):
        return False
    return not plainly or 2 * fits[_Fit.ALIKE] > fits.total()


def _is_given(cell: str) -> bool:
    return bool(cell) and not spells_missing(cell)


def _value(cell: str) -> float | None:
    if not NUMBER.fullmatch(cell):
        return None
    whole, mark, fraction = cell.rstrip(" %").replace(",", ".").rpartition(".")
    return float(f"{whole.replace('.', '')}.{fraction}" if mark else fraction)


def _fit(cell: str, below: Sequence[str]) -> _Fit:
    values = [value for value in map(_value, below) if value is not None]
    value = _value(cell)
    if len(values) >= _MOST * len(below):
        if value is None:
            if cell in below:
                return _Fit.UNKNOWN
            return _Fit.ODD if _SPOILT_NUMBER.search(cell) else _Fit.NAME
        return _Fit.ALIKE if _is_among(value, values) else _Fit.ODD
    counts = Counter(below)
    if cell in counts:
        return _Fit.ALIKE
    # Dates, and codes such as P017, seldom repeat but have one form.
    form, count = Counter(map(_form, below)).most_common(1)[0]
    if "9" in form and count >= _MOST * len(below):
        return _Fit.ALIKE if _form(cell) == form else _Fit.ODD
    seen_once = sum(count == 1 for count in counts.values())
    return _Fit.ODD if 4 * seen_once < len(below) else _Fit.UNKNOWN


def _form(cell: str) -> str:
    return re.sub(r"\d+", "9", cell)


def _is_among(value: float, values: Sequence[float]) -> bool:
    if value in values:
        return True
    if _is_year(value) and 2 * sum(map(_is_year, values)) < len(values):
        return False
    low, high = min(values), max(values)
    margin = max(high - low, 1)
    return low - margin <= value <= high + margin


def _is_year(value: float) -> bool:
    return value.is_integer() and 1800 <= value <= 2100


def _are_codes(below: Sequence[str]) -> bool:
    return all(cell.isdecimal() and len(cell) < 3 and int(cell) <= _WIDEST_CODES for cell in below)


def _is_series(numbered: Sequence[tuple[int, int, bool]]) -> bool:
    """Whether whole numbers rise evenly with their position, as 0, 1, 2 or 400, 410, 420 do.

    Small codes do that by chance, so some of the columns must hold something else.
    """
    steps = {(b - a) / (right - left) for (left, a, _), (right, b, _) in pairwise(numbered)}
    others = sum(not is_code for *_, is_code in numbered)
    rises = len(numbered) >= 3 and len(steps) == 1 and min(steps) > 0
    return rises and (others >= 2 or len(numbered) >= 6)
