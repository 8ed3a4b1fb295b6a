"""What `--features`, `--ignore`, `--keep` and `--categorical` say of the columns."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from heldout.common.errors import InputError
from heldout.common.keywords import as_tuple
from heldout.common.phrases import repeated_option
from heldout.intake.roles import Roles, find_name, separate_names
from heldout.records.options import option
from heldout.records.options.comparing import Features
from heldout.records.options.feature_sets import parse_sets
from heldout.tables import Table
from heldout.tables.column import quoted

Sets = Mapping[str, tuple[str, ...]]


@dataclass(frozen=True)
class Choices:
    """Each column as the table spells it. With sets, all the other columns are `ignored`."""

    sets: Sets
    ignored: set[str]
    meant: set[str]
    categorical: set[str]

    @classmethod
    def of(cls, table: Table, roles: Roles, asked: Features) -> "Choices":
        ignored, categorical, meant = (
            _names(table, getattr(asked, role), role) for role in ("ignore", "categorical", "keep")
        )
        busy = dict.fromkeys(ignored, "ignore") | roles.busy()
        _check_free("--keep", meant, busy)
        sets = _sets(table, asked.features, busy)
        if nested := sorted(meant.union(categorical, *sets.values()) - set(table.names)):
            raise InputError(
                f"{quoted(nested[0])} is a nested field, which cannot be a feature. Give it a "
                "column of its own."
            )
        ignored = set(table.names).difference(*sets.values()) if sets else ignored
        return cls(sets, ignored, meant, categorical)

    @property
    def named(self) -> set[str]:
        """The columns that are features because the user said so."""
        return self.meant.union(*self.sets.values())


def _names(table: Table, asked: Any, role: str) -> set[str]:
    return {find_name(table, name, role) for name in separate_names(table, as_tuple(asked))}


def _sets(table: Table, asked: Iterable[str], busy: Mapping[str, str]) -> Sets:
    sets = {}
    for name, columns in parse_sets(asked).items():
        keys = (int(c) if c.isdecimal() and not table.match(c) else c for c in columns)
        sets[name] = tuple(dict.fromkeys(find_name(table, key, "features") for key in keys))
        _check_free("--features", sets[name], busy)
    return sets


def _check_free(flag: str, features: Collection[str], busy: Mapping[str, str]) -> None:
    for name, role in busy.items():
        if name in features:
            raise InputError(
                f"{flag} and {option(role)} both name column {quoted(name)}, which cannot be a "
                "feature and be set aside too. Drop it from one of them."
            )


def check_offered(sets: Sets, offered: Collection[str]) -> None:
    """A set that silently lost a column would answer another question than was asked."""
    for name, columns in sets.items():
        if lost := [column for column in columns if column not in offered]:
            raise InputError(
                f"--features {name} has {quoted(lost[0])}, which names the subjects or holds no "
                f"plain values. Take it out of the set or, if it is meant, pass "
                f"{repeated_option('--keep', lost[:1])}."
            )
