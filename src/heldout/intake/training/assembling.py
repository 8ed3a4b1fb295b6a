"""A table for learners to be trained and tested on."""

import os
from collections.abc import Collection, Mapping
from typing import Any

import numpy as np
import polars as pl

from heldout.common.errors import InputError
from heldout.common.vectors import Bools
from heldout.intake.dependence.examining import examine, spare_columns
from heldout.intake.ids import with_repeated_ids
from heldout.intake.reading import Reading
from heldout.intake.roles import Roles, file_name
from heldout.intake.rows import described_rows, fold_codes, kept_of, kept_rows
from heldout.intake.subjects import evident_group
from heldout.intake.training.choices import Choices, check_offered
from heldout.intake.training.external import External
from heldout.intake.training.feature_findings import feature_findings
from heldout.intake.training.features import DATE, IDENTIFIER, ROW_NUMBER, typed_as
from heldout.intake.training.left_out import left_out_findings, raw_column
from heldout.intake.training.new_rows import RowReader
from heldout.intake.training.offered import sort_columns
from heldout.intake.training.original import original_rows
from heldout.intake.training.unseen import unseen_findings
from heldout.outcomes import outcome_of
from heldout.outcomes.truth import Truth, read_events, read_truth
from heldout.records.dataset import Dataset
from heldout.records.options.comparing import Features
from heldout.records.results import Finding
from heldout.tables import Column, Table, open_table
from heldout.tables.dates import time_ranks


def load_dataset(
    data: Any,
    target: Any,
    reading: Reading,
    *,
    test: Any = None,
    time: Any = None,
    fold_column: Any = None,
    **features: Any,
) -> Dataset:
    """Read the features and the truth. Every column with no other role may be a feature.

    `features` are the options of `Features`.
    """
    if data is None or target is None:
        raise InputError("Give the data, and name the column to predict with --target.")
    table = open_table(data, reading.notation, wanted=target if isinstance(target, str) else None)
    roles = Roles(table, reading, target=target, time=time, fold_column=fold_column)
    choices = Choices.of(table, roles, Features(**features))
    ignored, meant = choices.ignored, choices.meant
    subjects = roles.subject_names(taken=meant)
    by_role, by_name = roles.read(n for n in table.names if n not in ignored or n in subjects)
    findings: list[Finding] = []
    if group := evident_group([by_name[name] for name in subjects], findings):
        by_role["group"] = group
    by_name = {name: column for name, column in by_name.items() if name in table.positions}
    offered = _offered(by_role, roles, ignored | ({group.name} if group else set()), by_name)
    check_offered(choices.sets, offered)

    external = None if test is None else External(test, roles, by_role["target"].name)
    training = len(by_role["target"])
    truth, by_role, kept = _usable_rows(by_role, external, roles, reading, findings)
    trained = training if kept is None else int(np.count_nonzero(kept[:training]))
    if external and trained in (0, len(truth.column)):
        source = external.table.source if trained else table.source
        raise InputError(f"{source} has no row with a {truth.column.name!r}. Fill that column in.")
    goal, codes = truth.to_learn(trained, reading, findings)

    kept_in_training = None if kept is None else kept[:training]
    columns = sort_columns(table, offered, choices.categorical, choices.named, kept_in_training)
    typed, left_out = columns.typed, columns.left_out
    unused = {name: offered[name].only(kept_in_training) for name in left_out}
    placed = [name for name in offered if name not in table.index]
    own = list(filter(columns.reaches_pipelines, placed))
    if external:
        own = [name for name in own if name in typed or external.table.match(name)]
        tails = external.columns(dict.fromkeys([*own, *typed]), ", or leave it out with --ignore")
        typed = {n: pl.concat([v, typed_as(tails[n], columns.kinds[n])]) for n, v in typed.items()}
        offered = {name: offered[name].followed_by(tails[name]) for name in own}
    as_typed = {name: values for name, values in typed.items() if name not in columns.kept_as}
    frame = pl.DataFrame(typed) if kept is None or not typed else pl.DataFrame(typed).filter(kept)
    rows, dependence = examine(
        frame,
        goal,
        described_rows(codes, by_role),
        spare_columns(table, by_name, roles, external, kept),
        findings,
        roles=roles,
        dated=[name for name, why in left_out.items() if why == DATE],
        counters=[name for name, why in left_out.items() if why == ROW_NUMBER],
        meant=meant,
        is_external=external is not None,
    )
    unused = {name: column for name, column in unused.items() if not dependence.explains(name)}
    is_timed = "time" in by_role or dependence.time_order is not None
    observed = outcome_of(goal).observed(codes[:trained])
    findings += left_out_findings(left_out, unused, observed, is_timed)
    if (subject := dependence.subject_column) is not None:
        frame, left_out = frame.drop(subject), {**left_out, subject: IDENTIFIER}
        own = [name for name in own if name != subject]
    check_offered(choices.sets, own)
    findings += feature_findings(frame.head(trained).to_dict(), choices.categorical | meant)
    if external:
        findings += [*unseen_findings(frame, trained), *truth.beyond_training(trained)]
    timed, folded = by_role.get("time"), by_role.get("fold_column")
    tables = [table, external.table] if external else [table]
    original = original_rows(tables, own, offered, as_typed, kept)
    in_file = isinstance(data, str | os.PathLike) or hasattr(type(data), "read")
    outcome = {by_role[role].name for role in ("target", "follow_up") if role in by_role}
    outcome -= set(placed)
    layout = [n for n in table.names if n not in table.index and n not in outcome]
    found = {group.name} - ignored if group else set()
    not_aside = {*found, *placed}
    counted = [name for name in layout if name in not_aside]
    unpassed = {*found, *left_out} - set(own)
    withheld = {name: at for at, name in enumerate(counted) if name in unpassed}
    return Dataset(
        goal,
        rows,
        frame,
        original,
        time=None if timed is None else time_ranks(timed),
        fold=None if folded is None else fold_codes(folded),
        time_name=None if timed is None else timed.name,
        fold_name=None if folded is None else folded.name,
        meant=frozenset(meant),
        feature_sets=choices.sets,
        raw=tuple(
            raw_column(offered[name].only(kept), left_out[name], position)
            for position, name in enumerate(own)
            if name in left_out
        ),
        withheld=withheld,
        layout=tuple(layout),
        dependence=dependence,
        is_independent=not roles.seeks_group and "group" not in by_role,
        labels=()
        if in_file and "target" in roles.names
        else truth.given_labels(goal, _as_given(table, target)),
        reader=RowReader.of(table, columns, own, original, withheld),
        locate=truth.column.locate if reading.diagnose else None,
        external_rows=len(codes) - trained,
        findings=tuple(findings),
        source=file_name(data, table),
        external_source=file_name(external.data, external.table) if external else "",
    )


def _usable_rows(
    by_role: Mapping[str, Column],
    external: External | None,
    roles: Roles,
    reading: Reading,
    findings: list[Finding],
) -> tuple[Truth, dict[str, Column], Bools | None]:
    """The truth and each role's column in the rows that count, and which rows those are."""
    by_role = external.joined(by_role) if external else by_role
    events = read_events(by_role["target"], by_role.get("follow_up"), reading, findings)
    truth = events or read_truth(by_role["target"], reading, findings)
    kept = kept_rows(truth.column, truth.unknown(), by_role.get("weight"), findings)
    by_role = with_repeated_ids(kept_of(by_role, kept), roles.seeks_group, findings)
    return truth.only(kept), by_role, kept


def _offered(
    by_role: Mapping[str, Column],
    roles: Roles,
    excluded: Collection[str],
    by_name: Mapping[str, Column],
) -> dict[str, Column]:
    """The columns with no other role. A vector that was taken from the table is its column too."""
    taken = set(roles.busy())
    for role in roles.vectors.keys() - {"by"}:
        column = by_role[role]
        if column.name in by_name and column.cells.equals(by_name[column.name].cells):
            taken.add(column.name)
    return {
        name: col for name, col in by_name.items() if name not in taken and name not in excluded
    }


def _as_given(table: Table, target: Any) -> Any:
    """The user's own vector, where the target names a column of their pandas frame."""
    is_named = hasattr(table.native, "iloc") and isinstance(target, str) and target in table.native
    return table.native[target] if is_named else target
