"""The groups that the values show, and the findings that say so."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

import numpy as np
import polars as pl

from heldout.common.phrases import repeated_option
from heldout.common.vectors import Ints, codes_of
from heldout.intake.dependence.copies import partial_copies
from heldout.intake.dependence.interpolation import interpolated
from heldout.intake.dependence.likeness import Evidence
from heldout.intake.dependence.near_copies import linked, near_copies
from heldout.intake.dependence.shared_traits import shared_traits
from heldout.intake.dependence.subject_keys import Judged, subject_key
from heldout.intake.subjects import grouping_note
from heldout.records.predictions import Target
from heldout.records.results import Finding
from heldout.tables import Column
from heldout.tables.categories import MISSING, by_appearance
from heldout.tables.column import listing, quoted


@dataclass(frozen=True)
class Grouping:
    codes: Ints
    name: str
    finding: Finding
    column: str | None = None  # which names the subjects
    is_no_feature: bool = False  # it was one, and should not be


def found_grouping(
    columns: Mapping[str, Column], evidence: Evidence, meant: Collection[str], copies: Ints | None
) -> Grouping | None:
    """By a subject's column if there is one, or else by the rows' likeness."""
    if subjects := subject_key((c for n, c in columns.items() if n not in meant), evidence, copies):
        # Where there are few subjects, an age all but names them. It is still a feature.
        traits = shared_traits(evidence) if subjects.key.ordered else None
        if traits and subjects.key.column in traits[1] and traits[0].max() >= 1.1 * subjects.levels:
            return _of_traits(*traits)
        return _of_subjects(subjects, evidence, copies)
    # A subject that is meant as a feature says that the model is for known subjects.
    is_known = subject_key((c for n, c in columns.items() if n in meant), evidence, copies)
    clusters = None if is_known else near_copies(evidence)
    if copies is not None:
        codes = _joined(copies, linked(len(copies), *partial_copies(evidence)))
        # Copies are tight clusters too, which add something only if they are much coarser.
        if clusters is None or clusters.max() > 0.8 * codes.max():
            message = (
                f"{len(codes) - codes.max() - 1:,} of the {len(codes):,} rows are copies of "
                f"others, more than chance explains. Each is kept with its original."
            )
            return Grouping(codes, "copies", grouping_note(message))
        clusters = _joined(clusters, codes)
    if clusters is None:
        traits = None if is_known else shared_traits(evidence)
        return _of_traits(*traits) if traits else None
    message = (
        f"The {len(clusters):,} rows come in {clusters.max() + 1:,} tight clusters, as repeated "
        f"measurements do, and each cluster is kept together."
    )
    return Grouping(clusters, "near-copies", grouping_note(message))


def interpolation_findings(evidence: Evidence, target: Target) -> list[Finding]:
    """Such rows tie a whole class together, so no grouping can keep them from their sources."""
    if (found := interpolated(evidence)) is None:
        return []
    code, share = found
    message = (
        f"About {share:.0%} of the rows of class {quoted(target.classes[code])} lie on a line "
        "between two others, as rows made by SMOTE do, so the test rows are blends of training "
        "rows. Use the table from before oversampling, and oversample inside a pipeline; or pass "
        "--group none if the rows are real."
    )
    return [Finding("interpolated_rows", message, "doubt")]


def _of_traits(codes: Ints, traits: list[str]) -> Grouping:
    message = (
        f"Rows with the same {listing(traits, 4)} share their outcome too, so they are taken to be "
        f"of one subject ({codes.max() + 1:,} in all), and are kept together."
    )
    return Grouping(codes, "shared traits", grouping_note(message))


def _of_subjects(found: Judged, evidence: Evidence, copies: Ints | None) -> Grouping:
    key = found.key
    # A row that names no subject is taken to be a new one.
    codes = codes_of(np.where(key.levels == MISSING, -1 - np.arange(len(evidence)), key.levels))
    if copies is not None and (joined := _joined(codes, copies)).max() >= codes.max() / 4:
        codes = joined
    is_dropped = key.is_code and key.column in evidence.features and evidence.features.width > 1
    message = (
        f"Rows with the same {key.how or repr(key.column)} are much alike, so they are taken to be "
        f"of one subject ({found.levels:,} in all), and are kept together."
    )
    more = ""
    if is_dropped:
        keep = repeated_option("--keep", [key.column])
        more = f". The column is no feature, unless you pass {keep}"
    return Grouping(
        by_appearance(pl.Series(codes))[1],  # as `--group` numbers them, for the same splits
        f"part of {key.column}" if key.how.startswith("part") else key.column,
        grouping_note(message, more),
        key.column,
        is_dropped,
    )


def _joined(one: Ints, other: Ints) -> Ints:
    """The finest groups that split neither set of codes."""
    return linked(int(one.max() + other.max()) + 2, one, other + one.max() + 1)[one]
