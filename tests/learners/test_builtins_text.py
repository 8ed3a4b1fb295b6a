import re

import numpy as np
import pandas as pd
import pytest
from engine.made import dataset, reference_set
from sklearn.compose import make_column_transformer
from sklearn.decomposition import PCA
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, OneHotEncoder, StandardScaler
from sklearn.tree import DecisionTreeRegressor

from heldout.engine import resample
from heldout.learners import C50Classifier
from heldout.schemes import KFold

RANDOM = np.random.default_rng(0)
AGE, ARM = RANDOM.integers(20, 80, 300), RANDOM.choice(["a", "b", "c"], 300, p=[0.2, 0.5, 0.3])
FRAME = pd.DataFrame({"age": AGE, "arm": ARM})
COST = 7 + 2.5 * AGE + 10.0 * (ARM == "a") - 4 * (ARM == "c")


def card(learner, y, features=None, **options):
    data = dataset(features or {"age": AGE, "arm": ARM}, y, original=FRAME, **options)
    return resample(data, {"it": learner}, KFold(2)).models[1]


def first_numbers(text):
    rows = (re.split(r"\s{2,}", line) for line in text.splitlines()[2:])
    return {name: float(cells[0]) for name, *cells in rows if cells}


def test_odds_too_large_for_a_float_are_written_as_a_power():
    y = np.where(AGE + np.arange(300) % 30 < 60, "yes", "no")
    line = card("logistic", y, {"day": AGE + 100_000}).text.splitlines()[2]
    odds, coefficient = re.fullmatch(r"\(intercept\) +exp\((\S+)\) .* (\S+)", line).groups()
    assert float(odds) == pytest.approx(float(coefficient), rel=1e-3)


def test_coefficients_are_in_the_users_units():
    model = card("linear", COST)
    assert (model.size, model.size_unit) == (4, "coefficients")
    assert first_numbers(model.text) == {
        "(intercept)": 7,
        "age, per unit": 2.5,
        "arm = a (against b)": 10,
        "arm = c (against b)": -4,
    }


@pytest.mark.parametrize(("positive", "event"), [(1, "well"), (0, "ill")])
def test_odds_ratios_are_those_of_the_two_by_two_table(positive, event):
    exposed = np.repeat(["yes", "yes", "no", "no"], [60, 40, 50, 150])
    y = np.repeat(["ill", "well", "ill", "well"], [60, 40, 50, 150])
    text = card("logistic(C=1e9)", y, {"smokes": exposed}, positive=positive).text
    assert text.startswith(f"Odds of y = {event} against")
    expected = 4.5 if event == "ill" else 1 / 4.5
    assert first_numbers(text)["smokes = yes (against no)"] == pytest.approx(expected, rel=2e-3)


def test_a_tree_is_an_outline_in_the_users_words():
    y = np.where((AGE > 49) & (ARM != "b"), "ill", "well")
    old, ill = np.sum(AGE > 49), np.sum(y == "ill")
    model = card("cart", y)
    assert (model.size, model.size_unit) == (3, "leaves")
    assert model.text.splitlines() in (
        [
            f"age <= 49.5: well (100% of {300 - old} rows)",
            "age > 49.5",
            f"|   arm ≠ b: ill (100% of {ill} rows)",
            f"|   arm = b: well (100% of {old - ill} rows)",
        ],
        [
            "arm ≠ b",
            f"|   age <= 49.5: well (100% of {np.sum(ARM != 'b') - ill} rows)",
            f"|   age > 49.5: ill (100% of {ill} rows)",
            f"arm = b: well (100% of {np.sum(ARM == 'b')} rows)",
        ],
    )


def encoded(*steps):
    numbers = make_pipeline(SimpleImputer(), MinMaxScaler(), StandardScaler())
    columns = make_column_transformer((OneHotEncoder(drop=["b"]), ["arm"]), (numbers, ["age"]))
    return make_pipeline(columns, *steps)


def test_a_pipelines_scaling_and_encoding_are_undone():
    search = GridSearchCV(encoded(StandardScaler(), LinearRegression()), {}, cv=2)
    expected = {
        "(intercept)": 7,
        "arm = a (against b)": 10,
        "arm = c (against b)": -4,
        "age, per unit": 2.5,
    }
    assert first_numbers(card(search, COST).text) == expected
    stump = card(encoded(DecisionTreeRegressor(max_depth=1)), 1.0 * (AGE > 49))
    assert stump.text.startswith("age <= 49.5: 0 (")


def test_a_step_that_cannot_be_undone_is_named():
    assert "pca0 (after PCA)" in card(encoded(PCA(2), LogisticRegression()), AGE > 49).text


@pytest.mark.parametrize("name", ["heart", "glass", "concrete"])
def test_every_default_learner_has_a_text_and_all_but_knn_a_size(name):
    for model in resample(reference_set(name), None, "holdout").models:
        assert model.text
        assert (model.size is None) == (model.model == "knn")


@pytest.mark.parametrize(
    ("values", "cut"),
    [
        (np.where(AGE > 77, 1e6, AGE / 100), "0.495"),
        (np.where(AGE > 77, 1e12, AGE / 100), "0.495"),
        (np.where(AGE < 22, -1e12, AGE), "49.5"),
        (AGE + 1e9, "1000000049.5"),
        (AGE * 1e-12, "4.95e-11"),
    ],
)
def test_outliers_and_units_cost_a_tree_neither_its_split_nor_its_digits(values, cut):
    old = np.sum(AGE > 49)
    assert card("cart", np.where(AGE > 49, "ill", "well"), {"x": values}).text.splitlines() == [
        f"x <= {cut}: well (100% of {300 - old} rows)",
        f"x > {cut}: ill (100% of {old} rows)",
    ]


def test_a_large_threshold_keeps_its_fraction():
    text = card(DecisionTreeRegressor(), 1.0 * (AGE > 49), {"x": AGE + 1_234_500}).text
    assert text.startswith("x <= 1234549.5: 0 (")


def test_a_dropped_level_is_the_reference_of_a_coefficient_but_not_a_branch():
    columns = make_column_transformer((OneHotEncoder(drop="first"), ["arm"]))
    assert "arm = c (against a)" in card(make_pipeline(columns, LinearRegression()), COST).text
    tree = make_pipeline(columns, DecisionTreeRegressor())
    assert card(tree, 1.0 * (ARM == "c")).text.startswith("arm ≠ c: 0 (")


def test_c50_in_a_pipeline_tests_the_users_columns():
    scaled = make_pipeline(make_column_transformer((MinMaxScaler(), ["age"])), C50Classifier())
    text = card(scaled, np.where(AGE > 49, "ill", "well")).text
    assert text.startswith("(age - 20) / 59 <= 0.5: well (")
