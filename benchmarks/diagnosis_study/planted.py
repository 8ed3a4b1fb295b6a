"""Made data with and without a fault, and how often the fault is reported."""

from functools import partial

import numpy as np
import polars as pl
from scipy.special import expit

import heldout

HEADER = "| data | fault | reported |\n| --- | --- | --: |"


def _line(name, is_fault, hits):
    return f"| {name} | {'yes' if is_fault else 'no'} | {sum(hits)} of {len(hits)} |"


def table(scenarios, runs):
    lines = [
        _line(name, is_fault, [trial(np.random.default_rng([at, run])) for run in range(runs)])
        for at, (name, is_fault, trial) in enumerate(scenarios)
    ]
    return "\n".join([HEADER, *lines])


def _drift(random, strengths, rows, *, numeric=False):
    period = np.repeat(np.arange(len(strengths)), rows)
    strength = np.array(strengths)[period]
    if numeric:
        y = random.normal(size=len(period))
        given = {"predicted": y + strength * random.standard_t(5, len(y)), "metrics": "rmse"}
    else:
        y = random.integers(2, size=len(period))
        given = {"scores": y * strength + random.normal(size=len(y)), "metrics": "auc"}
    return heldout.score(truth=y, time=period, **given).results.drift[0].declines


DRIFT = [
    ("AUC 0.86 in 5 periods of 40 rows", False, partial(_drift, strengths=[1.5] * 5, rows=40)),
    ("AUC 0.86 in 12 periods of 200", False, partial(_drift, strengths=[1.5] * 12, rows=200)),
    (
        "steady heavy-tailed errors, 5 periods of 200",
        False,
        partial(_drift, strengths=[1] * 5, rows=200, numeric=True),
    ),
    (
        "AUC 0.96, 0.96, 0.89, 0.67, 0.76, periods of 100",
        True,
        partial(_drift, strengths=[2.48, 2.48, 1.73, 0.62, 1], rows=100),
    ),
    (
        "AUC 0.86, and 0.76 in the last of 5 periods of 400",
        True,
        partial(_drift, strengths=[1.5] * 4 + [1], rows=400),
    ),
]


def customers(random, rows, numbers=6):
    """Columns, of which the first two predict, and a segment of 15% of the rows."""
    columns = {f"x{at}": random.normal(size=rows) for at in range(numbers)}
    columns |= {"plan": random.choice(["a", "b", "c"], rows), "calls": random.poisson(3.5, rows)}
    inside = (columns["plan"] == "a") & (columns["calls"] >= 4)
    return pl.DataFrame(columns), 2 * columns["x0"] + columns["x1"], inside


def _segments(random, kind, rows=2000):
    columns, signal, inside = customers(random, rows)
    noise, options = random.normal(size=(3, rows)), {"metrics": "auc", "group": "none"}
    odds, said = signal, [signal]
    if kind in ("noisier", "biased"):
        y = signal + noise[0] * (1 + 2 * inside * (kind == "noisier")) + inside * (kind == "biased")
        columns = columns.with_columns(y=y, guess=signal)
        run = heldout.score(columns, "y", predicted="guess", metrics="rmse", diagnose=True)
        return _reported(run, kind == "biased")
    if kind == "three":
        said = [signal + each * spread for each, spread in zip(noise, (0.3, 0.5, 1), strict=True)]
    elif kind == "overconfident":
        said = [2 * (signal + 1.5 * noise[0])]
    elif kind == "commoner":
        odds = signal - 3 + 3 * inside
        said, options["metrics"] = [odds], "accuracy"
    elif kind == "groups":
        site = np.arange(rows) // 40
        columns = columns.with_columns(pl.col("x2", "x3", "plan").gather(site), site=site)
        odds, options["group"] = signal + 1.5 * noise[0][site], "site"
    elif kind == "scrambled":
        said = [np.where(inside, random.permutation(signal), signal)]
    elif kind == "missed":
        odds = signal + 3 * inside
    scores = {f"p{at}": expit(each) for at, each in enumerate(said)}
    columns = columns.with_columns(y=random.random(rows) < expit(odds), **scores)
    run = heldout.score(columns, "y", list(scores), diagnose=True, **options)
    return _reported(run, kind in ("scrambled", "missed"))


def _reported(run, is_planted):
    """A planted segment counts only if it is named by its own columns."""
    found = run.results.diagnosis
    if is_planted:
        return any(set(one.columns) <= {"plan", "calls"} for one in found.weak_segments)
    return bool(found.weak_segments or found.upsets)


SEGMENTS = [
    (name, kind in ("scrambled", "missed", "biased"), partial(_segments, kind=kind, rows=rows))
    for name, kind, rows in [
        ("the true model, 300 rows", "true", 300),
        ("three models of unequal noise", "three", 2000),
        ("the outcome is commoner in the segment, by accuracy", "commoner", 2000),
        ("the outcome is three times as noisy there", "noisier", 2000),
        ("50 groups with effects of their own", "groups", 2000),
        ("scores are scrambled in the segment, 600 rows", "scrambled", 600),
        ("scores are scrambled in the segment", "scrambled", 2000),
        ("the model misses 3 in the log odds there", "missed", 2000),
        ("predictions are one standard error too low there", "biased", 2000),
        ("a model that is equally noisy and overconfident everywhere", "overconfident", 2000),
    ]
]


def _labelled(random, rows):
    columns, signal, _ = customers(random, rows)
    return columns.with_columns(y=random.random(rows) < expit(signal))


def fitted(runs):
    trials = [_fitted(np.random.default_rng(run), moved=run % 2) for run in range(runs)]
    names = dict.fromkeys(name for trial in trials for name in trial)
    lines = [_line(*name, [trial[name] for trial in trials if name in trial]) for name in names]
    return "\n".join([HEADER, *lines])


def _fitted(random, moved):
    train, test = _labelled(random, 300), _labelled(random, 150)
    options = {"metrics": "auc", "jobs": 1, "diagnose": True}
    run = heldout.compare(train, "y", ["logistic", "cart"], folds=5, repeats=1, **options)
    found = run.results.diagnosis
    clear = {(one.model, one.feature) for one in found.importance if one.low > 0}
    test = test.with_columns(pl.col("x2") + 0.7 * moved)
    shift = heldout.compare(train, "y", "logistic", test=test, **options).results.diagnosis.shift
    about = "a column moves by 0.7 standard deviations" if moved else "test rows are alike"
    return {
        ("importance of any of 6 columns of noise, for either learner", False): any(
            feature not in ("x0", "x1") for _, feature in clear
        ),
        ("importance of a column with log odds 2, for logistic", True): ("logistic", "x0") in clear,
        ("importance of a column with log odds 1, for logistic", True): ("logistic", "x1") in clear,
        ("a weak segment, for either learner", False): bool(found.weak_segments),
        (f"{about}: told apart", moved): shift.low > 0.5,
        (f"{about}: {'that' if moved else 'any'} column is named", moved): (
            shift.features == ("x2",) if moved else bool(shift.features)
        ),
    }
