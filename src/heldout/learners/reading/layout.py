"""Numbers and tables in the text of a model."""

from collections.abc import Sequence

import numpy as np

from heldout.learners.inputs import Term

MOST_LINES = 200


def number(value: float, digits: int = 4) -> str:
    """Significant digits, but a large number keeps its whole part."""
    return (
        f"{value:.0f}" if 10 ** (digits - 1) <= abs(value) < 1e15 else f"{value + 0.0:.{digits}g}"
    )


def in_units(term: Term, value: float) -> str:
    """A value of a prepared column as the user would write it, less single-precision noise."""
    if term.scale == 1 and not term.centre:
        return number(value, 6)
    decimals = 5 - int(np.ceil(np.log10(abs(term.scale))))
    return f"{round(float(value * term.scale + term.centre), decimals) + 0.0:.15g}"


def aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    """Lines of a table whose first column is names and whose others are numbers."""
    shown = rows[:MOST_LINES]
    widths = [max(map(len, column)) for column in zip(*shown, strict=True)]
    lines = [
        "  ".join([name.ljust(widths[0]), *map(str.rjust, cells, widths[1:])]).rstrip()
        for name, *cells in shown
    ]
    return lines + [f"… and {len(rows) - len(shown):,} more"] * (len(rows) > len(shown))
