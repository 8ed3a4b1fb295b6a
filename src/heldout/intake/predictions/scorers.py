"""Works out which class each score column belongs to."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from heldout.common.class_columns import PLACEHOLDER, ClassSet, class_sets, is_clear_label
from heldout.common.errors import InputError
from heldout.common.labels import class_order, label_key
from heldout.intake.predictions.named_models import UNNAMED, Given, one_for_each_column
from heldout.intake.predictions.scores import mostly_sum_to_one
from heldout.tables import Column
from heldout.tables.column import listing
from heldout.tables.numbers import numbers_unless_words


@dataclass(frozen=True)
class Scorer:
    """A model's columns by class, or its one column under None when that names no class."""

    model: str
    columns: Mapping[str | None, Column]
    named_by_positive: bool = False  # it takes the name of its positive class's column


def scorers_of(
    items: Sequence[Given],
    classes: Sequence[str],
    others: Mapping[str, Column],
    listed: bool,
    as_text: bool,
) -> list[Scorer]:
    """`others` are the table's columns that may complete a set; `listed`, that --classes is given.

    `as_text` says that the truth is stored as text, and so sorts as text.
    A scorer may bring classes that no row has, unless the classes were listed.
    """
    scorers: list[Scorer] = []
    singles: list[Given] = []
    for item in items:
        if item.by_position:
            order = classes if listed else item.order or matrix_classes(item, classes, as_text)
            if len(order) != len(item.columns):
                raise _matrix_error(item, classes)
            scorers.append(
                Scorer(item.model_name, dict(zip(order, item.columns.values(), strict=True)))
            )
        elif item.is_pattern:
            found = item.pattern_set(classes)
            if not found.columns:
                raise InputError(
                    f"--score {item.name!r} fits no column: with the classes {listing(classes)} it "
                    f"needs one such as {found.pattern.replace(PLACEHOLDER, classes[0])!r}."
                )
            scorers.append(_from_set(item.model_name, found, item.columns, listed))
        elif len(item.columns) > 1 and (sets := _whole_sets(item.columns, classes)):
            for found in sets:
                name = item.model if item.model and len(sets) == 1 else None
                scorers.append(_from_set(name, found, item.columns, listed))
        else:
            singles += one_for_each_column(item)
    return scorers + _from_singles(singles, classes, others, listed)


def found_scorers(
    columns: Mapping[str, Column], classes: Sequence[str], listed: bool
) -> list[Scorer]:
    """The models whose columns are named after the classes in a conventional way."""
    sets = [found for found in class_sets(columns, classes) if found.is_conventional]
    scorers = []
    for found in sets:
        own = [columns[name] for name in found.columns.values()]
        if all(numbers_unless_words(column, "") is not None for column in own):
            scorers.append(_from_set(None, found, columns, listed))
    whole = [
        scorer for scorer in scorers if len(classes) == 2 or len(scorer.columns) >= len(classes)
    ]
    return whole or scorers


def _whole_sets(columns: Mapping[str, Column], classes: Sequence[str]) -> list[ClassSet]:
    return [found for found in class_sets(columns, classes) if len(found.columns) == len(classes)]


def _from_set(
    model: str | None, found: ClassSet, columns: Mapping[str, Column], listed: bool
) -> Scorer:
    by_class: dict[str | None, Column] = {k: columns[name] for k, name in found.columns.items()}
    absent = {
        label_key(label): column
        for name, column in columns.items()
        if name not in found.columns.values() and (label := found.label_in(name))
    }
    if absent and not listed and (len(by_class) > 1 or found.prefix):
        absent = {k: v for k, v in absent.items() if numbers_unless_words(v, "") is not None}
        own = list(by_class.values())
        if not mostly_sum_to_one(own) and mostly_sum_to_one([*own, *absent.values()]):
            by_class.update(absent.items())
    default = found.pattern if found.prefix or found.suffix else UNNAMED
    return Scorer(model or default, by_class, named_by_positive=model is None)


def _from_singles(
    singles: Sequence[Given], classes: Sequence[str], others: Mapping[str, Column], listed: bool
) -> list[Scorer]:
    """Columns given one by one: each a model, unless together they are the classes of one."""
    heading = {id(item): _heading(item, classes) for item in singles}
    given = {heading[id(item)]: item.column for item in singles}
    columns = {**others, **given}
    class_of: dict[str, str] = {}
    merged: dict[str, Scorer | None] = {}
    for found in class_sets(columns, classes):
        names = list(found.columns.values())
        if not any(name in given for name in names):
            continue
        is_whole = len(names) == len(classes)
        adds_up = is_whole and mostly_sum_to_one([columns[name] for name in names])
        # model_1 and model_a are likelier the names of models than of classes.
        is_clear = all(map(is_clear_label, found.columns))
        if not (
            adds_up or is_clear or (found.is_conventional and (not is_whole or len(names) > 2))
        ):
            continue
        class_of |= {name: label for label, name in found.columns.items()}
        if is_whole and all(name in given for name in names):
            first, *rest = (name for name in given if name in names)
            merged |= {first: _from_set(None, found, given, listed), **dict.fromkeys(rest)}
    scorers = (
        merged.get(
            name := heading[id(item)], Scorer(item.model_name, {class_of.get(name): item.column})
        )
        for item in singles
    )
    return [scorer for scorer in scorers if scorer is not None]


def _heading(item: Given, classes: Sequence[str]) -> str:
    """A series keeps the class in its own name, whatever its model is called."""
    own = item.column.name
    return own if item.name or class_sets([own], classes) else item.model or own


def matrix_classes(item: Given, classes: Sequence[str], as_text: bool) -> Sequence[str]:
    """A matrix has its classes in sorted order, as scikit-learn's predict_proba does."""
    width = len(item.columns)
    if width == len(classes):
        numbers = [label.partition(":")[0] for label in classes if ":" in label]
        if set(numbers) == {str(at + 1) for at in range(width)}:  # as in 2:low and 10:high
            return sorted(classes, key=lambda label: int(label.partition(":")[0]))
        return sorted(classes) if as_text else class_order(classes)
    for first, sign in ((0, "0"), (1, str(width))):
        numbered = [str(number) for number in range(first, first + width)]
        if sign in classes and set(classes) <= set(numbered):
            return numbered
    raise _matrix_error(item, classes)


def _matrix_error(item: Given, classes: Sequence[str]) -> InputError:
    return InputError(
        f"scores has {len(item.columns)} columns, but there are {len(classes)} classes: "
        f"{listing(classes)}. List the class of each column, as in classes=model.classes_, or "
        "pass several models as a dict by name."
    )
