"""Survival probabilities, event columns that may be reversed, and what is said of them."""

import re

import numpy as np
import pytest

import heldout

RANDOM, N = np.random.default_rng(5), 300
HAZARD = np.exp(RANDOM.normal(size=N))
EVENT_TIME, CENSORING = RANDOM.exponential(1 / HAZARD), RANDOM.uniform(0, 4, N)
RISK = (1 - np.exp(-HAZARD)).round(4)
COHORT = {
    "years": np.minimum(EVENT_TIME, CENSORING),
    "died": (EVENT_TIME < CENSORING) * 1,
    "risk": RISK,
    "surv": (1 - RISK).round(4),
}


def score(more=None, truth="died", **options):
    data = COHORT | (more or {})
    return heldout.score(data, truth=truth, follow_up="years", horizon=1, **options)


def said(run):
    return " ".join(finding.message for finding in run.results.findings)


@pytest.mark.parametrize("threshold", [None, 0.3, "youden"])
def test_thresholds_on_survival_probabilities_are_risks(threshold):
    asked = {"threshold": threshold, "metrics": ["sensitivity", "specificity"]}
    turned, plain = score(lower="surv", **asked), score(scores="risk", **asked)
    for metric in asked["metrics"]:
        expected = plain.estimate(metric, "risk").value
        assert turned.estimate(metric, "surv").value == pytest.approx(expected)
    (cut,), (expected,) = turned.results.procedure.cuts, plain.results.procedure.cuts
    assert (cut.threshold, cut.lower) == (pytest.approx(expected.threshold), False)
    assert "one minus" in said(turned)


def test_risks_named_with_lower_are_told_to_drop_it():
    assert "pass it as --score" in said(score(lower="risk"))


def test_a_weak_models_survival_probabilities_are_pointed_out():
    weak = 0.4 + 0.001 * (RANDOM.normal(size=N) - 0.1 * RISK)
    run = score({"weak": weak}, scores="weak")
    assert run.estimate("auc", "weak").value < 0.5 < run.estimate("auc", "weak").high
    assert "--lower weak" in said(run)
    assert "--lower" not in said(score({"low": RISK / 2}, scores="low"))


@pytest.mark.parametrize("name", ["active", "is_active", "retained", "event_free", "still_working"])
def test_a_column_that_marks_the_survivors_is_asked_about(name):
    with pytest.raises(heldout.InputError, match="which is censoring"):
        score({name: 1 - COHORT["died"]}, truth=name, scores="risk")


def test_inactive_is_an_event():
    run = score({"inactive": COHORT["died"]}, truth="inactive", scores="risk")
    assert run.estimate("c_index", "risk").value > 0.65


def test_the_page_draws_the_risk_groups_over_their_numbers_at_risk(tmp_path):
    score(scores="risk").save(tmp_path / "page.html")
    page = (tmp_path / "page.html").read_text(encoding="utf-8")
    assert "Kaplan-Meier curves by risk group" in page
    at = page.index(">at risk<")
    svg = page[page.rindex("<svg", 0, at) : page.index("</svg>", at)]
    height = float(re.search(r'viewBox="0 0 \S+ (\S+)"', svg)[1])
    assert max(map(float, re.findall(r'<text[^>]* y="([\d.]+)"', svg))) < height


def test_a_segment_of_one_row_is_singular():
    run = score({"site": ["a"] * 150 + ["b"] * 149 + ["c"]}, scores="risk", by="site")
    assert "c (1 row," in str(run)


def test_the_hardest_rows_are_said_to_be_judged_at_the_horizon():
    text = " ".join(str(score(scores="risk", diagnose=True)).split())
    assert "a later event counts as none" in text


def test_risks_of_a_rare_event_are_not_judged_by_accuracy_unless_that_is_asked_for():
    def codes(**options):
        early = {"follow_up": "years", "horizon": 0.05, "scores": 1 - np.exp(-0.05 * HAZARD)}
        run = heldout.score(COHORT, truth="died", **early, **options)
        return {finding.code for finding in run.findings}

    assert "no_better_than_guessing" not in codes()
    assert "no_better_than_guessing" in codes(metrics="accuracy")
