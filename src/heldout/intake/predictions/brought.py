"""Turns the columns of predictions into each model's output, once the truth's kind is known."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TypeVar

import numpy as np

from heldout.common.class_columns import class_sets
from heldout.common.errors import InputError
from heldout.common.labels import opposite_label
from heldout.common.vectors import Bools
from heldout.intake.predictions.class_outputs import (
    assumed_orders,
    class_target,
    predicted_labels,
    scored_output,
)
from heldout.intake.predictions.confidence import sorted_out, with_confidence
from heldout.intake.predictions.named_models import UNNAMED, Given, one_for_each_column
from heldout.intake.predictions.scorers import found_scorers, matrix_classes, scorers_of
from heldout.intake.predictions.scores import EVERY_ROW
from heldout.intake.predictions.vector_order import with_order
from heldout.intake.reading import Reading
from heldout.intake.rows import finite_numbers, kept_of
from heldout.outcomes.truth import Labels
from heldout.records.predictions import Output, Target
from heldout.records.results import Finding
from heldout.tables import Column, Table
from heldout.tables.column import listing

Part = TypeVar("Part")


@dataclass(frozen=True)
class Brought:
    """The user's predictions, for the truth to read in the way that suits it."""

    scored: Sequence[Given]
    labelled: Sequence[Given]
    table: Table | None
    spare: Sequence[str]  # the columns that have no role
    loaded: Mapping[str, Column]
    kept: Bools | None
    reading: Reading
    findings: list[Finding]
    trusts_scores: bool  # the user said that none is a confidence
    confidences: dict[str, Column] = field(default_factory=dict)  # by model, once they are known
    # By model, the class at each place of its vectors, where that was only assumed.
    orders: dict[str, tuple[str, ...]] = field(default_factory=dict)

    def as_numbers(self, truth_name: str) -> dict[str, Output]:
        return _number_outputs(self.scored, self.labelled, truth_name, self.spare)

    def as_classes(self, truth: Labels) -> tuple[Target, dict[str, Output]]:
        spare, findings = self.spare, self.findings
        classes = self.reading.listed_classes() or _implied_classes(truth)
        unused = None if self.trusts_scores else self._unused
        reading = replace(self.reading, positive=truth.meant_positive(self.reading.positive))
        labelled: Sequence[Given] = [
            replace(item, columns={item.column.name: truth.in_its_labels(item.column)})
            for item in self.labelled
        ]
        scored, labelled, confidences = sorted_out(
            self.scored, labelled, truth, classes, reading.positive, unused, findings
        )
        if reading.classes is None:
            scored = [with_order(item, truth, classes, self._unused) for item in scored]
        others = class_columns(self.table, spare, classes, scored, labelled, self.loaded)
        found = _classified(
            truth, classes, scored, labelled, kept_of(others, self.kept), reading, findings
        )
        if found is None:
            more = f", or name columns after the classes, as in 'p_{classes[-1]}'"
            raise _no_predictions(spare, more)
        target, outputs = found
        self.confidences.update(confidences)
        if reading.classes is None:
            self.orders.update(
                (item.model_name, tuple(matrix_classes(item, classes, truth.column.holds_text)))
                for item in scored
                if item.by_position and not item.order
            )
        for model, column in confidences.items():
            outputs[model] = with_confidence(outputs[model], column, target, findings)
        findings.extend(assumed_orders(scored, target, self.reading))
        return target, outputs

    def _unused(self, fits: Callable[[str], object] = bool) -> list[Column]:
        """The columns that have no role and are no model's scores, if their name `fits`."""
        scores = {item.name for item in self.scored}
        names = [name for name in self.spare if name not in scores and fits(name)]
        unread = self.table.read(set(names) - set(self.loaded)) if self.table else {}
        columns = {**unread, **self.loaded}
        return [columns[name].only(self.kept) for name in names]


def _implied_classes(truth: Labels) -> list[str]:
    """A sample that is all 1, or all no, still has two classes."""
    labels = truth.found.labels
    other = opposite_label(labels[0]) if len(labels) == 1 else None
    return truth.natural_order([*labels, other] if other else labels)


def class_columns(
    table: Table | None,
    spare: Sequence[str],
    classes: Sequence[str],
    scored: Sequence[Given],
    labelled: Sequence[Given],
    loaded: Mapping[str, Column],
) -> dict[str, Column]:
    """The table's columns that are named after classes, and that this job may need."""
    if table is None:
        return {}
    given = {item.name for item in scored}
    names: set[str] = set()
    for found in class_sets(spare, classes):
        if given & set(found.columns.values()):
            names.update(found.columns.values())
        elif not (scored or labelled) and found.is_conventional:
            # Classes that no row has may have columns too.
            names.update(filter(found.label_in, spare) if found.prefix else found.columns.values())
    columns = {**table.read(names - set(loaded)), **loaded}
    return {name: columns[name] for name in spare if name in names}


def _classified(
    truth: Labels,
    classes: Sequence[str],
    scored: Sequence[Given],
    labelled: Sequence[Given],
    others: Mapping[str, Column],
    reading: Reading,
    findings: list[Finding],
) -> tuple[Target, dict[str, Output]] | None:
    listed = reading.classes is not None
    if scored or labelled:
        scorers = scorers_of(scored, classes, others, listed, truth.column.holds_text)
    else:
        scorers = found_scorers(others, classes, listed)
    everything = {*classes, *(label for one in scorers for label in one.columns if label)}
    classes = classes if listed else truth.natural_order(everything)
    given_labels = [predicted_labels(item.column, classes, listed, findings) for item in labelled]
    if not listed:
        classes = truth.natural_order(everything.union(*(found.labels for found in given_labels)))
    if not (scorers or given_labels):
        return None
    target = class_target(truth.column.name, classes, scorers, reading)
    named = [scored_output(scorer, target, findings) for scorer in scorers]
    outputs = by_model(named)
    by_labels = [
        (item.model_name, Output(labels=found.in_order(classes)))
        for item, found in zip(labelled, given_labels, strict=True)
    ]
    for name, output in by_model(by_labels).items():
        outputs[name] = replace(outputs.get(name, output), labels=output.labels)
    return target, outputs


def _number_outputs(
    scored: Sequence[Given], labelled: Sequence[Given], truth: str, spare: Sequence[str]
) -> dict[str, Output]:
    if any(item.is_confidence for item in scored):
        raise InputError(
            f"Column {truth!r} is a quantity, and --confidence is for predicted classes. Leave it "
            "out, or pass --task classification."
        )
    if any(item.by_position or item.is_pattern for item in scored):
        raise InputError(
            f"Column {truth!r} is a quantity, so a model gives one number a row, not one a class. "
            "Pass several models as a dict by name, or pass --task classification."
        )
    items = [*(part for item in scored for part in one_for_each_column(item)), *labelled]
    if not items:
        raise _no_predictions(spare, "")
    remedy = "" if scored else f"If answers must equal {truth!r}, pass --task classification."
    values = (np.asarray(finite_numbers(i.column, EVERY_ROW, remedy), np.float64) for i in items)
    return by_model([(item.model_name, Output(v)) for item, v in zip(items, values, strict=True)])


def by_model(named: Sequence[tuple[str, Part]]) -> dict[str, Part]:
    if len(outputs := dict(named)) < len(named):
        raise InputError(
            f"Two models have the same name among {listing(name for name, _ in named)}. Give each "
            f"once, or pass a dict by name, as in {{'{UNNAMED} a': a, '{UNNAMED} b': b}}."
        )
    return outputs


def _no_predictions(spare: Sequence[str], more: str) -> InputError:
    columns = f" The other columns are {listing(spare, 30)}." if spare else ""
    return InputError(
        "There are no predictions to assess. Name probabilities or markers with --score, or "
        f"labels or numbers with --predicted{more}.{columns}"
    )
