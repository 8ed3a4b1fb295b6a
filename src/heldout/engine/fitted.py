"""A run's model with its preparation, as a scikit-learn estimator that takes the raw table."""

import copy
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any, Self

import numpy as np
import polars as pl
import sklearn
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted, column_or_1d

from heldout.common.specs import parse_spec
from heldout.common.vectors import Array, Floats, Ints, check_paired, codes_of
from heldout.engine import tuning
from heldout.engine.benches import by_set
from heldout.engine.estimators.anatomy import deep_copy, seeded_copy
from heldout.engine.estimators.passing import for_pipelines
from heldout.engine.execution.isolation import isolated, seed_global_generators
from heldout.engine.fit_data import FitData
from heldout.engine.learner import Learner, make_learner
from heldout.engine.lineup import line_up, model_on
from heldout.engine.models import Model, fit_model
from heldout.engine.preparation import Preparation
from heldout.learners.catalogue import BUILTINS
from heldout.outcomes import outcome_of
from heldout.outcomes.learning.base import EstimatorType
from heldout.outcomes.learning.labelling import own_labels
from heldout.records.dataset import Dataset
from heldout.records.predictions import Target


class FittedModel(BaseEstimator):
    """`learner` is a built-in's name, an import path or an estimator, and `estimator_` its fit.

    `columns` reads a table as the run did. Fitting again learns the preparation and any tuning
    anew, on the same columns.
    """

    def __init__(
        self, learner: Any, columns: Any, target: Target, tune: bool = False, seed: int = 0
    ) -> None:
        self.learner = learner
        self.columns = columns
        self.target = target
        self.tune = tune
        self.seed = seed

    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Self:
        """`groups` are kept apart in any inner splits."""
        features = self.columns.features(X, {})
        original = features if _is_builtin(self.learner) else self.columns.original(X, {})
        given = {"y": y, "sample_weight": sample_weight, "groups": groups}
        check_paired(
            {"X": range(original.shape[0])} | {k: v for k, v in given.items() if v is not None}
        )
        target, known, labels = outcome_of(self.target).learning.from_given(column_or_1d(y))
        rows = replace(
            known,
            weight=None if sample_weight is None else np.asarray(sample_weight, dtype=float),
            group=None if groups is None else codes_of(groups),
        )
        return self._fit(Dataset(target, rows, features, original, labels=labels), in_order=False)

    def __sklearn_clone__(self) -> Self:
        return type(self)(**deep_copy(self.get_params(deep=False)))

    def _fit(self, dataset: Dataset, *, in_order: bool) -> Self:
        table = FitData.of(dataset)
        learner = make_learner("the model", self.learner, table, self.seed)
        # This gives a pipeline the steps that it was given in the run.
        as_read = {"withheld": self.columns.withheld, "reader": self.columns}
        for_pipelines(replace(dataset, raw=(), layout=(), **as_read), [learner])
        # Any column may have gaps in new rows, so every median is learnt.
        table = replace(table, has_gaps=np.ones_like(table.has_gaps))
        preparation = Preparation(table, np.arange(table.size - dataset.external_rows))
        try:
            model = self._fit_model(learner, preparation, in_order)
        except Exception as error:
            labelling = table.learning.second_labelling
            if learner.builtin or labelling is None:
                raise
            try:  # as in the run, it may take only the labels 0, 1, 2...
                numbered = replace(learner, labelling=labelling)
                model = self._fit_model(numbered, preparation, in_order)
            except Exception:
                raise error from None
        self.estimator_, self._config = model.estimator, sklearn.get_config()
        self._model = replace(model, preparation=preparation.without_rows())
        return self

    def _fit_model(self, learner: Learner, preparation: Preparation, in_order: bool) -> Model:
        with isolated():
            seed_global_generators(self.seed)
            folds = tuning.inner_folds(preparation, self.seed, in_order) if self.tune else []
            tuned = tuning.best_setting(learner, folds, self.seed)
            return fit_model(learner, preparation, seed=self.seed, in_order=in_order, tuned=tuned)

    def _apply(self, method: Callable[[Model, Ints], Any], data: Any) -> Any:
        check_is_fitted(self, "estimator_")
        preparation = self._model.preparation
        levels = {category.name: category.levels for category in preparation.table.categories}
        if self._model.learner.form == "pairwise":
            table, size = replace(preparation.table, original=np.asarray(data)), len(data)
        elif self._model.learner.form == "original":
            original = self.columns.original(data, levels)
            table, size = replace(preparation.table, original=original), original.shape[0]
        else:
            table = preparation.table.with_rows(self.columns.features(data, levels))
            size = len(table.numbers)
        with sklearn.config_context(**self._config):
            return method(replace(self._model, preparation=preparation.on(table)), np.arange(size))

    def _predicted(self, data: Any) -> Array:
        output = self._apply(Model.output, data)
        return self._model.preparation.table.learning.predicted(output)


class FittedRegressor(RegressorMixin, FittedModel):
    def predict(self, X: Any) -> Floats:
        return self._predicted(X)


class FittedSurvival(FittedModel):
    """`y` is a structured array of two fields: whether the event ended the follow-up, and when."""

    def predict(self, X: Any) -> Floats:
        """The risk by the horizon or, from a model that gives none, a score that rises with it."""
        output = self._apply(Model.output, X)
        positive = output.labels == self.target.positive
        return np.asarray(positive * 1.0 if output.scores is None else output.scores)


def _offers(method: str) -> Callable[["FittedClassifier"], bool]:
    def check(model: "FittedClassifier") -> bool:
        inner = getattr(model, "estimator_", model.learner)
        return isinstance(inner, str) or hasattr(inner, method)

    return check


class FittedClassifier(ClassifierMixin, FittedModel):
    """`classes_` holds the user's labels, sorted, and the columns of scores follow it."""

    def predict(self, X: Any) -> Array:
        codes = self._predicted(X)
        return np.asarray(self._labels[codes])

    @available_if(_offers("predict_proba"))  # type: ignore[untyped-decorator]
    def predict_proba(self, X: Any) -> Floats:
        return np.asarray(self._apply(Model.probabilities, X)[:, np.argsort(self._labels)])

    @available_if(_offers("decision_function"))  # type: ignore[untyped-decorator]
    def decision_function(self, X: Any) -> Floats:
        margins = self._apply(Model.margins, X)
        if margins is None:
            raise ValueError("The model has no margin for each class: its training rows lack one.")
        margins = margins[:, np.argsort(self._labels)]
        return np.asarray(margins[:, 1] if len(self._labels) == 2 else margins)

    def _fit(self, dataset: Dataset, *, in_order: bool) -> Self:
        super()._fit(dataset, in_order=in_order)
        self._labels = np.array(dataset.labels or own_labels(dataset.target.classes))
        self.classes_ = np.sort(self._labels)
        return self


_MODELS: Mapping[EstimatorType, type[FittedModel]] = {
    "classifier": FittedClassifier,
    "regressor": FittedRegressor,
    "risk model": FittedSurvival,
}


class FinalModels:
    """Fits a run's model again on request, from copies that the user's later changes miss."""

    def __init__(
        self,
        dataset: Dataset,
        learners: Mapping[str, Any] | None,
        *,
        seed: int,
        tune: bool,
        in_order: bool,
    ) -> None:
        self._learners = {
            name: wanted if isinstance(wanted, str) else seeded_copy(wanted, seed)
            for name, wanted in (learners or {}).items()
        }
        self._datasets = {name: self._copied(part) for name, part in by_set(dataset).items()}
        self._seed, self._tune, self._in_order = seed, tune, in_order
        self._config = sklearn.get_config()

    def _copied(self, dataset: Dataset) -> Dataset:
        features = dataset.features.select(pl.all().gather(np.arange(len(dataset.features))))
        original = None if all(map(_is_builtin, self._learners.values())) else dataset.original
        return copy.deepcopy(replace(dataset, features=features, original=original))

    def __call__(self, name: str) -> FittedModel:
        key, dataset = next(
            (key, dataset)
            for key in (*self._learners, *BUILTINS)
            for feature_set, dataset in self._datasets.items()
            if model_on(key, feature_set) == name
        )
        learner = deep_copy(self._learners.get(key, key))
        dataset = dataset if _is_builtin(learner) else self._as_in_the_run(dataset)
        kind = _MODELS[outcome_of(dataset.target).learning.estimator_type]
        model = kind(learner, dataset.reader, dataset.target, self._tune, self._seed)
        with sklearn.config_context(**self._config):
            return model._fit(dataset, in_order=self._in_order)

    def _as_in_the_run(self, dataset: Dataset) -> Dataset:
        """Which dates and text reached the pipelines depended on all the learners."""
        lineup, _ = line_up(self._learners, FitData.of(dataset), self._seed)
        narrowed = for_pipelines(dataset, lineup)
        withheld = {raw.name for raw in dataset.raw} - {raw.name for raw in narrowed.raw}
        return replace(narrowed, reader=dataset.reader.without(withheld))


def _is_builtin(learner: Any) -> bool:
    return isinstance(learner, str) and parse_spec(learner)[0] in BUILTINS
