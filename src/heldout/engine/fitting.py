"""The unit of work: fit some learners on one split, and report what they predicted."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import sklearn

from heldout.common.vectors import Ints
from heldout.engine import tuning
from heldout.engine.execution.isolation import described, in_brief, listen, seed_global_generators
from heldout.engine.fit_data import FitData
from heldout.engine.learner import Learner
from heldout.engine.models import Model, fit_model
from heldout.engine.preparation import Preparation
from heldout.engine.regressions.coefficients import coefficient_margins
from heldout.learners.describe import size_of, text_of
from heldout.records.predictions import Output
from heldout.schemes.base import Split


@dataclass(frozen=True)
class FitTask:
    """Some learners on one split. The final task's models are the ones put into words."""

    index: int
    split: Split
    learners: tuple[str, ...]
    on_training: bool = False  # also predict the training rows
    final: bool = False
    level: float = 0.95  # of the intervals in those words

    def rows_by_role(self, size: int) -> dict[str, Ints]:
        split = self.split
        training = np.flatnonzero(np.bincount(split.training(size))) if self.on_training else None
        roles = {"test": split.test, "validation": split.validation, "training": training}
        return {role: rows for role, rows in roles.items() if rows is not None and len(rows)}


@dataclass(frozen=True)
class Fit:
    """What came of one learner on one split."""

    outputs: Mapping[str, Output] = field(default_factory=dict)  # by role
    seconds: float = 0.0
    size: float | None = None
    size_unit: Any = None
    text: str | None = None
    warnings: Sequence[str] = ()
    error: str | None = None


Finished = list[tuple[int, str, Fit]]  # the task's index, the learner's name, and the fit


@dataclass(frozen=True)
class Job:
    """All that the tasks of a run share."""

    table: FitData
    learners: Mapping[str, Learner]
    seed: int
    tune: bool
    in_order: bool  # the scheme follows time, and so must inner splits

    def run(self, task: FitTask) -> Finished:
        """Call this inside `isolated`."""
        preparation = Preparation(self.table, task.split.training(self.table.size))
        folds = tuning.inner_folds(preparation, self.seed, self.in_order) if self.tune else []
        roles = task.rows_by_role(self.table.size)
        finished = []
        for name in task.learners:
            learner, heard = self.learners[name], listen()
            unchecked = learner.is_stock or None  # None leaves the user's setting
            if learner.builtin is None:
                seed_global_generators(self.seed)
            try:
                with sklearn.config_context(
                    assume_finite=unchecked, skip_parameter_validation=unchecked
                ):
                    fit = self._fit(learner, preparation, folds, roles, task)
            except (Exception, SystemExit) as error:  # the other learners must finish
                if learner.builtin and isinstance(error, SystemExit):
                    raise  # the user's own handler of a signal
                fit = Fit(error=described(error))
            finished.append((task.index, name, replace(fit, warnings=tuple(dict.fromkeys(heard)))))
        return finished

    def _fit(
        self,
        learner: Learner,
        preparation: Preparation,
        folds: tuning.InnerFolds,
        roles: Mapping[str, Ints],
        task: FitTask,
    ) -> Fit:
        started = time.perf_counter()
        tuned = tuning.best_setting(learner, folds, self.seed)
        model = fit_model(learner, preparation, seed=self.seed, in_order=self.in_order, tuned=tuned)
        seconds = time.perf_counter() - started
        outputs = self.outputs(model, roles)
        text = self._text(model, tuned, task.level) if task.final else None
        return Fit(outputs, seconds, *size_of(model.estimator), text)

    def outputs(self, model: Model, roles: Mapping[str, Ints]) -> dict[str, Output]:
        return {
            role: model.output(rows)
            for role, rows in roles.items()
            if role != "training" or model.learner.scored_on_training
        }

    def _text(self, model: Model, tuned: Mapping[str, Any], level: float) -> str | None:
        terms = model.preparation.terms(model.learner.form)
        try:
            margins = coefficient_margins(model, level)
            text = text_of(model.estimator, terms, self.table.target, model.labels, margins)
        except (AttributeError, LookupError, TypeError, ValueError) as error:
            # An estimator may only resemble a kind that can be read. Its predictions still count.
            text = f"This model could not be put into words: {in_brief(error)}"
        picked = [
            f"Tuning picked {name}={value if isinstance(value, str) else format(value, '.3g')}."
            for name, value in tuned.items()
        ]
        return "\n".join(filter(None, [text, *picked])) or None
