"""Which class is where in a column of probability vectors, when the table itself shows it."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

import numpy as np

from heldout.common.errors import InputError
from heldout.common.labels import class_order, is_number
from heldout.common.vectors import Ints
from heldout.intake.predictions.class_outputs import class_codes_in
from heldout.intake.predictions.named_models import Given
from heldout.intake.predictions.scores import AS_LABELS
from heldout.outcomes.truth import Labels
from heldout.tables import Column
from heldout.tables.categories import has_more_values
from heldout.tables.column import listing
from heldout.tables.numbers import numbers

_AGREEING = 0.98  # rounded probabilities may tie
_FEWEST_ROWS = 20


def with_order(
    item: Given, truth: Labels, classes: Sequence[str], beside: Callable[[], Iterable[Column]]
) -> Given:
    """Predicted labels beside the vectors name the class at the place of the highest number."""
    if not (item.by_position and item.name) or len(item.columns) != len(classes):
        return item
    if all(map(is_number, classes)):
        return item
    top = np.column_stack([numbers(each, AS_LABELS) for each in item.columns.values()]).argmax(1)
    own = truth.found.in_order(classes)
    for column in beside() if len(top) >= _FEWEST_ROWS else ():
        if column.is_nested or has_more_values(column, len(classes)):
            continue
        labels = class_codes_in(truth.in_its_labels(column), classes)
        # A copy of the truth would make any model look right.
        if labels is None or (labels == own).all():
            continue
        if order := _order(top, labels, len(classes)):
            return replace(item, order=tuple(classes[at] for at in order))
    by_code = truth.column.value_labels
    coded = [by_code[code] for code in class_order(by_code) if by_code[code] in classes]
    if len(coded) == len(classes) and coded != sorted(classes):
        raise InputError(
            f"The probabilities in {item.name!r} may follow the codes of {truth.column.name!r} "
            f"({listing(coded)}) or its labels ({listing(sorted(classes))}). List their order with "
            "--classes."
        )
    return item


def _order(top: Ints, labels: Ints, size: int) -> list[int] | None:
    table = np.bincount(top * size + labels, minlength=size**2).reshape(size, size)
    order: list[int] = table.argmax(1).tolist()
    fits = table.any(1).all() and table.max(1).sum() >= _AGREEING * len(top)
    return order if fits and len(set(order)) == size else None
