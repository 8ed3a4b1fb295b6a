"""Test rows that have an exact twin among the training rows, which flatters learners."""

from collections.abc import Iterator, Sequence

import numpy as np

from heldout.engine.table import Table
from heldout.results import Finding
from heldout.schemes.base import Split
from heldout.schemes.population import codes_of
from heldout.vectors import Array

_ENOUGH_TESTED = 2_000


def duplicated_rows(table: Table, splits: Sequence[Split]) -> Iterator[Finding]:
    """Test rows with an exact twin, target included, among the training rows."""
    columns = [*table.numbers.T, *(category.codes for category in table.categories), table.truth]
    whole = np.zeros(table.size, dtype=np.uint64)
    for position, column in enumerate(columns):
        whole += _hashed(column, position)
    kind = codes_of(whole)
    if int(kind.max()) + 1 == table.size:
        return
    twins = tested = 0
    for split in splits:
        trained = np.zeros(table.size, dtype=bool)
        trained[kind[split.training(table.size)]] = True
        twins, tested = twins + int(trained[kind[split.test]].sum()), tested + len(split.test)
        if tested >= min(table.size, _ENOUGH_TESTED):
            break
    share = twins / tested
    if twins >= 5 and share >= 0.02 and share > 0.02 + 1.5 * _chance_of_twin(columns, whole):
        message = (
            f"{share:.0%} of the test rows have an exact duplicate among the training rows, more "
            "than chance explains. That flatters learners that memorise. Remove the copies (and "
            "oversample only inside a pipeline), or tie them together with --group."
        )
        yield Finding("duplicate_rows", message)


def _chance_of_twin(columns: list[Array], whole: Array) -> float:
    """How often rows coincide without being copies.

    Shuffling the columns shows it for independent ones. Related columns coincide more often, but
    then rows that differ in just one column are common too, which copying does not bring about.
    """
    random = np.random.default_rng(0)
    distinct = np.unique(whole, return_index=True)[1]
    shuffled, near = np.zeros_like(whole), np.zeros(len(distinct), dtype=bool)
    richest = np.argmax([len(np.unique(column[distinct])) for column in columns])
    for position, column in enumerate(columns):
        hashed = _hashed(column, position)
        shuffled += random.permutation(hashed)
        if position != richest:
            near |= _has_twin((whole - hashed)[distinct])
    return float(max(_has_twin(shuffled).mean(), near.mean()))


def _has_twin(values: Array) -> Array:
    kind = codes_of(values)
    return np.bincount(kind)[kind] > 1


def _hashed(column: Array, position: int) -> Array:
    """Well-mixed bits for each value, unlike those of the same value in another column."""
    bits = (column + 0.0).view(np.uint64) + np.uint64(position + 1)
    for _ in range(2):
        bits = (bits ^ (bits >> np.uint64(32))) * np.uint64(0x9E3779B97F4A7C15)
    return np.asarray(bits ^ (bits >> np.uint64(29)))
