import random
import warnings
from itertools import product

import numpy as np
import pandas as pd
import polars as pl
import pytest
from engine.made import Spy, Witness, dataset, errors, scores, signal
from hypothesis import given, settings
from hypothesis import strategies as st
from reading import codes
from sklearn import model_selection as ms
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import RandomForestClassifier, StackingClassifier
from sklearn.linear_model import LinearRegression, LogisticRegression, Perceptron, Ridge
from sklearn.metrics import roc_auc_score
from sklearn.multiclass import OneVsRestClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from heldout import schemes
from heldout.common.errors import InputError
from heldout.engine import resample

X, Y = signal()
WORDS = np.array(["no", "yes"])[Y]
FOLDS = ms.StratifiedKFold(3, shuffle=True, random_state=0)


@pytest.fixture(autouse=True)
def _forget():
    Spy.seen.clear()


@pytest.mark.parametrize(
    "estimator",
    [
        LogisticRegression(class_weight={"yes": 3, "no": 1}),
        KNeighborsClassifier(4),  # its votes can tie
        DecisionTreeClassifier(random_state=1),
        make_pipeline(StandardScaler(), SVC()),
        Perceptron(),
        ms.GridSearchCV(KNeighborsClassifier(), {"n_neighbors": [1, 9]}, cv=3),
        ms.FixedThresholdClassifier(LogisticRegression(), threshold=0.2),
    ],
    ids=lambda estimator: type(estimator).__name__,
)
def test_fold_scores_equal_cross_validates(estimator):
    expected = ms.cross_validate(estimator, X, WORDS, cv=FOLDS, scoring=["accuracy", "roc_auc"])
    test = resample(dataset(X, WORDS), {"it": estimator}, FOLDS).test
    output, truth = test.outputs["it"], Y[test.row]
    labels = output.scores >= 0.5 if output.labels is None else output.labels
    for fold in range(3):
        rows = test.split == fold
        assert np.mean(labels[rows] == truth[rows]) == expected["test_accuracy"][fold]
        auc = roc_auc_score(truth[rows], output.scores[rows])
        assert auc == pytest.approx(expected["test_roc_auc"][fold])


def test_a_model_keeps_its_own_labels_in_every_role_or_in_none():
    learners = {"own": KNeighborsClassifier(2), "built in": "knn(n_neighbors=2)"}
    features = np.array([[0.0], [1], [10], [11], [5.4], [5.6]])  # only the last two rows tie
    run = resample(dataset(features, [0, 0, 1, 1, 0, 1], external_rows=2), learners)
    for part in (run.test, run.apparent):
        assert part.outputs["own"].labels is not None
        assert part.outputs["built in"].labels is None


def test_scores_are_for_the_positive_class_whichever_it_is():
    learners = ["logistic", "c50", LogisticRegression(), SVC()]
    for_yes, for_no = (resample(dataset(X, WORDS, positive=p), learners, FOLDS) for p in (1, 0))
    for name, output in for_yes.test.outputs.items():
        other = for_no.test.outputs[name]
        assert other.scores == pytest.approx(output.is_probability - output.scores)
    assert for_no.test.outputs["LogisticRegression"].labels is None


@settings(max_examples=6)
@given(st.integers(0, 59), st.booleans())
def test_nothing_about_a_test_row_reaches_its_model(row, tune):
    features = {"a": X[:60, 0].copy(), "b": list("pqr" * 20)}
    features["a"][::7] = np.nan
    fold, changed = np.arange(60) % 2, Y[:60].copy()
    changed[row] ^= 1
    learners = ["logistic", "knn"] if tune else None
    before = resample(dataset(features, Y[:60], fold=fold), learners, tune=tune)
    features["a"][(row + 2) % 60], features["b"][(row + 2) % 60] = 1e6, "new"
    after = resample(dataset(features, changed, fold=fold), learners, tune=tune)
    (entry,) = np.flatnonzero(before.test.row == row)
    assert not errors(before)
    for name, values in scores(before).items():
        assert scores(after)[name][entry] == values[entry]


@pytest.mark.parametrize("library", [pd, pl])
def test_a_pipeline_gets_the_users_frame_and_a_bare_estimator_only_what_it_needs(library):
    columns = {"dose": [100.0, np.nan, 300, 500] * 3, "arm": list("abc" * 4)}
    frame = library.DataFrame(columns)
    data = dataset(columns, [0, 1] * 6, original=frame, external_rows=4)
    resample(data, [make_pipeline(Spy()), Spy()])
    (untouched, *_), (prepared, *_) = Spy.seen
    assert untouched.equals(frame.head(8))
    assert prepared[:3].tolist() == [[100, 1, 0, 0], [300, 0, 1, 0], [300, 0, 0, 1]]


def test_weights_reach_fits_that_take_them():
    weight, y = np.arange(1.0, 121), X[:, 0]
    searched = ms.GridSearchCV(make_pipeline(Ridge()), {"ridge__alpha": [0.0]}, cv=2)
    learners = ["linear", LinearRegression(), make_pipeline(LinearRegression()), searched, "knn"]
    run = resample(dataset(X[:, 1:], y, weight=weight, external_rows=20), learners)
    expected = LinearRegression().fit(X[:100, 1:], y[:100], weight[:100]).predict(X[100:, 1:])
    for name in ("linear", "LinearRegression", "LinearRegression 2", "GridSearchCV"):
        assert scores(run)[name] == pytest.approx(expected)
    assert "take: knn." in run.findings[0].message


def test_wrappers_run_with_weights_whether_or_not_they_can_hand_them_on():
    members = [("a", LogisticRegression()), ("b", DecisionTreeClassifier())]
    wrappers = [StackingClassifier(members, cv=2), OneVsRestClassifier(SVC())]
    run = resample(dataset(X, Y, weight=np.linspace(1, 2, 120)), wrappers, "holdout")
    assert not errors(run)
    assert "take: OneVsRestClassifier." in run.findings[0].message


def test_the_unit_of_the_weights_does_not_matter_to_built_ins():
    weight = np.linspace(1, 3, 120)
    small, large = (resample(dataset(X, Y, weight=weight * k), None, FOLDS) for k in (1, 1024))
    assert scores(small) == scores(large)


def test_unseeded_estimators_get_the_seed_and_are_left_as_they_were():
    forest = RandomForestClassifier(3)
    search = ms.GridSearchCV(make_pipeline(forest), {}, cv=ms.KFold(2, shuffle=True))
    one, same, other = (resample(dataset(X, Y), search, FOLDS, seed=seed) for seed in (1, 1, 2))
    assert scores(one) == scores(same) != scores(other)
    assert (forest.random_state, search.cv.random_state) == (None, None)
    assert not hasattr(search, "best_estimator_")


class Gambler(Spy):
    def predict(self, X):
        return np.array([random.choice(self.classes_) for _ in X])


def test_the_global_generator_is_seeded_for_a_fit_and_then_restored():
    one = resample(dataset(X, Y), Gambler(), FOLDS).test.outputs["Gambler"]
    random.random()
    state = random.getstate()
    same = resample(dataset(X, Y), Gambler(), FOLDS).test.outputs["Gambler"]
    assert one.labels.tolist() == same.labels.tolist()
    assert random.getstate() == state


class IntegersOnly(LogisticRegression):
    def fit(self, X, y):
        if np.unique(y).tolist() != list(range(len(np.unique(y)))):
            raise ValueError("labels must count from 0")
        return super().fit(X, y)


@pytest.mark.parametrize("labels", [WORDS, Y + 1, np.where(np.arange(120) == 70, 1, 2 * Y)])
def test_an_estimator_that_takes_only_integers_works(labels):
    run = resample(dataset(X, labels), [IntegersOnly(), LogisticRegression()], ms.KFold(3))
    assert np.allclose(scores(run)["IntegersOnly"], scores(run)["LogisticRegression"])
    assert "labels_numbered" in codes(run)


def test_an_error_behind_a_refusal_of_the_labels_is_the_one_reported():
    run = resample(dataset(X, WORDS), {"it": IntegersOnly(C=-1)}, FOLDS)
    assert "'C' parameter" in errors(run)["it"]
    assert "labels_numbered" not in codes(run)


def test_a_search_on_f1_with_text_labels_is_about_the_positive_class():
    search = ms.GridSearchCV(KNeighborsClassifier(), {"n_neighbors": [1, 25]}, scoring="f1", cv=3)
    words, numbers = (resample(dataset(X, y), search, FOLDS) for y in (WORDS, Y))
    assert scores(words) == scores(numbers)


def test_a_class_missing_from_training_gets_probability_zero_in_its_own_column():
    labels = np.where(np.arange(120) == 0, "other", WORDS)
    run = resample(dataset(X, labels), ["logistic", "c50", LogisticRegression()], ms.KFold(3))
    for output in run.test.outputs.values():
        assert not output.scores[run.test.split == 0, 1].any()
        assert output.scores.sum(axis=1) == pytest.approx(1)
    assert codes(run)[0] == "rare_class"


class Fragile(LogisticRegression):
    def fit(self, features, y):
        warnings.warn(f"only {y.sum()} events", stacklevel=1)
        if self.C == 2 and X[50, 0] not in features:
            raise RuntimeError("a row is gone")
        return super().fit(features, y)


def test_a_failure_drops_the_learner_and_warnings_come_once(recwarn):
    run = resample(dataset(X, Y), {"fails": Fragile(C=2), "warns": Fragile()}, ms.KFold(3))
    assert errors(run) == {"fails": "RuntimeError: a row is gone"}
    assert list(run.test.outputs) == list(run.apparent.outputs) == ["baseline", "warns"]
    failed, warned = (finding.message for finding in run.findings)
    assert "split 2 of 3" in failed
    assert "warns warned in 4 of 4 fits: UserWarning: only" in warned
    assert not recwarn.list


@pytest.mark.parametrize(
    ("cv", "tie"),
    [
        *product([None, 3, ms.KFold(3, shuffle=True)], ["group", "copies", "time"]),
        (ms.GroupKFold(3), "group"),
    ],
    ids=str,
)
def test_a_searchs_inner_splits_respect_groups_copies_and_time(cv, tie):
    unit = np.arange(120) if tie == "copies" else np.random.default_rng(0).permutation(120) // 4
    roles = {} if tie == "copies" else {tie: unit}
    scheme = {"group": schemes.KFold(2), "copies": schemes.Bootstrap(2), "time": "time"}[tie]
    search = ms.GridSearchCV(Witness(tie == "time"), {}, cv=cv, error_score="raise")
    run = resample(dataset(unit[:, None] * 1.0, Y, **roles), make_pipeline(search), scheme)
    assert errors(run) == {}


def test_calibration_can_be_nested_under_time():
    calibrated = CalibratedClassifierCV(SVC(), cv=2, ensemble=False)
    assert not errors(resample(dataset(X, Y, time=np.arange(120) // 2), calibrated))


def test_tuning_is_not_fooled_by_rows_of_one_subject():
    noise, group = np.random.default_rng(0), np.arange(240) // 4
    features = noise.normal(size=(60, 4))[group] + noise.normal(size=(240, 4)) / 100
    y = noise.integers(2, size=60)[group]
    apart, together = (
        resample(dataset(features, y, group=g), "knn", "holdout", tune=True) for g in (None, group)
    )
    assert apart.models[1].text.endswith(("n_neighbors=1.", "n_neighbors=3."))
    assert together.models[1].text.endswith(("n_neighbors=25.", "n_neighbors=51."))


@pytest.mark.parametrize(
    ("learners", "message"),
    [
        ("logistc", "Did you mean logistic"),
        ("linear", "does not suit y"),
        ("knn(k=3)", "n_neighbors"),
        ("no_such_module:Model", "Cannot import"),
        ("math:sqrt", "no fit method"),
        (LinearRegression(), "is a regressor"),
        (SVC, r"SVC\(\)"),
        (StandardScaler(), "fit and predict"),
        ([], "empty"),
    ],
)
def test_unusable_learners_are_refused_before_any_fit(learners, message):
    with pytest.raises(InputError, match=message):
        resample(dataset(X, Y), learners)


def test_a_spec_names_the_model_and_sets_it_up():
    specs = ["knn(n_neighbors=1)", "sklearn.neighbors:KNeighborsClassifier(n_neighbors=1)"]
    apparent = resample(dataset(X, Y), specs, FOLDS).apparent
    assert list(apparent.outputs) == ["baseline", *specs]
    assert [apparent.outputs[spec].scores.tolist() for spec in specs] == [Y.tolist()] * 2
