"""Checks and applies the options that say how to read a table."""

import math
from dataclasses import dataclass

from heldout.common.errors import InputError
from heldout.common.keywords import as_tuple, says_none
from heldout.common.labels import label_key
from heldout.records.options import option
from heldout.records.options.reading import ReadingOptions
from heldout.tables import Notation, limits
from heldout.tables.column import listing

_CHOICES = {
    "task": ("classification", "regression"),
    "decimal": ("point", "comma"),
    "date_order": ("dmy", "mdy", "ymd"),
}


@dataclass(frozen=True)
class Reading(ReadingOptions):
    """The options, once they are known to make sense."""

    def __post_init__(self) -> None:
        for name, choices in _CHOICES.items():
            if (value := getattr(self, name)) not in (None, *choices):
                raise InputError(f"{option(name)} takes one of {listing(choices)}, not {value!r}.")
        if self.task == "regression" and self.names_classes:
            raise InputError("--task regression has no classes. Drop --positive and --classes.")
        if self.horizon is not None and not self.is_followed:
            raise InputError(
                "--horizon needs --follow-up, the column of each row's follow-up time."
            )
        if self.horizon is not None and not 0 < self.horizon < math.inf:
            raise InputError(f"--horizon must be a time above 0, not {self.horizon:g}.")
        if self.task is not None and self.is_followed:
            raise InputError("With --follow-up the outcome is the time to an event. Drop --task.")

    @property
    def is_followed(self) -> bool:
        """`--follow-up none` says that no column is the follow-up, whatever it looks like."""
        return self.follow_up is not None and not says_none(self.follow_up)

    @property
    def names_classes(self) -> bool:
        return self.positive is not None or self.classes is not None

    @property
    def notation(self) -> Notation:
        missing = tuple(str(word).strip() for word in as_tuple(self.missing))
        header = None if self.header is None else bool(self.header)
        return Notation(self.encoding, self.sheet, self.decimal, self.date_order, missing, header)

    def listed_classes(self) -> list[str] | None:
        if self.classes is None:
            return None
        given = as_tuple(self.classes)
        labels = [spelt(label) for label in given]
        limits.check_limit(
            len(labels), limits.CLASSES, holder="--classes", things="labels", remedy="Merge some."
        )
        if len(set(map(label_key, labels))) < max(len(labels), 2) or "" in labels:
            raise InputError(
                f"--classes needs two or more labels, each once, not {listing(given) or 'none'}."
            )
        return labels


def spelt(label: object) -> str:
    """A label that the user named, as it would be printed had it come from the data."""
    key = label_key(label)
    return label.strip() if isinstance(label, str) and label.strip().lower() == key else key
