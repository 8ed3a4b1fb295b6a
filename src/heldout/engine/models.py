"""Fitting one learner on one set of training rows, and asking the model for predictions."""

import copy
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pkgutil import resolve_name
from typing import Any

import numpy as np
from scipy.sparse import issparse
from sklearn.pipeline import Pipeline

from heldout.common.vectors import Array, Floats, Ints
from heldout.engine.estimators.anatomy import deep_copy, is_estimator, is_frozen, is_search
from heldout.engine.estimators.nesting import nest
from heldout.engine.estimators.risks import risks_at
from heldout.engine.estimators.routing import fit
from heldout.engine.learner import Learner
from heldout.engine.preparation import Preparation
from heldout.learners.catalogue import BUILTINS, Training
from heldout.outcomes.learning.labelling import codes_from
from heldout.records.predictions import BASELINE, Output


@dataclass(frozen=True)
class Model:
    """A fitted estimator. `labels` holds what it calls each class, if it has any."""

    learner: Learner
    estimator: Any
    preparation: Preparation
    labels: Array
    taught: Array  # the labels that its training rows held
    adapter: Any = None

    def output(self, rows: Ints) -> Output:
        return self.preparation.table.learning.output(self, rows)

    @property
    def picks_likeliest(self) -> bool:
        return self.learner.is_stock

    def offers(self, method: str) -> bool:
        return hasattr(self.estimator, method)

    def numbers(self, rows: Ints) -> Floats:
        return _finite(self._ask("predict", rows), len(rows)).reshape(len(rows))

    def codes(self, rows: Ints) -> Ints:
        return codes_from(self._ask("predict", rows), self.labels).reshape(len(rows))

    def risks(self, rows: Ints, horizon: float) -> tuple[Floats, bool]:
        """Scores that rise with the risk by the horizon, and whether they are that risk."""
        scores, are_risks = risks_at(self.estimator, self._columns(rows), horizon)
        return _finite(scores, len(rows)).reshape(len(rows)), are_risks

    def _columns(self, rows: Ints) -> Any:
        columns = self.preparation.columns(self.learner.form, rows)
        return columns if self.adapter is None else self.adapter.transform(columns)

    def _ask(self, method: str, rows: Ints) -> Any:
        return getattr(self.estimator, method)(self._columns(rows))

    def _known_classes(self) -> Ints:
        known = getattr(self.estimator, "classes_", None)
        return codes_from(self.taught if known is None else known, self.labels)

    def probabilities(self, rows: Ints) -> Floats:
        given = _finite(self._ask("predict_proba", rows), len(rows))
        if given.min() < -1e-6 or np.abs(given.sum(axis=1) - 1).max() > 1e-3:
            raise ValueError("its probabilities are negative or do not sum to 1")
        scores = np.zeros((len(rows), len(self.labels)))
        scores[:, self._known_classes()] = given.clip(0, 1)
        return scores

    def margins(self, rows: Ints) -> Floats | None:
        """None unless there is one for every class: a margin has no value that means never."""
        with _margins_by_class(self.estimator):
            given = _finite(self._ask("decision_function", rows), len(rows))
        known = self._known_classes()
        if given.shape[1] == 1:
            given = np.hstack([-given, given])
        complete = given.shape[1] == len(known) == len(self.labels)
        return given[:, np.argsort(known)] if complete else None


def training_facts(
    learner: Learner, preparation: Preparation, train: Ints, width: int = 0
) -> Training:
    table = preparation.table
    weight = None if table.weight is None else table.weight[train]
    if weight is not None and learner.builtin:
        weight = weight / weight.mean()  # or their unit would set the strength of a penalty
    numeric = preparation.numeric_width(learner.form)
    return Training(table.observed[train], weight, numeric, width, learner.settings)


def fit_model(
    learner: Learner,
    preparation: Preparation,
    *,
    seed: int,
    in_order: bool,
    tuned: Mapping[str, Any],
) -> Model:
    table, train = preparation.table, preparation.train
    if learner.builtin and BUILTINS[learner.builtin].shuffled:
        train = np.random.default_rng(seed).permutation(train)
    known = table.known(train)
    kept = table.learning.taught_rows(learner.estimator, known)
    taught = train if kept is None else train[kept]
    columns = preparation.columns(learner.form, taught)
    training = training_facts(learner, preparation, train, columns.shape[1])
    weight_argument, adapter, routed = learner.weight_argument, copy.copy(learner.adapter), False
    if learner.builtin is None:
        estimator = deep_copy(learner.estimator)
        routed = nest(estimator, table, taught, in_order, seed)
        columns = columns if adapter is None else adapter.fit_transform(columns)
    elif learner.form != "nothing" and not (
        training.width and table.learning.can_learn_from(known)
    ):
        # One class, or no column that varies: all there is to learn is what the baseline learns.
        estimator = resolve_name(str(table.learning.estimator_path(BUILTINS[BASELINE])))()
        learner, weight_argument = replace(learner, form="nothing"), "sample_weight"
        columns = preparation.columns(learner.form, taught)
    elif issparse(columns) and (make := BUILTINS[str(learner.builtin)].when_sparse):
        estimator = make(training, preparation.level_widths(learner.form))
    else:
        estimator = _configured(learner, training, tuned)
    known = replace(known, weight=training.weight)
    lesson = table.learning.lesson(estimator, known, learner.labelling)
    fit(estimator, columns, lesson.y, lesson.weight, weight_argument, with_positions=routed)
    if is_search(estimator) and np.isnan(getattr(estimator, "best_score_", 0.0)):
        raise ValueError("its search could not score any of the candidates")
    return Model(learner, estimator, preparation, lesson.labels, lesson.taught, adapter)


def _configured(learner: Learner, training: Training, tuned: Mapping[str, Any]) -> Any:
    defaults = BUILTINS[str(learner.builtin)].defaults(training)
    return copy.copy(learner.estimator).set_params(**{**defaults, **learner.settings, **tuned})


@contextmanager
def _margins_by_class(estimator: Any) -> Iterator[None]:
    """With three classes, a margin for each pair of them would pass for one for each class."""
    paired = [
        part
        for part in _speaking_for(estimator)
        if part.get_params(deep=False).get("decision_function_shape") == "ovo"
    ]
    for part in paired:
        part.set_params(decision_function_shape="ovr")
    try:
        yield
    finally:
        for part in paired:
            part.set_params(decision_function_shape="ovo")


def _speaking_for(fitted: Any) -> Iterator[Any]:
    """A fitted estimator, and the fitted parts whose output becomes its own."""
    if is_frozen(fitted):
        inner = [fitted.estimator]
    elif isinstance(fitted, Pipeline):
        inner = [fitted.steps[-1][1]]
    elif hasattr(fitted, "final_estimator_"):
        inner = [fitted.final_estimator_]
    else:
        inner = [getattr(fitted, name, None) for name in ("best_estimator_", "estimator_")]
        inner += list(getattr(fitted, "estimators_", ()))
    if is_estimator(fitted) and not is_frozen(fitted):
        yield fitted
    for part in filter(is_estimator, inner):
        yield from _speaking_for(part)


def _finite(output: Any, rows: int) -> Floats:
    values = np.asarray(output, dtype=np.float64)
    if len(values) != rows:
        raise ValueError(f"it gave {len(values):,} predictions for {rows:,} rows")
    if not np.isfinite(values).all():
        raise ValueError("some of its predictions are missing or infinite")
    return values.reshape(rows, -1)
