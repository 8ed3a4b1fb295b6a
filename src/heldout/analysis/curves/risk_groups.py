"""Kaplan-Meier curves of the thirds of the rows by score, up to the horizon."""

from collections.abc import Iterator

import numpy as np

from heldout.analysis.curves.tracing import numbers
from heldout.analysis.estimation.layout import Layout, pick
from heldout.common.vectors import Floats, Ints, codes_of
from heldout.records.curves import Curve
from heldout.tallies.follow_up import FollowUp, Product
from heldout.tallies.pools import Pools

_NAMES = {1: ("all rows",), 2: ("lower", "higher"), 3: ("low", "middle", "high")}
_MOST_STEPS = 400
_MOST_MARKS = 6


def kaplan_meier_curves(layout: Layout, model: str, scores: Floats) -> Iterator[Curve]:
    """Of the first repeat, in which no row stands twice. Equal scores stay in one group."""
    whole = layout.follow_up
    if whole is None:
        return
    scores = scores[: layout.repeats.bounds[1]]
    groups = _thirds(scores, pick(whole.mass, np.arange(len(scores))))
    for name, rows in zip(_NAMES[len(groups)], groups, strict=True):
        weight, copies, pools = (
            pick(whole.weight, rows),
            pick(whole.copies, rows),
            Pools.single(len(rows)),
        )
        part = FollowUp(whole.time[rows], whole.event[rows], whole.horizon, pools, weight, copies)
        at_risk = tuple(
            (mark, int(np.sum((part.time >= mark) * (1 if copies is None else copies))))
            for mark in _marks(whole.horizon)
        )
        label = f"{name} ({scores[rows].min():.3g} to {scores[rows].max():.3g})"
        x, y = map(numbers, _steps(part))
        yield Curve(model, "kaplan_meier", x, y, class_=label, at_risk=at_risk)


def _thirds(scores: Floats, mass: Floats | None) -> list[Ints]:
    """A score's rows go to the third in which the middle one of them lies."""
    level = codes_of(scores)
    each = np.bincount(level, mass)
    third = (3 * (each.cumsum() - each / 2) // each.sum()).clip(0, 2)[level]
    return [np.flatnonzero(third == one) for one in np.unique(third)]


def _steps(rows: FollowUp) -> tuple[Floats, Floats]:
    """Each height holds until the next time. The curve ends where the follow-up does."""
    exits, end = rows.exits, min(rows.horizon, rows.time.max())
    heights = np.append(1, Product(exits, rows.exit_mass, exits.is_event).passing)
    times = exits.time[exits.is_event]
    times = np.append(times[:: len(times) // _MOST_STEPS + 1], end)
    return np.append(0, times), np.append(1, heights[exits.time.searchsorted(times, "right")])


def _marks(horizon: float) -> list[float]:
    """Round times, and the horizon."""
    steps = 10 ** np.floor(np.log10(horizon / _MOST_MARKS)) * np.array([1, 2, 5, 10, 20])
    step = steps[horizon / steps <= _MOST_MARKS][0]
    return [*np.arange(0, horizon - step / 2, step).round(12).tolist(), horizon]
