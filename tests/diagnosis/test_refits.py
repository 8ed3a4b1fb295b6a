"""Importance, the learning curve and shift."""

import joblib
import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

import heldout

QUICK = {"folds": 3, "repeats": 1, "jobs": 1, "diagnose": True}


def made(rows=600, seed=0):
    random = np.random.default_rng(seed)
    table = pd.DataFrame(random.normal(size=(rows, 4)), columns=["a", "b", "twin", "noise"])
    table["twin"] = table.b + 0.3 * table.twin
    table["kind"] = random.choice(list("pqr"), rows)
    effect = 3 * table.a + table.b + table.twin + 2 * (table.kind == "p")
    return table.assign(y=effect + random.normal(size=rows))


def by_feature(run, model):
    return {one.feature: one for one in run.results.diagnosis.importance if one.model == model}


def test_importance_is_what_theory_gives_for_whole_columns_in_every_form():
    encoder = make_column_transformer((OneHotEncoder(), ["kind"]), remainder="passthrough")
    learners = {"linear": "linear", "own": make_pipeline(encoder, LinearRegression())}
    with joblib.parallel_config(backend="sequential"):
        run = heldout.compare(made(), "y", learners, metrics="rmse", **QUICK)
    found = by_feature(run, "linear")
    # Shuffling adds twice a term's variance to the mean squared error.
    for feature, variance in {"a": 9, "kind": 8 / 9, "b + twin": 4.09, "noise": 0}.items():
        assert found[feature].low < np.sqrt(1 + 2 * variance) - 1 < found[feature].high
        assert (found[feature].low > 0) == (variance > 0)
        assert by_feature(run, "own")[feature].value == pytest.approx(
            found[feature].value, abs=0.02
        )


class Watched(LinearRegression):
    seen = []  # noqa: RUF012

    def fit(self, X, y):
        self.seen.append(set(np.asarray(X)[:, 0].astype(int)))
        return super().fit(X, y)


def training_sets(**options):
    random = np.random.default_rng(0)
    table = pd.DataFrame({"x": random.permutation(400), "y": random.normal(size=400)})
    table["site"], table["day"] = table.x // 5, table.x
    Watched.seen.clear()
    with joblib.parallel_config(backend="sequential"):
        heldout.compare(table, "y", Watched(), keep="x", diagnose=True, **options)
    return sorted(map(sorted, {frozenset(rows) for rows in Watched.seen}), key=len)


def test_the_curve_is_fitted_on_nested_whole_groups():
    *sets, everything = training_sets(group="site", ignore="day", scheme="holdout")
    assert len(sets) >= 4
    assert len(everything) == 400
    for smaller, larger in zip(sets, sets[1:], strict=False):  # noqa: RUF007
        assert set(smaller) < set(larger)
        assert set(np.bincount(np.array(smaller) // 5)) <= {0, 5}


def test_in_time_the_curve_is_fitted_on_the_latest_rows():
    *sets, _ = training_sets(time="day", ignore="site", folds=1)
    assert sets == [list(range(200 - size, 200)) for size in (25, 50, 100, 200)]


def test_a_rising_curve_foresees_twice_the_rows_and_ends_at_the_runs_own_figure():
    random = np.random.default_rng(0)
    x = random.normal(size=(300, 60))
    y = x.sum(1) + 3 * random.normal(size=300)
    run = heldout.compare(x, y, "linear", metrics="rmse", **QUICK)
    found = run.results.diagnosis
    assert found.learning_curve[-1].rows == 200
    assert found.learning_curve[-1].value == pytest.approx(run.estimate("rmse", "linear").value)
    (outlook,) = found.outlook
    assert (outlook.trend, outlook.rows) == ("rising", 400)
    assert outlook.low < 3 * np.sqrt(1 + 61 / (400 - 62)) < outlook.high


def test_a_shift_is_measured_and_its_columns_are_named(tmp_path):
    train, test = made(300), made(150, seed=1)
    options = {"learners": "linear", "jobs": 1, "diagnose": True, "cache": tmp_path / "cache"}
    alike = heldout.compare(train, "y", test=test, **options).results.diagnosis
    assert alike.shift.low < 0.5 < alike.shift.high
    assert not alike.shift.features
    assert heldout.compare(train, "y", test=test, **options).results.diagnosis == alike

    run = heldout.compare(train, "y", test=test.assign(noise=test.noise + 1.5), **options)
    shift = run.to_dict()["diagnosis"]["shift"]
    assert shift["low"] < 0.856 < shift["high"]  # Φ(1.5 / √2)
    assert shift["features"] == ["noise"]
    run.save(tmp_path / "run.html")
    for kind in ("shift", "importance", "learning_curve", "hardest"):
        assert f'id="figure-{kind}"' in (tmp_path / "run.html").read_text()


def test_latex_has_every_part(tmp_path):
    run = heldout.compare(made(200).rename(columns={"a": "a_%"}), "y", "linear", **QUICK)
    run.save(tmp_path / "run.tex")
    text = (tmp_path / "run.tex").read_text()
    for part in ("No segment of one", "Hardest rows", "Permutation importance", "training rows"):
        assert part in text
    assert r"a\_\% &" in text
