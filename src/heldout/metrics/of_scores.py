"""Metrics of how scores rank the rows. Scores from different fits are never ranked together."""

from functools import partial

from heldout.common.vectors import Array
from heldout.metrics.declaration import check_setting, declare
from heldout.tallies.class_pairs import ClassPairs, ClassPairsLedger
from heldout.tallies.ranking import Ranking
from heldout.tallies.ranking_ledger import RankingLedger

_metric = partial(
    declare,
    ledger=RankingLedger,
    needs="scores",
    rule="auc",
    pooling="split",
    topic="Discrimination",
    undefined="only one class is present",
)


@_metric(
    "AUC",
    by_class=True,
    restated=False,
    classic="delong",
    two_class=True,
    graded=True,
    chance=lambda _: 0.5,
)
def auc(r: Ranking) -> Array:
    """The chance that a positive row scores above a negative one: 0.5 is chance, 1 is perfect.

    The area under the ROC curve, in which a tie counts half.
    """
    return r.area() / (r.positives * r.negatives)


def _partial_auc_limits(specificity: float, standardise: bool) -> tuple[float, float]:
    fits = 0 <= specificity < 1
    check_setting("partial_auc", "specificity", specificity, fits, "from 0 to under 1", 0.8)
    width = round(1 - specificity, 15)
    return (1 - 1 / (2 - width), 1.0) if standardise else (0.0, width)


@_metric(
    "partial AUC (specificity ≥ {specificity:g})",
    by_class=True,
    restated=False,
    rule="partial_auc",
    flattered_by_small_folds=True,
    two_class=True,
    limits=_partial_auc_limits,
)
def partial_auc(r: Ranking, specificity: float = 0.9, standardise: bool = False) -> Array:
    """The area under the part of the ROC curve where specificity is high.

    The area from `specificity` to 1, so at most 1 − `specificity`. `standardise=True` rescales it
    so that 0.5 is chance and 1 is perfect (McClish 1989).
    """
    width = 1 - specificity
    area = r.area(width) / (r.positives * r.negatives)
    chance = width**2 / 2
    return (1 + (area - chance) / (width - chance)) / 2 if standardise else area


@_metric(
    "average precision", rule="average_precision", flattered_by_small_folds=True, two_class=True
)
def average_precision(r: Ranking) -> Array:
    """The area under the precision-recall curve; the prevalence is chance, 1 is perfect.

    The mean, over the positive rows, of the precision at their own score, with no interpolation.
    """
    return r.precision_sum() / r.positives * (r.negatives / r.negatives)


@_metric("Hand-Till AUC", ledger=ClassPairsLedger, many_class=True, two_class_twin="auc")
def auc_hand_till(pairs: ClassPairs) -> Array:
    """The AUC averaged over all pairs of classes, whatever their sizes.

    The mean AUC of class i against class j on i's score (Hand and Till 2001).
    """
    return pairs.mean(auc)
