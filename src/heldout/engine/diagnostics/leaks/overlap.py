"""Rows of an external test table that are rows of the training table."""

from dataclasses import replace

import numpy as np
import polars as pl

from heldout.common.errors import InputError
from heldout.common.phrases import counted
from heldout.common.vectors import Array
from heldout.records.dataset import Dataset
from heldout.records.results import Finding
from heldout.schemes.base import Split
from heldout.schemes.given import SplitPlan
from heldout.tables.twins import has_twin, hashed

_LARGELY = 0.5
_RARE = 0.01
_CLEAR_Z = 4.0
_FEWEST_TO_COMPARE = 20


def without_shared_rows(dataset: Dataset, plan: SplitPlan) -> tuple[SplitPlan, list[Finding]]:
    """Test no row that was trained on, and refuse a test table that has little else.

    Rows of a few coarse columns coincide by chance. Those stay, as they would come up in new data.
    """
    if plan.kind != "external":
        return plan, []
    raw = [one.values for one in dataset.raw if one.values is not None]
    columns = [*dataset.features, *raw, pl.Series(dataset.rows.truth)]
    hashes = [hashed(column, at) for at, column in enumerate(columns)]
    whole, tested = sum(hashes[1:], hashes[0]), dataset.external_rows
    trained = len(whole) - tested
    shared = pl.Series(whole[trained:]).is_in(pl.Series(whole[:trained]).implode()).to_numpy()
    if not shared.any():
        return plan, []
    chance = _chance_of_twin([column[:trained] for column in hashes], whole[:trained])
    excess = shared.mean() - chance
    noise = np.sqrt(chance * (1 - chance) * (1 / tested + 2 / trained))
    is_same = trained == tested >= _FEWEST_TO_COMPARE and (whole[:trained] == whole[trained:]).all()
    if not (is_same or chance < _RARE or excess > _CLEAR_Z * noise):
        return plan, []
    source, count = dataset.external_source or "the test table", np.count_nonzero(shared)
    if excess >= _LARGELY * (1 - chance):
        raise InputError(
            f"--test: {count:,} of the {counted(tested, 'row')} of {source} are in the training "
            "data too, so they would test memory. Give a table of other rows, or drop --test to "
            "cross-validate."
        )
    if dataset.is_independent:
        return plan, []
    message = (
        f"Left {count:,} of the {counted(tested, 'row')} of {source} out of the test: the training "
        "data has the same features and outcome. If they are different cases, pass --group none."
    )
    split = Split(trained + np.flatnonzero(~shared), np.arange(trained))
    finding = Finding(
        "shared_test_rows", message, "note" if shared.mean() < _RARE else "warning", int(count)
    )
    return replace(plan, splits=(split,)), [finding]


def _chance_of_twin(hashes: list[Array], whole: Array) -> float:
    """How often a new row would equal some training row.

    That is about how often a training row equals another (Good 1953), unless the table has copies
    of its own. Chance also makes rows that differ in just one column, which copying does not.
    """
    distinct = pl.Series(whole).is_first_distinct().to_numpy()
    near = np.any([has_twin((whole - column)[distinct]) for column in hashes], axis=0)
    # In a small table, chance may have made no twin yet.
    return float(min(max(has_twin(whole).mean(), 3 / len(whole)), near.mean()))
