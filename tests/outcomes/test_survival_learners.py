"""Comparing learners of the time to an event."""

import json
import re

import joblib
import numpy as np
import polars as pl
import pytest
from reading import messages
from reference import ROOT
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import heldout
from heldout.common.times import survival_array
from heldout.learners.survival import CoxRegression

COHORT = pl.read_csv(ROOT / "examples" / "relapse.csv").select("months", "relapse", "age", "marker")
R = json.loads((ROOT / "tests" / "data" / "relapse.json").read_text())
X = COHORT.select("age", "marker").to_numpy()
Y = survival_array(COHORT["relapse"].to_numpy() == 1, COHORT["months"].to_numpy())
RISK = R["base"]["values"]["prevalence"]


def compare(learners=None, data=COHORT, **options):
    usual = {"follow_up": "months", "horizon": 60, "jobs": 1, "metrics": ["c_index", "oe_ratio"]}
    splits = {} if {"scheme", "test"} & set(options) else {"folds": 3, "repeats": 1}
    with joblib.parallel_config(backend="sequential"):
        return heldout.compare(data, "relapse", learners, **{**usual, **splits, **options})


def printed_errors(run):
    text = next(card.text for card in run.results.models if card.model.startswith("cox"))
    bounds = np.array(re.findall(r"([\d.]+) to ([\d.]+)", text), float)
    return np.diff(np.log(bounds)).ravel() / 2 / 1.96


def test_cox_is_that_of_r_with_ties_and_weights():
    model = CoxRegression(alpha=0).fit(X, Y)
    assert model.coef_ == pytest.approx(R["cox"]["coefficients"], rel=1e-5)
    assert model.predict_risk(X[:5], 60) == pytest.approx(R["cox"]["risks"], rel=1e-5)
    weighted = CoxRegression(alpha=0).fit(X, Y, 1 + np.arange(1, len(Y) + 1) % 3)
    assert weighted.coef_ == pytest.approx(R["cox"]["weighted"], rel=1e-5)


def test_cox_survives_a_repeated_and_a_separating_column():
    awkward = np.column_stack([X, X[:, 1], ~Y["event"] & (np.arange(len(Y)) < 20)])
    model = CoxRegression().fit(awkward, Y)
    assert model.coef_[1] == pytest.approx(model.coef_[2])
    assert -20 < model.coef_[3] < -5


def test_the_defaults_are_kaplan_meier_and_cox():
    run = compare()
    assert run.results.verdict.ranking == ("cox", "baseline")
    assert run.estimate("c_index", "baseline").value == 0.5
    assert run.fitted("baseline").predict(COHORT[:1]) == pytest.approx([RISK])
    assert run.fitted("cox").predict(COHORT[:5]) == pytest.approx(R["cox"]["risks"], rel=1e-4)
    assert run.fitted("cox").fit(COHORT, Y).predict(COHORT[:5]) == pytest.approx(
        R["cox"]["risks"], rel=1e-4
    )
    assert "hazard ratio" in run.results.models[0].text
    assert "months" not in run.results.models[0].text
    assert printed_errors(run) == pytest.approx(R["cox"]["errors"], rel=0.03)
    assert not run.results.doubts


def test_hazard_ratios_allow_for_groups():
    run = compare("cox", group=np.arange(len(Y)) // 3)
    assert printed_errors(run) == pytest.approx(R["cox"]["grouped_errors"], rel=0.03)


def test_feature_sets_get_the_likelihood_ratio_test():
    run = compare(features={"base": ["age"], "full": ["age", "marker"]})
    assert run.results.verdict.ranking == ("cox[full]", "cox[base]", "baseline")
    assert run.results.added_value[0].chi2 == pytest.approx(R["cox"]["chi2"])


def test_classifiers_learn_the_risk_at_the_horizon():
    pipeline = make_pipeline(StandardScaler(), LogisticRegression())
    run = compare({"logistic": "logistic", "own": pipeline, "knn": "knn"})
    for model in ("logistic", "own"):
        assert run.estimate("oe_ratio", model).value == pytest.approx(1, abs=0.04)
    assert run.estimate("oe_ratio", "knn").value < 0.93
    assert "knn" in messages(run)["censoring_weights_unused"]
    with pytest.raises(heldout.InputError, match="time to an event"):
        compare(LinearRegression())


def test_scikit_survivals_estimators_are_learners():
    linear = pytest.importorskip("sksurv.linear_model")
    cox = make_pipeline(StandardScaler(), linear.CoxPHSurvivalAnalysis(ties="efron"))
    run = compare({"cox": "cox", "theirs": cox, "of times": linear.IPCRidge()})
    ours = run.estimate("c_index", "cox").value
    assert run.estimate("c_index", "theirs").value == pytest.approx(ours, abs=1e-4)
    assert run.estimate("oe_ratio", "theirs").value == pytest.approx(1, abs=0.04)
    assert run.estimate("c_index", "of times").value > 0.6


@pytest.mark.parametrize(
    "options",
    [
        {"scheme": "bootstrap", "repeats": 8},
        {"scheme": "bootstrap", "repeats": 8, "estimator": "optimism"},
        {"data": COHORT[:300], "test": COHORT[300:]},
        {"tune": True},
    ],
)
def test_other_schemes_tell_the_same(options):
    run = compare("cox", **options)
    assert run.estimate("c_index", "cox").value == pytest.approx(0.66, abs=0.04)
    assert run.estimate("oe_ratio", "cox").value == pytest.approx(1, abs=0.2)


def test_times_with_no_censoring_are_learnt():
    run = compare("cox", COHORT.filter(relapse=1), horizon=30)
    assert "hazard ratio" in next(c.text for c in run.results.models if c.model == "cox")


def test_the_follow_up_in_another_unit_is_doubted():
    run = compare("cox", COHORT.with_columns(x=pl.col("months") / 12))
    assert "--ignore x" in messages(run)["follow_up_time"]


def test_follow_up_as_a_feature_is_offered_its_option():
    run = heldout.compare(COHORT, "relapse", "logistic", folds=3, repeats=1, jobs=1)
    assert "--follow-up months" in messages(run)["follow_up_time"]
