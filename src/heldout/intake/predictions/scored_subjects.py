"""Finds the subject in a table of predictions, where a row may have been predicted many times."""

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace

import numpy as np
import polars as pl

from heldout.common.phrases import repeated_option
from heldout.common.vectors import Array, Ints, codes_of
from heldout.intake.ids import is_constant_within, with_repeated_ids
from heldout.intake.predictions.items import first_rows, id_codes
from heldout.intake.roles import Roles
from heldout.intake.subjects import (
    evident_group,
    grouping_note,
    is_identifier_name,
    without_grouping_note,
)
from heldout.outcomes import outcome_of
from heldout.outcomes.observed import Observed
from heldout.records.predictions import Output, Target
from heldout.records.results import Finding
from heldout.tables import Column
from heldout.tables.categories import MISSING, identities

_SPLIT = r"fold|resample|repeat|rep|bootstrap|boot|slice|split|cv|iter|iteration|seed|run"
_FOLD_LABEL = rf"(?i)^(({_SPLIT})[\W_]*\d+[\W_]*)+$|^apparent$"
_FOLD_NAME = re.compile(rf"[\W_]*(({_SPLIT}|k)[\W_]*)+(id|no|index|idx|number)?", re.IGNORECASE)
_FEWEST_SUBJECTS = 8
_MANY_VALUES = 20
_BY_CHANCE = 1e-6
_EARLY_ROWS = 1_000
_SAMPLED_ROWS = 20_000
_MOST_REPEATS = 3
_CLEAR = 3.0  # standard errors


def is_fold_label(column: Column) -> bool:
    """Whether a column says which split made a prediction, as tidymodels' `id` does."""
    if _FOLD_NAME.fullmatch(column.name):
        return True
    return column.holds_text and bool(column.early_text().str.contains(_FOLD_LABEL).all())


def with_named_subject(
    by_role: Mapping[str, Column], named: Iterable[Column], roles: Roles, findings: list[Finding]
) -> dict[str, Column]:
    """With the group that repeated ids make, or one of the columns that are `named` as subjects."""
    if group := evident_group([each for each in named if not is_fold_label(each)], findings):
        by_role = {**by_role, "group": group}
    return with_repeated_ids(by_role, roles.seeks_group, findings)


def subject_by_truth(
    candidates: Iterable[Column],
    truth: Observed,
    findings: list[Finding],
    outputs: Collection[Output] = (),
) -> Column | None:
    """The column that repeats with the truth never changing. Of several, the widest holds."""
    found = [
        (column, codes)
        for column in candidates
        if _may_name_subjects(column, truth.values)
        if _names_subjects(codes := _subjects(column), truth)
        if not _is_position(column, codes, truth, outputs)
    ]
    if not found:
        return None
    column, codes = min(found, key=lambda one: (not is_identifier_name(one[0].name), one[1].max()))
    reason = (
        f"The truth never changes among rows with the same {column.name!r}, so they are taken to "
        "be of one subject."
    )
    as_id = repeated_option("--id", [column.name])
    findings.append(grouping_note(reason, f", or {as_id} to keep their names"))
    return replace(column, cells=pl.Series(codes))


def subject_of_items(
    candidates: Iterable[Column], ids: Column, target: Target, truth: Array, findings: list[Finding]
) -> dict[str, Column]:
    """The group of a long table, if it has one. Only different items are evidence of it."""
    item = id_codes(ids)
    once = np.zeros(len(item), bool)
    once[first_rows(item)] = True
    own: list[Finding] = []
    observed = outcome_of(target).observed(truth[once])
    if not (group := subject_by_truth((each.only(once) for each in candidates), observed, own)):
        return {}
    findings[:] = [*without_grouping_note(findings), *own]
    return {"group": replace(ids, name=group.name, cells=group.cells.gather(item))}


def _may_name_subjects(column: Column, truth: Array) -> bool:
    """The first rows rule out most columns, and all the rows of a few values rule out the rest."""
    if column.is_nested or is_fold_label(column) or column.early_fractions().any():
        return False
    early = column.head(_EARLY_ROWS)
    if not is_constant_within(truth[:_EARLY_ROWS], identities(early)):
        return False
    some = (column.cells.hash() % max(1, len(column) // _SAMPLED_ROWS) == 0).to_numpy()
    sampled = column.cells.filter(some).drop_nulls()
    # Where there are few subjects, the sample may hold none.
    return sampled.is_empty() or sampled.n_unique() < len(sampled)


def _subjects(column: Column) -> Ints:
    """Codes from 0. A row that names no subject is one of its own."""
    codes = identities(column).astype(np.int64)
    absent = codes == MISSING
    codes[absent] = codes.max() + 1 + np.arange(np.count_nonzero(absent))
    return codes


def _is_position(column: Column, codes: Ints, truth: Observed, outputs: Collection[Output]) -> bool:
    """Whether the column only counts the rows of each fold, which are sorted by their class.

    The repeats of a sorted table look the same, but there a row's predictions resemble each other.
    """
    if not outputs or not truth[first_rows(codes)].is_sorted_by_class():
        return False
    numbers = column.text().cast(pl.Float64, strict=False).to_numpy()
    if not ((np.diff(numbers) == 1) | (numbers[1:] == numbers[0])).all():
        return False
    return not any(_are_alike(output, codes, truth.values) for output in outputs)


def _are_alike(output: Output, codes: Ints, truth: Array) -> bool:
    """An analysis of variance within the classes. Predictions that never vary are alike."""
    if output.scores is None:
        values = np.asarray(output.labels == truth, float)
    elif output.scores.ndim > 1:
        values = output.scores[np.arange(len(truth)), truth]
    else:
        values = output.scores
    classes = codes_of(truth)
    rest = values - (np.bincount(classes, values) / np.bincount(classes))[classes]
    # Products within a subject sum to about 0 if its rows are independent. The variance is by
    # class, for errors may be far commoner in one.
    sizes, sums = np.bincount(codes), np.bincount(codes, rest)
    variance = (np.bincount(classes, rest**2) / np.bincount(classes))[classes]
    error = np.sqrt(2 * np.sum((sizes[codes] - 1) * variance**2))
    return bool(sums @ sums - rest @ rest >= _CLEAR * error or np.allclose(rest, 0))


def _names_subjects(codes: Ints, observed: Observed) -> bool:
    truth, sizes = observed.values, np.bincount(codes)
    if not _FEWEST_SUBJECTS <= len(sizes) < len(codes) or not is_constant_within(truth, codes):
        return False
    _, outcome, counts = np.unique(truth, return_inverse=True, return_counts=True)
    # With about a value for each outcome, the column is the truth under other names.
    if len(sizes) < 2 * len(counts) and not observed.is_finely_measured():
        return False
    # So is a column that repeats only within one outcome, as the cause of a death does.
    if np.ptp(outcome[sizes[codes] > 1]) == 0 and np.count_nonzero(sizes > 1) < _MANY_VALUES:
        return False
    # A few heaps, as of times at the end of a study, are no evidence however large they are.
    repeats = (np.minimum(sizes - 1, _MOST_REPEATS) / sizes)[codes]
    by_chance = np.sum(repeats * np.log(counts[outcome] / len(truth)))
    return bool(by_chance < np.log(_BY_CHANCE))
