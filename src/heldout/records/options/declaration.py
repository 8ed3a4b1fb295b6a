"""What is declared of an option. Nothing here may import a library: `--help` waits for it."""

from collections.abc import Callable
from dataclasses import dataclass, fields
from enum import Enum
from typing import Any, Literal


class Panel(Enum):
    """The groups of `--help`, in their order."""

    OUTCOME = "Outcome"
    PREDICTIONS = "Predictions"
    FEATURES = "Features"
    ROWS = "Rows"
    COUNTS = "Counts"
    PLAN = "Plan"
    LEARNERS = "Learners"
    RESAMPLING = "Resampling"
    METRICS = "Metrics"
    INTERVALS = "Intervals"
    CHECKS = "Gates and breakdowns"
    OUTPUT = "Output"
    READING = "Reading the file"
    RUNNING = "Running"


@dataclass(frozen=True)
class Kind:
    """How a value comes in, from a shell or from Python, and how it is written back."""

    word: type = str  # what the command line makes of one word; bool for a switch
    convert: Callable[[str, Any], Any] | None = None  # takes the flag, for messages, and the value
    repeats: bool = False
    join: Callable[[Any], str] | None = None  # makes one word of a converted list
    # How a recorded Python call shows an object. As a variable, no data enters a report.
    in_python: Literal["variable", "repr", "keys"] = "variable"


@dataclass(frozen=True)
class Option:
    """Annotates a field of a record: `seed: Annotated[int, Option(WHOLE, ...)] = 0`."""

    kind: Kind
    panel: Panel | None = None  # None for a positional argument
    metavar: str | None = None
    help: str | None = None  # None keeps it off the command line
    flag: str | None = None  # where that is not the field's name with dashes
    affects_results: bool = True  # and so belongs in the recorded command
    on_saved_run: bool = False  # a saved run takes it, as it takes every field of `Settings`
    reads_file: bool = False  # which no output may overwrite


@dataclass(frozen=True)
class Declared:
    """An option with the name and the default of its field."""

    name: str
    default: Any
    option: Option

    @property
    def flag(self) -> str:
        return self.option.flag or regular_flag(self.name, negated=self.default is True)

    @property
    def is_switch(self) -> bool:
        return self.option.kind.word is bool

    @property
    def off_flag(self) -> str | None:
        """A switch with no default can be turned either way."""
        is_two_way = self.is_switch and self.default is None
        return regular_flag(self.name, negated=True) if is_two_way else None


def regular_flag(name: str, *, negated: bool = False) -> str:
    return ("--no-" if negated else "--") + name.replace("_", "-")


def declared_in(*records: type[Any]) -> dict[str, Declared]:
    """The options of some records, in order. Of two with one name, the first counts."""
    found: dict[str, Declared] = {}
    for record in records:
        for field in fields(record):
            for option in getattr(field.type, "__metadata__", ()):
                found.setdefault(field.name, Declared(field.name, field.default, option))
    return found
