"""Jobs that have no peer, each timed once, to show what an option costs."""

import tempfile
import time
from pathlib import Path

import numpy as np
from scipy.special import softmax

import heldout
from speed_study.learning import HEART, LEARNERS
from speed_study.racing import duration
from speed_study.scoring import predictions

HEADER = "| job | time |\n| --- | --- |"
_ROWS = 1_000_000


def _classes(rows, classes):
    random = np.random.default_rng(0)
    truth = random.integers(classes, size=rows)
    margins = 2 * np.eye(classes)[truth] + random.normal(size=(rows, classes))
    return truth, softmax(margins, axis=1)


def _jobs(folder):
    random = np.random.default_rng(0)
    truth, *scores = predictions(_ROWS, 0.3, models=2)
    weight, values = random.random(_ROWS) + 0.1, random.normal(size=(2, _ROWS)).cumsum(0)
    subject = random.integers(100_000, size=_ROWS)
    ten, hundred = _classes(200_000, 10), _classes(50_000, 100)

    def two(rows=_ROWS, **options):
        models = {name: each[:rows] for name, each in zip("ab", scores, strict=True)}
        return heldout.score(truth[:rows], models, **options)

    def heart(**options):
        return heldout.compare(HEART, "disease", LEARNERS, jobs=1, **options)

    # Importing and compiling are no part of any one job.
    two(200_000, weight=weight[:200_000]).save(folder / "first.html")
    two(200_000, interval="bootstrap", resamples=100, threshold="youden")
    heart(repeats=1)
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
        "100 classes, 50k rows": lambda: heldout.score(*hundred),
        "four learners on heart, leave-one-out": lambda: heart(scheme="loo"),
        "four learners on heart, bootstrap": lambda: heart(scheme="bootstrap"),
    }


def lines():
    with tempfile.TemporaryDirectory() as folder:
        for name, job in _jobs(Path(folder)).items():
            start = time.perf_counter()
            job()
            yield f"| {name} | {duration(time.perf_counter() - start)} |"
