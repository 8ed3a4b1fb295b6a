"""Conditions and if-then rules in the user's column names and labels."""

from collections.abc import Sequence
from decimal import Decimal

from heldout.common.phrases import every_digit


def number(value: float) -> str:
    """The shortest text that reads back as exactly this value."""
    return every_digit(value + 0.0)


def threshold_between(low: float, high: float) -> float:
    """A round number that is at least `low` and under `high`, and so parts them under `<=`."""
    start, end = Decimal(number(low)), Decimal(number(high))
    middle = (start + end) / 2
    coarsest = (end - start).adjusted()
    for exponent in (coarsest, coarsest - 1):
        step = Decimal(1).scaleb(exponent)
        nearest = round(middle / step)
        for candidate in (float(nearest * step), float((nearest - 1) * step)):
            if low <= candidate < high:
                return candidate
    return float(low)


def at_most(name: str, threshold: float) -> str:
    """`age <= 54`. Shorten a threshold with `threshold_between` first."""
    return f"{name} <= {number(threshold)}"


def above(name: str, threshold: float) -> str:
    """`age > 54`."""
    return f"{name} > {number(threshold)}"


def one_of(name: str, categories: Sequence[str]) -> str:
    """`job = fixed`, or `job in {fixed, freelance}`."""
    if len(categories) == 1:
        return f"{name} = {_category(categories[0])}"
    return f"{name} in {{{', '.join(map(_category, categories))}}}"


def coverage(covered: float, errors: float) -> str:
    """`(84 rows, 5 wrong)`. Weighted or shared rows may make these fractions."""
    rows = _count(covered)
    return f"({rows} {'row' if rows == '1' else 'rows'}, {_count(errors)} wrong)"


def rule(conditions: Sequence[str], label: object, covered: float, errors: float) -> str:
    """`if age > 54 and job = fixed then good (84 rows, 5 wrong)`; `otherwise` if unconditional."""
    premise = f"if {' and '.join(conditions)} then" if conditions else "otherwise"
    return f"{premise} {label} {coverage(covered, errors)}"


def _category(text: str) -> str:
    """Quoted where it would be invisible or could be read as two."""
    plain = text and text == text.strip() and text.isprintable() and "," not in text
    return text if plain else repr(text)


def _count(weight: float) -> str:
    return f"{max(weight, 0.0):,.1f}".removesuffix(".0")
