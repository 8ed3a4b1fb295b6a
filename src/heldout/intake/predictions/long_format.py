"""From a row for each model, seed and item to predictions of the same items by every model."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np

from heldout.common.errors import InputError
from heldout.common.phrases import counted
from heldout.common.vectors import Ints
from heldout.intake.predictions.items import Items, Lineup, first_rows, items_of, lined_up
from heldout.intake.subjects import without_grouping_note
from heldout.outcomes import outcome_of
from heldout.records.predictions import (
    MOST_MODELS,
    Design,
    Entries,
    Output,
    Predictions,
    Rows,
    Target,
)
from heldout.records.results import Finding, ModelCard
from heldout.records.selecting import at_rows
from heldout.tables import Column
from heldout.tables.categories import MISSING, identities
from heldout.tables.column import listing, quoted

LONG_ROLES = ("model", "replicate")
_MOST_ADDED_ENTRIES = 20_000_000
_MOST_TURNS = 5_000
_FEWEST_SEEDS = 3


@dataclass(frozen=True)
class _Runs:
    """A run is one seed of one model. Those of a model are numbered in a row."""

    of_row: Ints
    seeds: dict[str, int]  # how many, by model; "" without --model
    names: list[str]  # for messages


def is_long(by_role: Mapping[str, Column]) -> bool:
    return any(role in by_role for role in LONG_ROLES)


def from_long(
    stacked: Predictions, by_role: Mapping[str, Column], *, averaged: bool
) -> Predictions:
    """`stacked` has a row for each of the table's. Its repeats may be `averaged`, if results."""
    if not is_long(by_role):
        return stacked
    items = items_of(stacked.rows, by_role)
    runs = _runs(by_role.get("model"), by_role.get("replicate"))
    lineup = lined_up(items, runs.of_row, runs.names, averaged=averaged)
    rows, findings = _item_rows(stacked, items, lineup)
    turns = math.lcm(*runs.seeds.values())
    _check_turns(runs, turns * len(lineup.item) * len(runs.seeds) - len(runs.of_row), turns)

    outputs, seeds = {}, {}
    for column, output in stacked.test.outputs.items():
        output, first = lineup.condensed(output), 0
        for model, count in runs.seeds.items():
            name = _name(model, column, alone=len(stacked.test.outputs) == 1)
            index = lineup.index[first + np.arange(turns) % count].ravel()
            outputs[name] = _on_its_own(at_rows(output, index), stacked.target)
            seeds[name] = count
            first += count
    share = None if lineup.share is None else np.tile(lineup.share, turns)
    test, design = Entries(outputs, lineup.item if lineup.repeats else None, share=share), Design()
    if turns > 1:
        split = np.repeat(np.arange(turns), len(lineup.item))
        test = replace(test, row=np.tile(lineup.item, turns), split=split)
        design = _design(seeds, turns)
    if "replicate" in by_role:
        findings += _of_few_seeds(seeds, by_role["replicate"].name)
    return replace(
        stacked,
        rows=rows,
        test=test,
        design=design,
        models=tuple(map(ModelCard, outputs)),
        findings=tuple(findings),
    )


def _name(model: str, column: str, *, alone: bool) -> str:
    return column if not model else model if alone else f"{model}[{column}]"


def _runs(model: Column | None, seed: Column | None) -> _Runs:
    count = len(model or seed or ())
    of_model, models = _named_codes(model, count)
    if model is not None and (of_model == MISSING).any():
        raise model.error(of_model == MISSING, "Every row needs a model. Fill these in.")
    if model is not None and len(models) > MOST_MODELS:
        raise InputError(
            f"--model: column {model.name!r} has {len(models):,} values, and the limit is "
            f"{MOST_MODELS:,} models. Name the column that says which model made a row."
        )
    of_seed, seeds = _named_codes(seed, count)
    stride = len(seeds) + 1  # a model that needs no seed may leave it empty
    keys, of_row = np.unique(of_model * stride + of_seed + 1, return_inverse=True)
    owners, own = np.divmod(keys, stride)
    counts = np.bincount(owners)
    if seed is not None and (stray := (own == 0) & (counts[owners] > 1)).any():
        raise seed.error(stray[of_row], "The model's other rows have a seed. Fill these in.")
    names = [
        " with ".join(
            [f"model {quoted(models[owner])}"] * (model is not None)
            + ([f"{seed.name} {quoted(seeds[at - 1])}"] if seed is not None and at else [])
        )
        for owner, at in zip(owners, own, strict=True)
    ]
    return _Runs(of_row, dict(zip(models, counts.tolist(), strict=True)), names)


def _named_codes(column: Column | None, count: int) -> tuple[Ints, list[str]]:
    if column is None:
        return np.zeros(count, np.int64), [""]
    codes = identities(column).astype(np.int64)
    names = replace(column, cells=column.cells.gather(first_rows(codes))).text()
    return codes, names.to_list()


def _item_rows(stacked: Predictions, items: Items, lineup: Lineup) -> tuple[Rows, list[Finding]]:
    """With a group only if some subject has several items, or some item several entries."""
    rows, findings = at_rows(stacked.rows, items.first), list(stacked.findings)
    if rows.group is not None and rows.group.max() + 1 == len(items.first):
        rows = replace(rows, group=None, group_name=None)
        findings = without_grouping_note(findings)
    if rows.group is None and lineup.repeats:
        rows = replace(rows, group=np.arange(len(items.first)), group_name=rows.id_name)
    if lineup.most > 1:
        message = (
            f"A model has up to {lineup.most:,} rows for one {rows.id_name!r}. They are one "
            "subject, and each item counts once."
        )
        findings.append(Finding("repeated_items", message, "note"))
    return rows, findings


def _on_its_own(output: Output, target: Target) -> Output:
    """One model's markers do not stop another's scores from being probabilities."""
    scores = output.scores
    if not outcome_of(target).has_one_risk or scores is None or output.is_probability:
        return output
    return replace(output, is_probability=bool(scores.min() >= 0 and scores.max() <= 1))


def _check_turns(runs: _Runs, added: int, turns: int) -> None:
    counts = sorted(set(runs.seeds.values()))
    if len(counts) > 1 and (added > _MOST_ADDED_ENTRIES or turns > _MOST_TURNS):
        raise InputError(
            f"--replicate: the models have {', '.join(map(str, counts))} seeds, which are too "
            "unequal to line up on so many rows. Give them the same number, or compare fewer."
        )


def _design(seeds: Mapping[str, int], turns: int) -> Design:
    fewest, most = min(seeds.values()), max(seeds.values())
    span = f"{most}" if fewest == most else f"{fewest} to {most}"
    description = f"the mean over {span} training seeds"
    return Design("seeds", description, tuple(range(turns)), (0,) * turns, seeds=dict(seeds))


def _of_few_seeds(seeds: Mapping[str, int], column: str) -> Iterator[Finding]:
    for count in range(1, _FEWEST_SEEDS):
        if models := [model for model, own in seeds.items() if own == count]:
            effect = (
                "so its interval is of that one fit, and allows for no other seed"
                if count == 1
                else "which says so little of other seeds that its interval may be very wide"
            )
            message = f"{listing(models)}: only {counted(count, 'seed')} in {column!r}, {effect}."
            yield Finding("few_seeds", message, "note")
