"""What is declared about a metric besides its formula. No run changes any of it."""

import inspect
import math
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from typing import Any, Literal, TypeAlias, TypeVar

from heldout.common.errors import InputError
from heldout.common.vectors import Array, Bools, Floats
from heldout.metrics.own.function import OwnFunction
from heldout.tallies.ledger import Formula, Ledger

F = TypeVar("F", bound=Callable[..., Array])

Needs: TypeAlias = Literal[
    "labels", "scores", "probabilities", "values", "items", "item_ranks", "hazards"
]
Direction: TypeAlias = Literal["higher", "lower"]
Pooling: TypeAlias = Literal["split", "repeat", "whole"]
IntervalRule: TypeAlias = Literal[
    "share", "largest_share", "odds", "padded", "padded_log", "padded_logit", "known",
    "auc", "partial_auc", "average_precision", "presumed", "gap", "own",
    "log", "log_complement", "fisher", "plain", "line", "mean", "events", "skill", "net_benefit",
]  # fmt: skip
Classic: TypeAlias = Literal[
    "exact", "log", "fleiss", "delong", "wald", "fisher", "mean", "influence"
]


@dataclass(frozen=True)
class Sizes:
    """The rows of each segment in one repeat. All but `listed` are less what weights cost."""

    negatives: Floats
    positives: Floats
    effective: Floats
    listed: Floats  # that a count such as the top k is taken from


@dataclass(frozen=True, eq=False)
class Declaration:
    name: str
    function: Callable[..., Array]  # of a tally and the settings
    label: str  # may hold the settings, as in "F{beta:g}"
    _: KW_ONLY

    # What it is.
    ledger: type[Ledger]
    needs: Needs
    undefined: str  # when it has no value, as a clause
    direction: Direction | None = "higher"
    low: float = 0.0
    high: float = 1.0
    limits: Callable[..., tuple[float, float]] | None = None  # where the settings move the range
    chance: Callable[[float], float] | None = None  # of guessing, from the largest class's share
    restated: bool = True  # it depends on the share of positives, so --prevalence changes it
    of_truth: bool = False  # it describes the data, not the model
    needs_variety: bool = False  # it means nothing for a model that gives all rows one prediction
    on_request: bool = False  # it has a setting that only the user can choose
    weighs_both_errors: bool = False  # though of one class, no guess gains by ignoring the other
    own: OwnFunction | None = None  # what a user gave, if it is theirs

    # How it depends on the number of classes.
    two_class: bool = False  # with more classes, it is given for each against the rest
    many_class: bool = False  # with two classes it repeats another, so it is given on request only
    fewest_classes: Callable[..., float] | None = None  # of the settings: with fewer it is fixed
    of_one_risk: bool = False  # with more classes, it is given on request only
    two_class_twin: str | None = None  # with two classes it is refused in favour of this one
    class_parts: Formula | None = None  # of a plain mean over the classes: each one's value
    many_class_high: float | None = None  # where more than two classes raise the range

    # Its intervals and tests.
    rule: IntervalRule  # the default interval
    classic: Classic | None = None
    mcnemar: bool = False  # its classic test is on the rows that only one model gets right
    pooling: Pooling = "repeat"  # under resampling it is computed on each, and then averaged
    by_class: bool = False  # the sizes of the classes do not move it
    flattered_by_small_folds: bool = False
    raised_by_noise: bool = False  # the fewer the rows, the higher it comes out
    among: Formula | None = None  # of a share or its odds: the rows that it is a share of
    # Of `Sizes` and the settings: the rows of which a share would vary about as much.
    presumed_rows: Callable[..., Floats] | None = None

    # What is said of it.
    topic: str  # the heading that it is listed under
    topic_of_averages: str | None = None  # where its averages are listed apart
    graded: bool = False  # the verdict reads it in words, on the scale of the AUC
    kind_of_error: bool = False  # the verdict looks for trade-offs in it unasked
    remark: str | None = None  # stands beside every value
    remark_on: Callable[[Array], str | None] | None = None  # one that the predictions call for
    loss_of_a_miss: float = 0.0  # the least, of a row whose probability is on the wrong side
    clipped: Callable[[Array, Array], Bools] | None = None  # which predictions the formula clips

    @cached_property
    def defaults(self) -> dict[str, Any]:
        """Of the settings, which are the function's parameters after the tally."""
        parameters = list(inspect.signature(self.function).parameters.values())[1:]
        return {parameter.name: parameter.default for parameter in parameters}

    @property
    def explanation(self) -> str:
        return inspect.cleandoc(self.function.__doc__ or "").partition("\n")[0]

    @property
    def definition(self) -> str:
        return " ".join(inspect.cleandoc(self.function.__doc__ or "").partition("\n")[2].split())


DECLARATIONS: dict[str, Declaration] = {}
UNBOUNDED = math.inf


def declare(label: str, **traits: Any) -> Callable[[F], F]:
    """Register a formula under its own name. Its docstring explains it, and then defines it."""

    def register(function: F) -> F:
        DECLARATIONS[function.__name__] = Declaration(function.__name__, function, label, **traits)
        return function

    return register


def check_setting(
    metric: str, key: str, value: float, fits: bool, wanted: str, example: float
) -> None:
    if not fits:
        raise InputError(
            f"The {key} of {metric} must be {wanted}, not {value}. Try '{metric}({key}={example})'."
        )
