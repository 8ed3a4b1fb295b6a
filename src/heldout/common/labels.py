"""Class labels: how they are spelt, ordered, and which one is evidently positive."""

import functools
import re
import unicodedata
from collections.abc import Iterable, Sequence

_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?", re.ASCII)
_WHOLE = re.compile(r"\+?(-?\d+)(\.0*|,00?)?", re.ASCII)
_EXPONENT = re.compile(r"-?\d(\.\d+)?[eE][+-]\d+", re.ASCII)
MOST_CLASSES = 1_000
MOST_CLASSES_IN_FULL = 50  # past these, each class gets only its main metrics by default
CASELESS_LABELS = frozenset({"yes", "no", "true", "false"})
_OPPOSITES = {"1": "0", "true": "false", "yes": "no", "pos": "neg", "positive": "negative"}
POSITIVE_LABELS = frozenset(_OPPOSITES)
NEGATIVE_LABELS = frozenset({"-1", *_OPPOSITES.values()})


def is_number(label: str) -> bool:
    return bool(_NUMBER.fullmatch(label))


def label_key(value: object) -> str:
    """The text that all spellings of one label share: `1` and `1.0`, `Yes` and `YES`."""
    return _key_of_text(str(value))


@functools.lru_cache(maxsize=4096)
def _key_of_text(text: str) -> str:
    text = unicodedata.normalize("NFC", text).strip()
    if text.lower() in CASELESS_LABELS:
        return text.lower()
    if _EXPONENT.fullmatch(text) and abs(number := float(text)) < 2**53 and number.is_integer():
        return str(int(number))
    whole = _WHOLE.fullmatch(text)
    return text if whole is None else "0" if whole[1] == "-0" else whole[1]


def lookalike_key(label: str) -> str:
    """What labels share that differ only by case, spacing or punctuation."""
    if is_number(label):
        return repr(float(label))
    folded = unicodedata.normalize("NFKC", label).casefold()
    return "".join(c for c in folded if unicodedata.category(c)[0] not in "PZC") or label


def class_order(labels: Iterable[str]) -> list[str]:
    """Labels sorted by value when all are numbers, and otherwise as text."""
    listed = sorted(labels)
    if all(label.lower() in CASELESS_LABELS for label in listed):
        return sorted(listed, key=str.lower)
    return sorted(listed, key=float) if all(map(is_number, listed)) else listed


def opposite_label(label: str) -> str | None:
    """The other class that an evident label implies, in the same letter case."""
    pairs = {**_OPPOSITES, **{no: yes for yes, no in _OPPOSITES.items()}, "-1": "1"}
    other = pairs.get(label_key(label).lower())
    if other is None or label.islower():
        return other
    return other.upper() if label.isupper() else other.title()


def evident_positive(classes: Sequence[str]) -> int | None:
    """The position of the label that evidently means positive, if there is exactly one."""
    keys = [label_key(label).lower() for label in classes]
    found = [position for position, key in enumerate(keys) if key in POSITIVE_LABELS]
    # Among 1 and 2, either may be the event.
    rival = any(_NUMBER.fullmatch(key) and key not in {"1", "0", "-1"} for key in keys)
    return found[0] if len(found) == 1 and not rival else None
