"""The classes, the positive one, and each model's output, for predictions of classes."""

import re
from collections.abc import Collection, Iterator, Sequence

from heldout.common.errors import InputError
from heldout.common.labels import evident_positive, is_number, label_key
from heldout.common.vectors import Bools, Ints
from heldout.intake.predictions.named_models import Given
from heldout.intake.predictions.scorers import Scorer
from heldout.intake.predictions.scores import AS_LABELS, EVERY_ROW, class_output, vector_output
from heldout.intake.reading import Reading
from heldout.outcomes.truth.classes import (
    asked_positive,
    refuse_lookalikes,
    same_class,
    settled_labels,
)
from heldout.outcomes.truth.detection import CLASS_LIMIT
from heldout.records.predictions import Output, Target
from heldout.records.results import Finding
from heldout.tables import Column
from heldout.tables.categories import MISSING, Coded, coded
from heldout.tables.column import MISSING_WORDS, listing, quoted


def predicted_labels(
    column: Column, classes: Sequence[str], listed: bool, findings: list[Finding]
) -> Coded:
    """A model's labels, spelt as the classes are. Those that are no class yet are reported."""
    fractions = column.early_fractions()
    if fractions.any() and not any("." in label or "," in label for label in classes):
        raise column.error(
            fractions,
            "That is not a class label. Pass probabilities with --score, or --task regression if "
            "the truth is a quantity.",
        )
    found = coded(column, CLASS_LIMIT)
    keys = {label_key(label): label for label in classes}
    spelt = _unnumbered(found.labels, keys)
    names = [keys.get(label_key(x)) or same_class(x, classes[:3]) or x for x in spelt]
    found = found.renamed([None if x in MISSING_WORDS and x not in classes else x for x in names])
    if listed:
        found = settled_labels(column, found, classes, ())
    if sum(found.counts) < len(column):
        raise column.error(found.codes == MISSING, EVERY_ROW)
    refuse_lookalikes(column, found, classes)
    known = set(classes)
    if new := [label for label in found.labels if label not in known]:
        _check_new_labels(column, found.rows_of(*new), classes)
        message = (
            f"Column {column.name!r} predicts {listing(new)}, which no row truly is, so those "
            "predictions count as errors. Check the spelling of the labels."
        )
        findings.append(Finding("unseen_label", message))
    return found


def _unnumbered(labels: Sequence[str], keys: Collection[str]) -> Sequence[str]:
    """`LABEL_0` and `LABEL_1`, the names of a model that has none, are the classes 0 and 1."""
    numbers = [re.sub(r"(?i)^(label|class)[ _]?(?=\d+$)", "", label) for label in labels]
    return numbers if "0" in keys and set(numbers) <= set(keys) else labels


def _check_new_labels(column: Column, is_new: Bools, classes: Sequence[str]) -> None:
    if is_new.all() and len(classes) > 1:
        raise column.error(
            is_new,
            f"None of its labels is among the true ones ({listing(classes)}). Write both columns "
            "with the same labels, or list them all with --classes.",
        )


def class_target(
    name: str, classes: Sequence[str], scorers: Sequence[Scorer], reading: Reading
) -> Target:
    if len(classes) < 2:
        raise InputError(
            f"Column {name!r} has one class, {quoted(classes[0])}. Name both classes with "
            "--classes, and the positive one with --positive."
        )
    positive = asked_positive(reading.positive, classes, name)
    if len(classes) > 2:
        return Target(name, "multiclass", tuple(classes))
    named = {label for scorer in scorers if len(scorer.columns) == 1 for label in scorer.columns}
    evident = evident_positive(classes)
    # A column that names no class is the evident positive's, whatever the other columns name.
    if positive is None and len(named - {None}) == 1 and (None not in named or evident is None):
        positive = classes.index(next(label for label in named if label is not None))
    positive = evident if positive is None else positive
    if positive is None:
        raise InputError(
            f"Which class of column {name!r} is the positive one, {quoted(classes[0])} or "
            f"{quoted(classes[1])}? Name it with --positive."
        )
    return Target(name, "binary", tuple(classes), positive)


def assumed_orders(scored: Sequence[Given], target: Target, reading: Reading) -> Iterator[Finding]:
    """A file's vectors do not say which class is where, and not every tool sorts words."""
    if reading.classes is None and not all(map(is_number, target.classes)):
        unsure = (item for item in scored if item.by_position and not item.order)
        for name in filter(None, (item.name for item in unsure)):
            message = (
                f"The probabilities in {name!r} are taken to be in the sorted order of the "
                "classes. If the model has another, list it with --classes."
            )
            yield Finding("class_order", message, "note")


def scored_output(scorer: Scorer, target: Target, findings: list[Finding]) -> tuple[str, Output]:
    """The model's name and its scores."""
    classes, positive, columns = target.classes, target.positive, scorer.columns
    if all(label in columns for label in classes):
        ordered = [columns[label] for label in classes]
        renamed = scorer.named_by_positive and positive is not None
        name = ordered[positive or 0].name if renamed else scorer.model
        return name, class_output(ordered, positive, findings)
    label, column = next(iter(columns.items()))
    if positive is None:
        lacking = [label for label in classes if label not in columns]
        regression = " If it is a quantity, pass --task regression." * all(map(is_number, classes))
        raise InputError(
            f"With {len(classes)} classes a model needs a score column for each, but beside "
            f"{column.name!r} there is none for {listing(lacking)}. Name the set as in --score "
            f"'p_{{class}}', or check the labels of column {target.name!r}. {AS_LABELS} If it is "
            f"the probability of a predicted label, pass --predicted with --confidence.{regression}"
        )
    name = column.name if scorer.named_by_positive else scorer.model
    return name, vector_output(column, findings, of_negative=label == classes[1 - positive])


def class_codes_in(column: Column, classes: Sequence[str]) -> Ints | None:
    """Each row's class, if a column that nobody named could be a model's labels."""
    try:
        return predicted_labels(column, classes, False, []).in_order(classes)
    except (InputError, KeyError):
        return None
