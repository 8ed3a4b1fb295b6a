"""Two classes, of which one is positive."""

from collections.abc import Sequence
from dataclasses import replace
from typing import ClassVar

import numpy as np

from heldout.common.errors import InputError
from heldout.common.phrases import repeated_option
from heldout.common.vectors import Array, Floats
from heldout.metrics import registry
from heldout.metrics.asking import as_scorer, costs_of_rules
from heldout.metrics.metric import Metric
from heldout.outcomes.categorical import Categorical
from heldout.outcomes.learning import TwoClasses
from heldout.records.curves import CurveKind
from heldout.records.predictions import Output, Rows
from heldout.records.results import Results, Task
from heldout.tallies.confusion import DEFAULT_THRESHOLD, at_or_above

_RARE = 0.05  # of the rows


class Binary(Categorical):
    task: ClassVar[Task] = "binary"
    ranking_metrics: tuple[Metric, ...] = (registry.AUC, registry.ACCURACY, registry.find("brier"))
    headline_metrics = (
        "auc",
        "accuracy",
        "sensitivity",
        "specificity",
        "precision",
        "average_precision",
    )
    yardsticks = (registry.AUC, registry.ACCURACY)
    curves: tuple[CurveKind, ...] = (
        "roc",
        "precision_recall",
        "gains",
        "calibration",
        "decision",
        "scores",
    )
    takes_threshold = True
    takes_prevalence = True
    has_one_risk = True

    @property
    def learning(self) -> TwoClasses:
        return TwoClasses(self.target)

    def as_tallied(self, rows: Rows) -> Rows:
        return replace(rows, truth=self._positive_as_one(rows.truth))

    def events(self, rows: Rows) -> Array:
        return self.as_tallied(rows).truth

    def in_listed_order(self, counts: Floats) -> Floats:
        return np.flip(counts) if self.target.positive == 0 else counts

    def _positive_as_one(self, codes: Array) -> Array:
        if self.target.positive == 1 and codes.dtype == np.int8:
            return codes
        return np.equal(codes, self._positive).view(np.int8)

    @property
    def _positive(self) -> int:
        assert self.target.positive is not None
        return self.target.positive

    def _predicted_classes(self, output: Output, threshold: Floats | float | None) -> Array | None:
        if output.scores is not None and threshold is not None:
            return at_or_above(output.scores, threshold)
        if output.labels is not None:
            return self._positive_as_one(output.labels)
        if output.scores is not None and output.is_probability:
            return at_or_above(output.scores, DEFAULT_THRESHOLD)
        return None

    def default_metrics(self) -> list[Metric]:
        return [metric for metric in super().default_metrics() if not metric.declared.many_class]

    def headline(self, usual: Sequence[str], results: Results) -> Sequence[str]:
        """The cost that a rule makes least leads. With rare positives, accuracy says little."""
        counts = results.class_counts
        share = results.procedure.prevalence or counts[self._positive] / sum(counts)
        if (
            share < _RARE
            and "average_precision" in usual
            and "average_precision" in results.metrics
        ):
            usual = [usual[0], "average_precision", *(name for name in usual if name != "accuracy")]
        costs = (metric.name for metric in costs_of_rules(results.settings))
        return list(dict.fromkeys([*costs, *usual]))

    def computed_as(self, metric: Metric) -> Metric:
        """Built-in averages are of more classes, but scikit-learn's `f1_macro` is of two too."""
        return (as_scorer(metric) if metric.average else None) or metric

    def check_metric(self, metric: Metric) -> None:
        super().check_metric(metric)
        if self.computed_as(metric).average:
            raise InputError(
                f"{metric.name} averages over more than two classes, and {self.target.name!r} has "
                f"two. Ask for {metric.unaveraged.name} or balanced_accuracy."
            )
        if twin := metric.declared.two_class_twin:
            raise InputError(
                f"With two classes, {metric.name} is the {registry.find(twin).label}. "
                f"Ask for --metric {twin}."
            )

    def if_backwards(self, model: str) -> str:
        return (
            f"If it is lower in positives, add {repeated_option('--lower', [model])}. Change "
            "--positive only if that is the wrong class: it swaps sensitivity with specificity."
        )

    def in_brief(self, shares: Sequence[str]) -> str:
        positive, negative = (self.target.classes[c] for c in (self._positive, 1 - self._positive))
        role = "" if positive == "positive" else "positive, "
        return f"{positive} ({role}{shares[self._positive]}) against {negative}"

    def in_methods(self, shares: Sequence[str]) -> str:
        positive = self.target.classes[self._positive]
        return f"was {positive} (the positive class) in {shares[self._positive]}"
