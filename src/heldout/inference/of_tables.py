"""Default intervals for the metrics of a confusion table."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from scipy import special

from heldout.common.vectors import Floats
from heldout.inference.basis import Basis, Interval
from heldout.inference.score_intervals import wilson, wilson_jeffreys
from heldout.tallies.confusion import Confusion
from heldout.tallies.confusion_ledger import ConfusionLedger


def tables(basis: Basis) -> tuple[Floats, Floats]:
    """The table of a mean repeat, and the variances of its cells."""
    ledger = basis.ledger()
    assert isinstance(ledger, ConfusionLedger)
    repeats = basis.structure.repeats[:, None, None]
    return ledger.counts / repeats, ledger.squared_weights / repeats


def as_share(basis: Basis, value: Floats) -> Floats:
    return 1 / (1 + 1 / value) if basis.metric.rule == "odds" else value


def from_share(basis: Basis, share: Floats) -> Floats:
    return share / (1 - share) if basis.metric.rule == "odds" else share


def effective_rows(basis: Basis) -> Floats:
    """How many equal, independent rows would make a share as certain as it is."""
    metric = basis.metric
    assert metric.declared.among is not None
    counts, variances = (Confusion.of(table) for table in tables(basis))
    share, heavy = (as_share(basis, metric.formula(table)) for table in (counts, variances))
    rows = metric.declared.among(counts) ** 2 / metric.declared.among(variances)
    # Weights cost more when the rarer outcome has the larger ones.
    imbalance = (heavy * (1 - share) ** 2 + (1 - heavy) * share**2) / (share * (1 - share))
    effective: Floats = rows / np.fmax(np.where(np.isfinite(imbalance), imbalance, 1), 1)
    return effective / basis.spread.inflation


def of_share(basis: Basis, share: Floats, rows: Floats, z: Floats) -> Interval:
    if basis.is_far_out:
        return Interval(*wilson_jeffreys(share, rows, z), "Wilson-Jeffreys")
    return Interval(*wilson(share, rows, z), "Wilson")


def share_interval(basis: Basis) -> Interval:
    found = of_share(basis, as_share(basis, basis.value), effective_rows(basis), basis.z)
    return Interval(from_share(basis, found.low), from_share(basis, found.high), found.method)


def largest_share_interval(basis: Basis) -> Interval:
    """The largest of several shares is too large, so the lower bound allows for the choice."""
    classes = basis.class_sizes.shape[-1]
    z = np.maximum(basis.z, -special.ndtri((1 - basis.level) / classes))
    low = of_share(basis, basis.value, effective_rows(basis), z).low
    return replace(share_interval(basis), low=low)


def delta(basis: Basis, padding: Floats | float) -> tuple[Floats, Floats]:
    """The metric and its standard error, with `padding` made-up rows spread over the table."""
    counts, variances = tables(basis)
    classes = counts.shape[-1]
    right = np.eye(classes, dtype=bool)
    made_up = (
        np.reshape(padding, (-1, 1, 1)) / 2 / np.where(right, classes, classes * (classes - 1))
    )
    inflation = basis.spread.inflation[:, None, None]
    # A made-up row weighs what the rows of its class typically do.
    overall = variances.sum((1, 2), keepdims=True) / counts.sum((1, 2), keepdims=True)
    weight = variances.sum(2, keepdims=True) / counts.sum(2, keepdims=True)
    weight = np.where(np.isfinite(weight), weight, overall)
    padded = Confusion.of(counts / inflation + made_up * weight)
    terms = (variances / inflation + made_up * weight**2) * padded.gradient(
        basis.metric.formula
    ) ** 2
    return basis.metric.formula(padded), np.sqrt(terms.sum((1, 2)))


def _padded(
    basis: Basis, padding: float, bounds: Callable[[Floats, Floats], Floats], method: str
) -> Interval:
    """Four made-up rows are z² at 95% (Agresti and Coull 1998), and too few far beyond it."""

    def padded_by(rows: Floats | float) -> Floats:
        centre, error = delta(basis, rows)
        return bounds(centre, basis.z * error * np.array([[-1], [1]]))

    low, high = padded_by(padding)
    interval = Interval(low, high, method)
    return interval.out_to(*padded_by(basis.z**2)) if basis.is_far_out else interval


def padded_interval(basis: Basis) -> Interval:
    return _padded(basis, 4, np.add, "padded delta method")


def padded_logit_interval(basis: Basis) -> Interval:
    def bounds(centre: Floats, reach: Floats) -> Floats:
        return np.asarray(special.expit(special.logit(centre) + reach / (centre * (1 - centre))))

    return _padded(basis, 2, bounds, "padded logit method")


def padded_log_interval(basis: Basis) -> Interval:
    centre, error = delta(basis, padding=2)
    factor = np.exp(basis.z * error / centre)
    interval = Interval(centre / factor, centre * factor, "padded log method")
    return interval.out_to(*_from_rates(basis)) if basis.is_far_out else interval


def _from_rates(basis: Basis) -> Floats:
    """The bounds of a ratio from those of specificity and sensitivity (Zou and Donner 2008)."""
    counts, variances = (Confusion.of(table) for table in tables(basis))
    rates, rows = (counts.hits / counts.actual).T, (counts.actual**2 / variances.actual).T
    ends = np.array(wilson_jeffreys(rates, rows / basis.spread.inflation, basis.z))

    def logarithm(specificity: Floats, sensitivity: Floats) -> Floats:
        tn, tp = np.broadcast_arrays(specificity, sensitivity)
        return np.log(basis.metric.formula(Confusion.binary(tp, 1 - tn, 1 - tp, tn)))

    centre = logarithm(*rates)
    moves = np.array([logarithm(ends[:, 0], rates[1]), logarithm(rates[0], ends[:, 1])]) - centre
    below, above = np.hypot(*np.sort(moves, axis=1))
    return np.exp([centre - below, centre + above])
