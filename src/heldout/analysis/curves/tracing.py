"""The curves of one model for two classes."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from heldout.common.compiled import lazy_kernel
from heldout.common.vectors import Array, Floats, Ints
from heldout.inference.score_intervals import wilson
from heldout.records.curves import Curve, CurveKind, Numbers
from heldout.tallies.confusion import Confusion
from heldout.tallies.pools import Block, Pools
from heldout.tallies.ranking_ledger import RankingLedger
from heldout.tallies.restating import class_factors
from heldout.tallies.sample import Sample
from heldout.tallies.threads import MANY_ENTRIES

MOST_POINTS = 1000
_SCORE_BINS = 20
_RARE = 0.02
_CALIBRATION_BINS = 10
_ROWS_A_CALIBRATION_BIN = 15
_QUANTILE_SAMPLE = 200_000


def numbers(values: Array) -> Numbers:
    return tuple(np.asarray(values, dtype=np.float64).tolist())


def _sampled(scores: Floats) -> Floats:
    return scores[:: len(scores) // _QUANTILE_SAMPLE + 1]


def quantiles(scores: Floats, count: int) -> Floats:
    """Distinct scores that part the rows about evenly."""
    return np.unique(np.quantile(_sampled(scores), np.linspace(0, 1, count + 1), method="lower"))


def _even_edges(scores: Floats, bins: int, least_share: float) -> Floats:
    """Where each bin but the first starts. Past a tie that fills a bin, the rest are dealt anew."""
    ordered = np.sort(_sampled(scores))
    size, starts = len(ordered), [0]
    least = size * min(least_share, 1 / (2 * bins))

    def dealt(first: int, count: int) -> list[int]:
        return [first + (size - 1 - first) * part // count for part in range(1, count)]

    places = dealt(0, bins)
    while places:
        score = ordered[places.pop(0)]
        if (place := int(ordered.searchsorted(score))) - starts[-1] < least:
            place = int(ordered.searchsorted(score, "right"))
            if size - place < least:
                break
            places = dealt(place, min(len(places) + 1, int((size - place) / least)))
        starts.append(place)
    return ordered[starts[1:]]


@lazy_kernel
def _count_edges_reached(edges: Floats, scores: Floats, out: Ints) -> None:
    """Bisect edges padded to a power of two. Without its branches, this far outruns NumPy's."""
    step = len(edges) // 2
    while step:
        for entry in range(len(scores)):
            out[entry] += step * int(edges[out[entry] + step - 1] <= scores[entry])
        step //= 2


def binned(sample: Sample, edges: Floats, mass: Array | None) -> Floats:
    """`[pool, bin, class]`, where bin i holds the scores at or above just i of the edges."""
    padded = np.full(1 << len(edges).bit_length(), np.nan, dtype=sample.prediction.dtype)
    padded[: len(edges)] = edges

    def cell(block: Block) -> Ints:
        scores = sample.prediction[block.entries]
        if len(sample.truth) < MANY_ENTRIES:
            above = padded.searchsorted(scores, "right")
        else:
            _count_edges_reached(padded, scores, above := np.zeros(len(scores), dtype=np.intp))
        return 2 * above + sample.truth[block.entries]

    return sample.count(cell, 2 * len(edges) + 2, mass).reshape(len(sample.pools), -1, 2)


def tables_at(sample: Sample, thresholds: Floats) -> Confusion:
    """The confusion table of each pool at each of some rising thresholds."""
    counts = np.moveaxis(binned(sample, thresholds, sample.mass), -1, 0)
    tn, fn = counts.cumsum(-1)[..., :-1]
    fp, tp = counts[..., ::-1].cumsum(-1)[..., -2::-1]
    return Confusion.binary(tp, fp, fn, tn)


def _thinned(path: Floats, most: int) -> Ints:
    """The points on both sides of even steps along a rising path, so that no leap is lost."""
    if len(path) <= most:
        return np.arange(len(path))
    after = path.searchsorted(np.linspace(path[0], path[-1], most // 2)).clip(1, len(path) - 1)
    return np.unique(np.concatenate([[0, len(path) - 1], after - 1, after]))


@dataclass(frozen=True)
class Tracer:
    model: str
    sample: Sample  # pooled by split
    class_sizes: Floats  # the effective numbers of negatives and positives
    z: float | None  # None for no bands
    most_points: int = MOST_POINTS
    class_: str | None = None
    prevalence: float | None = None  # of the population to restate the curves for

    def _factors(self, mass: Floats) -> Floats:
        """What to weigh this mass of negatives and positives by."""
        return np.ones(2) if self.prevalence is None else class_factors(mass, self.prevalence)

    @cached_property
    def whole(self) -> Sample:
        return replace(self.sample, pools=Pools.single(len(self.sample.truth)))

    def curve(self, kind: CurveKind, x: Array, y: Array, **others: Array | None) -> Curve:
        given: dict[str, Any] = {
            name: numbers(values) for name, values in others.items() if values is not None
        }
        return Curve(self.model, kind, numbers(x), numbers(y), class_=self.class_, **given)

    def ranking_curves(self) -> Iterator[Curve]:
        ledger = RankingLedger(self.sample, len(self.sample.truth) <= self.most_points)
        ranking = ledger.tally()
        paths = []
        for start, stop in pairwise(ledger.levels.bounds):
            counts, thresholds = ranking.counts[0, start:stop], ledger.thresholds[start:stop]
            if self.sample.follow_up is not None:  # censored rows weigh nothing
                counts, thresholds = counts[counts.any(1)], thresholds[counts.any(1)]
            fp, tp = (np.append(0, counts[:, code].cumsum(dtype=counts.dtype)) for code in (0, 1))
            if fp[-1] > 0 and tp[-1] > 0:
                if self.prevalence is not None:
                    negative, positive = self._factors(np.array([fp[-1], tp[-1]], dtype=float))
                    fp, tp = fp * negative, tp * positive
                paths.append((fp, tp, thresholds))
        if len(paths) == 1:
            yield from self._of_one_fit(*paths[0])
        elif paths:
            yield from self._of_many_fits([(fp, tp) for fp, tp, _ in paths])

    def _of_one_fit(self, fp: Array, tp: Array, thresholds: Floats) -> Iterator[Curve]:
        kept = np.arange(len(fp))
        if len(fp) > self.most_points:
            kept = np.union1d(*(_thinned(each, self.most_points // 2) for each in (fp, tp)))
        threshold = np.append(np.inf, thresholds[kept[1:] - 1])
        fp, tp = fp[kept] * 1.0, tp[kept] * 1.0
        recall = tp / tp[-1]
        yield self._roc(fp / fp[-1], recall, threshold)
        precision = tp[1:] / (tp + fp)[1:]
        yield self._precision_recall(
            recall, np.append(precision[0], precision), threshold, [(fp, tp)]
        )
        yield self.curve("gains", (tp + fp) / (tp + fp)[-1], recall, threshold=threshold)

    def _of_many_fits(self, paths: list[tuple[Array, Array]]) -> Iterator[Curve]:
        """Fits are averaged vertically, so each area is the mean of the fits' areas."""
        x, y = self._mean([(fp / fp[-1], tp / tp[-1]) for fp, tp in paths])
        yield self._roc(x, y, None)
        recall = self._grid([tp / tp[-1] for _, tp in paths])
        precision = np.zeros(len(recall))
        for fp, tp in paths:
            reached = (tp / tp[-1]).searchsorted(np.maximum(recall, 1e-300))
            precision += tp[reached] / (tp + fp)[reached] / len(paths)
        yield self._precision_recall(recall, precision, None, paths)
        gains = [((tp + fp) / (tp + fp)[-1], tp / tp[-1]) for fp, tp in paths]
        yield self.curve("gains", *self._mean(gains))

    def _grid(self, axes: list[Floats]) -> Floats:
        grid = np.unique(np.concatenate(axes))
        return grid[_thinned(grid, self.most_points // 2)]

    def _mean(self, paths: list[tuple[Floats, Floats]]) -> tuple[Floats, Floats]:
        """The mean height just before and just after each x, for paths may rise vertically."""
        grid = self._grid([x for x, _ in paths])
        heights = np.zeros((len(grid), 2))
        for x, y in paths:
            heights[:, 0] += np.interp(-grid, -x[::-1], y[::-1])
            heights[:, 1] += np.interp(grid, x, y)
        points = np.stack([grid.repeat(2), heights.reshape(-1) / len(paths)])
        distinct = np.append(True, np.diff(points).any(0))
        return points[0, distinct], points[1, distinct]

    def _precision_recall(
        self, x: Floats, y: Floats, threshold: Floats | None, paths: list[tuple[Array, Array]]
    ) -> Curve:
        chance = float(np.mean([tp[-1] / (tp[-1] + fp[-1]) for fp, tp in paths]))
        return replace(self.curve("precision_recall", x, y, threshold=threshold), chance=chance)

    def _roc(self, x: Floats, y: Floats, threshold: Floats | None) -> Curve:
        if self.z is None:
            return self.curve("roc", x, y, threshold=threshold)
        # The doubt about sensitivity and, through the curve, that about specificity add in squares.
        negatives, positives = self.class_sizes
        left, right = wilson(x, negatives, self.z)
        below, above = wilson(y.clip(0, 1), positives, self.z)
        low = y - np.hypot(y - below, y - np.interp(-left, -x[::-1], y[::-1]))
        high = y + np.hypot(above - y, np.interp(right, x, y) - y)
        return self.curve("roc", x, y, threshold=threshold, low=low.clip(0), high=high.clip(0, 1))

    def calibration(self) -> Curve:
        sample, rows = self.whole, self.class_sizes.sum()
        bins = int(np.clip(rows // _ROWS_A_CALIBRATION_BIN, 2, _CALIBRATION_BINS))
        edges = _even_edges(sample.prediction, bins, _ROWS_A_CALIBRATION_BIN / rows)
        counts = binned(sample, edges, sample.mass)[0]
        weighted = sample.prediction if sample.mass is None else sample.prediction * sample.mass
        mass = counts.sum(1)
        used = mass > 0
        negative, positive = factors = self._factors(counts.sum(0))
        x = (binned(sample, edges, weighted)[0] @ factors)[used] / (counts @ factors)[used]

        def restated(share: Floats) -> Floats:
            if self.prevalence is None:
                return share
            return np.asarray(share * positive / (share * positive + (1 - share) * negative))

        y = counts[used, 1] / mass[used]
        if self.z is None:
            return self.curve("calibration", x, restated(y))
        low, high = map(restated, wilson(y, rows * mass[used] / mass.sum(), self.z))
        return self.curve("calibration", x, restated(y), low=low, high=high)

    def score_distributions(self, labels: tuple[str, str], bounded: bool) -> Iterator[Curve]:
        scores = self.sample.prediction
        span = (0.0, 1.0) if bounded else (float(scores.min()), float(scores.max()))
        edges = np.histogram_bin_edges([], _SCORE_BINS, span)
        mass = self.whole.by_class(self.whole.mass)[0]
        if bounded and 0 < (share := mass[1] / mass.sum()) < _RARE:  # or one bin would hold all
            edges = np.logspace(np.floor(np.log10(share)) - 2, 0, _SCORE_BINS + 1)
        counts = binned(self.whole, edges[1:-1], self.sample.mass)[0]
        for label, own in zip(labels, counts.T, strict=True):
            if own.any():
                yield replace(self.curve("scores", edges, own / own.sum()), class_=label)
