"""Numbers and tables in the text of a model."""

import textwrap
from collections.abc import Sequence

import numpy as np

from heldout.learners.inputs import Term
from heldout.learners.native import phrasing

MOST_LINES = 200
WIDEST = 80  # letters across a terminal
_WIDEST_HEADING = 14


def number(value: float, digits: int = 4) -> str:
    """Significant digits, but a large number keeps its whole part."""
    return (
        f"{value:.0f}" if 10 ** (digits - 1) <= abs(value) < 1e15 else f"{value + 0.0:.{digits}g}"
    )


def in_units(term: Term, threshold: float) -> str:
    """A tree's threshold in the user's units, as short as it can be and still part the same rows.

    The tree works in single precision, and never parts values within 1e-7 of each other.
    """
    slack = max(float(np.spacing(np.float32(abs(threshold)))), 1e-7) / 2 * abs(term.scale)
    exact = float(threshold * term.scale + term.centre)
    roundings = (0.0, *(float(f"{exact:.{digits}g}") for digits in range(1, 16)))
    return phrasing.number(next((near for near in roundings if abs(near - exact) < slack), exact))


def aligned(rows: Sequence[Sequence[str]], *, headed: bool = False) -> list[str]:
    """Lines of a table whose first column is names and whose others are numbers.

    A wide one comes in blocks, each with the names, so that a page or a terminal need not wrap it.
    """
    shown = [*(_folded(rows[0]) if headed else rows[:1]), *rows[1:MOST_LINES]]
    widths = [max(map(len, column)) for column in zip(*shown, strict=True)]
    blocks: list[list[int]] = [[]]
    for at in range(1, len(widths)):
        if blocks[-1] and sum(widths[each] + 2 for each in (0, *blocks[-1], at)) > WIDEST + 2:
            blocks.append([])
        blocks[-1].append(at)
    lines: list[str] = []
    for block in blocks:
        lines += [""] * bool(lines)
        for row in shown:
            cells = (row[at].rjust(widths[at]) for at in block)
            lines.append("  ".join([row[0].ljust(widths[0]), *cells]).rstrip())
    return lines + [f"… and {len(rows) - MOST_LINES:,} more"] * (len(rows) > MOST_LINES)


def _folded(head: Sequence[str]) -> list[Sequence[str]]:
    """Long headings in several lines, which end level."""
    cells = [textwrap.wrap(cell, _WIDEST_HEADING, break_long_words=False) for cell in head]
    height = max(map(len, cells))
    return list(zip(*([""] * (height - len(lines)) + lines for lines in cells), strict=True))
