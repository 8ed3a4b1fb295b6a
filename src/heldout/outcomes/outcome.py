"""What every kind of outcome must answer."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import ClassVar, TypeAlias

import numpy as np
import polars as pl

from heldout.common.errors import InputError
from heldout.common.vectors import Array, Floats, Ints
from heldout.metrics import registry
from heldout.metrics.declaration import Needs
from heldout.metrics.metric import Metric
from heldout.outcomes.learning import Learning
from heldout.outcomes.observed import Observed
from heldout.records.curves import CurveKind
from heldout.records.predictions import Output, Rows, Target
from heldout.records.results import Followed, Results, Task

Forecasts: TypeAlias = Mapping[Needs, Array]

_TRUTH_QUANTILES = 32


class Outcome(ABC):
    task: ClassVar[Task]

    def __init__(self, target: Target) -> None:
        self.target = target

    # Before the analysis: splitting, fitting and saving.

    @abstractmethod
    def observed(self, truth: Array) -> Observed:
        """Some of `Rows.truth`, as splits and the checks on the data need it."""

    @property
    @abstractmethod
    def learning(self) -> Learning:
        """How estimators are chosen, fitted and asked."""

    @property
    @abstractmethod
    def saved_truth(self) -> dict[str, pl.DataType]:
        """The fields of `Rows` that make up the truth, and their types in a saved run."""

    @property
    def saved_scores(self) -> list[str]:
        """The columns that hold `Output.scores` in a saved run."""
        return ["score"]

    # What the analysis and the report ask. A class attribute can answer an abstract property.

    @property
    @abstractmethod
    def offers(self) -> tuple[Needs, ...]:
        """What `forecasts` can hold. The metrics that need one of these apply."""

    @property
    @abstractmethod
    def ranking_metrics(self) -> tuple[Metric, ...]:
        """The first of these that can rank the models does, unless the user names another."""

    @property
    @abstractmethod
    def headline_metrics(self) -> tuple[str, ...]:
        """The names of those that a short table shows, as far as there is room."""

    @property
    @abstractmethod
    def yardsticks(self) -> tuple[Metric, ...]:
        """The first that is defined judges overfitting. Each declares `chance`; 1 is perfect."""

    @property
    @abstractmethod
    def curves(self) -> tuple[CurveKind, ...]:
        """The curves that apply, where a model's output allows them. Figures follow from them."""

    @property
    @abstractmethod
    def takes_threshold(self) -> bool:
        """Whether a cut turns scores into decisions, so that `--threshold` and the slider apply."""

    @property
    @abstractmethod
    def takes_prevalence(self) -> bool:
        """Whether figures can be restated for another share of positives."""

    @property
    def has_one_risk(self) -> bool:
        """Whether one number a row, the risk of the positive class, is all a model has to say."""
        return False

    @property
    def class_by_class(self) -> bool:
        """Whether two-class metrics and curves are given for each class against the rest."""
        return False

    def as_tallied(self, rows: Rows) -> Rows:
        """The rows with the truth and the weights that the ledgers are to see."""
        return rows

    def events(self, rows: Rows) -> Array | None:
        """1 for each row that had the event, where the outcome is one."""
        return None

    def followed(self, rows: Rows) -> Followed | None:
        """What had become of the rows at the horizon, if there is one."""
        return None

    def class_counts(self, truth: Array, copies: Array | None) -> tuple[float, ...]:
        """How many of these tallied truths are of each of the target's classes."""
        return ()

    def typical_truths(self, truth: Array) -> tuple[Array, Ints]:
        """A few values that can stand for these tallied truths, and which stands for each."""
        marks = np.quantile(truth, np.linspace(0, 1, 2 * _TRUTH_QUANTILES + 1))
        return marks[1::2], np.searchsorted(marks[2:-1:2], truth)

    def in_listed_order(self, counts: Floats) -> Floats:
        """Counts with tallied classes along each axis, in the order of the target's classes."""
        return counts

    @property
    def tallied_order(self) -> list[int]:
        """The place among the target's classes of each tallied code."""
        return [int(at) for at in self.in_listed_order(np.arange(len(self.target.classes)) * 1.0)]

    @abstractmethod
    def forecasts(self, output: Output, threshold: Floats | float | None) -> Forecasts:
        """What a model's output offers to metrics. A threshold is for all entries, or for each."""

    def side_by_side(self, forecasts: dict[str, Forecasts]) -> dict[str, Forecasts]:
        """Every model's forecasts, with any that depend on what the other models said."""
        return forecasts

    def adapted(self, metric: Metric, forecasts: Mapping[str, Forecasts]) -> Metric:
        """The metric, with whatever it leaves to the models' forecasts to settle."""
        return metric

    def adds_nothing(self, metric: Metric, forecasts: Mapping[str, Forecasts]) -> bool:
        """Whether a default metric would only restate another, given these forecasts."""
        return False

    def default_metrics(self) -> list[Metric]:
        """Those that are reported when none is named, where some model offers what they need."""
        usual = (each for each in registry.DECLARED if not each.on_request)
        return [Metric(each) for each in usual if each.needs in self.offers]

    def computed_as(self, metric: Metric) -> Metric:
        """The metric that was asked for, or one that stands in for it under the same name."""
        return metric

    def needed_by(self, metric: Metric) -> Needs:
        """Which of a model's forecasts the metric is to be given."""
        return metric.needs

    def headline(self, usual: Sequence[str], results: Results) -> Sequence[str]:
        """The usual metrics of a short table, as they suit this run."""
        return usual

    def check_metric(self, metric: Metric) -> None:
        if self.needed_by(metric) not in self.offers:
            raise InputError(
                f"The metric {metric.name} does not apply to {self.target.name!r}, which is read "
                f"as {self.read_as}. Choose another --metric, or set --task."
            )

    def needs_two_classes(self, option: str) -> InputError:
        """The refusal of an option that this outcome does not take."""
        return InputError(
            f"{option} needs two classes, but {self.target.name!r} is read as {self.read_as}. "
            "Leave it out."
        )

    def reported(self, metric: Metric) -> list[Metric]:
        """The metric as it is here, and any that it brings with it."""
        return [metric]

    def has_one_value(self, metric: Metric) -> bool:
        """Whether it gives a model one overall value, by which to rank and compare."""
        return not (self.class_by_class and metric.per_class)

    @property
    def has_complements(self) -> bool:
        """Whether a probability that falls with the truth is one minus the risk, and no marker."""
        return False

    def if_backwards(self, model: str) -> str | None:
        """What to do about scores that fall as the truth rises, if `--lower` can turn them."""
        return None

    @property
    @abstractmethod
    def read_as(self) -> str:
        """Ends "the target is read as"."""

    @abstractmethod
    def in_brief(self, shares: Sequence[str]) -> str:
        """For a report's header. `shares` holds each class's share of the rows, as text."""

    @abstractmethod
    def in_methods(self, shares: Sequence[str]) -> str:
        """Ends a paper's sentence that starts "The outcome"."""
