"""Cuts the tested rows into periods, and names them."""

import numpy as np

from heldout.common.phrases import every_digit
from heldout.common.vectors import Floats, Ints, codes_of, midranks
from heldout.records.predictions import Rows

_ALWAYS_APART, _MOST_APART = 12, 36  # instants, such as months, that each make a period
_PERIODS = 5
_ENOUGH_ROWS = 50
_SECONDS_A_DAY = 86_400


def cut(time: Floats) -> Ints:
    """Each row's period. Rows of one instant stay together."""
    instant = codes_of(time)
    affordable = len(time) // _ENOUGH_ROWS
    if instant.max() < max(_ALWAYS_APART, min(affordable, _MOST_APART)):
        return instant
    return codes_of(np.floor(midranks(instant) * np.clip(affordable, 2, _PERIODS)))


def labels(rows: Rows, period: Ints) -> list[str]:
    """The span of each period, or its number where the times are not known."""
    count = int(period.max()) + 1
    if rows.time is not None:
        times = (rows.time[period == code] for code in range(count))
        spans = [(each.min(), each.max()) for each in times]
        for unit in ("D", "m", "s") if rows.time_unit == "days" else (None,):
            named = [" to ".join(dict.fromkeys(_text(end, unit) for end in span)) for span in spans]
            if len(set(named)) == count:
                return named
    return [f"period {code + 1}" for code in range(count)]


def _text(time: float, unit: str | None) -> str:
    if unit is None:
        return every_digit(float(time))
    instant = np.datetime64(round(time * _SECONDS_A_DAY), "s")
    return str(instant.astype(f"datetime64[{unit}]")).replace("T", " ")
