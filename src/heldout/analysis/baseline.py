"""The metrics in which beating the baseline says nothing of what a learner has learnt."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from heldout.analysis.estimation.panel import Panel
from heldout.analysis.own_metrics import is_outguessed
from heldout.common.vectors import Floats
from heldout.metrics.metric import Metric
from heldout.metrics.registry import class_shares, find, weighted_sum
from heldout.records.predictions import BASELINE
from heldout.records.results import Difference, IntervalKind, Settings
from heldout.tallies.confusion import Confusion

# Every way of guessing scores the same in this, so it stands in for the others.
FAIR_METRIC = find("balanced_accuracy")
_NO_CLAIM = (
    "No claim: the baseline gives all rows one class, so here even guessing differs from it."
)


def unfair_metrics(panel: Panel, metrics: Sequence[Metric], settings: Settings) -> frozenset[str]:
    """Those that are about one class, or in which another guess would beat the baseline's."""
    labels, layout = panel.forecasts.get(BASELINE, {}).get("labels"), panel.layout
    # A user's own predictions may be called the baseline too.
    if labels is None or (labels != layout.folds.expand(labels[layout.folds.starts])).any():
        return frozenset()
    shares = layout.class_mass[0] / layout.class_mass.sum()
    own = 1.0 * (np.arange(len(shares)) == np.bincount(labels).argmax())
    # Either can take the baseline off the largest class.
    moved = settings.threshold is not None or settings.prevalence is not None

    def is_unfair(metric: Metric) -> bool:
        if metric.declared.own:
            return is_outguessed(metric, panel, int(own.argmax()))
        if metric.declared.weighs_both_errors:
            return outguessed(metric)
        return metric.per_class or (bool(metric.average or moved) and outguessed(metric))

    def outguessed(metric: Metric) -> bool:
        guesses = (own, shares, np.full(len(shares), 1 / len(shares)))
        first, *others = (metric.sign * _of_guessing(metric, shares, guess) for guess in guesses)
        return not first >= max(others) - 1e-9

    return frozenset(
        metric.name
        for metric in metrics
        if metric.needs == "labels" and metric.direction
        if is_unfair(metric)
    )


def _of_guessing(metric: Metric, shares: Floats, guess: Floats) -> float:
    """The score of calling each class at the rate `guess`, whatever the row."""
    tables = Confusion.binary(
        shares * guess, (1 - shares) * guess, shares * (1 - guess), (1 - shares) * (1 - guess)
    )
    values = metric.formula(tables)
    if metric.average:
        return float(weighted_sum(values, class_shares(values, shares, metric.average)))
    return float(values[-1])


def without_claims(
    differences: Sequence[Difference], unfair: frozenset[str], kind: IntervalKind
) -> list[Difference]:
    """A gap to the baseline in those metrics gets no verdict, nor an interval to read one from.

    Classic intervals are there to match a publication, so they stay.
    """

    def unclaimed(d: Difference) -> Difference:
        if kind == "classic":
            return replace(d, verdict="undecided", note=_NO_CLAIM)
        return Difference(d.model, d.versus, d.metric, d.value, note=_NO_CLAIM, segment=d.segment)

    return [
        unclaimed(d) if d.metric in unfair and BASELINE in (d.model, d.versus) else d
        for d in differences
    ]


def gaps_to_baseline(differences: Sequence[Difference], metric: str) -> tuple[Difference, ...]:
    """Each other model minus the baseline, overall."""
    overall = (d for d in differences if d.metric == metric and d.segment is None)
    with_it = (d for d in overall if BASELINE in (d.model, d.versus))
    return tuple(d if d.versus == BASELINE else d.reversed() for d in with_it)
