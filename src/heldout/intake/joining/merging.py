"""Joins tables on their ids. A model's column that several have is a model in each."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeAlias

from heldout.common.class_columns import PLACEHOLDER, ClassSet, class_sets
from heldout.common.errors import InputError
from heldout.intake.joining.agreement import agree, disagreement
from heldout.intake.joining.matching import Keys, positions
from heldout.intake.joining.parts import Assembled, Part, opened
from heldout.intake.joining.stacking import long_first
from heldout.intake.likely_ids import lacking_id
from heldout.intake.reading import Reading
from heldout.records.options import DECLARED
from heldout.records.options.scoring import Scoring
from heldout.records.options.shaping import Shape
from heldout.tables import Column, limits
from heldout.tables.categories import coded, has_more_values
from heldout.tables.column import listing
from heldout.tables.table import name_key

_MODELS = ("scores", "predicted", "values")
_OF_MODELS = (*_MODELS, "confidence", "lower", "marker", "percent")

Copies: TypeAlias = dict[str, dict[str, Column]]  # by column, and then by the stem of the file


def joined(scoring: Scoring, shape: Shape, reading: Reading) -> tuple[Scoring, Shape]:
    """The options, with one table in place of several and each model's column named in it."""
    parts = opened(scoring.data, reading.notation, reading.id)
    source = " and ".join(part.table.source for part in parts)
    if not isinstance(reading.id, str):
        raise lacking_id("to join the files on", [part.table for part in parts])
    parts, shape, is_long = long_first(parts, shape, reading.id)
    ids, copies = _aligned(parts, reading.id, is_long)

    options = {**vars(scoring), **vars(shape), **vars(reading)}
    given = {k: v for k, v in options.items() if DECLARED["score"][k].option.metavar == "COL"}
    asked = {role: _names(given.pop(role), copies) for role in _OF_MODELS}
    truth = next((name for name in copies if _fits(name, scoring.truth)), None)
    if truth and all(getattr(scoring, role) is None for role in _MODELS):
        asked["scores"] = _class_patterns(copies, next(iter(copies[truth].values())))
    of_models = [name for names in asked.values() for name in names]
    of_rows = [name for value in given.values() for name in _names(value, copies)]
    if of_models and not any(isinstance(options[role], Mapping) for role in _OF_MODELS):
        _check_used(parts, copies, of_models, of_rows)

    columns, apart = {ids.name: ids}, {}
    for name, own in copies.items():
        first, *others = own.values()
        if others and any(_fits(name, each) for each in of_models):
            if name == truth:  # a solution and its submissions
                columns[name], own = first, dict(list(own.items())[1:])
        elif (other := next((each for each in others if not agree(first, each)), None)) is None:
            columns[name] = max(own.values(), key=lambda each: len(each.levels))  # keeps an order
            continue
        elif any(_fits(name, each) for each in of_rows):
            raise disagreement(first, other, ids)
        apart[name] = list(own)
        # A score keeps its own name, for that may say which class it is of.
        is_score = any(_fits(name, each) for each in asked["scores"])
        for stem, column in own.items():
            key = f"{stem}.{name}"
            columns[key] = column if is_score else replace(column, name=key)

    alone = len({name for role in _MODELS for name in asked[role]}) <= 1
    changed: dict[str, Any] = {
        role: dict(pair for name in names for pair in _by_model(name, apart, alone))
        for role, names in asked.items()
        if any(_fits(shared, name) for name in names for shared in apart)
    }
    if changed and is_long:
        raise InputError(
            "Some files have several rows of predictions for each id, and some have one. Give "
            "each file a column that names its models, and pass it as --model."
        )
    shape = replace(shape, confidence=changed.pop("confidence", shape.confidence))
    return replace(scoring, data=Assembled.of(source, columns, reading.notation), **changed), shape


def _aligned(parts: Sequence[Part], key: str, is_long: bool) -> tuple[Column, Copies]:
    """The ids, and every other column in the order of the first part's rows."""
    keys = [
        Keys(part.table.source, part.columns[part.table.find(key, "--id")], is_long and not at)
        for at, part in enumerate(parts)
    ]
    copies: Copies = {}
    for part, own in zip(parts, keys, strict=True):
        index = None if own is keys[0] else positions(keys[0], own)
        earlier = {name_key(name): name for name in copies if name not in part.columns}
        for name, column in part.columns.items():
            if column is not own.column:
                shared = name if name in copies else earlier.pop(name_key(name), name)
                aligned = column if index is None else column.taken(index)
                copies.setdefault(shared, {})[part.stem] = aligned
    return keys[0].column, copies


def _check_used(
    parts: Sequence[Part], copies: Copies, of_models: Sequence[str], of_rows: Sequence[str]
) -> None:
    """A file whose predictions have another name would drop out of the comparison unseen."""
    used = {next(iter(own)) for name, own in copies.items() if any(_fits(name, x) for x in of_rows)}
    used |= {
        stem
        for name, own in copies.items()
        for stem in own
        if any(_fits(name, asked) or _fits(f"{stem}.{name}", asked) for asked in of_models)
    }
    for part in (part for part in parts if part.stem not in used):
        raise InputError(
            f"{part.table.source} has no column {listing(of_models)}, and adds nothing else. Its "
            f"columns are {listing(part.columns, 30)}. Name its predictions too, or leave it out."
        )


def _names(value: Any, copies: Copies) -> list[str]:
    """The names in an option's value. A dict by model already says whose column each is."""
    items = value if isinstance(value, list | tuple) else [value]
    if not all(isinstance(item, str) for item in items):
        return []
    return [name for item in items for name in ([item] if item in copies else item.split(","))]


def _fits(name: str, asked: Any) -> bool:
    if not isinstance(asked, str):
        return False
    if PLACEHOLDER in asked:
        return bool(ClassSet.of(asked).label_in(name))
    return name_key(name) == name_key(asked)


def _class_patterns(copies: Copies, truth: Column) -> list[str]:
    """The sets of class columns, if some are in several files."""
    if truth.is_nested or has_more_values(truth, limits.CLASSES):
        return []
    sets = [found for found in class_sets(copies, coded(truth).labels) if found.is_conventional]
    shared = any(len(copies[name]) > 1 for found in sets for name in found.columns.values())
    return [found.pattern for found in sets if shared and len(found.columns) > 1]


def _by_model(asked: str, apart: Mapping[str, list[str]], alone: bool) -> Iterator[tuple[str, str]]:
    shared = [name for name in apart if _fits(name, asked)]
    if not shared:
        yield asked, asked
    for stem in dict.fromkeys(stem for name in shared for stem in apart[name]):
        column = asked if PLACEHOLDER in asked else shared[0]
        yield stem if alone else f"{stem}[{asked}]", f"{stem}.{column}"
