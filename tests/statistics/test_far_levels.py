"""Intervals past 99%, which is where those of many segments lie."""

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
    return (min(low, wilson.low), wilson.high) if 2 * hits < rows else (wilson.low, high)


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
