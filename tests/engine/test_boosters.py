"""LightGBM, XGBoost, CatBoost and skrub predict here what they do under `cross_validate`."""

import copy
import json
import pickle
import subprocess
import sys

import cloudpickle
import imblearn.pipeline
import joblib
import numpy as np
import pandas as pd
import pytest
import skrub
from estimator_study.parity import FOLDS, expected, gap, in_polars, outcome, table
from imblearn.over_sampling import SMOTE
from lightgbm import LGBMClassifier, LGBMRegressor
from sklearn import ensemble
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler
from xgboost import XGBClassifier, XGBRegressor

import heldout
from heldout.engine.estimators import adapting

_catboost = pytest.importorskip("catboost", reason="CatBoost has no wheel for this Python")
CatBoostClassifier, CatBoostRegressor = _catboost.CatBoostClassifier, _catboost.CatBoostRegressor
HISTOGRAM = ensemble.HistGradientBoostingClassifier, ensemble.HistGradientBoostingRegressor
QUIET_CAT = {"verbose": 0, "allow_writing_files": False, "thread_count": 1}
BOOSTERS = {
    "lightgbm": (
        (LGBMClassifier, LGBMRegressor),
        {"min_child_samples": 3, "min_data_per_group": 3, "colsample_bytree": 0.7, "verbose": -1},
    ),
    "xgboost": ((XGBClassifier, XGBRegressor), {"enable_categorical": True, "n_jobs": 1}),
    "catboost": ((CatBoostClassifier, CatBoostRegressor), {"cat_features": ("ward",), **QUIET_CAT}),
    "histogram": (HISTOGRAM, {"min_samples_leaf": 3, "max_iter": 4}),
}
WRAPPERS = {
    "bare": lambda booster: booster,
    "pipeline": make_pipeline,
    "search": lambda booster: GridSearchCV(booster, {"learning_rate": [0.01, 0.3]}, cv=2),
}


def booster(library, task, **more):
    classes, settings = BOOSTERS[library]
    size = {} if library == "histogram" else {"n_estimators": 4}
    return classes[task == "regression"](**(size | settings | more))


def counted(y):
    """XGBoost takes no other labels under `cross_validate`."""
    return y if y.dtype.kind == "f" else np.unique(y, return_inverse=True)[1]


@pytest.mark.parametrize("library", BOOSTERS)
@pytest.mark.parametrize(
    ("wrapper", "task"),
    [
        ("bare", "binary"),
        ("bare", "regression"),
        ("pipeline", "multiclass"),
        ("search", "binary"),
    ],
)
def test_on_the_users_categories_and_gaps(library, wrapper, task):
    frame, value = table("categories")
    y, estimator = outcome(value, task), WRAPPERS[wrapper](booster(library, task))
    assert gap(expected(estimator, frame, counted(y)), estimator, frame, y) < 1e-9


@pytest.mark.parametrize("library", BOOSTERS)
@pytest.mark.parametrize("wrapper", ["bare", "pipeline"])
def test_text_with_gaps_becomes_categories_from_any_source(library, wrapper, tmp_path):
    frame, value = table("text")
    frame = frame.astype({"smokes": int}).assign(y=outcome(value, "binary"))
    frame.to_csv(tmp_path / "wards.csv", index=False)
    by_hand = frame.drop(columns="y")
    catboost = library == "catboost"
    by_hand["ward"] = frame.ward.fillna("(missing)") if catboost else frame.ward.astype("category")
    wanted = expected(booster(library, "binary"), by_hand, counted(frame.y.to_numpy()))
    unlisted = {"cat_features": None} if catboost else {}
    estimator = WRAPPERS[wrapper](booster(library, "binary", **unlisted))
    for data in (frame, in_polars(frame), tmp_path / "wards.csv"):
        assert gap(wanted, estimator, data, "y") < 1e-9


@pytest.mark.parametrize(
    "estimator",
    [
        HISTOGRAM[0](max_iter=4, monotonic_cst={"age": -1}),
        HISTOGRAM[0](
            max_iter=4, monotonic_cst={"age": -1}, categorical_features=None, min_samples_leaf=3
        ),
        XGBClassifier(n_estimators=4, monotone_constraints={"age": -1}),
        CatBoostClassifier(n_estimators=4, monotone_constraints={"age": -1}, cat_features=["ward"]),
    ],
    ids=["native", "indicators", "xgboost", "catboost"],
)
def test_settings_may_name_columns(estimator):
    frame, value = table("text")
    run = heldout.compare(
        frame[["ward", "age"]], outcome(value, "binary"), {"it": estimator}, scheme=FOLDS
    )
    # Age raises the risk, so a model that is held to the opposite has only the ward to go by.
    assert 0.55 < run.estimate("auc", "it").value < 0.8


def test_awkward_names_levels_and_codes():
    frame, value = table("text")
    frame = pd.concat([frame] * 8, ignore_index=True).rename(columns={"age": 'age [years]: "<"'})
    frame["town"] = [f"t{row % 300}" for row in range(len(frame))]
    frame["dose"] += np.arange(len(frame)) / 1e3
    learners = {library: booster(library, "regression") for library in BOOSTERS}
    learners["codes"] = booster("catboost", "regression", cat_features=["visits"])
    learners["indicators"] = XGBRegressor(n_estimators=4)
    run = heldout.compare(
        in_polars(frame), np.tile(value, 8), learners, scheme="holdout", group="none", jobs=1
    )
    assert all(run.estimate("r2", name).value > 0.1 for name in learners)


def test_boosters_beside_others():
    frame, value = table("text")
    numbers = make_column_transformer((StandardScaler(), ["age"]))
    by_type = make_column_transformer(
        (OneHotEncoder(), make_column_selector(dtype_include=object)), remainder="passthrough"
    )
    light, cat = booster("lightgbm", "binary"), booster("catboost", "binary")
    members = {
        "boosters": [light, cat, booster("xgboost", "binary")],
        "a pipeline": [light, cat, make_pipeline(numbers, LogisticRegression())],
        "a linear model": [light, LogisticRegression()],
    }
    learners = {
        name: ensemble.VotingClassifier(list(zip("abc", some, strict=False)), voting="soft")
        for name, some in members.items()
    }
    learners["by type"] = make_pipeline(by_type, light)
    y = outcome(value, "binary")
    run = heldout.compare(in_polars(frame), y, learners, scheme=FOLDS, jobs=1)
    assert all(run.estimate("auc", name).value > 0.7 for name in learners)


def test_catboost_in_a_search_behind_a_step_that_gives_an_array():
    frame, value = table("text")
    columns = make_column_transformer(("passthrough", ["ward"]), (StandardScaler(), ["age"]))
    pipeline = make_pipeline(columns, booster("catboost", "regression", cat_features=[0]))
    search = GridSearchCV(pipeline, {"catboostregressor__depth": [2, 3]}, cv=2)
    run = heldout.compare(frame, value, {"it": search}, scheme=FOLDS, jobs=1)
    assert run.estimate("r2", "it").value > 0.3


def test_a_frozen_catboost_is_not_fitted_again():
    frame, value = table("categories")
    frozen = FrozenEstimator(booster("catboost", "regression").fit(frame, -value))
    assert gap(expected(frozen, frame, value), frozen, frame, value) < 1e-9


@pytest.mark.parametrize("convert", [pd.DataFrame, in_polars])
def test_skrub(convert):
    frame, value = table("text")
    frame, y = convert(frame), outcome(value, "binary")
    estimator = skrub.tabular_pipeline(HISTOGRAM[0](max_iter=4))
    assert gap(expected(estimator, frame, y), estimator, frame, y) < 1e-9


def test_an_error_is_not_blamed_on_the_labels():
    frame, value = table("numbers")
    broken = XGBClassifier(max_depth=-3)
    run = heldout.compare(frame, outcome(value, "binary"), {"it": broken}, scheme=FOLDS, jobs=1)
    assert "max_depth" in run.results.models[run.models.index("it")].error


def test_the_command_line_prints_only_its_own_output_and_leaves_no_files(tmp_path):
    frame, value = table("text")
    frame.assign(y=outcome(value, "binary")).to_csv(tmp_path / "wards.csv", index=False)
    paths = ["lightgbm:LGBMClassifier", "xgboost:XGBClassifier", "catboost:CatBoostClassifier"]
    learners = [f"--learner={path}(n_estimators=4)" for path in paths]
    command = ["compare", "wards.csv", "--target=y", "--test-size=0.3", "--json", *learners]
    done = subprocess.run(
        [sys.executable, "-m", "heldout", *command], cwd=tmp_path, capture_output=True, check=True
    )
    assert [model["error"] for model in json.loads(done.stdout)["models"]] == [None] * 4
    assert [path.name for path in tmp_path.iterdir()] == ["wards.csv"]


def test_a_grid_may_turn_categories_on():
    frame, value = table("categories")
    search = GridSearchCV(XGBRegressor(n_estimators=4), {"enable_categorical": [True]}, cv=2)
    assert gap(expected(search, frame, value), search, frame, value) < 1e-9


def test_a_booster_adapts_the_text_that_reaches_it_wherever_it_stands():
    frame, value = table("text")
    light, plain = booster("lightgbm", "regression"), XGBRegressor(n_estimators=4)
    cat = booster("catboost", "regression", cat_features=None)
    wards = FunctionTransformer(lambda given: given[["ward"]].rename(columns={"ward": "unit"}))
    slot = Pipeline([("wards", wards), ("model", "passthrough")])
    learners = {
        "xgboost": make_pipeline(wards, plain),
        "catboost": make_pipeline(wards, cat),
        "swapped": GridSearchCV(
            slot.set_params(model=Ridge()), {"model": [light, cat]}, cv=2, error_score="raise"
        ),
        "stacked": ensemble.StackingRegressor(
            [("a", GridSearchCV(light, {}, cv=2)), ("b", make_pipeline(wards, plain))], cv=2
        ),
    }
    run = heldout.compare(frame, value, learners, scheme=FOLDS, jobs=1)
    assert [model.error for model in run.results.models if model.error] == []
    by_hand = {
        "xgboost": (plain, pd.get_dummies(frame.ward.fillna("(missing)"))),
        "catboost": (booster("catboost", "regression"), frame[["ward"]].fillna("(missing)")),
    }
    for name, (estimator, columns) in by_hand.items():
        model = copy.deepcopy(pickle.loads(cloudpickle.dumps(run.fitted(name))))
        wanted = estimator.fit(columns, value).predict(columns)
        np.testing.assert_allclose(model.predict(frame), wanted, rtol=1e-5)


def test_weights_do_not_follow_rows_that_a_sampler_has_changed():
    frame, value = table("numbers")
    sampled = imblearn.pipeline.make_pipeline(SMOTE(), LogisticRegression())
    data = frame.assign(y=value > np.quantile(value, 0.7), w=1 + np.arange(len(frame)) % 3)
    run = heldout.compare(data, "y", {"it": sampled}, weight="w", scheme=FOLDS, jobs=1)
    assert run.estimate("auc", "it").value > 0.6
    assert "weights_unused" in {finding.code for finding in run.findings}


def test_a_search_whose_fits_all_fail_gives_their_cause():
    frame, value = table("numbers")
    search = GridSearchCV(make_pipeline(Ridge()), {"ridge__alpha": [-1]}, cv=2)
    run = heldout.compare(frame, value, {"it": search}, scheme=FOLDS, jobs=1)
    error = run.results.models[run.models.index("it")].error
    assert error.startswith("InvalidParameterError: The 'alpha' parameter")


@pytest.mark.parametrize("library", ["lightgbm", "xgboost"])
def test_without_pandas_and_pyarrow_a_booster_gets_an_array_of_indicators(library, monkeypatch):
    monkeypatch.setattr(adapting, "_is_installed", lambda package: False)
    frame, value = table("text")
    wards, estimator = frame[["ward"]], booster(library, "regression")
    by_hand = pd.get_dummies(wards, dummy_na=True)
    wanted = expected(estimator, by_hand.to_numpy(float), value)
    with joblib.parallel_config(backend="sequential"):
        assert gap(wanted, make_pipeline(estimator), in_polars(wards), value) < 1e-6
