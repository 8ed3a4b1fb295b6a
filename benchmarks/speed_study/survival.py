"""The time to an event beside R and lifelines, in CPU time. R times its own call."""

import shutil
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import polars as pl

import heldout
from speed_study.racing import duration, line, timed

HORIZON = 1.0
CASE = "continuous times, half of them events"
_CONCORDANCE = "concordance(Surv(time, event) ~ a, d, reverse = TRUE, ymax = 1)$concordance"
_SCORE = (
    "Score(list(a = d$a, b = d$b), Hist(time, event) ~ 1, d, times = 1, cens.model = 'km')"
    "$AUC$score$AUC[1]"
)


def cohort(rows):
    random = np.random.default_rng(0)
    known = random.standard_normal(rows)
    onset, end = random.exponential(np.exp(-known)), random.exponential(1, rows)
    a, b = (known + noise * random.standard_normal(rows) for noise in (0.3, 0.6))
    risks = {"a": -np.expm1(-np.exp(a / 2)), "b": -np.expm1(-np.exp(b / 2))}
    return pl.DataFrame({"event": (onset <= end) * 1, "time": np.minimum(onset, end), **risks})


def in_r(table, package, call, turns):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "cohort.csv"
        table.write_csv(path)
        script = (
            f"suppressMessages({{library(survival); library({package})}}); "
            "d <- data.table::fread(commandArgs(TRUE)); "
            f"took <- replicate({turns}, sum(system.time(answer <<- {call})[1:2])); "
            "cat(min(took), sprintf('%.12f', answer))"
        )
        printed = subprocess.check_output(["Rscript", "-e", script, path], text=True)
    return tuple(map(float, printed.split()))


def in_lifelines(table):
    from lifelines.utils import concordance_index

    event = table["event"] * (table["time"] <= HORIZON)
    return timed(lambda: concordance_index(table["time"], -table["a"], event), 1)


def ours(table, models, metrics):
    def call():
        timing = {"follow_up": "time", "horizon": HORIZON}
        run = heldout.score(
            table.select("event", "time", *models), "event", models, **timing, metrics=metrics
        )
        return run.estimate(metrics[0], "a").value

    return timed(call, 4)


def against(job, own, name, peer, target):
    np.testing.assert_allclose(own[1], peer[1], atol=1e-6)
    ratio = peer[0] / own[0]
    cells = duration(own[0]), f"{duration(peer[0])}, {name}", f"{ratio:#.3g}×", f"{target}×"
    return line(job, CASE, *cells, met=ratio >= target)


def lines():
    table, job = cohort(10**6), "C-index with its interval, 1M rows"
    own = ours(table, ["a"], ["c_index"])
    yield against(job, own, "lifelines (no interval)", in_lifelines(table), 15)
    if shutil.which("Rscript"):
        yield against(job, own, "R's concordance", in_r(table, "survival", _CONCORDANCE, 1), 10)
        table, job = cohort(10**5), "AUC and Brier score at a horizon, two models, 100k rows"
        own, peer = (
            ours(table, ["a", "b"], ["auc", "brier"]),
            in_r(table, "riskRegression", _SCORE, 2),
        )
        yield against(job, own, "riskRegression", peer, 10)


JOBS = {"survival": lines}
