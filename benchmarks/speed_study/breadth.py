"""Jobs that have no peer, each timed once, to show what an option costs."""

import gzip
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

import heldout
from speed_study.learning import HEART, LEARNERS
from speed_study.racing import duration
from speed_study.scaling import classes
from speed_study.scoring import predictions

HEADER = "| job | time |\n| --- | --- |"
_ROWS = 1_000_000


def _table(rows, numbers, levels=0):
    """A yes or no that depends on two of some numbers, and on a category if it has levels."""
    random = np.random.default_rng(0)
    values, level = random.normal(size=(rows, numbers)), random.integers(levels or 1, size=rows)
    ill = values[:, 0] + values[:, 1] + level % 2 + random.normal(size=rows) > 1
    table = pl.DataFrame(values).with_columns(ill=ill)
    return table.with_columns(kind="kind " + pl.Series(level).cast(str)) if levels else table


def _files(folder, truth, scores):
    table = pl.DataFrame({"truth": np.array(["no", "yes"])[truth], "score": scores})
    arff = "@relation r\n@attribute truth {no,yes}\n@attribute score numeric\n@data\n"
    writers = {
        "CSV": table.write_csv,
        "CSV with decimal commas": partial(table.write_csv, separator=";", decimal_comma=True),
        "gzipped CSV": lambda path: path.write_bytes(gzip.compress(table.write_csv().encode(), 1)),
        "Parquet": table.write_parquet,
        "JSON Lines": table.write_ndjson,
        "ARFF": lambda path: path.write_text(arff + table.write_csv(include_header=False)),
        "Excel": table.write_excel,
    }
    jobs = {}
    for name, write in writers.items():
        write(path := folder / f"{len(jobs)}.data")  # the content decides the format
        jobs[f"one model, 1M rows from {name}"] = partial(heldout.score, path, "truth", "score")
    return jobs


def _jobs(folder):
    random = np.random.default_rng(0)
    truth, *scores = predictions(_ROWS, 0.3, models=2)
    weight, values = random.random(_ROWS) + 0.1, random.normal(size=(2, _ROWS)).cumsum(0)
    subject = random.integers(100_000, size=_ROWS)
    ten, fifty = classes(200_000, 10), classes(50_000, 50)

    def two(rows=_ROWS, **options):
        models = {name: each[:rows] for name, each in zip("ab", scores, strict=True)}
        return heldout.score(truth[:rows], models, **options)

    def heart(**options):
        return heldout.compare(HEART, "disease", LEARNERS, jobs=1, **options)

    def by_default(table):
        return partial(heldout.compare, table, "ill", repeats=1)

    # Importing and compiling are no part of any one job.
    two(200_000, weight=weight[:200_000]).save(folder / "first.html")
    two(200_000, interval="bootstrap", resamples=100, threshold="youden")
    heldout.compare(HEART, "disease", repeats=1)
    return {
        "two models, 200 rows": lambda: two(200),
        "two models, 1M rows": two,
        "the same, weighted": lambda: two(weight=weight),
        "the same, in 100,000 groups": lambda: two(group=subject),
        "the same, by 1,000 segments": lambda: two(by=subject % 1000),
        "the same, with `threshold='youden'`": lambda: two(threshold="youden"),
        "the same, with the HTML report": lambda: two().save(folder / "report.html"),
        "two models, 100k rows, 1,000 bootstrap resamples": lambda: two(
            100_000, interval="bootstrap", resamples=1000
        ),
        "regression, 1M rows": lambda: heldout.score(truth=values[1], predicted=values[0]),
        "10 classes, 200k rows": lambda: heldout.score(*ten),
        "50 classes, 50k rows": lambda: heldout.score(*fifty),
        **_files(folder, truth, scores[0]),
        "four learners on heart, 10-fold × 100": lambda: heart(repeats=100),
        "four learners on heart, leave-one-out": lambda: heart(scheme="loo"),
        "four learners on heart, bootstrap": lambda: heart(scheme="bootstrap"),
        "default learners, 10-fold, 100k rows of 15 numbers": by_default(_table(100_000, 15)),
        "the same, 200 rows of 5,000 numbers": by_default(_table(200, 5000)),
        "the same, 20,000 rows with 2,000 categories": by_default(_table(20_000, 10, 2000)),
    }


def lines():
    with tempfile.TemporaryDirectory() as folder:
        for name, job in _jobs(Path(folder)).items():
            start = time.perf_counter()
            job()
            yield f"| {name} | {duration(time.perf_counter() - start)} |"
