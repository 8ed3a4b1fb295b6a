"""Data sets and estimators for the tests of the engine."""

import numpy as np
import polars as pl
from reference import reference
from sklearn.base import BaseEstimator, ClassifierMixin

from heldout.records.dataset import Dataset
from heldout.records.predictions import Rows, Target


def dataset(features, y, *, group=None, weight=None, positive=1, original=None, **fields):
    """A float `y` is a numeric target."""
    if isinstance(features, np.ndarray):
        original = features if original is None else original
        features = {f"x{at}": column for at, column in enumerate(features.T)}
    frame = pl.DataFrame(features).with_columns(pl.selectors.numeric().cast(pl.Float64))
    frame = frame.fill_nan(None)
    truth = np.asarray(y)
    if truth.dtype.kind == "f":
        target = Target("y", "regression")
    else:
        classes, truth = np.unique(truth, return_inverse=True)
        names = tuple(map(str, classes))
        two = len(names) == 2
        target = Target("y", "binary" if two else "multiclass", names, positive if two else None)
    rows = Rows(truth, weight=weight, group=group, group_name=None if group is None else "patient")
    return Dataset(target, rows, frame, frame if original is None else original, **fields)


def reference_set(name, *, folds=False):
    frame = pl.read_csv(reference(f"data/{name}.csv"), infer_schema_length=None)
    y = frame[:, -1].cast(pl.Float64 if name in ("concrete", "sacramento") else pl.String)
    fold = pl.read_csv(reference(f"folds/{name}.csv"))[:, 0].to_numpy() if folds else None
    return dataset(frame[:, :-1], y.to_list(), fold=fold)


def signal(rows=120, seed=0):
    """Three numeric features, and a 0/1 target that depends on the first."""
    random = np.random.default_rng(seed)
    features = random.normal(size=(rows, 3)) * [1, 10, 0.1] + [0, 50, 0]
    return features, (features[:, 0] + random.normal(size=rows) > 0).astype(int)


def scores(predictions):
    return {name: out.scores.tolist() for name, out in predictions.test.outputs.items()}


def errors(predictions):
    return {card.model: card.error for card in predictions.models if card.error}


class Spy(ClassifierMixin, BaseEstimator):
    """Keeps what each fit was given, and predicts the first class."""

    seen = []  # noqa: RUF012

    def fit(self, X, y, sample_weight=None):
        Spy.seen.append((X, y, sample_weight))
        self.classes_ = np.unique(y)
        return self

    def predict(self, X):
        return np.repeat(self.classes_[:1], len(X))


class Witness(Spy):
    """Fails if it is asked about a unit that it was fitted on, or about the past."""

    def __init__(self, forward=False):
        self.forward = forward

    def fit(self, X, y):
        self.units_ = X[:, 0]
        return super().fit(X, y)

    def score(self, X, y):
        assert not np.isin(X[:, 0], self.units_).any()
        assert not self.forward or self.units_.max() < X[:, 0].min()
        return 0.0
