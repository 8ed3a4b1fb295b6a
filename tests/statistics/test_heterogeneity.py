"""Differences between segments. Summaries are those of metafor's `rma` on the same inputs."""

import numpy as np
import polars as pl
import pytest
from reading import codes
from scipy import special, stats

import heldout
from heldout.inference import meta_analysis

FIGURES = ("tau", "pooled", "low", "high", "prediction_low", "prediction_high")


def centres(slopes, rows=300, seed=0):
    rng = np.random.default_rng(seed)
    centre = np.repeat(np.arange(len(slopes)), rows)
    x = rng.normal(size=len(centre))
    ill = rng.random(len(x)) < special.expit(np.array(slopes)[centre] * x - 1)
    named = {"centre": [f"c{at}" for at in centre], "sex": rng.choice(["f", "m"], len(x))}
    return pl.DataFrame({**named, "x": x, "risk": special.expit(1.3 * x - 1), "ill": ill})


DATA = centres([0.5, 0.8, 1.2, 1.5, 2.0, 3.0])


def record(run, metric, by="centre"):
    return next(h for h in run.to_dict()["heterogeneity"] if (h["metric"], h["by"]) == (metric, by))


@pytest.fixture(scope="module")
def scored():
    return heldout.score(DATA, "ill", "risk", by=["centre", "sex"])


@pytest.mark.parametrize(
    ("metric", "expected"),
    [
        ("auc", [0.679, 0.7938, 0.6488, 0.8892, 0.3324, 0.9675]),
        ("sensitivity", [0.3338, 0.4364, 0.3386, 0.5393, 0.2167, 0.6842]),
    ],
)
def test_the_summary_agrees_with_metafor(scored, metric, expected):
    assert [record(scored, metric)[name] for name in FIGURES] == pytest.approx(expected, abs=3e-3)


def test_proportions_get_pearsons_test(scored):
    ill = DATA.filter("ill").group_by("centre").agg(found=(pl.col("risk") >= 0.5).sum(), n=pl.len())
    table = np.column_stack([ill["found"], ill["n"] - ill["found"]])
    expected = stats.chi2_contingency(table).pvalue
    assert record(scored, "sensitivity")["p"] == pytest.approx(expected, rel=0.15)


def test_welchs_test_is_scipys():
    samples = [np.random.default_rng(n).normal(n / 20, n / 5, n) for n in (5, 20)]
    means, variances, df = np.array([(s.mean(), stats.sem(s) ** 2, len(s) - 1) for s in samples]).T
    two = stats.ttest_ind(*samples, equal_var=False).pvalue
    assert meta_analysis.welch_p(means, variances, df) == pytest.approx(two)


def test_each_column_is_tested_and_only_many_segments_are_pooled(scored):
    by_sex = record(scored, "auc", "sex")
    assert record(scored, "auc")["p"] < 0.001 < 0.05 < by_sex["p"]
    assert [by_sex[name] for name in FIGURES] == [None] * 6
    assert codes(scored).count("segments_differ") == 1


def test_the_report_has_events_the_summary_and_a_forest_plot(scored):
    events = DATA.filter(centre="c0")["ill"].sum()
    assert scored.results.segment_events["centre=c0"] == events
    text = " ".join(str(scored).split())
    assert f"300 rows, {events} events" in text
    assert "Test of no difference by centre: p < 0.001" in text
    assert "In a new centre like these 6" in text
    names = [label.get_text() for label in scored.plot("forest").get_yticklabels()]
    assert (len(names), names[-1]) == (8, "a new centre")


def test_a_perfect_segment_is_counted():
    marker = pl.when(centre="c0").then(pl.col("ill").cast(float)).otherwise("risk")
    data = centres([1.0] * 5, rows=100).with_columns(risk=marker)
    run = heldout.score(data, "ill", "risk", by="centre", metrics=["auc", "accuracy"])
    for metric in ("auc", "accuracy"):
        assert record(run, metric)["segments"] == 5
        assert record(run, metric)["p"] < 0.01


@pytest.mark.parametrize("group", ["none", "centre"])
def test_leaving_out_a_centre_at_a_time_is_a_validation_in_each(group):
    options = {"by": "centre", "metrics": "auc", "group": group}
    run = heldout.compare(
        DATA["centre", "x", "ill"], "ill", "logistic", fold_column="centre", jobs=1, **options
    )
    # Every model ranks a centre's rows by x, as the given risk does.
    given = record(heldout.score(DATA, "ill", "risk", **options), "auc")
    assert record(run, "auc")["unseen"]
    for name in ("p", *FIGURES):
        assert record(run, "auc")[name] == pytest.approx(given[name], rel=1e-3)


@pytest.mark.parametrize("rows", [12, 60])
def test_equal_segments_seldom_differ(rows):
    metrics = ["auc", "brier", "mcc"]
    runs = (
        heldout.score(centres([1.3] * 8, rows, seed), "ill", "risk", by="centre", metrics=metrics)
        for seed in range(40)
    )
    assert np.mean([one.p < 0.05 for run in runs for one in run.results.heterogeneity]) <= 0.1


def test_equal_estimates_do_not_promise_an_equal_new_centre():
    summary = meta_analysis.random_effects(np.zeros(8), np.ones(8), 0.95)
    assert summary.tau == 0
    assert summary.reach == pytest.approx(stats.t.ppf(0.975, 6) * (1 / 8 + (2 / 8) ** 0.5) ** 0.5)


@pytest.mark.parametrize("weighted", [False, True])
def test_many_tiny_centres_that_are_alike_pool_to_the_figure_of_all_their_rows(weighted):
    data = centres([1.3] * 300, rows=10)
    weight = np.random.default_rng(1).uniform(1, 2, len(data)) if weighted else None
    metrics = ["oe_ratio", "sensitivity", "specificity", "accuracy"]
    run = heldout.score(data, "ill", "risk", by="centre", metrics=metrics, weight=weight)
    for metric in metrics:
        overall = run.estimate(metric).value
        assert record(run, metric)["pooled"] == pytest.approx(overall, abs=0.015)


@pytest.mark.parametrize("are_shares", [False, True])
def test_small_counts_give_back_the_mean_and_spread_that_made_them(are_shares):
    rng = np.random.default_rng(0)
    true, sizes = rng.normal(-1, 0.5, 2000), rng.integers(5, 30, 2000)
    draw = (
        rng.binomial(sizes, special.expit(true))
        if are_shares
        else rng.poisson(sizes * np.exp(true))
    )
    summary = meta_analysis.of_counts(draw / sizes, sizes, 0.95, are_shares=are_shares)
    assert (summary.mean, summary.tau) == pytest.approx((-1, 0.5), abs=0.05)
