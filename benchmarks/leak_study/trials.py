"""Runs `compare` on the tables, and words the results as Markdown tables."""

import time
from unittest import mock

import numpy as np
import polars as pl
from pages import table

import heldout
from heldout.intake import load_dataset
from heldout.intake.reading import Reading
from heldout.intake.training import assembling
from leak_study import real, worlds

_LARGE = 0.1


def alarms(data, target):
    """What the checks for dependent rows raise, without fitting anything."""
    dataset = load_dataset(data, target, Reading())
    raised = [f"grouped by {dataset.rows.group_name}"] * (dataset.rows.group is not None)
    raised += ["time"] * (dataset.dependence.time_order is not None)
    return raised + ["SMOTE"] * any(one.code == "interpolated_rows" for one in dataset.findings)


def leaks(runs):
    rows, large, fitted = [], [], max(1, runs // 4)
    for kind, (meaning, strengths, make) in worlds.LEAKS.items():
        for strength in strengths:
            tables = [make(np.random.default_rng([1, run]), strength) for run in range(runs)]
            raised = [alarms(data, "y") for data in tables]
            doubted = np.mean(["SMOTE" in one for one in raised])
            caught = np.mean([bool(one) for one in raised])
            before = _optimism(tables[:fitted], group="none", scheme="cv")
            undoubted = [
                data for data, one in zip(tables, raised, strict=True) if "SMOTE" not in one
            ]
            left = f"{_optimism(undoubted[:fitted]):+.2f}" if undoubted else "–"
            large += [caught] * bool(before >= _LARGE)
            shares = [f"{caught - doubted:.0%}", f"{doubted:.0%}"]
            rows.append([kind, f"{meaning} {strength}", f"{before:+.2f}", *shares, left])
    head = ["Leak", "Strength", "Optimism unchecked", "Closed", "Doubted", "Optimism left"]
    reached = sum(caught >= 0.95 for caught in large)
    return table(head, rows) + (
        f"\n\nThe shares are of {runs} tables a row, and the optimism is the mean of {fitted}. Of "
        f"the {len(large)} rows whose unchecked optimism is {_LARGE} or more, {reached} are closed "
        "or doubted in at least 95% of runs."
    )


def _optimism(tables, **options):
    options |= {"learners": "knn", "metrics": "auc", "folds": 5, "repeats": 1, "jobs": 1}
    runs = (heldout.compare(data, "y", **options) for data in tables)
    return np.mean([run.estimate("auc", "knn").value for run in runs]) - 0.5


def false_alarms(runs):
    rows = []
    for kind, make in worlds.CLEAN.items():
        raised = sum(bool(alarms(make(np.random.default_rng([1, n])), "y")) for n in range(runs))
        rows.append([f"Simulated: {kind.lower()}", runs, raised])
    found = {name: alarms(data, target) for name, data, target in real.clean_tables()}
    named = [f"`{name}`, {' and '.join(raised)}" for name, raised in found.items() if raised]
    rows.append(["Real", len(found), f"{len(named)}{': ' * bool(named)}{'; '.join(named)}"])
    return table(["Clean tables", "Tried", "With an alarm"], rows)


def repeated():
    found = {name: alarms(data, target) for name, data, target in real.repeated_tables()}
    hits = [name for name, raised in found.items() if "grouped by tag" in raised]
    misses = [
        name + "".join(f" ({one})" for one in found[name]) for name in found if name not in hits
    ]
    rows = [["Found", len(hits), ", ".join(hits)], ["Missed", len(misses), ", ".join(misses)]]
    return table(["The subject", "Tables", "Which"], rows)


def cost(sizes):
    heldout.compare(_mixed(200), "y", jobs=1)  # imports and compiles
    rows = []
    for size in sizes:
        spent = []

        def timed(function, spent=spent):
            def wrapped(*arguments, **options):
                start = time.process_time()
                result = function(*arguments, **options)
                spent.append(time.process_time() - start)
                return result

            return wrapped

        checks = {name: timed(getattr(assembling, name)) for name in ("examine", "spare_columns")}
        data, start = _mixed(size), time.process_time()
        with mock.patch.multiple(assembling, **checks):
            if is_run := size <= 5_000:
                heldout.compare(data, "y", jobs=1)
            else:
                load_dataset(data, "y", Reading())
        whole = time.process_time() - start
        of_run = [f"{whole:.1f} s", f"{sum(spent) / whole:.1%}"] if is_run else ["not run", "–"]
        rows.append([f"{size:,}", f"{sum(spent):.2f} s", *of_run])
    return table(["Rows", "The checks", "The default run", "Share"], rows)


def _mixed(rows):
    """Something for every check to look at, and nothing to find."""
    random = np.random.default_rng(0)
    values = random.normal(size=(rows, 10))
    serial = pl.int_range(rows, eager=True)
    return worlds.table(
        values,
        worlds.draw(random, 1 / (1 + np.exp(-values[:, 0]))),
        age=random.integers(20, 90, rows),
        area="Z" + pl.Series(random.integers(0, 40, rows)).cast(pl.String),
        sample="S" + (serial % 12).cast(pl.String) + "-" + serial.cast(pl.String),
        day=(serial % 1000 + 18_000).cast(pl.Date),
    )
