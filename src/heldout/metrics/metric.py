"""A declared metric as one run uses it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal, TypeAlias

from heldout.common.vectors import Array
from heldout.metrics.declaration import (
    Classic,
    Declaration,
    Direction,
    IntervalRule,
    Needs,
    Pooling,
)
from heldout.records.results import MetricInfo
from heldout.tallies.ledger import Ledger
from heldout.tallies.restating import restated_ledger

Average: TypeAlias = Literal["macro", "weighted"]
AVERAGES: tuple[Average, ...] = ("macro", "weighted")


@dataclass(frozen=True, eq=False)
class Metric:
    """The fields are the run's state. A trait that they can change is read here, not `declared`."""

    declared: Declaration
    given: Mapping[str, Any] = field(default_factory=dict)  # the settings that were asked for
    average: Average | None = None
    of_many_classes: bool = False
    picks_threshold: bool = False  # a rule picked the threshold on other parts of the same rows
    prevalence: float | None = None  # of the population that it is restated for
    pooled_by: Pooling | None = None  # in place of the declared pooling
    better: Direction | None = None  # in place of the declared direction
    within: tuple[float, float] | None = None  # in place of the declared range
    in_pairs: bool = True  # every two models are compared in it

    def formula(self, tally: Any) -> Array:
        if self.prevalence is not None and self.needs == "labels":  # others' ledgers reweight
            tally = tally.at_prevalence(self.prevalence)
        return self.declared.function(tally, **self.settings)

    @cached_property
    def settings(self) -> Mapping[str, Any]:
        return {**self.declared.defaults, **self.given}

    @cached_property
    def name(self) -> str:
        """As results hold it: `fbeta_macro(beta=2)`."""
        stem = self.declared.name + (f"_{self.average}" if self.average else "")
        keys = (key for key in self.declared.defaults if key in self.given)
        written = ", ".join(f"{key}={str(self.given[key]).removesuffix('.0')}" for key in keys)
        return f"{stem}({written})" if written else stem

    @property
    def label(self) -> str:
        switches = "".join(f", {key}d" for key, value in self.settings.items() if value is True)
        label = self.declared.label.format(**self.settings) + switches
        return f"{self.average} {label}" if self.average else label

    @property
    def needs(self) -> Needs:
        return self.declared.needs

    @property
    def direction(self) -> Direction | None:
        return self.better or self.declared.direction

    @property
    def sign(self) -> int:
        """Times a change in the metric, it is above zero for the better."""
        return -1 if self.direction == "lower" else 1

    @property
    def per_class(self) -> bool:
        """With more than two classes, it has a value for each."""
        return self.declared.two_class and not self.average

    @property
    def averages(self) -> list["Metric"]:
        """Over the classes, if it has a value for each."""
        return [replace(self, average=each) for each in AVERAGES] if self.per_class else []

    @cached_property
    def unaveraged(self) -> "Metric":
        """The metric that an averaged one is the average of."""
        return replace(self, average=None)

    @cached_property
    def limits(self) -> tuple[float, float]:
        """The lowest and the highest value. Settings that make no sense are refused here."""
        declared = self.declared
        if self.within:
            return self.within
        if declared.limits:
            return declared.limits(**self.settings)
        return declared.low, (self.of_many_classes and declared.many_class_high) or declared.high

    @property
    def low(self) -> float:
        return self.limits[0]

    @property
    def high(self) -> float:
        return self.limits[1]

    @property
    def pooling(self) -> Pooling:
        return self.pooled_by or self.declared.pooling

    @property
    def ledger(self) -> type[Ledger]:
        ledger: type = self.declared.ledger
        if self.prevalence is None or self.needs == "labels":
            return ledger
        return restated_ledger(ledger, self.prevalence)

    @property
    def rule(self) -> IntervalRule:
        """A restated share is no longer a count out of a count, so it takes another rule."""
        if self.prevalence is None or self.needs != "labels":
            return self.declared.rule
        if self.declared.of_truth:
            return "known"
        if self.low < 0:
            return "padded"
        return "padded_logit" if self.high == 1 else "padded_log"

    @property
    def classic(self) -> Classic | None:
        return self.declared.classic if self.prevalence is None and not self.average else None

    @property
    def undefined(self) -> str:
        return "a class is absent, or " * (self.prevalence is not None) + self.declared.undefined

    @property
    def info(self) -> MetricInfo:
        """What a report knows of it."""
        declared = self.declared
        return MetricInfo(
            self.label,
            declared.explanation,
            self.direction,
            self.low,
            self.high,
            topic=(self.average and declared.topic_of_averages) or declared.topic,
            averaged=self.average is not None,
            graded=declared.graded and not self.average,
        )
