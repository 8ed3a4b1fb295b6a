"""Which segments are too small to judge."""

from math import isfinite

from heldout.records.results import Estimate, Heterogeneity, Results

FEWEST_ROWS = 30
FEWEST_EVENTS = 5


def undersized(results: Results) -> set[str]:
    small = {name for name, rows in results.segments.items() if rows < FEWEST_ROWS}
    for name, events in results.segment_events.items():
        if min(events, results.segments[name] - events) < FEWEST_EVENTS:
            small.add(name)
    return small


def extremes(results: Results, test: Heterogeneity) -> tuple[Estimate, Estimate]:
    """The lowest and highest of the segments tested. Small ones count only for want of others."""
    own, small = set(results.segments_of(test.by)), undersized(results)
    found = [
        e
        for e in results.estimates
        if e.metric == test.metric and e.model == test.model and e.class_ is None
        if e.segment in own and isfinite(e.value)
    ]
    large = [e for e in found if e.segment not in small]
    ordered = sorted(large if len(large) > 1 else found, key=lambda e: e.value)
    return ordered[0], ordered[-1]
