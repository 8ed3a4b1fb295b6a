"""Three or more classes."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from heldout.common.errors import InputError
from heldout.common.labels import MOST_CLASSES_IN_FULL
from heldout.common.vectors import Array, Floats
from heldout.metrics import registry
from heldout.metrics.metric import Metric
from heldout.outcomes.categorical import Categorical
from heldout.outcomes.learning import ManyClasses
from heldout.records.predictions import Output

_MAIN_OF_A_CLASS = ("sensitivity", "specificity", "precision", "f1", "auc", "average_precision")


class Multiclass(Categorical):
    task = "multiclass"
    ranking_metrics = (registry.ACCURACY,)
    headline_metrics = ("accuracy", "balanced_accuracy", "kappa", "f1_macro", "auc_hand_till")
    yardsticks = (registry.ACCURACY,)
    curves = ("roc", "precision_recall", "gains", "calibration")
    takes_threshold = False
    takes_prevalence = False
    class_by_class = True

    @property
    def learning(self) -> ManyClasses:
        return ManyClasses(self.target)

    @property
    def saved_scores(self) -> list[str]:
        return [f"score_{label}" for label in self.target.classes]

    def _predicted_classes(self, output: Output, threshold: Floats | float | None) -> Array | None:
        if output.labels is not None or output.scores is None:
            return output.labels
        return np.asarray(output.scores.argmax(1))

    def default_metrics(self) -> list[Metric]:
        in_full = len(self.target.classes) <= MOST_CLASSES_IN_FULL
        return [
            metric
            for metric in super().default_metrics()
            if not metric.declared.of_one_risk
            if in_full or not metric.per_class or metric.name in _MAIN_OF_A_CLASS
        ]

    def check_metric(self, metric: Metric) -> None:
        super().check_metric(metric)
        fewest = metric.declared.fewest_classes
        if fewest and len(self.target.classes) < fewest(**metric.settings):
            setting = ", ".join(f"{key}={value:g}" for key, value in metric.settings.items())
            raise InputError(
                f"With {self.read_as}, {metric.declared.name} at {setting} is perfect for every "
                f"model. Lower that setting, as in --metric '{metric.declared.name}(k=2)'."
            )

    def reported(self, metric: Metric) -> list[Metric]:
        """A two-class metric brings its averages."""
        metric = replace(metric, of_many_classes=True)
        return [metric, *metric.averages]

    def in_brief(self, shares: Sequence[str]) -> str:
        return self.read_as

    def in_methods(self, shares: Sequence[str]) -> str:
        return f"had {self.read_as}"
