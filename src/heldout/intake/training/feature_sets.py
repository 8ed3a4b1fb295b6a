"""The columns of each `--features` set."""

from collections.abc import Collection, Iterable, Mapping

from heldout.common.errors import InputError
from heldout.common.phrases import repeated_option
from heldout.intake.roles import Roles, find_name
from heldout.records.options import option
from heldout.records.options.feature_sets import parse_sets
from heldout.tables import Table
from heldout.tables.column import quoted

Sets = Mapping[str, tuple[str, ...]]


def find_sets(table: Table, asked: Iterable[str], ignored: Collection[str], roles: Roles) -> Sets:
    """Each set's columns, as the table spells them."""
    busy = dict.fromkeys(ignored, "ignore") | roles.busy()
    sets = {}
    for name, columns in parse_sets(asked).items():
        keys = (int(c) if c.isdecimal() and not table.match(c) else c for c in columns)
        sets[name] = tuple(dict.fromkeys(find_name(table, key, "features") for key in keys))
        if taken := [column for column in sets[name] if column in busy]:
            raise InputError(
                f"--features and {option(busy[taken[0]])} both name column {quoted(taken[0])}, "
                "which cannot be a feature and be set aside too. Drop it from one of them."
            )
    return sets


def check_offered(sets: Sets, offered: Collection[str]) -> None:
    """A set that silently lost a column would answer another question than was asked."""
    for name, columns in sets.items():
        if lost := [column for column in columns if column not in offered]:
            raise InputError(
                f"--features {name} has {quoted(lost[0])}, which names the subjects or holds no "
                f"plain values. Take it out of the set or, if it is meant, pass "
                f"{repeated_option('--keep', lost[:1])}."
            )
