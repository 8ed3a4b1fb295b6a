"""Class labels: how they are spelt, ordered, and which one is evidently positive."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?", re.ASCII)
_CASELESS = frozenset({"yes", "no", "true", "false"})
POSITIVE_LABELS = frozenset({"1", "true", "yes", "pos", "positive"})
NEGATIVE_LABELS = frozenset({"0", "-1", "false", "no", "neg", "negative"})


def label_key(value: object) -> str:
    """The text that all spellings of one label share: `1` and `1.0`, `Yes` and `YES`."""
    text = unicodedata.normalize("NFC", str(value)).strip()
    if text.lower() in _CASELESS:
        return text.lower()
    return re.sub(r"^(-?\d+)\.0*$", r"\1", text)


def class_order(labels: Iterable[str]) -> list[str]:
    """Labels sorted by value when all are numbers, and otherwise as text."""
    listed = sorted(labels)
    return sorted(listed, key=float) if all(map(_NUMBER.fullmatch, listed)) else listed


def evident_positive(classes: Sequence[str]) -> int | None:
    """The position of the label that evidently means positive, if there is exactly one."""
    keys = [label_key(label).lower() for label in classes]
    found = [position for position, key in enumerate(keys) if key in POSITIVE_LABELS]
    # Among 1 and 2, either may be the event.
    rival = any(_NUMBER.fullmatch(key) and key not in {"1", "0", "-1"} for key in keys)
    return found[0] if len(found) == 1 and not rival else None
