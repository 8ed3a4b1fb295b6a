"""Jobs that run the command line as a process of its own."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import timeit
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

import heldout
from speed_study.learning import HEART
from speed_study.racing import duration, line, race
from speed_study.scoring import SHAPES, predictions

_PARQUET_ROWS = 100_000_000
_PART_ROWS = 5_000_000
_MEMORY_TARGET = 5
_VERSION_0_1 = "77488e2"
_SCORE = (sys.executable, "-m", "heldout", "score", "--truth", "truth", "--score", "score")
# A child's peak starts from its parent's size, so a small process stands between.
_PEAK = """import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss, file=sys.stderr)"""


def _run(folder, *command, **variables):
    """Bytecode is kept, as after an ordinary installation."""
    settings = os.environ | {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": folder}
    settings |= variables
    return subprocess.run(command, check=True, capture_output=True, text=True, env=settings)


def peak_memory(folder, *command):
    """In bytes, and what the command printed."""
    done = _run(folder, sys.executable, "-c", _PEAK, *command)
    return int(done.stderr.split()[-1]) * (1 if sys.platform == "darwin" else 1024), done.stdout


def _table(rows, *shape):
    truth, scores = predictions(rows, *shape)
    return pl.DataFrame({"truth": truth, "score": scores})


def _start_up():
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "predictions.csv"
        _table(500).write_csv(path)

        def status(*command):
            return _run(folder, *command).returncode

        peer = partial(status, sys.executable, "-c", "import sklearn.metrics")
        yield race(
            "`heldout score`, 500 rows, whole process",
            "CSV",
            partial(status, *_SCORE, path),
            {"`import sklearn.metrics`": peer},
            target=1,
        )


def _first_run():
    """The README's first command with no machine code on disk, beside version 0.1 from git."""
    command = (sys.executable, "-m", "heldout", "compare", HEART, "--target", "disease")
    job = "the README's `heldout compare`, whole process"
    with tempfile.TemporaryDirectory() as folder:
        archive, old = Path(folder, "old.zip"), Path(folder, "old")
        _run(folder, "git", "-C", HEART.parents[1], "archive", "-o", archive, _VERSION_0_1, "src")
        shutil.unpack_archive(archive, old)

        def status(outputs, kept=None, **variables):
            cache = kept or tempfile.mkdtemp(dir=folder)
            done = _run(folder, *command, NUMBA_CACHE_DIR=cache, **variables)
            outputs.add(done.stdout)
            return done.returncode

        ours = partial(status, outputs := set())
        before = partial(status, set(), PYTHONPATH=str(old / "src"))
        yield race(job, "nothing compiled yet", ours, {"version 0.1": before}, target=2)
        later = min(timeit.repeat(partial(ours, folder), number=1, repeat=4))
    np.testing.assert_equal(len(outputs), 1)
    yield f"| {job} | a later run | {duration(later)} | | | |"


def _long_file():
    """The file repeats one part, so its AUC is that of the part."""
    for case in ("continuous, balanced", "tied, 1% positive"):
        part = _table(_PART_ROWS, *SHAPES[case]).cast({"truth": pl.Int8})
        whole = pl.concat([part.lazy()] * (_PARQUET_ROWS // _PART_ROWS))
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "predictions.parquet"
            whole.sink_parquet(path)
            peak, printed = peak_memory(folder, *_SCORE, path, "--json")
        estimates = {each["metric"]: each["value"] for each in json.loads(printed)["estimates"]}
        np.testing.assert_allclose(estimates["auc"], heldout.metrics.auc(*part))
        read = part.estimated_size() * _PARQUET_ROWS / _PART_ROWS
        yield line(
            "`heldout score --json`, 100M Parquet rows",
            case,
            f"{peak / 1e9:.2f} GB at peak",
            f"{read / 1e9:.2f} GB in the columns",
            f"{peak / read:.1f}×",
            f"at most {_MEMORY_TARGET}×",
            met=peak <= _MEMORY_TARGET * read,
        )


JOBS = {"start-up": _start_up, "first-run": _first_run, "memory": _long_file}
