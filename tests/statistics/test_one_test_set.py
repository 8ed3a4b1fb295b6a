"""Groups, weights, segments, thresholds and verdicts on given predictions."""

import math

import numpy as np
import pytest
from reading import width
from scipy import special, stats
from sklearn import metrics as sk
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score

import heldout
from heldout import InputError, metrics


def example(rows=400, seed=0):
    random = np.random.default_rng(seed)
    y = (random.random(rows) < 0.4).astype(int)
    a, b = (special.expit(gap * (y - 0.5) + random.normal(size=rows)) for gap in (1.8, 0.8))
    return y, a, b


@pytest.mark.parametrize("interval", ["auto", "classic", "bootstrap"])
def test_copies_of_a_row_in_one_group_add_no_certainty(interval):
    y, a, _ = example()
    single = heldout.score(truth=y, scores=a, interval=interval)
    group = np.arange(len(y)).repeat(6)
    copied = heldout.score(truth=y[group], scores=a[group], group=group, interval=interval)
    for name in ("auc", "accuracy", "sensitivity", "f1", "brier", "calibration_slope"):
        assert width(copied.estimate(name)) == pytest.approx(width(single.estimate(name)), rel=0.12)


def test_the_scale_of_the_weights_changes_nothing():
    y, a, b = example(80)
    plain, heavy = (
        heldout.score(truth=y, scores={"a": a, "b": b}, weight=weight).results
        for weight in (None, np.full(80, 1e6))
    )
    for one, other in zip(
        plain.estimates + plain.differences, heavy.estimates + heavy.differences, strict=True
    ):
        assert (one.value, one.low, one.high) == pytest.approx((other.value, other.low, other.high))


def test_a_segment_is_scored_like_its_rows_alone_at_an_adjusted_level():
    y, a, b = example(900)
    site = np.array(["north", "east", "west"])[np.arange(900) % 3]
    run = heldout.score(truth=y, scores={"a": a, "b": b}, by=site)
    east = site == "east"
    alone = heldout.score(truth=y[east], scores={"a": a[east], "b": b[east]}, level=1 - 0.05 / 3)
    for each in alone.results.estimates:
        found = run.estimate(each.metric, each.model, segment="east")
        assert (found.value, found.low, found.high) == pytest.approx(
            (each.value, each.low, each.high)
        )
    found = run.difference("auc", "a", "b", segment="east")
    assert found.p == pytest.approx(alone.difference("auc", "a", "b").p, rel=0.05)


def test_a_segment_where_the_winner_loses_is_a_finding():
    y, a, b = example(3000)
    odd = np.arange(3000) < 500
    scores = {"new": np.where(odd, b, a), "old": np.where(odd, a, b)}
    run = heldout.score(truth=y, scores=scores, by=np.where(odd, "rural", "town"))
    (finding,) = (each for each in run.findings if each.code == "segment_reversal")
    assert run.models[0] == "new"
    assert "rural" in finding.message


def test_holm_and_the_direction_of_the_verdict():
    y, a, b = example()
    run = heldout.score(truth=y, scores={"b": b, "a": a, "c": (a + b) / 2})
    p, adjusted = np.transpose(
        sorted((d.p, d.p_adjusted) for d in run.results.differences if d.metric == "auc")
    )
    assert adjusted == pytest.approx(np.minimum(np.maximum.accumulate(p * [3, 2, 1]), 1))
    lower_is_better = run.difference("brier", "a", "b")
    assert (lower_is_better.value < 0, lower_is_better.verdict) == (True, "better")
    assert run.difference("brier", "b", "a").verdict == "worse"


@pytest.mark.parametrize("interval", ["auto", "classic", "bootstrap"])
def test_identical_models_are_undecided(interval):
    y, a, _ = example()
    run = heldout.score(truth=y, scores={"a": a, "twin": a.copy()}, interval=interval)
    assert {(d.value, d.p, d.p_adjusted, d.verdict) for d in run.results.differences} == {
        (0, 1, 1, "undecided")
    }


def test_a_backwards_score_is_reported_as_it_is():
    y, a, _ = example()
    run = heldout.score(truth=y, scores=1 - a)
    assert run.estimate("auc").value == pytest.approx(1 - sk.roc_auc_score(y, a))
    assert "auc_below_chance" in [finding.code for finding in run.findings]


def test_a_marker_gets_ranking_metrics_until_it_has_a_threshold():
    y, a, _ = example()
    reported = {each.metric for each in heldout.score(truth=y, scores=40 * a).results.estimates}
    assert reported == {"auc", "partial_auc", "average_precision"}
    cut = heldout.score(truth=y, scores=40 * a, threshold=30)
    assert cut.estimate("sensitivity").value == pytest.approx(sk.recall_score(y, 40 * a >= 30))
    with pytest.raises(InputError, match="probabilities"):
        heldout.score(truth=y, scores=40 * a, metrics="brier")


@pytest.mark.parametrize(
    ("rule", "merit"),
    [
        ("youden", lambda y, hit: sk.balanced_accuracy_score(y, hit)),
        ("f1", sk.f1_score),
        ("cost:1,4", lambda y, hit: -(hit & (y == 0)).sum() - 4 * (~hit & (y == 1)).sum()),
        ("sensitivity>=0.9", lambda y, hit: -hit.sum() if hit[y == 1].mean() >= 0.9 else -1e9),
        ("specificity>=0.9", lambda y, hit: hit[y == 1].sum() * (hit[y == 0].mean() <= 0.1)),
        ("precision>=0.9", lambda y, hit: hit[y == 1].sum() * (y[hit].mean() >= 0.9)),
    ],
)
def test_a_rule_picks_the_best_threshold(rule, merit):
    y, a, _ = example(90)
    picked = heldout.score(truth=y, scores=a, threshold=rule).results.confusion[0].threshold
    assert merit(y, a >= picked) == pytest.approx(max(merit(y, a >= cut) for cut in a))


def test_a_picked_threshold_is_not_flattered_and_ignores_row_order():
    random = np.random.default_rng(0)
    y, options = np.arange(60) % 2, {"threshold": "youden", "metrics": "balanced_accuracy"}

    def scored(y, noise):
        return heldout.score(truth=y, scores=noise, **options).estimate("balanced_accuracy").value

    noises = random.random((60, 60))
    assert np.mean([scored(y, noise) for noise in noises]) < 0.53  # picked in place: about 0.58
    order = random.permutation(60)
    assert scored(y[order], noises[0][order]) == scored(y, noises[0])


def test_another_prevalence_follows_bayes():
    run = heldout.counts(tp=731, fp=270, fn=78, tn=1500, prevalence=0.05)
    odds = 0.05 / 0.95 * (731 / 809) / (270 / 1770)
    assert run.estimate("posttest_odds").value == pytest.approx(odds)
    assert run.estimate("precision").value == pytest.approx(odds / (1 + odds))
    assert run.estimate("precision").low < odds / (1 + odds) < run.estimate("precision").high
    assert run.estimate("sensitivity").value == pytest.approx(731 / 809)
    assert math.isnan(run.estimate("prevalence").low)


@pytest.mark.parametrize("interval", ["auto", "classic", "bootstrap"])
def test_counts_in_the_billions(interval):
    cells = {"tp": 731, "fp": 270, "fn": 78, "tn": 1500}
    small = heldout.counts(**cells)
    large = heldout.counts(**{cell: n * 10**8 for cell, n in cells.items()}, interval=interval)
    for each in small.results.estimates:
        found = large.estimate(each.metric)
        assert found.value == pytest.approx(each.value, rel=1e-12)
        assert width(found) * 1e4 == pytest.approx(width(each), rel=0.1)


def test_log_loss_says_when_it_clipped():
    estimate = heldout.score(truth=[1, 0, 1, 0], scores=[0.0, 0.5, 0.5, 0.5]).estimate("log_loss")
    assert estimate.value == pytest.approx((52 + 3) * math.log(2) / 4)
    assert "Clipped" in estimate.note


def test_the_bootstrap_agrees_with_scipy():
    y, a, _ = example()
    run = heldout.score(truth=y, scores=a, interval="bootstrap", resamples=4000)
    theirs = stats.bootstrap(
        (y, a), metrics.auc, paired=True, n_resamples=2000, method="percentile", random_state=0
    ).confidence_interval
    assert (run.estimate("auc").low, run.estimate("auc").high) == pytest.approx(theirs, abs=0.004)


def test_the_decision_and_calibration_curves():
    y, a, _ = example()
    curves = {(c["kind"], c["model"]): c for c in heldout.score(y, {"a": a}).to_dict()["curves"]}
    at = curves["decision", "a"]["x"].index(0.2)
    benefit = np.mean((a >= 0.2) * np.where(y, 1, -0.25))
    assert curves["decision", "a"]["y"][at] == pytest.approx(benefit)
    assert curves["decision", None]["y"][at] == pytest.approx(y.mean() - 0.25 * (1 - y.mean()))
    lowest = np.argsort(a)[:39]
    assert curves["calibration", "a"]["x"][0] == pytest.approx(a[lowest].mean())
    assert curves["calibration", "a"]["y"][0] == pytest.approx(y[lowest].mean())


@pytest.mark.parametrize(
    ("sizes", "expected"),
    [([2900, 40, 40, 20], [0, 0.3, 0.6, 1]), ([2900, 40, 57, 3], [0, 0.3, 0.62])],
)
def test_calibration_bins_share_out_the_rows_beyond_a_tie(sizes, expected):
    risk = np.repeat([0, 0.3, 0.6, 1], sizes)
    run = heldout.score(np.random.default_rng(0).random(len(risk)) < risk, risk)
    (binned,) = (each for each in run.to_dict()["curves"] if each["kind"] == "calibration")
    assert binned["x"] == pytest.approx(expected)


@pytest.mark.parametrize("slope", [0.02, 1, 30])
def test_the_calibration_line_is_found_from_far_away(slope):
    y, a, _ = example()
    odds = special.logit(a) / slope / 10 + 3
    fitted = LogisticRegression(C=1e12, tol=1e-12, solver="newton-cholesky").fit(odds[:, None], y)
    found = metrics.calibration_slope(y, special.expit(odds))
    assert found == pytest.approx(fitted.coef_.item(), rel=1e-4)


def test_metrics_fit_make_scorer():
    y, a, b = example()
    x, labels = np.c_[a, b], np.where(y, "bad", "good")
    scorer = sk.make_scorer(metrics.auc, response_method="predict_proba", pos_label="bad")
    ours, theirs = (
        cross_val_score(LogisticRegression(), x, labels, scoring=s) for s in (scorer, "roc_auc")
    )
    assert ours == pytest.approx(theirs)


@pytest.mark.parametrize(
    ("metric", "expected", "prevalence"),
    [
        ("accuracy", 0.85, 0.5),
        ("sensitivity", 0.9, 0.2),
        ("specificity", 0.7, 0.3),
        ("auc", 0.8, 0.25),
    ],
)
def test_a_plan_gives_its_width_in_simulation(metric, expected, prevalence):
    rows = heldout.plan(metric=metric, expected=expected, width=0.1, prevalence=prevalence).rows
    random, z, widths = np.random.default_rng(0), stats.norm.ppf(expected), []
    for _ in range(60):
        y = random.random(rows) < prevalence
        score = random.normal(size=rows) + (y * z * 2**0.5 if metric == "auc" else (2 * y - 1) * z)
        run = heldout.score(truth=y, scores=score, threshold=0, metrics=metric)
        widths.append(width(run.estimate(metric)))
    assert np.median(widths) == pytest.approx(0.1, rel=0.07)


def test_the_winner_of_many_useless_models_is_expected_to_be_useless():
    random, y = np.random.default_rng(0), np.arange(100) % 2
    picked, corrected = [], []
    for _ in range(40):
        scores = {f"m{i}": random.random(100) for i in range(6)}
        run = heldout.score(truth=y, scores=scores, metrics="auc")
        picked.append(run.estimate("auc", run.models[0]).value)
        corrected.append(run.results.verdict.expected.value)
    assert np.mean(picked) > 0.56
    assert np.mean(corrected) == pytest.approx(0.5, abs=0.02)


@pytest.mark.parametrize("rule", ["youden", "f1", "cost:1,1", "specificity>=0.9", "precision>=0.9"])
def test_a_rule_separates_separated_classes(rule):
    y = np.arange(68) < 8
    run = heldout.score(truth=y, scores=5 * y + np.linspace(0, 1, 68), threshold=rule)
    assert run.estimate("accuracy").value == 1


def test_a_rule_picks_for_the_given_prevalence():
    y, a, _ = example(20_000)
    run = heldout.score(truth=y, scores=a, threshold="precision>=0.4", prevalence=0.05)
    assert run.estimate("precision").value == pytest.approx(0.4, abs=0.03)


def test_a_decided_segment_has_an_interval_clear_of_zero():
    y, a, b = example(1500)
    run = heldout.score(truth=y, scores={"a": a, "b": b}, by=np.arange(1500) % 12)
    decided = [d for d in run.results.differences if d.segment and d.verdict != "undecided"]
    assert decided
    assert all(d.low > 0 or d.high < 0 for d in decided)


def test_rounding_does_not_pass_for_an_interval():
    assert width(heldout.counts(0, 0, 5, 5, interval="classic").estimate("kappa")) > 0.5
