"""Recognises columns that are named after classes, such as `yes`, `p_yes` or `.pred_yes`."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from heldout.common.labels import is_number, label_key, lookalike_key

PLACEHOLDER = "{class}"
_WORD = "p|pr|prob|probs|proba|probability|pred|predicted|prediction|class|conf|confidence"
_PREFIX = re.compile(rf"\W*(y[\W_]?)?(({_WORD})[\W_]*){{1,2}}(score[\W_]*)?", re.IGNORECASE)
_SUFFIX = re.compile(rf"[\W_]+({_WORD}|score)", re.IGNORECASE)
_NEGATION = re.compile(r"(.*[\W_])?(not|non|no)[\W_]?", re.IGNORECASE)
_BOUNDARY = re.compile(r"(?<=[\W_])|(?<=[a-z])(?=[A-Z])|(?<=[A-Za-z])(?=\d)")


@dataclass
class ClassSet:
    """Columns whose names differ only in the class."""

    prefix: str
    suffix: str
    columns: dict[str, str] = field(default_factory=dict)  # by class

    @classmethod
    def of(cls, pattern: str) -> "ClassSet":
        """With no columns yet, from a pattern such as `b_{class}`."""
        prefix, _, suffix = pattern.strip().partition(PLACEHOLDER)
        return cls(prefix, suffix)

    @property
    def pattern(self) -> str:
        return f"{self.prefix}{PLACEHOLDER}{self.suffix}"

    @property
    def is_conventional(self) -> bool:
        """Whether the names alone show that these are the classes' probabilities."""
        if self.suffix.strip(")] "):
            return not self.prefix
        return not self.prefix or bool(_PREFIX.fullmatch(self.prefix))

    def label_in(self, name: str) -> str | None:
        """What stands for the class in a name of this pattern."""
        pattern = f"{re.escape(self.prefix)}(.+){re.escape(self.suffix)}"
        return match[1] if (match := re.fullmatch(pattern, name, re.IGNORECASE | re.S)) else None


class _Spellings:
    """Finds the class that a part of a name spells: exactly, or else loosely if just one fits."""

    def __init__(self, classes: Sequence[str]) -> None:
        self.exact = {label_key(label): label for label in classes}
        self.loose = defaultdict(list)
        for label in classes:
            self.loose[lookalike_key(label)].append(label)

    def find(self, text: str, *, loosely: bool) -> str | None:
        if not loosely:
            return self.exact.get(label_key(text))
        fits = self.loose.get(lookalike_key(text), []) if text[:1].isalnum() else []
        return fits[0] if len(fits) == 1 and not is_number(text) else None


def class_sets(names: Iterable[str], classes: Sequence[str]) -> list[ClassSet]:
    """Every set of columns among `names`, complete or not."""
    spellings = _Spellings(classes)
    sets: dict[tuple[str, str], ClassSet] = {}
    for name in names:
        for prefix, text, suffix in _cuts(name):
            exact = spellings.find(text, loosely=False)
            if (label := exact or spellings.find(text, loosely=True)) is None:
                continue
            if len(classes) == 2 and _NEGATION.fullmatch(prefix):
                label = classes[1 - classes.index(label)]
                prefix = re.sub(r"(?i)(not|non|no)[\W_]?$", "", prefix)
            found = sets.setdefault((prefix.lower(), suffix.lower()), ClassSet(prefix, suffix))
            if exact or label not in found.columns:
                found.columns[label] = name
            break
    return list(sets.values())


def classes_of_columns(names: Sequence[str], classes: Sequence[str]) -> list[str]:
    """The class of each column of one model, which may be one that is not among `classes`.

    Columns whose names do not tell are in the order of `classes`.
    """
    sets = class_sets(names, classes)
    named = {name: label for found in sets for label, name in found.columns.items()}
    if {*named.values()} >= {*classes}:
        fullest = max(sets, key=lambda found: len(found.columns))
        return [named.get(name) or fullest.label_in(name) or name for name in names]
    # V1 and column_a are likelier places than classes.
    clear = {name: label for name, label in named.items() if is_clear_label(label)}
    rest = [label for label in classes if label not in clear.values()]
    if len(clear) + len(rest) != len(classes) or len(names) != len(classes):
        return list(classes)
    return [clear.get(name) or rest.pop(0) for name in names]


def is_clear_label(label: str) -> bool:
    """Whether a name that holds this label is unlikely to do so by chance."""
    return not is_number(label) and len(label) > 1


def set_from_pattern(pattern: str, names: Iterable[str], classes: Sequence[str]) -> ClassSet:
    """The columns that a pattern such as `b_{class}` names."""
    found, spellings = ClassSet.of(pattern), _Spellings(classes)
    texts = {name: text for name in names if (text := found.label_in(name))}
    for loosely in (True, False):
        for name, text in texts.items():
            if (label := spellings.find(text, loosely=loosely)) is not None:
                found.columns[label] = name
    return found


def _cuts(name: str) -> Iterator[tuple[str, str, str]]:
    """The ways to split a name into prefix, class and suffix, the longest class first."""
    yield "", name, ""
    end = len(name) - name.endswith((")", "]"))
    for boundary in _BOUNDARY.finditer(name, 0, end):
        if 0 < (start := boundary.start()) < end:
            yield name[:start], name[start:end], name[end:]
    for start in range(len(name) - 1, 0, -1):
        if _SUFFIX.fullmatch(name, start):
            yield "", name[:start], name[start:]
