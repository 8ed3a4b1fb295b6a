"""Predictions that the user made elsewhere, from a table or from vectors."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from heldout.common.errors import InputError
from heldout.common.keywords import says_none
from heldout.intake.origin import with_origin
from heldout.intake.predictions.brought import Brought, by_model, class_columns
from heldout.intake.predictions.frequencies import counted_rows
from heldout.intake.predictions.gaps import predicted_rows
from heldout.intake.predictions.long_format import is_long
from heldout.intake.predictions.misplaced_classes import misplaced_classes
from heldout.intake.predictions.named_models import Given, itemised, one_for_each_column
from heldout.intake.predictions.scored_subjects import (
    subject_by_truth,
    subject_of_items,
    with_named_subject,
)
from heldout.intake.predictions.shaping import scoring_roles, shaped
from heldout.intake.predictions.truth_evidence import evidence_of, labels_with_columns
from heldout.intake.predictions.unused_follow_up import unused_follow_up
from heldout.intake.reading import Reading
from heldout.intake.roles import file_name
from heldout.intake.rows import described_rows, kept_of, kept_rows
from heldout.outcomes import outcome_of
from heldout.outcomes.truth import read_events, read_truth
from heldout.outcomes.truth.answers import read_answers
from heldout.records.options.shaping import Shape
from heldout.records.predictions import Entries, Predictions
from heldout.records.results import Finding, ModelCard
from heldout.tables import open_table
from heldout.tables.categories import identities

_WIDE = Shape()


def load_predictions(
    data: Any, truth: Any, scores: Any, predicted: Any, reading: Reading, shape: Shape = _WIDE
) -> Predictions:
    """Read each model's predictions. With neither `scores` nor `predicted`, look for columns that
    are named after the classes."""
    if truth is None:
        raise InputError("Name the column of true values with --truth.")
    notation, wanted = reading.notation, truth if isinstance(truth, str) else None
    table = None if data is None else open_table(data, notation, wanted=wanted)
    roles = scoring_roles(table, reading, shape, truth)
    scored = itemised(scores, "scores", table, notation)
    trusts_scores = says_none(shape.confidence)
    sure = itemised(None if trusts_scores else shape.confidence, "confidence", table, notation)
    scored += [replace(item, is_confidence=True) for item in sure]
    labelled = itemised(predicted, "predicted", table, notation)
    names = [name for item in (*scored, *labelled) for name in item.table_names(table)]
    if any(item.name and item.name == roles.names.get("truth") for item in (*scored, *labelled)):
        raise InputError(f"Column {truth!r} is the truth, so it cannot be the prediction too.")
    subjects = roles.subject_names(taken=names)
    candidates = roles.possible_subjects(taken=names)
    by_role, by_name = roles.read([*names, *candidates], _vectors(scored, labelled))
    scored = [item.with_columns(table, by_name).unpacked() for item in scored]
    labelled = [item.with_columns(table, by_name) for item in labelled]
    spare = [name for name in table.names if name not in roles.names.values()] if table else []
    offered = [name for item in scored for name in item.columns] if scored or labelled else spare

    findings: list[Finding] = []
    evidence = partial(evidence_of, scored, labelled, offered)
    labelled = [part for item in labelled for part in one_for_each_column(item)]
    answers = {} if scored else by_model([(item.model_name, item.column) for item in labelled])
    events = read_events(by_role["truth"], by_role.get("follow_up"), reading, findings)
    known = (
        events
        or read_answers(by_role["truth"], answers, reading, findings)
        or read_truth(
            by_role["truth"],
            reading,
            findings,
            evidence,
            partial(labels_with_columns, spare + offered),
        )
    )
    kept = kept_rows(known.column, known.unknown(), by_role.get("weight"), findings)
    kept = counted_rows(kept, by_role.get("count"))
    if shape.drop_missing:
        labels = known.seen_labels()
        others = class_columns(table, spare, labels, scored, labelled, by_name) if labels else {}
        given = [column for item in (*scored, *labelled) for column in item.columns.values()]
        given += [column for name, column in others.items() if name not in names]
        items = by_role["id"] if is_long(by_role) else None
        kept = predicted_rows(kept, given, labels, items, findings)
    whole = by_role["truth"]
    known, by_role = known.only(kept), kept_of(by_role, kept)
    scored = [replace(item, columns=kept_of(item.columns, kept)) for item in scored]
    labelled = [replace(item, columns=kept_of(item.columns, kept)) for item in labelled]
    named = (by_name[name].only(kept) for name in subjects)
    by_role = with_named_subject(by_role, named, roles, findings)

    brought = Brought(
        scored, labelled, table, spare, by_name, kept, reading, findings, trusts_scores
    )
    target, codes, outputs = known.to_assess(brought)
    if reading.follow_up is None:
        findings += unused_follow_up(roles, names, kept, target, codes)
    observed = outcome_of(target).observed(codes)
    unused = (by_name[name].only(kept) for name in candidates)
    if is_long(by_role) and roles.seeks_group and by_role.get("group") is by_role["id"]:
        by_role |= subject_of_items(unused, by_role["id"], target, codes, findings)
    elif "group" not in by_role and (
        group := subject_by_truth(unused, observed, findings, outputs.values())
    ):
        by_role["group"] = group
    rows = described_rows(codes, by_role)
    for model, order in brought.orders.items():
        units = identities(by_role["id"]) if rows.group is None and "id" in by_role else rows.group
        findings += misplaced_classes(model, order, outputs[model], target, codes, units)
    predictions = Predictions(
        target,
        rows,
        Entries(outputs),
        models=tuple(map(ModelCard, outputs)),
        findings=tuple(findings),
        source=file_name(data, table),
    )
    if reading.diagnose:
        predictions = with_origin(predictions, roles, names, kept, whole, brought.confidences)
    return shaped(predictions, by_role, table, averaged=target.matched)


def _vectors(scored: Sequence[Given], labelled: Sequence[Given]) -> dict[str, Any]:
    return {
        f"{role}[{item.model!r}]" if item.model else role: item.vector
        for role, items in (("scores", scored), ("predicted", labelled))
        for item in items
        if item.vector is not None
    }
