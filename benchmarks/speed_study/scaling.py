"""Many models, segments and classes, each beside the most that it may cost."""

import sys
import tempfile
import timeit
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl
from scipy.special import softmax

import heldout
from speed_study.processes import peak_memory
from speed_study.racing import duration, line
from speed_study.scoring import predictions

HEADER = "| job | heldout | target |\n| --- | --- | --- |"


def classes(rows, count):
    random = np.random.default_rng(0)
    truth = random.integers(count, size=rows)
    margins = 2 * np.eye(count)[truth] + random.normal(size=(rows, count))
    return truth, softmax(margins, axis=1)


def _models(rows, count):
    truth, *scores = predictions(rows, 0.3, models=count)
    return truth, {f"m{at}": each for at, each in enumerate(scores)}


def _seconds(*arguments, **options):
    """The best of three, so that importing and compiling do not count."""
    return min(
        timeit.repeat(
            partial(heldout.score, *arguments, **options), "gc.enable()", number=1, repeat=3
        )
    )


def _many_models():
    few, many = (_seconds(*_models(2000, count)) for count in (30, 300))
    cost = f"{duration(many)}, or {many / few:.1f} times the cost of 30 models"
    yield line("300 models, 2,000 rows", cost, "at most 15 times", met=many <= 15 * few)


def _many_segments():
    job, (truth, scores) = "30 models, 1,000 segments, 50,000 rows", _models(50_000, 30)
    site = np.random.default_rng(0).integers(1000, size=len(truth))
    seconds = _seconds(truth, scores, by=site)
    yield line(job, duration(seconds), "5 s", met=seconds <= 5)
    with tempfile.TemporaryDirectory() as folder:
        pl.DataFrame({"truth": truth, "site": site, **scores}).write_csv(
            path := Path(folder, "p.csv")
        )
        command = ("score", path, "--truth", "truth", "--by", "site", "--score", *scores)
        peak, _ = peak_memory(folder, sys.executable, "-m", "heldout", *command)
    yield line(
        "the same from the command line", f"{peak / 1e9:.2f} GB at peak", "1 GB", met=peak <= 1e9
    )


def _many_classes():
    seconds = _seconds(*classes(50_000, 100))
    yield line("100 classes, 50,000 rows", duration(seconds), "1 s", met=seconds <= 1)


JOBS = {"models": _many_models, "segments": _many_segments, "classes": _many_classes}
