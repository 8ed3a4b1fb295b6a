"""What `--by` says of the segments as a whole."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from heldout.common.phrases import roughly, where
from heldout.common.vectors import Ints
from heldout.outcomes import outcome_of
from heldout.records.predictions import Predictions, Segments
from heldout.records.results import Finding, Results
from heldout.records.small_segments import extremes

_CLEARLY = 0.01  # one run in twenty would be a false alarm at the usual level


def within(predictions: Predictions, by: Segments) -> Predictions:
    """Where the groups are the segments, as centres may be, each one's figure rests on its rows."""
    group = predictions.rows.group
    if group is None:
        return predictions
    pairs = len(np.unique(group.astype(np.int64) * len(by.labels) + by.codes))
    if pairs != group.max() + 1 or pairs != len(np.unique(by.codes)):
        return predictions
    return replace(predictions, rows=replace(predictions.rows, group=None))


def are_unseen(predictions: Predictions, by: Segments) -> bool:
    """Whether each segment was held out whole, or its predictions came from elsewhere."""
    tested, design = predictions.test, predictions.design
    if design.kind == "given" or tested.row is None:
        return design.kind == "given"
    split = 0 if tested.split is None else tested.split.astype(np.int64)
    cells, rows = np.unique(split * len(by.labels) + by.codes[tested.row], return_counts=True)
    return bool((rows == np.bincount(by.codes)[cells % len(by.labels)]).all())


def event_counts(predictions: Predictions, row: Ints | None) -> dict[str, int]:
    """In each segment that has some of the rows. Empty for an outcome with no events."""
    rows, each = predictions.rows, slice(None) if row is None else row
    if not rows.by or (events := outcome_of(predictions.target).events(rows)) is None:
        return {}
    events = events if rows.copies is None else events * rows.copies
    counts: dict[str, int] = {}
    for by in rows.by:
        sums = np.bincount(by.codes[each], events[each])
        counts |= {by.labels[at]: int(sums[at]) for at in np.unique(by.codes[each])}
    return counts


def findings(results: Results) -> Iterator[Finding]:
    """Where the first model does clearly better in some segments than in others."""
    verdict, columns = results.verdict, results.by_columns
    for test in results.heterogeneity:
        is_leading = (test.model,) == verdict.ranking[:1] and test.metric == verdict.metric
        if not (is_leading and test.p * len(columns) < _CLEARLY):
            continue
        least, most = (
            f"{roughly(e.value)} {where(columns, str(e.segment))}" for e in extremes(results, test)
        )
        yield Finding(
            "segments_differ",
            f"The {results.metrics[test.metric].label} of {test.model} differs between segments by "
            f"more than chance explains, from {least} to {most}. The overall figure may not hold "
            "for any one of them.",
        )
