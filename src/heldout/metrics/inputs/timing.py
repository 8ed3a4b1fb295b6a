"""The follow-up that a call of a metric of the time to an event may give."""

from dataclasses import replace
from numbers import Real
from typing import Any

import numpy as np

from heldout.common.errors import InputError
from heldout.metrics.inputs.arrays import as_vector, finite_numbers
from heldout.tallies.follow_up import FollowUp
from heldout.tallies.sample import Sample


def with_follow_up(sample: Sample, weight: Any, follow_up: Any, horizon: Any) -> Sample:
    """`weight` is as it was given. Without a follow-up, all the events come at one time."""
    if follow_up is None and horizon is None:
        return sample
    if follow_up is None or sample.classes != 2:
        raise InputError("Give follow_up=, and a truth that says whether the event ended it.")
    times = finite_numbers(as_vector(follow_up, "follow_up"), "follow_up").astype(np.float64)
    kept = np.ones(len(sample.truth), bool) if weight is None else as_vector(weight, "weight") > 0
    if times.shape != kept.shape or times.min() < 0:
        raise InputError("follow_up must hold a time for each row, from 0 up.")
    if not (horizon is None or (isinstance(horizon, Real) and float(horizon) > 0)):
        raise InputError(f"horizon= must be a time above 0, not {horizon!r}.")
    times = times[kept]
    horizon = float(times.max() if horizon is None else min(horizon, times.max()))
    event = (sample.truth == 1) & (times <= horizon)
    return replace(sample, follow_up=FollowUp(times, event, horizon, sample.pools, sample.weight))
