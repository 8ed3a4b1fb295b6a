"""Two files that are joined on their ids, against the same rows in one file."""

import tempfile
from pathlib import Path

import numpy as np
import polars as pl

import heldout
from speed_study.racing import duration, line, timed

_ROWS = 10_000_000
_TARGET = 2


def _timed(data, **options):
    seconds, run = timed(lambda: heldout.score(data, "y", "p", **options))
    return seconds, run.estimate("auc").value


def joins(rows=_ROWS):
    """In CPU time. The second file is shuffled, and the ids are text."""
    random = np.random.default_rng(0)
    truth = random.random(rows) < 0.3
    scores = (1 / (1 + np.exp(1 - truth - random.standard_normal(rows)))).round(6)
    table = pl.DataFrame({"key": np.arange(rows), "y": truth.astype(np.int8), "p": scores})
    table = table.with_columns(key=pl.format("k{}", "key"))
    with tempfile.TemporaryDirectory() as folder:
        whole, first, second = (Path(folder) / f"{name}.csv" for name in "abc")
        table.write_csv(whole)
        table.drop("p").write_csv(first)
        table.drop("y")[random.permutation(rows)].write_csv(second)
        _timed(table.head(2_000_000).drop("key"))  # loads the compiled loops
        del table
        own, answer = _timed([first, second], id="key")
        for peer, options in {"one file, `--id`": {"id": "key"}, "one file": {}}.items():
            alone, expected = _timed(whole, **options)
            np.testing.assert_allclose(answer, expected)
            yield line(
                f"`heldout score`, two joined files of {rows:,} rows",
                "CSV, CPU time",
                duration(own),
                f"{duration(alone)}, {peer}",
                f"{own / alone:.2f}×",
                f"at most {_TARGET}×",
                met=own <= _TARGET * alone,
            )


JOBS = {"joins": joins}
