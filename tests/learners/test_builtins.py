import json

import numpy as np
import pytest
from engine.made import dataset, errors, reference_set, scores, signal
from reading import codes
from reference import reference
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import CategoricalNB, GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from heldout.engine import resample
from heldout.schemes import KFold

X, Y = signal(200)


def test_cart_is_within_a_point_of_rpart():
    gaps = []
    for name, learners in json.loads(reference("learners.json").read_text())["sets"].items():
        data = reference_set(name, folds=True)
        test = resample(data, "cart").test
        said = test.outputs["cart"].scores
        right = (said >= 0.5 if said.ndim == 1 else said.argmax(1)) == data.rows.truth[test.row]
        accuracy = np.mean(np.bincount(test.split, right) / np.bincount(test.split))
        gaps.append(accuracy - learners["rpart"]["mean_accuracy"])
    assert np.mean(gaps) > -0.01


@pytest.mark.parametrize(("rows", "width"), [(200, 3), (4000, 3), (200, 120)])
def test_logistic_is_the_same_model_whichever_solver_suits(rows, width):
    random = np.random.default_rng(0)
    features = random.normal(size=(rows, width))
    y = features[:, 0] + random.normal(size=rows) > 1.5
    exact = make_pipeline(StandardScaler(), LogisticRegression(tol=1e-10, max_iter=999))
    said = scores(resample(dataset(features, y), {"ours": "logistic", "exact": exact}, KFold(2)))
    assert said["ours"] == pytest.approx(said["exact"], abs=0.01)


def test_naive_bayes_multiplies_gaussian_and_categorical_evidence():
    level = (np.arange(200) % 2) + Y
    data = dataset({"x": X[:, 0], "level": np.array(list("abc"))[level]}, Y)
    numbers = GaussianNB().fit(X[:, :1], Y).predict_proba(X[:, :1])
    levels = CategoricalNB().fit(level[:, None], Y).predict_proba(level[:, None])
    joint = numbers * levels / np.bincount(Y)
    said = resample(data, "naive_bayes", KFold(2)).apparent.outputs["naive_bayes"].scores
    assert said == pytest.approx(joint[:, 1] / joint.sum(axis=1))


@pytest.mark.parametrize("y", [Y, X[:, 0] + Y])
def test_the_unit_of_a_feature_changes_nothing(y):
    whole, learners = np.round(X * [100, 10, 1000]), ["knn", "cart"]
    learners += ["linear"] if y.dtype.kind == "f" else ["logistic", "naive_bayes"]
    plain, moved = (
        scores(resample(dataset(features, y), learners, KFold(2)))
        for features in (whole, whole * [1, 2**-40, 2**20] + [2**30, 0, 0])
    )
    for name in learners:
        assert moved[name] == pytest.approx(plain[name], abs=1e-5)


AWKWARD = {
    "one row of a class": ({"x": X[:8, 0]}, [0] * 7 + [1]),
    "constant in a split": ({"x": [0] * 7 + [1], "c": ["a"] * 7 + ["b"]}, [0, 1] * 4),
    "missing in a split": ({"x": [None] * 7 + [1.0], "c": [None] * 7 + ["b"]}, [0, 1] * 4),
    "only categories": ({"c": list("abcdabcd")}, [0, 1, 2, 1] * 2),
    "wide": (np.random.default_rng(0).normal(size=(8, 200)), [0, 1] * 4),
    "numeric target": ({"x": [0] * 7 + [1]}, [1.0] * 7 + [2.0]),
}


@pytest.mark.parametrize("case", AWKWARD)
@pytest.mark.parametrize("tune", [False, True])
def test_the_default_learners_cope_with_awkward_data(case, tune):
    run = resample(dataset(*AWKWARD[case]), None, KFold(2), tune=tune, jobs=1)
    assert errors(run) == {}
    assert "learner_warning" not in codes(run)


@pytest.mark.parametrize("y", [Y, X[:, 0]])
def test_forest_and_boosting_run_by_name_and_find_the_signal(y):
    learners = ["forest(n_estimators=10)", "boosting(max_iter=20)"]
    features = {"x": np.where(np.arange(200) % 9, X[:, 0], np.nan), "c": list("ab" * 100)}
    run = resample(dataset(features, y), learners, KFold(2))
    for name in learners:
        assert np.corrcoef(scores(run)[name], y[run.test.row])[0, 1] > 0.3


def test_knn_is_not_misled_by_a_file_sorted_by_its_target():
    y = np.repeat([1, 0], [100, 400])
    run = resample(dataset({"arm": ["a", "b"] * 250}, y), "knn", KFold(5))
    assert np.mean(scores(run)["knn"]) == pytest.approx(0.2, abs=0.12)


def test_rare_levels_are_pooled():
    levels = [f"shop {row % 1500}" for row in range(3000)]
    run = resample(dataset({"shop": levels}, np.arange(3000.0) % 7), "linear", "holdout")
    assert run.models[1].size <= 101
    assert "levels_pooled" in codes(run)
