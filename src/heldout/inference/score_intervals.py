"""Intervals whose variance follows from the value being tested, so they hold up near 0 and 1."""

import numpy as np
from scipy import special

from heldout.common.vectors import Floats

# Bisection with many cuts at once: as precise as 48 halvings, in far fewer NumPy calls.
_PARTS, _ROUNDS = 16, 12


def wilson(share: Floats, rows: Floats, z: Floats | float) -> tuple[Floats, Floats]:
    pull = z * z / rows
    reach = np.sqrt(pull * share * (1 - share) + pull * pull / 4)
    # Each bound is written so that nothing cancels, and is exact at a share of 0 or 1.
    low = share * share / (share + pull / 2 + reach)
    high = 1 - (1 - share) ** 2 / (1 - share + pull / 2 + reach)
    return low, high


def wilson_jeffreys(share: Floats, rows: Floats, z: Floats | float) -> tuple[Floats, Floats]:
    """The wider bound on each side. Far out, Wilson's is short for a small count."""
    low, high = wilson(share, rows, z)
    counts = np.array([share, 1 - share]) * rows + 0.5
    least, most = special.betaincinv(counts, counts[::-1], special.ndtr(-z))
    return np.minimum(low, least), np.maximum(high, 1 - most)


def prevalence_rows(share: Floats, negatives: Floats, positives: Floats) -> Floats:
    """The rows of which a share varies as one with these effective classes does."""
    return 1 / (share * (1 - share) * (1 / positives + 1 / negatives))


def clopper_pearson(hits: Floats, rows: Floats, level: float) -> tuple[Floats, Floats]:
    tail = (1 - level) / 2
    low = np.where(hits > 0, special.betaincinv(hits, rows - hits + 1, tail), 0.0)
    high = np.where(hits < rows, special.betainccinv(hits + 1, rows - hits, tail), 1.0)
    return low, high


def newcombe_rows(auc: Floats, balanced_rows: Floats, rows: Floats) -> Floats:
    """The rows of which a share varies as an AUC does, by Newcombe's (2006) variance.

    With two classes, `balanced_rows` is 4 × positives × negatives / `rows`.
    """
    return balanced_rows * rows / 4 / _shared_row_factor(auc, rows)


def _shared_row_factor(auc: Floats, rows: Floats) -> Floats:
    """How far pairs that share a row raise the variance over that of independent pairs."""
    return 1 + (rows / 2 - 1) * ((1 - auc) / (2 - auc) + auc / (1 + auc))


def newcombe(
    auc: Floats, positives: Floats, negatives: Floats, z: Floats | float
) -> tuple[Floats, Floats]:
    """Each AUC from which the observed one is within z of its standard errors."""
    scale = z * z / (positives * negatives)
    inside = np.array([auc, auc])
    gap = np.array([0 - auc, 1 - auc])
    cuts = np.arange(1, _PARTS).reshape(-1, *[1] * gap.ndim)
    for _ in range(_ROUNDS):
        gap /= _PARTS
        t = inside + cuts * gap
        variance = t * (1 - t) * _shared_row_factor(t, positives + negatives)
        inside = inside + gap * ((auc - t) ** 2 <= scale * variance).sum(0)
    return inside[0], inside[1]
