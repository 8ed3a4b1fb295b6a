"""Naive Bayes for a mix of numbers and categories."""

import math
from numbers import Real
from typing import Self

import numpy as np
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassifierMixin

from heldout.common.errors import InputError
from heldout.common.vectors import Array, Floats


class MixedNB(ClassifierMixin, BaseEstimator):
    """The model of `GaussianNB` for the first `numeric` columns, and of `CategoricalNB` after them.

    It takes prepared columns. Those two would spend most of a small fit on checking them.
    """

    def __init__(self, numeric: int = 0, alpha: float = 1.0, var_smoothing: float = 1e-9) -> None:
        self.numeric = numeric
        self.alpha = alpha
        self.var_smoothing = var_smoothing

    def fit(self, X: Floats, y: Array, sample_weight: Floats | None = None) -> Self:
        for name, value in ("alpha", self.alpha), ("var_smoothing", self.var_smoothing):
            if not (isinstance(value, Real) and 0 <= float(value) < math.inf):
                raise InputError(f"{name}={value!r} cannot be used. Give a number from 0 up.")
        self.classes_ = np.unique(y)
        labels, n_classes = self.classes_.searchsorted(y), len(self.classes_)
        weights = np.ones(len(y)) if sample_weight is None else sample_weight
        self.class_count_ = np.bincount(labels, weights)

        numbers = X[:, : self.numeric]
        self.theta_, self.var_ = np.zeros((2, n_classes, self.numeric))
        for label in np.flatnonzero(self.class_count_):
            rows = np.flatnonzero(labels == label)
            own, shares = numbers[rows], weights[rows] / self.class_count_[label]
            self.theta_[label] = shares @ own
            self.var_[label] = shares @ (own - self.theta_[label]) ** 2
        self.var_ += self.var_smoothing * numbers.var(axis=0).max(initial=0.0)

        self.level_shares_ = []  # classes × levels, for each category
        for codes in X[:, self.numeric :].T.astype(np.intp):
            levels = codes.max() + 1
            cells = np.bincount(labels * levels + codes, weights, n_classes * levels)
            counts = cells.reshape(n_classes, levels) + self.alpha
            self.level_shares_.append(counts / counts.sum(axis=1, keepdims=True))
        return self

    def predict_proba(self, X: Floats) -> Floats:
        numbers, categories = X[:, : self.numeric], X[:, self.numeric :].T.astype(np.intp)
        moments = zip(self.theta_, self.var_, strict=True)
        distances = np.array([((numbers - mean) ** 2 / var).sum(axis=1) for mean, var in moments])
        joint = -0.5 * (distances + np.log(self.var_).sum(axis=1, keepdims=True))
        with np.errstate(divide="ignore"):  # what has no weight is impossible
            joint += np.log(self.class_count_)[:, None]
            for codes, shares in zip(categories, self.level_shares_, strict=True):
                # As in preparing columns, a level that it was not taught counts as the commonest.
                joint += np.log(shares)[:, np.where(codes < shares.shape[1], codes, 0)]
        return np.asarray(softmax(joint.T, axis=1))

    def predict(self, X: Floats) -> Array:
        return np.asarray(self.classes_[self.predict_proba(X).argmax(axis=1)])
