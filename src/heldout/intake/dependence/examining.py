"""Runs the checks for dependent rows on one table."""

import re
from collections.abc import Collection, Mapping
from dataclasses import replace

import polars as pl

from heldout.common.vectors import Bools
from heldout.intake.dependence.copies import exact_copies
from heldout.intake.dependence.found_groups import found_grouping, interpolation_findings
from heldout.intake.dependence.likeness import Evidence
from heldout.intake.dependence.time_order import time_order
from heldout.intake.roles import Roles
from heldout.intake.rows import kept_of
from heldout.intake.training.external import External
from heldout.intake.training.features import is_dated
from heldout.outcomes import outcome_of
from heldout.records.dataset import Dependence
from heldout.records.predictions import Rows, Target
from heldout.records.results import Finding
from heldout.tables import Column, Table

_MOST_IGNORED = 50  # more than this were left out to spare the reading
_CLOCK_NAME = re.compile(
    r"(year|quarter|month|week|day|hour|minute|second|period|time|t|ts|epoch|unix|step"
    r"|a[ñn]o|mes|d[ií]a|ann[ée]e|mois|jour|jahr|monat|woche|tag|zeit|fecha|datum)s?"
    r"([\W_]*(no|num|number|index|idx|time|step))?",
    re.IGNORECASE,
)
_PACKED_DATE = r"^(19|20)\d\d(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])?(\.0)?$"


def spare_columns(
    table: Table,
    by_name: Mapping[str, Column],
    roles: Roles,
    external: External | None,
    kept: Bools | None,
) -> dict[str, Column]:
    """The columns that may tell subjects or times. Ignoring one does not part a subject's rows."""
    busy = roles.busy(but=("by", "id"))
    unread = [name for name in table.names if name not in by_name]
    read = {**by_name, **(table.read(unread) if len(unread) <= _MOST_IGNORED else {})}
    spare = {
        n: read[n] for n in table.names if n in read and n not in busy and not read[n].is_nested
    }
    if external:
        tails = external.columns([name for name in spare if external.table.match(name)])
        rows = len(external.first_column())
        for name, column in spare.items():
            blank = replace(column, cells=column.cells.clear(rows))
            tail = tails.get(name, blank)
            spare[name] = column.followed_by(blank if tail.is_nested else tail)
    return kept_of(spare, kept)


def examine(
    features: pl.DataFrame,
    target: Target,
    rows: Rows,
    columns: Mapping[str, Column],
    findings: list[Finding],
    *,
    roles: Roles,
    dated: Collection[str],
    counters: Collection[str],
    meant: Collection[str],
    is_external: bool,
) -> tuple[Rows, Dependence]:
    """The rows with the groups that were found, if that is left to us, and what else shows."""
    evidence = Evidence(features, outcome_of(target).observed(rows.truth))
    dated = {*dated, *filter(_CLOCK_NAME.fullmatch, counters)}
    dated |= {name for name, column in columns.items() if _is_packed_date(column)}
    undated = {name: column for name, column in columns.items() if name not in dated}
    found = Dependence(copies=exact_copies(evidence) if features.width else None)
    if roles.seeks_group and rows.group is not None:
        found = replace(found, grouped_by="option" if rows.id_name == rows.group_name else "name")
    elif roles.seeks_group and (grouping := found_grouping(undated, evidence, meant, found.copies)):
        rows = replace(rows, group=grouping.codes, group_name=grouping.name)
        dropped = grouping.column if grouping.is_no_feature else None
        found = replace(found, grouped_by="values", subject_column=dropped, told_by=grouping.column)
        findings.append(grouping.finding)
    if is_external:  # oversampled training rows are no leak, and the user has chosen the test rows
        return rows, found
    if roles.seeks_group:
        findings += interpolation_findings(evidence, target)
    if "time" not in roles.names and "time" not in roles.vectors:
        dates = [column for name, column in columns.items() if name in dated or is_dated(column)]
        found = replace(found, time_order=time_order(dates, evidence, rows.group))
    return rows, found


def _is_packed_date(column: Column) -> bool:
    """As 20240131 or 202401. A dozen serial numbers of that length would not all be dates."""
    if not (column.holds_text or column.cells.dtype.is_numeric()):
        return False
    if not re.match(_PACKED_DATE, str(column.cells[0])):
        return False
    text = column.early_text().drop_nulls()
    return text.n_unique() > 12 and text.str.contains(_PACKED_DATE).all()
