"""Groups the scores of two classes into levels, highest first: by counting, or else by sorting."""

from heldout.tallies.levels.by_counting import levels_by_counting
from heldout.tallies.levels.by_sorting import levels_by_sorting
from heldout.tallies.levels.record import Levels
from heldout.tallies.sample import Sample
from heldout.tallies.threads import MANY_ENTRIES


def find_levels(sample: Sample, every_score: bool) -> Levels:
    """A run of negatives alone may be one level, unless one small pool needs `every_score`."""
    worth_counting = len(sample.pools) == 1 and (every_score or len(sample.truth) >= MANY_ENTRIES)
    counted = levels_by_counting(sample) if worth_counting else None
    if sample.check:
        sample.check(counted.thresholds if counted else sample.prediction)
    return counted or levels_by_sorting(sample)
