"""Training rows in the form that rules are searched in: distinct, ranked and binned."""

from typing import NamedTuple

import numpy as np

from heldout.learners.native import Training
from heldout.vectors import Bools, Floats, Ints

# Bins only shortlist a column and a region in it. The threshold itself is then found exactly.
_MOST_BINS = 64
MISSING = -1
UNBOUNDED = 2**31 - 1

# (column, low, high) is true of the rows whose rank in the column is from low to high inclusive.
Condition = tuple[int, int, int]
Conditions = tuple[Condition, ...]


class Table(NamedTuple):
    """Equal rows are merged, and their order depends on their contents alone.

    So shuffling the input changes nothing, and a weight of 3 is the same as three rows.
    """

    categorical: Bools  # for each column
    ranks: Ints  # columns × rows: positions among the column's distinct values, or MISSING
    bins: Ints  # rows × columns, numbered across all columns
    first_bin: Ints  # for each column and one more; a column's last bin holds its missing values
    first_rank: Ints  # for each bin; that of the missing values has the number of ranks
    labels: Ints
    weights: Floats
    copies: Floats  # how many observations each row stands for

    @property
    def n_conditions(self) -> int:
        """How many conditions a rule could choose among."""
        n_ranks = self.first_rank[self.first_bin[1:] - 1]
        return int(np.where(self.categorical, n_ranks, 2 * n_ranks).sum())


def tabulate(training: Training) -> tuple[Table, list[Floats]]:
    """The table, and each column's distinct values in the order of their ranks."""
    categorical = training.n_categories > 0
    ranked = list(map(_ranked, training.values.T, training.n_categories))
    levels = [distinct for distinct, _ in ranked]
    ranks = np.array([column for _, column in ranked])

    kept, merged_into = _distinct_rows(ranks, training.labels)
    ranks, labels = ranks.take(kept, axis=1), training.labels[kept]
    weights = np.bincount(merged_into, training.weights).astype(np.float64)
    weights_are_repeats = (training.weights == training.weights.round()).all()
    copies = weights if weights_are_repeats else np.bincount(merged_into).astype(np.float64)

    # Every class has the same say in where bins end, so that a rare one is not lost in a bin.
    say = weights / np.bincount(labels, weights)[labels]
    bins = np.empty(ranks.shape, dtype=np.uint32)
    first_bin, first_rank = [0], []
    for column, distinct in enumerate(levels):
        bin_of, starts = _binned(ranks[column], len(distinct), categorical[column], say)
        bins[column] = (bin_of + first_bin[-1])[ranks[column]]
        first_bin.append(first_bin[-1] + len(starts))
        first_rank.append(starts)
    table = Table(
        categorical=categorical,
        ranks=ranks,
        bins=np.ascontiguousarray(bins.T),
        first_bin=np.array(first_bin),
        first_rank=np.concatenate(first_rank),
        labels=labels,
        weights=weights,
        copies=copies,
    )
    return table, levels


def as_matrix(conditions: Conditions) -> Ints:
    """Conditions in the form that kernels take, one to a row."""
    return np.array(conditions, dtype=np.int64).reshape(-1, 3)


def _ranked(values: Floats, n_categories: int) -> tuple[Floats, Ints]:
    missing = np.isnan(values)
    if n_categories:
        return np.arange(float(n_categories)), np.where(missing, MISSING, values).astype(np.int32)
    known = ~missing
    ranks = np.full(len(values), MISSING, dtype=np.int32)
    distinct, ranks[known] = np.unique(values[known], return_inverse=True)
    return distinct, ranks


def _distinct_rows(ranks: Ints, labels: Ints) -> tuple[Ints, Ints]:
    """One of each set of equal rows, class by class, and the set that each row belongs to."""
    multipliers = np.random.default_rng(0).integers(2**63, size=len(ranks) + 1)
    hashes = labels * multipliers[-1]  # the products wrap round, as a hash's should
    for column, multiplier in zip(ranks, multipliers, strict=False):
        hashes += column * multiplier
    order = hashes.argsort()
    order = order[labels[order].argsort(kind="stable")]
    hashes = hashes[order]
    is_new = np.append(True, hashes[1:] != hashes[:-1])
    merged_into = np.empty_like(order)
    merged_into[order] = is_new.cumsum() - 1
    return order[is_new], merged_into


def _binned(ranks: Ints, n_levels: int, categorical: bool, say: Floats) -> tuple[Ints, Ints]:
    """The bin of each rank and the first rank of each bin. MISSING indexes the last of both."""
    if categorical or n_levels <= _MOST_BINS:
        return np.arange(n_levels + 1), np.arange(n_levels + 1)
    mass = np.bincount(ranks - MISSING, say)[1:]
    reached = mass.cumsum()
    quantile = np.floor((reached - mass / 2) * (_MOST_BINS / reached[-1]))
    opens_bin = np.ones(n_levels + 1, dtype=np.bool_)
    opens_bin[1:-1] = quantile[1:] != quantile[:-1]
    return opens_bin.cumsum() - 1, opens_bin.nonzero()[0]
