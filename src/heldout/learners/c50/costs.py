"""Misclassification costs: they reweight the classes in training, and decide the predictions."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from heldout.errors import InputError
from heldout.learners.native import Training
from heldout.vectors import Floats, Ints


@dataclass(frozen=True)
class Costs:
    """The cost of each prediction (column) for each true class (row), and the classes' weights."""

    matrix: Floats
    class_weights: Floats

    @classmethod
    def of(cls, costs: Any, training: Training) -> Self:
        """Weight each class by the cost of missing it, keeping the total weight (Ting 2002)."""
        matrix = _checked(costs, training.n_classes)
        missing = matrix.sum(axis=1)
        return cls(matrix, missing / np.average(missing[training.labels], weights=training.weights))

    def unweighted(self, probabilities: Floats) -> Floats:
        """Probabilities learnt from the weighted classes, restated for the real ones."""
        restated: Floats = probabilities / self.class_weights
        restated /= restated.sum(axis=-1, keepdims=True)
        return restated

    def cheapest(self, probabilities: Floats) -> Ints:
        """The predictions with the lowest expected cost."""
        cheapest: Ints = (probabilities @ self.matrix).argmin(axis=-1)
        return cheapest


def _checked(costs: Any, n_classes: int) -> Floats:
    try:
        matrix = np.array(costs, dtype=np.float64)
    except (TypeError, ValueError):
        matrix = np.empty(0)
    if matrix.shape != (n_classes, n_classes):
        raise InputError(
            f"costs={costs!r} is not a {n_classes} × {n_classes} table of numbers. Give a row for "
            "each true class and a column for each predicted class, both in sorted order."
        )
    usable = np.isfinite(matrix).all() and matrix.min() >= 0 and matrix.any(axis=1).all()
    if not usable or matrix.diagonal().any():
        raise InputError(
            f"costs={costs!r} cannot be used. Give 0 on the diagonal, no negative or missing "
            "cost, and a positive cost in every row."
        )
    return matrix
