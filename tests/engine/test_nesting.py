"""Cross-validation keeps groups apart and follows time, wherever it stands in an estimator."""

import numpy as np
import pytest
from engine.made import Witness, dataset, errors, signal
from sklearn import ensemble
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer
from sklearn.feature_selection import SelectFromModel
from sklearn.linear_model import LassoCV, LogisticRegression, LogisticRegressionCV, Ridge, RidgeCV
from sklearn.model_selection import GridSearchCV, LeaveOneGroupOut
from sklearn.multiclass import OneVsOneClassifier
from sklearn.pipeline import make_pipeline, make_union

import heldout
from heldout import schemes
from heldout.engine import resample

UNIT = np.random.default_rng(0).permutation(240) // 4
X, Y = signal(240)
WEIGHT = np.random.default_rng(1).uniform(1, 2, 240)


class Member(Witness):
    """Its probability tells the unit, so that a stack's final estimator can watch too."""

    def fit(self, X, y, sample_weight=None):
        self.coef_ = np.ones((1, 1))
        return super().fit(np.asarray(X), y)

    def score(self, X, y, sample_weight=None):
        return super().score(X, y)

    def predict_proba(self, X):
        risk = np.asarray(X)[:, 0] / 100
        return np.column_stack([1 - risk, risk])


class Stranger(Member):
    """In a stack it is asked about fewer rows than it knows, all of other units."""

    def predict_proba(self, X):
        if len(X) < 0.6 * len(self.units_):
            self.score(X, None)
        return super().predict_proba(X)


def stack(member, final=None):
    return ensemble.StackingClassifier([("one", member)], final, cv=3)


def searched(estimator):
    return GridSearchCV(estimator, {}, cv=3, error_score="raise")


def selecting(search):
    return SelectFromModel(search, importance_getter="best_estimator_.coef_")


WRAPPERS = {
    "stack": stack,
    "pipeline in a stack": lambda search: stack(make_pipeline(search)),
    "end of a stack": lambda search: stack(Member(), search),
    "stack in a stack": lambda search: stack(*[stack(search, Member())] * 2),
    "stack in a search": lambda search: searched(stack(search, search)),
    "bagging": lambda search: ensemble.BaggingClassifier(search, 2),
    "voting": lambda search: ensemble.VotingClassifier([("one", search)]),
    "calibration": lambda search: CalibratedClassifierCV(search, cv=2),
    "one against one": OneVsOneClassifier,
    "union": lambda search: make_pipeline(make_union(selecting(search)), Member()),
    "columns": lambda s: make_pipeline(make_column_transformer((selecting(s), [0])), Member()),
}


def run(estimator, tie, **more):
    scheme = schemes.KFold(2) if tie == "group" else schemes.ForwardChaining(1)
    return resample(dataset(UNIT[:, None] * 1.0, Y, **{tie: UNIT}, **more), estimator, scheme)


@pytest.mark.parametrize(("tie", "weight"), [("group", None), ("group", WEIGHT), ("time", None)])
@pytest.mark.parametrize("wrapper", WRAPPERS)
def test_a_search_in_any_wrapper(wrapper, tie, weight):
    found = run(WRAPPERS[wrapper](searched(Member(tie == "time"))), tie, weight=weight)
    assert errors(found) == {}
    assert not [each for each in found.findings if "inner splits" in each.message]


def test_a_stack_in_a_search_keeps_groups_apart():
    search = GridSearchCV(stack(Stranger()), {"passthrough": [True]}, cv=2, error_score="raise")
    assert errors(run(search, "group")) == {}


def test_a_stack_of_searches_equals_one_built_with_the_groups():
    noise, unit = np.random.default_rng(2), UNIT % 10
    x = noise.normal(size=(10, 30))[unit] + noise.normal(size=(240, 30)) / 10
    y = x[:, 0] + noise.normal(size=10)[unit]
    alphas, cv = {"alpha": [1e-3, 1, 30, 1e3]}, LeaveOneGroupOut()
    mine = ensemble.StackingRegressor([("one", GridSearchCV(Ridge(), alphas, cv=cv))], cv=cv)
    found = heldout.compare(x, y, {"mine": mine}, group=unit, folds=2, repeats=1).fitted("mine")

    def tuned(rows):
        return GridSearchCV(Ridge(), alphas, cv=cv).fit(x[rows], y[rows], groups=unit[rows])

    unseen = np.empty((240, 1))
    for train, test in cv.split(x, y, unit):
        unseen[test, 0] = tuned(train).predict(x[test])
    expected = RidgeCV().fit(unseen, y).predict(tuned(slice(None)).predict(x)[:, None])
    assert found.predict(x) == pytest.approx(expected)


def test_a_member_with_its_default_scoring_takes_groups_and_weights():
    mine = stack(LogisticRegressionCV(Cs=2, cv=2))
    assert errors(run(mine, "group", weight=WEIGHT)) == {}
    mine = ensemble.StackingRegressor([("ridge", RidgeCV()), ("lasso", LassoCV(cv=2))], cv=2)
    data = dataset(X[:, 1:], X[:, 0], group=UNIT, weight=WEIGHT)
    assert errors(resample(data, mine, schemes.KFold(2))) == {}


class Hiding(TransformerMixin, BaseEstimator):
    def __init__(self, inner=None):
        self.inner = inner

    def fit(self, X, y):
        self.inner.fit(X[::2], y[::2])
        return self

    def transform(self, X):
        return X


def test_splits_that_are_out_of_reach_are_reported():
    mine = make_pipeline(Hiding(searched(LogisticRegression())), LogisticRegression())
    found = run(mine, "group")
    assert errors(found) == {}
    assert [each for each in found.findings if "inner splits of GridSearchCV" in each.message]
