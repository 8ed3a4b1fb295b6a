"""The scikit-learn side of a classifier that reads text and missing values as they are."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import NotFittedError
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import column_or_1d, validate_data

from heldout.common.errors import InputError
from heldout.common.vectors import Floats, Ints
from heldout.learners.native.columns import labels_of, read_columns
from heldout.learners.native.encoding import Encoding

# From here up every float is a whole number, whatever it was meant to be.
_LARGEST_COUNT = 2**52


@dataclass(frozen=True)
class Training:
    """Checked training rows, without those of weight zero."""

    values: Floats  # rows × columns, column-major; numbers and category codes, NaN if missing
    n_categories: Ints  # for each column; 0 for numbers
    labels: Ints  # positions in `classes_`
    weights: Floats  # positive, and counted in rows
    n_classes: int


class NativeClassifier(ClassifierMixin, BaseEstimator, ABC):
    """Checks and encodes the input, so that a subclass deals in plain arrays only."""

    classes_: NDArray[Any]
    encoding_: Encoding
    size_: int
    size_unit_: str

    @abstractmethod
    def _fit(self, training: Training) -> None:
        """Learn the model, and set `size_` and `size_unit_`."""

    @abstractmethod
    def _probabilities(self, values: Floats) -> Floats:
        """Rows × classes, for a matrix encoded as `Training.values` is."""

    @abstractmethod
    def describe(self) -> str:
        """The fitted model as text, in the user's column names and labels."""

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Learn from a table, and return this estimator.

        Args:
            X: A data frame, an array or a list of rows. It may hold text and missing values.
            y: The class of each row.
            sample_weight: A weight for each row. Whole numbers count as repeated rows. Other
                weights are taken as relative, and scaled to a mean of 1.
        """
        columns, names = read_columns(X)
        classes, labels = _classes_and_labels(y, len(columns[0]))
        weights = _row_weights(sample_weight, len(labels))
        counted = weights > 0
        encoding = Encoding.learn(columns, names, counted)
        values = encoding.encode(columns)
        if not counted.all():
            values = np.asfortranarray(values[counted])
        self.classes_, self.encoding_, self.n_features_in_ = classes, encoding, len(columns)
        if names is not None:
            self.feature_names_in_ = np.array(names, dtype=object)
        elif hasattr(self, "feature_names_in_"):
            del self.feature_names_in_
        self._fit(
            Training(values, encoding.n_categories, labels[counted], weights[counted], len(classes))
        )
        return self

    def predict_proba(self, X: Any) -> Floats:
        """The probability of each class, in the order of `classes_`.

        Args:
            X: A table with the columns that `fit` was given.
        """
        return self._probabilities(self._encode(X))

    def predict(self, X: Any) -> NDArray[Any]:
        """The most probable class.

        Args:
            X: A table with the columns that `fit` was given.
        """
        most_probable: Ints = self.predict_proba(X).argmax(axis=1)
        return self.classes_[most_probable]

    def _encode(self, X: Any) -> Floats:
        self._require_fitted()
        columns, names = read_columns(X)
        fitted_names = list(self.encoding_.names) if hasattr(self, "feature_names_in_") else None
        if names != fitted_names or len(columns) != self.n_features_in_:
            # Slow, so called only for its standard warnings and errors.
            validate_data(self, X, reset=False, skip_check_array=True)
        return self.encoding_.encode(columns)

    def _require_fitted(self) -> None:
        if not self.__sklearn_is_fitted__():
            raise NotFittedError(f"This {type(self).__name__} is not fitted yet. Call fit first.")

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "size_")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.categorical = tags.input_tags.string = True
        return tags


def _classes_and_labels(y: Any, n_rows: int) -> tuple[NDArray[Any], Ints]:
    if not (isinstance(y, np.ndarray) and y.ndim == 1):
        y = column_or_1d(y, warn=True)
    if len(y) != n_rows:
        raise InputError(f"X has {n_rows} rows but y has {len(y)}. Give one class for each row.")
    if y.dtype.kind in "fO" and None in labels_of(y.tolist()).texts:
        raise InputError("y has missing values. Leave out the rows whose class is not known.")
    if y.dtype.kind not in "biuU":
        with np.errstate(invalid="ignore"):  # it casts infinity before refusing it
            check_classification_targets(y)
    classes = np.unique(y)
    return classes, np.searchsorted(classes, y).astype(np.int64, copy=False)


def _row_weights(sample_weight: Any, n_rows: int) -> Floats:
    if sample_weight is None:
        return np.ones(n_rows)
    weights = np.asarray(sample_weight, dtype=np.float64)
    if weights.shape != (n_rows,):
        raise InputError(
            f"sample_weight has shape {weights.shape}. Give one weight for each of {n_rows} rows."
        )
    if not np.isfinite(weights).all() or weights.min() < 0:
        raise InputError("sample_weight has negative or missing values. Give numbers from 0 up.")
    if not weights.any():
        raise InputError("Every sample_weight is zero. Give at least one row a positive weight.")
    if (weights == weights.round()).all() and weights.max() <= _LARGEST_COUNT:
        return weights
    relative: Floats = weights / weights.max()  # or their sum could overflow
    return relative / float(relative[weights > 0].mean())
