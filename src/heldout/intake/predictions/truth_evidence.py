"""What the form of the predictions says of the truth: classes or numbers, and which classes."""

from collections.abc import Collection, Sequence

from heldout.common.class_columns import class_sets
from heldout.common.labels import label_key
from heldout.intake.predictions.named_models import Given
from heldout.intake.predictions.scores import AS_LABELS
from heldout.outcomes.truth import Evidence
from heldout.tables import Column
from heldout.tables.numbers import numbers_unless_words


def evidence_of(
    scored: Sequence[Given],
    labelled: Sequence[Given],
    offered: Sequence[str],
    labels: Sequence[str],
) -> Evidence:
    """What the form of the predictions says of a truth of whole numbers."""
    if any(item.by_position or item.is_pattern or item.is_confidence for item in scored):
        return "classes"
    if len(labels) <= 2:
        return None
    if len(labels_with_columns([*offered, *(item.model or "" for item in scored)], labels)) == len(
        labels
    ):
        return "classes"
    if scored and all(_are_shares(column) for item in scored for column in item.columns.values()):
        return "classes"
    columns = (column for item in labelled for column in item.columns.values())
    has_fractions = any(column.early_fractions().any() for column in columns)
    has_markers = any(
        not _holds_only(column, labels) for item in scored for column in item.columns.values()
    )
    return "numbers" if has_markers or has_fractions else None


def labels_with_columns(names: Sequence[str], labels: Sequence[str]) -> Collection[str]:
    """The labels of the fullest set of class columns."""
    sets = class_sets(dict.fromkeys(names), labels)
    return max((found.columns for found in sets if len(found.columns) > 1), key=len, default={})


def _are_shares(column: Column) -> bool:
    """Whether it holds fractions from 0 to 1, which cannot be estimates of 0, 1, 2 and so on."""
    values = numbers_unless_words(column, AS_LABELS) if column.early_fractions().any() else None
    return values is not None and not ((values < 0) | (values > 1)).any()


def _holds_only(column: Column, labels: Sequence[str]) -> bool:
    """Whether the first cells are all labels, as when `predict` was taken for `predict_proba`."""
    return set(map(label_key, column.early_text().drop_nulls().unique())) <= set(labels)
