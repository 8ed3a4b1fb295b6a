"""True values that are classes."""

from collections.abc import Callable
from dataclasses import replace
from typing import Self

import numpy as np

from heldout.common.vectors import Array, Bools, Floats, Ints, codes_of, midranks, places_in_runs
from heldout.outcomes.observed.base import Observed
from heldout.outcomes.observed.measurements import Measurements
from heldout.schemes.strata import ByClass, Strata

_MOST_CLASSES = 10
_FEWEST_IN_CLASS = 5
_ENOUGH_IN_CLASS = 20
# An AUC of 0.985 counts as much as 93% of the error removed, which is about what it removes.
_ERROR_A_UNIT_OF_AUC = 0.07 / 0.015
_RESTATED = 0.97  # of the feature's variance; setosa and versicolor explain 94% of petal length's


class ClassCodes(Observed):
    """Every class counts alike in what is told, so its codes must be those of a `sample`."""

    dtype = np.intp

    def is_sorted_by_class(self) -> bool:
        return bool(
            np.count_nonzero(self.values[1:] != self.values[:-1]) < len(np.unique(self.values))
        )

    def strata(self) -> Strata:
        return ByClass(self.values)

    def blocks(self) -> Ints:
        return self.values

    def impurity(self, weight: Floats | None) -> float:
        """The Gini index."""
        counts = np.bincount(self.values, weight)
        return float(1 - np.sum((counts / counts.sum()) ** 2))

    def is_finely_measured(self) -> bool:
        return False

    def columns(self) -> Array:
        return np.asarray(self.values[:, None] == np.unique(self.values))

    def centred(self) -> Floats:
        commonest = np.argsort(-np.bincount(self.values), kind="stable")[:_MOST_CLASSES]
        marks = self.values[:, None] == commonest
        return np.asarray(marks - marks.mean(axis=0))

    def sample(self, rows: Ints, size: int) -> tuple[Ints, Self]:
        """Rare classes are kept whole. The codes are from 0, and all in use."""
        rows = rows[np.argsort(self.values[rows], kind="stable")]
        counts = np.bincount(self.values[rows])
        place = places_in_runs(counts)
        enough = np.repeat(counts >= _FEWEST_IN_CLASS, counts)
        rows = rows[enough & (place < max(size // len(counts), _ENOUGH_IN_CLASS))]
        return rows, replace(self, values=codes_of(self.values[rows]))

    def told_by_cells(self, cell: Ints) -> float:
        truth, sizes = self.values, np.bincount(self.values)
        classes, weight = len(sizes), 1 / sizes[truth]
        votes = np.bincount(cell * classes + truth, weight, (int(cell.max()) + 1) * classes)
        votes = votes.reshape(-1, classes)
        own = votes[cell, truth]
        second, first = np.sort(votes, axis=1)[:, -2:].take(cell, axis=0).T
        right = own - weight > np.where(own == first, second, first) + 1e-12
        return float(1 - weight[~right].sum() / (classes - 1))

    def told_by_order(self, rank: Floats) -> float:
        truth = self.values
        shares = np.unique(truth, return_counts=True)[1] / len(truth)
        if len(shares) == 2:
            later = truth == truth.max()
            auc = 0.5 + abs((rank := midranks(rank))[later].mean() - rank[~later].mean())
            return float(1 - (1 - auc) * _ERROR_A_UNIT_OF_AUC)
        # Bins straddle the borders between classes, so count the changes of class in order instead.
        in_order = truth[np.lexsort((np.random.default_rng(0).random(len(rank)), rank))]
        changes = np.count_nonzero(np.diff(in_order)) - (len(shares) - 1)
        return float(1 - changes / (len(truth) * (1 - np.sum(shares**2))))

    def told_by_words(self, holds: Callable[[], Bools]) -> float:
        """By the one word that best marks each class."""
        truth, words = self.values, holds()
        if not words.size:
            return -np.inf
        shares = np.array([words[truth == code].mean(axis=0) for code in range(truth.max() + 1)])
        lead = shares - (shares.sum(axis=0) - shares) / (len(shares) - 1)
        cell = np.unique(words[:, lead.argmax(axis=1)], axis=0, return_inverse=True)[1]
        return self.told_by_cells(cell.ravel())

    def told_by_model(self, predict: Callable[[Array], Floats]) -> float:
        truth = self.values
        wrong = predict(self.columns()).argmax(axis=1) != truth
        return float(1 - np.sum(wrong / np.bincount(truth)[truth]) / truth.max())

    def is_restated_by(self, feature: Floats) -> bool:
        """A measurement may part the classes and still vary within them."""
        known = ~np.isnan(feature)
        if len(np.unique(self.values[known])) <= self.values.max():  # its gaps mark a class
            return True
        return Measurements(feature[known]).told_by_cells(self.values[known]) >= _RESTATED
