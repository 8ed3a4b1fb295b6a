"""Intervals past 99%, as those of many segments are, and those that heavy rows decide."""

from collections import Counter

import numpy as np
import pytest
from reading import bounds
from scipy import special, stats

import heldout

LEVEL = 0.999


def share_bounds(hits, rows):
    wilson = stats.binomtest(hits, rows).proportion_ci(LEVEL, "wilson")
    low, high = stats.beta(hits + 0.5, rows - hits + 0.5).interval(LEVEL)
    return min(low, wilson.low), max(high, wilson.high)


def test_a_rare_result_reaches_to_jeffreys_bound():
    run = heldout.counts(tp=2, fn=38, fp=3, tn=197, level=LEVEL)
    assert bounds(run.estimate("sensitivity")) == pytest.approx(share_bounds(2, 40))
    assert bounds(run.estimate("specificity")) == pytest.approx(share_bounds(197, 200))


def test_99_percent_is_still_wilsons():
    found = heldout.counts(tp=2, fn=38, fp=3, tn=197, level=0.99).estimate("sensitivity")
    assert bounds(found) == pytest.approx(stats.binomtest(2, 40).proportion_ci(0.99, "wilson"))


def test_a_likelihood_ratio_reaches_as_far_as_its_two_rates_do():
    found = heldout.counts(tp=30, fn=10, fp=3, tn=197, level=LEVEL).estimate("lr_positive")
    sensitivity, false_rate = share_bounds(30, 40)[1], share_bounds(3, 200)[0]
    reach = np.hypot(np.log(sensitivity / 0.75), np.log(false_rate / 0.015))
    assert found.high == pytest.approx(50 * np.exp(reach))


@pytest.mark.parametrize(("rows", "shift"), [(50, -0.5), (200, -4)])
def test_the_intervals_of_200_small_segments_seldom_miss_at_all(rows, shift):
    random = np.random.default_rng(0)
    metrics = ["sensitivity", "specificity", "f1", "fbeta", "lr_negative", "oe_ratio"]

    def scored(size, **options):
        risk = special.expit(1.6 * random.normal(size=size) + shift)
        return heldout.score(random.random(size) < risk, risk, metrics=metrics, **options)

    population, missed = scored(2_000_000), Counter()
    truth = {metric: population.estimate(metric).value for metric in metrics}
    for _ in range(50):
        estimates = scored(200 * rows, by=np.arange(200 * rows) % 200).results.estimates
        segments = [each for each in estimates if each.segment and each.metric in truth]
        missed.update(
            {
                e.metric
                for e in segments
                if not np.isnan(e.low) and not e.low <= truth[e.metric] <= e.high
            }
        )
    assert max(missed.values(), default=0) <= stats.binom.ppf(0.995, 50, 0.05)


def equal_models(random, rows, prevalence):
    """Two calibrated models, each with sensitivity and specificity Φ(0.75) at the prevalence."""
    truth = random.random(rows) < prevalence
    shared, *own = random.normal(size=(3, rows)) / np.sqrt(2)
    margins = 1.5 * (1.5 * truth + shared + own) - 1.125 + special.logit(prevalence)
    return truth, dict(zip("ab", special.expit(margins), strict=True))


def refuted_runs(rule, segments, prevalence, spread=0.0, runs=40):
    random, rows = np.random.default_rng(0), 100 * segments
    options = {"by": np.arange(rows) // 100, "threshold": prevalence, "metrics": "accuracy"}
    weights = (random.lognormal(0, spread, rows) if spread else None for _ in range(runs))
    judged = (
        heldout.score(*equal_models(random, rows, prevalence), weight=w, require=rule, **options)
        for w in weights
    )
    return sum(any(each.status == "refuted" for each in run.requirements) for run in judged)


@pytest.mark.parametrize("rule", ["auc(a) - auc(b) >= 0", "calibration_slope(a) >= 1"])
def test_segments_with_a_few_events_seldom_refute_a_true_rule(rule):
    assert refuted_runs(rule, 300, 0.03) <= 4


def test_uneven_weights_seldom_refute_the_true_f1():
    rate = stats.norm.cdf(0.75)
    f1 = 0.2 * rate / (0.1 * rate + 0.9 * (1 - rate) + 0.1)
    assert refuted_runs(f"f1(a) >= {f1:.4f}", 40, 0.1, spread=1) <= 4


def test_a_slope_that_one_event_decides_is_no_surer_than_walds():
    risk, truth = special.expit(np.linspace(-6, 0, 101)), np.arange(101) == 50
    # The event lies in the middle, so the line is flat and every row's variance is p(1 − p).
    error = 1 / np.sqrt(100 / 101 * special.logit(risk).var())
    found = heldout.score(truth, risk).estimate("calibration_slope")
    assert bounds(found) == pytest.approx(stats.norm(0, error).interval(0.95))


def test_risks_a_little_too_low_and_as_much_too_high_are_seldom_told_apart():
    random, verdicts = np.random.default_rng(0), Counter()
    for _ in range(100):
        risk = random.uniform(0.3, 0.5, 1000)
        scores = {"low": risk - 0.01, "high": risk + 0.01}
        run = heldout.score(random.random(1000) < risk, scores, metrics="ici")
        verdicts[run.difference("ici", "low", "high").verdict] += 1
    assert verdicts["undecided"] >= 94


def test_two_intervals_that_both_end_at_0_give_no_verdict():
    truth, scores = equal_models(np.random.default_rng(0), 3000, 0.2)
    labels = {"new": scores["a"] > 0.2, "old": np.zeros(3000, bool)}
    run = heldout.score(truth, predicted=labels, by=np.arange(3000) // 10, metrics="fbeta")
    touching = [each for each in run.results.differences if each.value and abs(each.low) < 1e-12]
    assert touching
    assert {(each.verdict, each.note) for each in touching} == {("undecided", None)}


@pytest.mark.parametrize("is_censored", [False, True])
def test_rounding_is_not_taken_for_the_spread_of_a_flawless_segment(is_censored):
    random = np.random.default_rng(0)
    truth, scores = equal_models(random, 600, 0.15)
    weight, options = random.lognormal(size=600), {"by": np.arange(600) % 150}
    if is_censored:
        options |= {"follow_up": random.exponential(size=600), "horizon": 0.7}
    else:
        truth = random.integers(3, size=600)
        scores = special.softmax(np.eye(3)[truth] + random.normal(size=(600, 3)), axis=1)
    metrics = ["auc", "partial_auc"]
    runs = (
        heldout.score(truth, scores, weight=unit * weight, metrics=metrics, **options)
        for unit in (1, 1000)
    )
    one, other = ([each.low for each in run.results.estimates] for run in runs)
    assert one == pytest.approx(other, nan_ok=True)


def test_rows_lost_to_follow_up_make_no_overlap_for_a_slope():
    random = np.random.default_rng(0)
    truth, scores = equal_models(random, 10_000, 0.3)
    options = {"follow_up": random.exponential(size=10_000), "by": np.arange(10_000) // 10}
    run = heldout.score(truth, scores, horizon=0.7, metrics=["auc", "calibration_slope"], **options)
    found = {(e.metric, e.model, e.segment): e.value for e in run.results.estimates}
    apart = [key[1:] for key, value in found.items() if key[0] == "auc" and value > 1 - 1e-9]
    assert apart
    assert np.isnan([found["calibration_slope", *key] for key in apart]).all()
