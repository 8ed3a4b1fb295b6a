"""Plain records of what an evaluation found. An undefined number is NaN, with a note."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from itertools import takewhile
from math import nan
from typing import Literal, TypeAlias

from heldout.records.curves import Curve, Numbers, OperatingPoints
from heldout.records.diagnosis import Diagnosis
from heldout.records.drift import Drift, SplitFigure
from heldout.records.options.settings import IntervalKind as IntervalKind
from heldout.records.options.settings import Settings as Settings

Task: TypeAlias = Literal["binary", "multiclass", "regression", "values", "survival"]
Judgement: TypeAlias = Literal["better", "worse", "undecided"]
Reading: TypeAlias = Literal[
    "very good", "reasonable", "poor", "chance-level", "worse than chance",
    "not clearly different from chance",
]  # fmt: skip


@dataclass(frozen=True, slots=True)
class Estimate:
    """A metric of one model, with its interval.

    Attributes:
        model: The model's name.
        metric: The metric's name.
        value: NaN where it is undefined.
        low: The interval's lower end, or NaN where there is no interval.
        high: Its upper end.
        method: How the interval was made, in words fit for a paper.
        note: Why the value or the interval is missing, or what to bear in mind.
        class_: The class that it is about, or None overall.
        segment: The segment that it is about, or None overall.
        approximate: Whether the interval may not hold its level here. The note says why.
        known: Whether no sample could give another value, so that it has no interval.
    """

    model: str
    metric: str
    value: float
    low: float = nan
    high: float = nan
    method: str | None = None
    note: str | None = None
    class_: str | None = None
    segment: str | None = None
    approximate: bool = False
    known: bool = False


def without_segments(estimates: Iterable[Estimate]) -> tuple[Estimate, ...]:
    """They come first, so a million others need not be read."""
    return tuple(takewhile(lambda estimate: estimate.segment is None, estimates))


@dataclass(frozen=True)
class Difference:
    """One model's metric minus another's, on the same rows.

    Attributes:
        model: The model that the verdict is about.
        versus: The model that is subtracted.
        metric: The metric's name.
        value: `model` minus `versus`, whichever way the metric is better.
        low: The interval's lower end. It does not allow for the number of pairs.
        high: Its upper end.
        p: The p-value of this pair alone.
        p_adjusted: The same, allowing for the number of pairs (Holm) and of segments.
        test: The test's name, in words fit for a paper.
        verdict: "better", "worse" or "undecided", by `p_adjusted`. Undecided does not mean equal.
        note: Why a figure is missing, or what to bear in mind.
        segment: The segment that it is about, or None overall.
    """

    model: str
    versus: str
    metric: str
    value: float
    low: float = nan
    high: float = nan
    p: float = nan
    p_adjusted: float = nan
    test: str | None = None
    verdict: Judgement = "undecided"
    note: str | None = None
    segment: str | None = None

    def reversed(self) -> "Difference":
        """The same comparison, seen from the other model."""
        opposite: dict[Judgement, Judgement] = {"better": "worse", "worse": "better"}
        return replace(
            self,
            model=self.versus,
            versus=self.model,
            value=0.0 - self.value,
            low=0.0 - self.high,
            high=0.0 - self.low,
            verdict=opposite.get(self.verdict, self.verdict),
        )


@dataclass(frozen=True)
class AddedValue:
    """Whether the further columns of `model` add information, in unpenalised fits to all rows."""

    model: str
    versus: str
    chi2: float
    df: int
    p: float
    p_adjusted: float = nan  # by Holm, over the nested pairs of sets
    test: str = ""


@dataclass(frozen=True)
class Heterogeneity:
    """Whether a metric differs between the segments of one `--by` column.

    From five segments up it has a random-effects summary, and the interval for a new segment.
    """

    model: str
    metric: str
    by: str
    p: float
    segments: int  # those in which the metric has a value and a variance
    scale: Literal["logit", "log", "plain"]  # on which they are pooled
    tau: float = nan  # the standard deviation between segments, on that scale
    pooled: float = nan
    low: float = nan
    high: float = nan
    prediction_low: float = nan
    prediction_high: float = nan
    unseen: bool = False  # no segment's own rows are known to have trained the model that it tests


@dataclass(frozen=True)
class Finding:
    """Something to look at, with what to do.

    Attributes:
        code: Its kind, such as "rare_class", for a program to test.
        message: What was found and what to do, for a reader.
        severity: A "doubt" says that the figures are probably not what new data will give, and
            stops any rule from holding. A "warning" needs a look. A "note" records a choice.
        rows: How many were left out, where that is what it tells of.
        model: Set where each of many models may get the same finding.
    """

    code: str
    message: str
    severity: Literal["doubt", "warning", "note"] = "warning"
    rows: int | None = None
    model: str | None = None


@dataclass(frozen=True)
class ModelCard:
    """What is known of a model besides its predictions."""

    model: str
    size: float | None = None  # the mean over the splits
    size_unit: Literal["leaves", "rules", "coefficients"] | None = None
    text: str | None = None  # the final model, in the user's column names and units
    fit_seconds: float | None = None
    error: str | None = None
    # How it was fitted, in words fit for a paper. Empty where that is not known.
    method: str | None = None
    preparation: tuple[str, ...] = ()  # what was done to its columns inside each split
    tuned: str | None = None  # the setting that was picked inside each split
    weighted: bool | None = None  # whether its fit took the weights, when there are any
    lower: bool = (
        False  # a marker that is lower in positives; `Output.scores` has its sign reversed
    )
    features: tuple[str, ...] = ()  # its --features set
    recalibrates: str | None = None  # the model that this is an update of
    complemented: bool = False  # it gave survival probabilities; `Output.scores` is one minus them
    final_size: float | None = None  # of the model that `text` shows


@dataclass(frozen=True)
class MetricInfo:
    """How to present a metric."""

    label: str
    explanation: str  # one line
    direction: Literal["higher", "lower"] | None  # which is better
    low: float
    high: float
    # These arrange a report, and are no part of the JSON.
    topic: str = ""  # the heading that it is listed under
    averaged: bool = False  # over the classes
    graded: bool = False  # the verdict's `reading` is of this metric


@dataclass(frozen=True)
class ConfusionTable:
    """Rows are true classes. Under repeats, the counts are the mean of the repeats."""

    model: str
    counts: tuple[Numbers, ...]
    threshold: float | None = None  # for a rule, the threshold that it picks on all rows
    no_information_p: float = nan  # one-sided: is the accuracy above the largest class's share?


@dataclass(frozen=True)
class Miscalibration:
    """Of a model whose risks are off by much, and by more than chance explains."""

    model: str
    reason: str  # a clause: "on average it predicts 2.4%, observed 7.5%"


@dataclass(frozen=True)
class Range:
    """The likelihood ratio of the scores from `from_` up to, and not including, `to`."""

    model: str
    from_: float
    to: float
    value: float
    low: float
    high: float
    positives: float
    negatives: float
    method: str | None = None
    note: str | None = None


@dataclass(frozen=True)
class Verdict:
    """What the ranking metric says. The report puts it into words."""

    metric: str
    ranking: tuple[str, ...]  # best first; empty when the metric is undefined for all
    beats: tuple[str, ...] = ()  # the models that the first is really better than
    undecided: tuple[str, ...] = ()  # the models that cannot be told from the first
    smallest: str | None = None  # the smallest among the first and the undecided
    reading: Reading | None = None  # the first model's AUC in words, as in "very good"
    expected: Estimate | None = None  # of the first, corrected for having picked it
    winner: str | None = None  # the first of several, unless it fails to beat the baseline
    # The first minus each rival that the ranking metric does not sum up: their clear differences.
    trade_offs: tuple[Difference, ...] = ()
    against_baseline: tuple[Difference, ...] = ()  # each model minus the baseline
    # The label of the metric that those are in, where the ranking metric cannot judge the baseline.
    # The baseline is then last in `ranking`, and in neither `beats` nor `undecided`.
    baseline_judged_by: str | None = None
    miscalibrated: tuple[Miscalibration, ...] = ()
    idle_threshold: bool = False  # at the default 0.5, the first hardly ever calls the rarer class


@dataclass(frozen=True)
class Rank:
    """A model's place by the ranking metric, and the best and worst that the data allows."""

    model: str
    rank: int
    low: int
    high: int


@dataclass(frozen=True)
class Cut:
    """How a model's scores and its predicted classes are related."""

    model: str
    how: Literal["default", "given", "rule", "own", "highest"]
    threshold: float | None = None  # a rule's has the fewest digits that cut every row alike
    rule: str | None = None
    # Without validation rows, each of this many parts is scored at the others' threshold.
    parts: int | None = None
    counts: Numbers = ()  # then the TP, FP, FN and TN that `threshold` itself gives
    lower: bool = False  # a score of at most `threshold` is positive, and not one of at least it


@dataclass(frozen=True)
class Procedure:
    """What was really done, which may differ from the `Settings` that were asked for."""

    # By the finding's code. A run that was saved without the count has None.
    dropped: Mapping[str, int | None] = field(default_factory=dict)
    # The bootstrap estimator that moved the estimates off the out-of-bag curves and counts.
    estimator: str | None = None
    split_seed: int | None = None
    seed: int = 0
    cuts: tuple[Cut, ...] = ()
    prevalence: float | None = None
    restated: tuple[str, ...] = ()  # the metrics that are at that prevalence
    level: float = 0.95
    intervals: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # metrics by method
    allowances: tuple[str, ...] = ()  # what the intervals allow for
    widened: tuple[str, ...] = ()  # the metrics whose intervals were stretched for a bias
    resamples: int | None = None  # drawn for bootstrap intervals
    compared: tuple[str, ...] = ()  # the metrics whose differences a report shows
    paired: tuple[str, ...] = ()  # those that it shows in one table for each pair of tests
    tests: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # those metrics by test
    pairs: int = 0  # that Holm's correction was over


@dataclass(frozen=True)
class Requirement:
    """A rule, judged on the interval, overall or in one segment or class.

    Attributes:
        rule: The rule as it was written.
        status: "holds", "refuted" or "undecided".
        value: The estimate or the difference that was judged.
        low: Its interval's lower end.
        high: Its upper end.
        segment: The segment that was judged, or None overall.
        more_rows: About how many more would settle an undecided rule.
        note: Why it is undecided, where the interval is not the reason.
        class_: The class that was judged, for a metric with a value for each.
        bound: The number in the rule.
        at_least: Whether the value must lie above the bound, and not below it.
    """

    rule: str
    status: Literal["holds", "refuted", "undecided"]
    value: float
    low: float
    high: float
    segment: str | None = None
    more_rows: int | None = None
    note: str | None = None
    class_: str | None = None
    bound: float = nan
    at_least: bool = True


@dataclass(frozen=True)
class Followed:
    """What had become of the rows at the horizon, for the time to an event."""

    column: str
    horizon: float
    events: int
    censored: int
    at_risk: int


@dataclass(frozen=True)
class Results:
    """Everything that a report shows. `curves` and `operating_points` are filled on demand."""

    source: str
    target: str
    task: Task
    n: int
    classes: tuple[str, ...]
    class_counts: Numbers
    positive: str | None
    scheme: str  # empty when the predictions were given
    settings: Settings
    metrics: Mapping[str, MetricInfo]  # for every metric reported, in the order to show them
    estimates: tuple[Estimate, ...]  # on rows that the models never saw
    differences: tuple[Difference, ...]  # each pair once, the higher ranked model first
    verdict: Verdict
    models: tuple[ModelCard, ...]  # ranked; failed ones last
    ranks: tuple[Rank, ...] = ()  # empty when no two models were tested against each other
    lower: bool = False  # these two are of per-item values, as in `Target`
    matched: bool = False
    confusion: tuple[ConfusionTable, ...] = ()
    training: tuple[Estimate, ...] = ()  # on the training rows: optimistic, so with no interval
    # With a validation set: every model's estimates on it. The verdict and the differences rest on
    # these, and `estimates` holds the chosen model alone.
    validation: tuple[Estimate, ...] = ()
    findings: tuple[Finding, ...] = ()  # doubts, then warnings, then notes
    group: str | None = None
    groups: int | None = None
    weight: str | None = None
    by: str | None = None  # the names of `by_columns`, joined
    by_columns: tuple[str, ...] = ()  # with several, a segment is named "column=value"
    segments: Mapping[str, int] = field(default_factory=dict)  # rows tested in each
    segment_events: Mapping[str, int] = field(default_factory=dict)  # the positives among those
    heterogeneity: tuple[Heterogeneity, ...] = ()
    added_value: tuple[AddedValue, ...] = ()  # of nested --features
    tested_rows: int = 0  # of the `n`, those that were ever held out
    tested_class_counts: Numbers = ()
    procedure: Procedure = field(default_factory=Procedure)
    requirements: tuple[Requirement, ...] = ()
    ranges: tuple[Range, ...] = ()  # under --cuts
    curves: tuple[Curve, ...] = ()
    operating_points: tuple[OperatingPoints, ...] = ()
    drift: tuple[Drift, ...] = ()  # of the leading models, where the rows are in time
    diagnosis: Diagnosis | None = None
    splits: tuple[SplitFigure, ...] = ()  # filled on demand
    command: str = ""  # reproduces the run
    versions: Mapping[str, str] = field(default_factory=dict)
    follow_up: Followed | None = None

    def segments_of(self, by: str) -> list[str]:
        """The names of the segments of one of `by_columns`."""
        alone = len(self.by_columns) == 1
        return [name for name in self.segments if alone or name.startswith(f"{by}=")]

    @property
    def overall_estimates(self) -> tuple[Estimate, ...]:
        """The estimates that are of no one segment."""
        return without_segments(self.estimates)

    @property
    def doubts(self) -> tuple[Finding, ...]:
        return tuple(finding for finding in self.findings if finding.severity == "doubt")


@dataclass(frozen=True)
class Plan:
    """A study's size, and the interval to expect from it if the metric is as expected.

    Attributes:
        metric: The metric's name.
        expected: The value that was assumed.
        prevalence: The share of positives that was assumed.
        level: The confidence level.
        rows: The rows needed, or those given. With `parameters`, the largest of `criteria`.
        positives: How many of them are positive, where there is a prevalence.
        negatives: How many are negative.
        low: The lower end of the interval to expect; NaN with `parameters`.
        high: Its upper end.
        width: Its full width.
        auc: The AUC that a calibration slope's plan assumes.
        parameters: Those of the model to be developed.
        criteria: The rows that each of Riley's aims takes.
    """

    metric: str
    expected: float
    prevalence: float | None
    level: float
    rows: int
    positives: int | None
    negatives: int | None
    low: float = nan
    high: float = nan
    width: float = nan
    auc: float | None = None
    parameters: int | None = None
    criteria: Mapping[str, int] = field(default_factory=dict)
