"""Whether more rows would help: the same splits, trained on nested parts of their rows."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import permutations
from typing import Literal

import numpy as np

from heldout.analysis.estimation import pairs
from heldout.analysis.estimation.measures import Measure
from heldout.analysis.estimation.panel import Panel
from heldout.common.vectors import Floats, Ints, codes_of, midranks, places_in_runs
from heldout.diagnosis.gauge import figures
from heldout.diagnosis.refitted import Refitted
from heldout.engine import assembly
from heldout.outcomes import outcome_of
from heldout.records.diagnosis import Crossing, CurvePoint, Outlook
from heldout.records.predictions import Output
from heldout.records.results import Difference
from heldout.records.selecting import at_rows

_SHARES = (1 / 16, 1 / 8, 1 / 4, 1 / 2)
FEWEST_ROWS = 20


@dataclass(frozen=True)
class Curves:
    """Each model's measures by the training rows, rising. A size at which it failed is absent."""

    refitted: Refitted
    measures: Mapping[str, Mapping[int, Measure]]
    panel: Panel | None

    @classmethod
    def fitted(cls, refitted: Refitted) -> "Curves":
        outputs, measures, panel = _outputs(refitted), {}, None
        for model, own in outputs.items():
            gauge = refitted.gauge_of(model, {str(rows): output for rows, output in own.items()})
            panel = gauge.panel()
            found = {int(rows): gauge.measure(panel, rows, paired=True) for rows in gauge.models}
            defined = {rows: one for rows, one in found.items() if np.isfinite(one.value).all()}
            if len(defined) > 1 and max(own) in defined:
                measures[model] = defined
        return cls(refitted, measures, panel)

    def points(self) -> Iterator[CurvePoint]:
        for model, own in self.measures.items():
            yield from (CurvePoint(model, rows, *figures(one)[0]) for rows, one in own.items())

    def outlooks(self) -> Iterator[Outlook]:
        """Curves flatten, so the next doubling gains between nothing and what the last ones did."""
        metric = self.refitted.gauge.metric
        for model, own in self.measures.items():
            *smaller, rows = own
            last, longer = (self._gain(own[rows], own[smaller[-2:][at]]) for at in (-1, 0))
            trend: Literal["rising", "slowing", "level"] = "level"
            if last.verdict == "better" or longer.verdict == "better":
                trend = "rising" if last.verdict == "better" else "slowing"
            step = max(longer.value / float(np.log2(rows / smaller[-2:][0])), last.value, 0)
            _, low, high = figures(own[rows])[0]
            low = max(min(low, low + metric.sign * step), metric.low)
            high = min(max(high, high + metric.sign * step), metric.high)
            yield Outlook(model, trend, last.value, last.low, last.high, 2 * rows, low, high)

    def crossings(self) -> Iterator[Crossing]:
        for (model, own), (versus, other) in permutations(self.measures.items(), 2):
            gaps = {rows: self._gain(own[rows], other[rows]) for rows in own if rows in other}
            lagging = [rows for rows, gap in gaps.items() if not gap.value > 0]
            clear = [rows for rows in lagging if gaps[rows].verdict == "worse"]
            if clear and lagging[-1] < max(gaps):
                yield Crossing(model, versus, clear[-1], min(r for r in gaps if r > lagging[-1]))

    def _gain(self, one: Measure, other: Measure) -> Difference:
        """Of the first over the second, and above zero for the better."""
        gauge = self.refitted.gauge
        assert self.panel is not None
        (gap,) = pairs.differences([one, other], self.panel, "auto", gauge.settings.level)
        return gap if gauge.metric.sign > 0 else replace(gap.reversed(), verdict=gap.verdict)


def _outputs(refitted: Refitted) -> dict[str, dict[int, Output]]:
    refits, splits, models = refitted.refits, refitted.splits, refitted.gauge.models
    size = len(refits.dataset.rows.truth)
    whole = [split.training(size) for split in splits]
    random = np.random.default_rng(refitted.gauge.settings.seed)
    entering = [_entering(refitted, train, random) for train in whole]
    parts = {}
    for share in _SHARES:
        trains = [train[order < share] for train, order in zip(whole, entering, strict=True)]
        if FEWEST_ROWS <= (rows := _mean_size(trains)) < _mean_size(whole) and all(
            map(len, trains)
        ):
            parts[rows] = [replace(s, train=t) for s, t in zip(splits, trains, strict=True)]
    outputs: dict[str, dict[int, Output]] = {model: {} for model in models}
    for bench in refits.benches_of(models) if parts else ():
        # The largest come first, for a learner's first failure ends its fits.
        due = [split for rows in reversed(parts) for split in parts[rows]]
        for model, fits in refits.fits(refits.job_of(bench), due).items():
            for at, rows in reversed(list(enumerate(reversed(parts)))):
                own = [fits.get(at * len(splits) + one) for one in range(len(splits))]
                tested = [fit.outputs["test"] for fit in own if fit and not fit.error]
                if len(tested) == len(splits):
                    outputs[model][rows] = assembly.joined(tested)
    run = refitted.gauge.predictions.test
    for model in models:
        outputs[model][_mean_size(whole)] = at_rows(run.outputs[model], refitted.entries)
    return outputs


def _mean_size(trains: Sequence[Ints]) -> int:
    return round(float(np.mean([len(train) for train in trains])))


def _entering(refitted: Refitted, train: Ints, random: np.random.Generator) -> Floats:
    """The share of the training rows from which on each is among them.

    In time the latest come first. Otherwise whole groups come at random, evenly from each stratum.
    """
    dataset = refitted.refits.dataset
    if refitted.gauge.predictions.design.kind == "time":
        return midranks(-(train if dataset.time is None else dataset.time[train]))
    rows = dataset.rows
    unit = codes_of(train if rows.group is None else rows.group[train])
    stratum = outcome_of(dataset.target).observed(rows.truth).strata()[train].of_units(unit)
    order, sizes = np.lexsort((random.random(len(stratum)), stratum)), np.bincount(stratum)
    shares = np.empty(len(stratum))
    shares[order] = places_in_runs(sizes) / sizes[stratum[order]]
    return np.asarray(shares[unit])
