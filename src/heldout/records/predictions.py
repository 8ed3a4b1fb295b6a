"""The table of predictions that `compare` makes and `score` reads. All analysis starts here."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from heldout.common.vectors import Array, Floats, Ints
from heldout.records.diagnosis import Origin
from heldout.records.results import AddedValue, Finding, ModelCard, Task

SchemeKind: TypeAlias = Literal[
    "given", "external", "holdout", "train-validate-test", "cv", "loo", "bootstrap", "time", "seeds"
]
BootstrapEstimator: TypeAlias = Literal["632plus", "632", "oob", "optimism"]

BASELINE = "baseline"
MOST_MODELS = 1_000


@dataclass(frozen=True)
class Target:
    """What is predicted. `positive` indexes `classes`, and is set for two classes only."""

    name: str
    task: Task
    classes: tuple[str, ...] = ()
    positive: int | None = None
    lower: bool = False  # of per-item values: less is better
    matched: bool = False  # of per-item values: each says whether an answer equals the truth
    follow_up: str | None = None  # of the time to an event: the column of times
    horizon: float | None = None  # and the time at which the risks apply

    @property
    def positive_class(self) -> str | None:
        return None if self.positive is None else self.classes[self.positive]


@dataclass(frozen=True)
class Segments:
    """How one `--by` column parts the rows. No two columns have a label in common."""

    name: str
    labels: tuple[str, ...]
    codes: Ints  # indexes into `labels`


@dataclass(frozen=True)
class Rows:
    """What is known of each row of the data. Every array has one element a row."""

    truth: Array  # indexes into the classes (any integer type), or float64 for regression
    weight: Floats | None = None  # sampling weights, all above zero
    group: Ints | None = None  # codes from 0, all in use
    by: tuple[Segments, ...] = ()
    copies: Floats | None = None  # how many observations a row stands for, as in a table of counts
    weight_name: str | None = None
    group_name: str | None = None
    id: Array | None = None  # what the user calls each row, as `str` objects
    id_name: str | None = None
    place: Ints | None = None  # in the table that `score --diagnose` read
    time: Floats | None = None  # when it happened, under --time
    time_name: str | None = None
    time_unit: Literal["days"] | None = None  # since 1970, where the column holds dates
    follow_up: Floats | None = None  # the time to the event or to censoring, as the truth tells


@dataclass(frozen=True)
class Output:
    """What one model said, one element (or row of `scores`) an entry.

    Two classes: `scores` is a vector, higher for the positive class. More classes: a matrix with a
    column a class. Regression: the predicted values. `labels` holds predicted classes where the
    model gave them itself; without it they follow from the scores.
    """

    scores: Floats | None = None
    labels: Ints | None = None
    is_probability: bool = False


@dataclass(frozen=True)
class Entries:
    """Predictions in one role. An entry is one row as seen by one split, in order of split."""

    outputs: Mapping[str, Output]  # by model; a model that failed on any split is absent
    row: Ints | None = None  # indexes into `Rows`; None for every row once, in order
    split: Ints | None = None  # None when there is one split
    copies: Ints | None = None  # how often a bootstrap sample drew the row
    share: Floats | None = None  # of its row, where rows have unequal numbers of entries in a split


@dataclass(frozen=True)
class Design:
    """How the rows were split. `given` means that the predictions came from the user.

    Under `cv` and `loo` each repeat tests no row twice. Under `holdout` and `bootstrap` each split
    is a repeat of its own. The splits of `time` form one repeat. Under `seeds` each split is a
    repeat that predicts every row, and each model goes through its own seeds in turn.
    """

    kind: SchemeKind = "given"
    description: str = ""  # as printed: "stratified 10-fold CV × 5"
    repeat: tuple[int, ...] = (0,)  # of each split, rising from 0
    training_rows: tuple[int, ...] = (0,)  # of each split
    estimator: BootstrapEstimator | None = None
    seed: int | None = None
    seeds: Mapping[str, int] = field(default_factory=dict)  # how many each model was trained with

    @property
    def has_fits(self) -> bool:
        """Whether the run fitted its models itself, on splits."""
        return any(self.training_rows)

    @property
    def is_blended(self) -> bool:
        """Whether an estimate draws on the training rows too."""
        return self.estimator not in (None, "oob")


@dataclass(frozen=True)
class Predictions:
    """Every model's predictions, with the row identity and design that uncertainty depends on."""

    target: Target
    rows: Rows
    test: Entries  # rows that the split's models never saw; out-of-bag rows under `bootstrap`
    validation: Entries | None = None  # `train-validate-test` only
    apparent: Entries | None = None  # the final models on the rows that they were fitted on
    in_bag: Entries | None = None  # the `optimism` estimator only: each split's own training rows
    design: Design = field(default_factory=Design)
    models: tuple[ModelCard, ...] = ()  # every model, failed ones too, in the user's order
    findings: tuple[Finding, ...] = ()
    added_value: tuple[AddedValue, ...] = ()  # it takes the features, which no later step has
    source: str = ""  # the names of the data files, without their folders
    origin: Origin | None = None  # under --diagnose, and only until that is done
