"""An estimator that counts columns gets those that were meant, or is refused."""

import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.compose import make_column_transformer
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler

import heldout

N = 120
RANDOM = np.random.default_rng(0)
TABLE = pd.DataFrame(RANDOM.uniform(1, 2, (N, 3)), columns=["a", "b", "c"])
Y = TABLE @ [1, 2, 3] + RANDOM.normal(size=N)
ID, SUBJECT = RANDOM.permutation(N) + 1000, RANDOM.permutation(N) // 4


class Second(TransformerMixin, BaseEstimator):
    def fit(self, X, y=None):
        return self

    def transform(self, X):
        return np.asarray(X)[:, 1:2]


def columns(selection, **more):
    return make_column_transformer(("passthrough", selection), **more)


SECOND = {
    "indices": [columns([1])],
    "slice": [columns(slice(1, 2))],
    "iloc": [FunctionTransformer(lambda x: x.iloc[:, [1]])],
    "class": [Second()],
    "after scaling": [StandardScaler(), FunctionTransformer(lambda x: x[:, 1:2])],
    "twice": [columns([1, 2]), columns([0])],
}


def run(steps, table, **options):
    mine = make_pipeline(*steps, LinearRegression())
    return heldout.compare(table, Y, {"mine": mine}, folds=2, repeats=1, jobs=1, **options)


def check_reads(expected, steps, table, **options):
    fitted = run(steps, table, **options).fitted("mine")
    assert fitted.predict(table) == pytest.approx(
        LinearRegression().fit(expected, Y).predict(expected)
    )


def led_by(**first):
    return pd.concat([pd.DataFrame(first), TABLE], axis=1)


@pytest.mark.parametrize(
    "first", [{"customer_id": ID}, {"patient_id": SUBJECT}], ids=["id", "group"]
)
@pytest.mark.parametrize("way", SECOND)
def test_a_column_that_heldout_withholds_still_counts(way, first):
    check_reads(TABLE[["a"]], SECOND[way], led_by(**first))


@pytest.mark.parametrize("way", SECOND)
def test_a_column_that_was_given_a_role_may_count_or_not(way):
    with pytest.raises(heldout.InputError, match=r"by position.*'ward'"):
        run(SECOND[way], led_by(ward=SUBJECT), group="ward")
    check_reads(TABLE[["b"]], SECOND[way], TABLE.assign(ward=SUBJECT), group="ward")


@pytest.mark.parametrize(
    "option", [{"id": "z"}, {"weight": "z"}, {"ignore": "z"}, {"features": {"one": ["a", "b"]}}]
)
def test_so_may_any_other_that_is_left_out(option):
    with pytest.raises(heldout.InputError, match=r"by position.*'z'"):
        run(SECOND["indices"], led_by(z=ID), **option)


@pytest.mark.parametrize(
    ("first", "option"), [({"customer_id": ID}, {}), ({"ward": SUBJECT}, {"group": "ward"})]
)
@pytest.mark.parametrize(
    "function",
    [
        lambda x: np.log(x),
        lambda x: x[["b"]],
        lambda x: x.mean(axis=1).to_frame(),
        lambda x: x.assign(ratio=x["a"] / x["b"]),
    ],
)
def test_code_that_does_not_count_is_left_alone(function, first, option):
    check_reads(function(TABLE), [FunctionTransformer(function)], led_by(**first), **option)


def test_a_boosters_categories_by_position():
    mine = HistGradientBoostingRegressor(categorical_features=[1], max_iter=2)
    table = pd.DataFrame(
        {"customer_id": ID, "kind": SUBJECT % 3, "count": SUBJECT % 5, "a": Y + ID}
    )
    with pytest.raises(heldout.InputError, match=r"by position.*'customer_id'"):
        heldout.compare(table, Y, mine)
