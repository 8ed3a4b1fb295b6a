"""Many models: their pairs, their ranges of ranks and their limits."""

from itertools import combinations

import numpy as np
import pytest
from matplotlib.figure import Figure
from scipy import stats
from scipy.special import expit

import heldout
from heldout.analysis import many_models


def graded(skills, rows=80, seed=0):
    random = np.random.default_rng(seed)
    ease = random.normal(size=rows)
    return {f"m{at}": ease + random.normal(skill, size=rows) for at, skill in enumerate(skills)}


def test_a_pair_is_tested_alike_among_many_models_and_alone():
    values = graded(np.linspace(0, 1, 8))
    values |= {"twin": values["m0"], "near": values["m1"] + 1e-7 * values["m2"]}
    options = {"metrics": "mean", "group": np.arange(80) // 2, "by": np.arange(80) // 40}
    run = heldout.score(values=values, **options)
    for pair in [("m0", "twin"), ("m1", "near"), ("m3", "m6")]:
        alone = heldout.score(values={model: values[model] for model in pair}, **options)
        for segment in (None, 1):
            one, other = (each.difference("mean", *pair, segment=segment) for each in (run, alone))
            assert (one.low, one.high, one.p) == pytest.approx((other.low, other.high, other.p))


def test_ranges_of_ranks_follow_from_holms_paired_tests():
    values = graded(np.linspace(0, 1.5, 9))
    pairs = list(combinations(values, 2))
    tests = [stats.ttest_rel(values[one], values[other]) for one, other in pairs]
    best, worst = dict.fromkeys(values, 1), dict.fromkeys(values, 9)
    for step, at in enumerate(np.argsort([test.pvalue for test in tests])):
        if tests[at].pvalue * (len(pairs) - step) >= 0.05:
            break
        winner, loser = pairs[at][:: 1 if tests[at].statistic > 0 else -1]
        best[loser] += 1
        worst[winner] -= 1
    order = sorted(values, key=lambda model: -values[model].mean())
    run = heldout.score(values=values, interval="classic")
    assert run.to_dict()["ranks"] == [
        {"model": m, "rank": rank, "low": best[m], "high": worst[m]}
        for rank, m in enumerate(order, 1)
    ]
    assert f"1 (1–{worst[order[0]]})" in run.summary()
    ax = run.plot("ranks", Figure().add_subplot())
    assert [round(bar.get_x()) for bar in ax.patches] == [best[m] for m in order]
    assert ax.get_legend() is None


def test_equal_models_share_a_rank_and_untested_ones_have_none():
    truth = np.arange(60) % 2
    good = truth + np.random.default_rng(0).normal(0, 0.4, 60)
    scores = {"a": good, "b": good, "c": -good}
    ranks = heldout.score(truth, scores).results.ranks
    assert [(each.rank, each.low, each.high) for each in ranks] == [(1, 1, 2), (1, 1, 2), (3, 3, 3)]
    assert not heldout.score(truth, scores, interval="none").results.ranks


def test_pairs_that_many_models_leave_out_are_made_on_request(monkeypatch):
    values = graded([0, 0.5, 1])
    expected = heldout.score(values=values).difference("mean_rank", "m2", "m0")
    monkeypatch.setattr(many_models, "MOST_IN_EVERY_METRIC", 2)
    run = heldout.score(values=values, require="mean_rank(m2) - mean_rank(m0) < 0")
    assert {each.metric for each in run.results.differences} == {"mean"}
    assert run.difference("mean_rank", "m2", "m0") == expected
    assert run.requirements[0].status == "holds"


def test_too_many_models_are_refused():
    with pytest.raises(heldout.InputError, match="1,001 models, and the limit is 1,000"):
        heldout.score(values=graded(np.zeros(1001), rows=3))


def test_crowded_segments_list_the_first_models_pairs_and_give_the_rest_on_request(monkeypatch):
    random = np.random.default_rng(0)
    truth, site = np.arange(600) % 2, np.arange(600) // 200
    risks = {f"m{k}": expit(k * (truth - 0.5) + random.normal(size=600)) for k in range(5)}
    options = {"by": site, "require": "brier(m2) - brier(m1) <= 0"}
    whole = heldout.score(truth, risks, **options)
    monkeypatch.setattr(many_models, "MOST_PAIRS_LISTED", 20)
    spared = heldout.score(truth, risks, **options)

    listed = [each for each in spared.results.differences if each.segment]
    assert len(listed) == 4 * 3
    assert {(each.model, each.metric) for each in listed} == {("m4", "auc")}
    assert set(listed) < set(whole.results.differences)  # so p allows for the pairs not listed
    assert repr(spared.results.estimates) == repr(whole.results.estimates)
    assert spared.requirements == whole.requirements
    for asked in (("auc", "m0", "m1"), ("auc", "m3", "m2"), ("log_loss", "m4", "m1")):
        assert spared.difference(*asked, segment=1) == whole.difference(*asked, segment=1)
    assert "many_pairs" in {each.code for each in spared.findings}
    assert "many_pairs" not in {each.code for each in whole.findings}


def test_very_many_segments_get_the_main_metrics_and_any_other_on_request(monkeypatch):
    random = np.random.default_rng(1)
    truth, site = np.arange(600) % 2, np.arange(600) // 100
    risks = {name: expit(truth - 0.5 + random.normal(size=600)) for name in "ab"}
    options = {"by": site, "require": ["brier(a) <= 0.3", "f1(a) - f1(b) >= -0.3"]}
    whole = heldout.score(truth, risks, **options)
    monkeypatch.setattr(many_models, "MOST_IN_FULL", 10)
    spared = heldout.score(truth, risks, **options)

    listed = {each.metric for each in spared.results.estimates if each.segment}
    assert {"auc", "sensitivity", "oe_ratio"} < listed
    assert not {"brier", "f1", "kappa"} & listed
    assert spared.results.overall_estimates == whole.results.overall_estimates
    assert spared.requirements == whole.requirements
    assert spared.estimate("kappa", "b", segment=2) == whole.estimate("kappa", "b", segment=2)
    assert "many_segments" in {each.code for each in spared.findings}
    assert "many_segments" not in {each.code for each in whole.findings}
