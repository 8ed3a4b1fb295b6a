"""The points that figures and the threshold slider are drawn from."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, TypeAlias

CurveKind: TypeAlias = Literal[
    "roc", "precision_recall", "gains", "calibration", "calibration_smooth", "risks",
    "decision", "scores", "predicted",
    "kaplan_meier",
]  # fmt: skip
Numbers: TypeAlias = tuple[float, ...]


@dataclass(frozen=True)
class Curve:
    """Points to draw, thinned when there are many. `low` and `high` are a pointwise band on `y`.

    roc: false against true positive rate; straight lines between the points enclose the AUC.
    precision_recall: recall, precision; a precision holds back to the previous recall. `chance` is
    the share of positives, averaged over the splits as the curve is.
    gains: share of rows flagged, share of positives found.
    calibration: mean predicted probability, observed share.
    calibration_smooth: predicted probability, and the observed share by lowess.
    risks: bin edges (one more than `y`), share of all rows in each; the last holds any beyond it.
    decision: threshold probability, net benefit. Treating all is the curve of model None, and its
    `chance` is the share of positives.
    scores: bin edges (one more than `y`), share of the rows of class `class_` in each bin.
    kaplan_meier: time, and the share with no event so far, of the risk group `class_`.
    predicted: actual and predicted values, for a seeded sample of the rows when there are many.
    """

    model: str | None
    kind: CurveKind
    x: Numbers
    y: Numbers
    threshold: Numbers | None = None
    low: Numbers | None = None
    high: Numbers | None = None
    class_: str | None = None
    chance: float | None = None
    area: float | None = None  # of an out-of-bag curve, whose model's estimate is another figure
    at_risk: tuple[tuple[float, int], ...] = ()  # of a Kaplan-Meier curve: some times, and the rows


@dataclass(frozen=True)
class OperatingPoints:
    """What a two-class model does at each of some rising thresholds, in the score's own units."""

    model: str
    threshold: Numbers
    tp: Numbers
    fp: Numbers
    fn: Numbers
    tn: Numbers
    metrics: Mapping[str, Numbers]  # sensitivity, specificity, precision, npv
    start: int  # the position of the threshold in use
