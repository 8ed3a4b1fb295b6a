"""Vectors of probabilities whose classes are plainly not in the order that was assumed."""

import shlex
from collections.abc import Iterator, Sequence

import numpy as np
from scipy import special

from heldout.common.vectors import Floats, Ints, midranks
from heldout.outcomes import outcome_of
from heldout.records.predictions import Output, Target
from heldout.records.results import Finding

_MOST_ROWS = 50_000
_LEAST_GAIN = 0.15  # in mean rank: with two classes, an AUC of 0.35
_BY_CHANCE = 0.001
_LEFT_OUT_ROWS = 3  # leaving a row out of training lowers its own class by about one row's share


def misplaced_classes(
    model: str, order: Sequence[str], output: Output, target: Target, truth: Ints, unit: Ints | None
) -> Iterator[Finding]:
    """`order` has the class that was assumed at each place. Rows of one `unit` count as one."""
    assert output.scores is not None
    unit = np.arange(len(truth)) if unit is None else unit
    some = np.random.default_rng(0).permutation(len(truth))[:_MOST_ROWS]
    scores, truth, unit = output.scores[some].astype(float), truth[some], unit[some]
    if scores.ndim == 1:
        scores = np.column_stack([1 - scores, scores])[:, outcome_of(target).tallied_order]
    classes, meant = target.classes, dict[str, str]()
    for own, other in _exchanges(scores, truth):
        if _is_plain(scores, truth, unit, own, other):
            meant |= {
                classes[place]: classes[label] for label, place in zip(own, other, strict=True)
            }
    if meant:
        assumed, better = (",".join(x) for x in (order, [meant.get(c, c) for c in order]))
        message = (
            f"The probabilities of {model} were read in the sorted order of the classes, but fit "
            "the truth far better in another. Look up the model's own order, and list it: "
            f"--classes {shlex.quote(better)} fits best, and --classes {shlex.quote(assumed)} "
            "keeps these figures."
        )
        yield Finding("misplaced_classes", message, "doubt")


def _exchanges(scores: Floats, truth: Ints) -> Iterator[tuple[Ints, Ints]]:
    """Each ring of classes that would gain by trading columns, and the columns that they take."""
    counts = np.bincount(truth)
    seen = np.flatnonzero(counts)
    means = np.column_stack([np.bincount(truth, scores[:, at])[seen] / counts[seen] for at in seen])
    if (means.diagonal() >= means.max(axis=0)).all():
        return
    from scipy.optimize import linear_sum_assignment  # slow to import, and seldom needed

    best = linear_sum_assignment(means, maximize=True)[1]
    left = {at for at, taken in enumerate(best) if at != taken}
    while left:
        ring = [min(left)]
        while best[ring[-1]] != ring[0]:
            ring.append(best[ring[-1]])
        left -= set(ring)
        yield seen[ring], seen[best[ring]]


def _is_plain(scores: Floats, truth: Ints, unit: Ints, own: Ints, other: Ints) -> bool:
    """Whether the gain is large, and beyond what the best of all such rings gets by chance."""
    rows, rings = np.isin(truth, own), len(own) * np.log(scores.shape[1])
    scores, truth, unit = scores[rows], truth[rows], unit[rows]
    rank_gain = score_gain = variance = 0.0
    for label, place in zip(own, other, strict=True):
        inside, taken, given = truth == label, scores[:, place], scores[:, label]
        rank_gain += (midranks(taken) - midranks(given))[inside].mean()
        score_gain += (taken - given)[inside].mean()
        shares = np.unique(unit[inside], return_counts=True)[1] / inside.sum()
        variance += shares @ shares / 3  # the most that a difference of two ranks can have
    is_large = min(rank_gain / _LEAST_GAIN, score_gain * len(truth) / _LEFT_OUT_ROWS) > len(own)
    return is_large and special.log_ndtr(-rank_gain / variance**0.5) + rings < np.log(_BY_CHANCE)
