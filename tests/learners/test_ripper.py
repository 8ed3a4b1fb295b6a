import json
import pickle
import re

import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from reference import HEART, reference
from sklearn.utils.estimator_checks import parametrize_with_checks

from heldout.common.errors import InputError
from heldout.learners.ripper import RipperClassifier


def features_and_target(path):
    table = pl.read_csv(path, infer_schema_length=None)
    return table[:, :-1], table[:, -1].to_numpy()


def follow(text, row):
    """Apply printed rules as a reader would. The line that decides the row, and its class."""
    for position, line in enumerate(text.splitlines()):
        premise, label = re.fullmatch(
            r"(?:(?:else )?if (.*) then|otherwise) (.*) \(.*", line
        ).groups()
        if premise is None or all(holds(part, row) for part in premise.split(" and ")):
            return position, label
    raise AssertionError("no default rule")


def holds(condition, row):
    name, relation, operand = condition.split(" ", 2)
    if row[name] is None:
        return False
    if relation == "=":
        return row[name] == operand
    return row[name] > float(operand) if relation == ">" else row[name] <= float(operand)


@parametrize_with_checks([RipperClassifier()])
def test_scikit_learn_contract(estimator, check):
    check(estimator)


def test_a_planted_concept_is_recovered_exactly():
    random = np.random.default_rng(0)
    age, job = random.integers(18, 80, 3000), random.choice(["none", "fixed", "casual"], 3000)
    debt = random.integers(0, 10, 3000)
    X = pl.DataFrame({"age": age, "job": job, "debt": debt, "noise": random.normal(size=3000)})
    y = np.where(((age <= 30) & (job == "none")) | (debt > 8), "bad", "good")
    *rules, default = RipperClassifier().fit(X, y).describe().splitlines()
    premises = {frozenset(re.search("if (.*) then bad", line)[1].split(" and ")) for line in rules}
    assert premises == {frozenset({"age <= 30", "job = none"}), frozenset({"debt > 8"})}
    assert default == f"otherwise good ({(y == 'good').sum():,} rows, 0 wrong)"


@pytest.mark.parametrize("name", ["heart", "credit", "glass"])
def test_the_printed_rules_are_the_model_and_their_counts_are_true(name):
    X, y = features_and_target(reference(f"data/{name}.csv"))
    y = y.astype(str)
    model = RipperClassifier().fit(X, y)
    text = model.describe()
    decided = [follow(text, row) for row in X.iter_rows(named=True)]
    lines, labels = map(np.array, zip(*decided, strict=True))
    assert_array_equal(labels, model.predict(X))
    assert model.size_ == len(text.splitlines()) > 2
    for position, line in enumerate(text.splitlines()):
        rows, wrong = re.search(r"\(([\d,]+) rows?, (\d+) wrong\)", line).groups()
        assert int(rows.replace(",", "")) == (lines == position).sum()
        assert int(wrong) == (labels != y)[lines == position].sum()


def test_accuracy_and_size_are_on_a_par_with_jrip():
    gaps, ratios = [], []
    for name, peers in json.loads(reference("learners.json").read_text())["sets"].items():
        X, y = features_and_target(reference(f"data/{name}.csv"))
        fold = pl.read_csv(reference(f"folds/{name}.csv"))[:, 0].to_numpy()
        models = [RipperClassifier().fit(X.filter(fold != k), y[fold != k]) for k in range(10)]
        scores = [model.score(X.filter(fold == k), y[fold == k]) for k, model in enumerate(models)]
        gaps.append(np.mean(scores) - peers["jrip"]["mean_accuracy"])
        ratios.append(np.mean([model.size_ for model in models]) / peers["jrip"]["mean_size"])
    assert np.mean(gaps) >= -0.005
    assert min(gaps) >= -0.04
    assert np.median(ratios) <= 1.25


def test_rarer_classes_come_first():
    y = np.repeat(["middling", "common", "rare"], [40, 90, 20])
    assert RipperClassifier().fit(np.arange(150)[:, None], y).describe().splitlines() == [
        "if x0 > 129 then rare (20 rows, 0 wrong)",
        "else if x0 <= 39 then middling (40 rows, 0 wrong)",
        "otherwise common (90 rows, 0 wrong)",
    ]


def test_probabilities_are_smoothed():
    model = RipperClassifier().fit(np.arange(40)[:, None], [0] * 30 + [1] * 10)
    assert_allclose(model.predict_proba([[0], [39]])[:, 1], [0.75 / 32, 10.75 / 12])


def test_missing_values_and_unseen_categories_meet_no_condition():
    X = pl.DataFrame({"job": ["a"] * 20 + ["b"] * 80, "age": [50] * 20 + [9] * 20 + [50] * 60})
    model = RipperClassifier().fit(X, [1] * 40 + [0] * 60)
    new = pl.DataFrame({"job": ["a", "b", "z", None], "age": [None, 9, None, 50]})
    assert model.predict(new).tolist() == [1, 1, 0, 0]


@pytest.mark.parametrize(("n_rows", "n_positive"), [(20_000, 12), (80_000, 33_333)])
def test_thresholds_are_not_limited_to_the_edges_of_bins(n_rows, n_positive):
    X = np.random.default_rng(0).normal(size=(n_rows, 2))
    y = X[:, 1] >= np.sort(X[:, 1])[-n_positive]
    model = RipperClassifier().fit(X, y)
    assert model.size_ == 2
    assert_array_equal(model.predict(X), y)


def test_noise_and_identifiers_earn_no_rules():
    random = np.random.default_rng(0)
    X = pl.DataFrame(random.normal(size=(3000, 5))).with_columns(
        id=pl.Series([f"p{row}" for row in range(3000)]),
        town=pl.Series(random.integers(0, 300, 3000)).cast(pl.String),
    )
    assert RipperClassifier().fit(X, random.random(3000) < 0.3).size_ == 1


def test_telling_categories_are_found_among_hundreds_and_beside_noise():
    random = np.random.default_rng(0)
    town = random.integers(0, 400, 10_000)
    X = pl.DataFrame(random.normal(size=(10_000, 5))).with_columns(town=pl.Series(town.astype(str)))
    risky = town % 7 == 0
    y = random.random(10_000) < np.where(risky, 0.85, 0.12)
    assert RipperClassifier().fit(X, y).score(X, risky) > 0.98


def test_many_classes_and_many_categories():
    code = np.random.default_rng(0).integers(0, 300, 9000)
    X, y = pl.DataFrame({"code": code.astype(str)}), code % 60
    assert RipperClassifier().fit(X, y).score(X, y) == 1


@pytest.mark.parametrize(
    ("X", "y", "text"),
    [
        ([[1], [2]], ["a", "a"], "always a (2 rows, 0 wrong)"),
        ([[1]] * 3, ["a", "b", "b"], "always b (3 rows, 1 wrong)"),
        ([[None]] * 3, ["a", "b", "b"], "always b (3 rows, 1 wrong)"),
        (pl.DataFrame({"x": [None] * 3}, {"x": str}), [0, 1, 1], "always 1 (3 rows, 1 wrong)"),
    ],
)
def test_nothing_to_learn_leaves_the_default_rule(X, y, text):
    assert RipperClassifier().fit(X, y).describe() == text


def test_whole_weights_are_repeated_rows_in_any_order():
    X, y = features_and_target(HEART)
    random = np.random.default_rng(0)
    weights = random.integers(0, 4, len(y))
    rows = random.permutation(np.repeat(np.arange(len(y)), weights))
    weighted = RipperClassifier().fit(X, y, sample_weight=weights)
    assert weighted.describe() == RipperClassifier().fit(X[rows], y[rows]).describe()


def test_fractional_weights_decide_between_classes_whatever_their_scale():
    X, y = [[0]] * 100 + [[1]] * 100, np.repeat([0, 1, 0], [160, 30, 10])
    assert RipperClassifier().fit(X, y).predict([[0], [1]]).tolist() == [0, 0]
    for scale in (1e-6, 1.1):
        model = RipperClassifier().fit(X, y, sample_weight=np.where(y, 5, 1) * scale)
        assert model.predict([[0], [1]]).tolist() == [0, 1]


def test_the_default_is_repeatable_and_the_seed_matters():
    X, y = features_and_target(HEART)
    model = RipperClassifier().fit(X, y)
    assert model.describe() == RipperClassifier().fit(X, y).describe()
    assert len({RipperClassifier(random_state=seed).fit(X, y).describe() for seed in range(5)}) > 1
    assert_array_equal(pickle.loads(pickle.dumps(model)).predict_proba(X), model.predict_proba(X))


def test_min_cases_rules_out_small_rules():
    X, y = np.arange(100)[:, None], np.arange(100) >= 91
    assert RipperClassifier(min_cases=5).fit(X, y).size_ == 2
    assert RipperClassifier(min_cases=10).fit(X, y).size_ == 1


@pytest.mark.parametrize(
    ("name", "value"),
    [("passes", -1), ("passes", 1.5), ("min_cases", 0), ("min_cases", "2"), ("random_state", "x")],
)
def test_a_bad_setting_is_named(name, value):
    with pytest.raises(InputError, match=f"{name} is {value!r}"):
        RipperClassifier(**{name: value}).fit([[0], [1]], [0, 1])
