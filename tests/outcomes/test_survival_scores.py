"""Scoring risks against the time to an event."""

import json

import numpy as np
import polars as pl
import pytest
from reading import messages
from reference import ROOT

import heldout
from heldout import InputError
from heldout.report.prose.methods import paragraph
from heldout.tallies.follow_up import FollowUp
from heldout.tallies.pools import Pools

COHORT = pl.read_csv(ROOT / "examples" / "relapse.csv")
R = json.loads((ROOT / "tests" / "data" / "relapse.json").read_text())
MODELS = ["base", "extended"]
METRICS = list(R["base"]["values"])
WEIGHT = 1 + np.arange(1, len(COHORT) + 1) % 3
Z = 1.959963985


def score(data=COHORT, **options):
    usual = {"follow_up": "months", "horizon": 60, "scores": MODELS, "metrics": METRICS}
    return heldout.score(data, **{"truth": "relapse", **usual, **options})


def values(run, segment=None):
    return {(e.model, e.metric): e.value for e in run.results.estimates if e.segment == segment}


def error(estimate):
    return (estimate.high - estimate.low) / 2 / Z


def test_values_and_classic_errors_are_those_of_r():
    run = score(interval="classic")
    assert run.results.task == "survival"
    assert run.results.verdict.metric == "c_index"
    for model in MODELS:
        for metric, value in R[model]["values"].items():
            assert run.estimate(metric, model).value == pytest.approx(value, abs=1e-9)
        for metric, value in R[model]["errors"].items():
            assert error(run.estimate(metric, model)) == pytest.approx(value, rel=2e-5)
    for metric, value in R["gaps"].items():
        assert error(run.difference(metric, "extended", "base")) == pytest.approx(value, rel=2e-5)


def test_weights_and_counts_equal_repeated_rows():
    repeated = score(COHORT[np.repeat(np.arange(len(COHORT)), WEIGHT)], group="none")
    weighted, counted = score(weight=WEIGHT), score(count=WEIGHT)
    assert values(weighted) == pytest.approx(values(repeated))
    assert values(counted) == pytest.approx(values(repeated))
    assert values(weighted)["base", "c_index"] == pytest.approx(R["base"]["weighted_c_index"])
    for metric in METRICS:
        one, other = (error(run.estimate(metric, "base")) for run in (counted, repeated))
        assert one == pytest.approx(other, rel=0.01)


def test_copies_in_one_group_add_no_certainty():
    rows = np.repeat(np.arange(len(COHORT)), 4)
    grouped, plain = score(COHORT[rows], group=rows), score()
    for metric in METRICS:
        one, other = (error(run.estimate(metric, "base")) for run in (grouped, plain))
        assert one == pytest.approx(other, rel=0.1)


def test_a_segment_has_its_own_censoring_weights():
    north = COHORT.filter(centre="north")
    assert values(score(by="centre"), "north") == pytest.approx(values(score(north)))


def test_a_segment_that_is_not_followed_to_the_horizon_has_only_a_c_index():
    cohort = COHORT.filter((pl.col("centre") == "north") | (pl.col("months") < 40))
    cohort = cohort.with_columns(relapse=pl.col("relapse") * (pl.col("months") != 39))
    south = [e for e in score(cohort, by="centre", metrics=None).results.estimates if e.segment]
    south = [e for e in south if e.segment == "south"]
    assert {e.metric for e in south if not np.isnan(e.value)} == {"c_index"}
    assert all("ends before the horizon" in e.note for e in south if e.metric != "c_index")


def test_a_study_that_ends_on_the_horizon_is_two_plain_classes():
    known = COHORT.filter((pl.col("relapse") == 1) | (pl.col("months") > 60)).with_columns(
        relapse=pl.col("relapse") * (pl.col("months") <= 60), months=pl.col("months").clip(0, 60)
    )
    plain = values(heldout.score(known, "relapse", MODELS))
    timed = values(score(known, metrics=None))
    assert {key: timed[key] for key in plain} == pytest.approx(plain)


def test_the_influence_through_the_weights_is_their_derivative():
    time, terms = COHORT["months"].to_numpy() * 1.0, COHORT["base"].to_numpy()
    event = (COHORT["relapse"].to_numpy() == 1) & (time <= 60)

    def followed(weight):
        return FollowUp(time, event, 60.0, Pools(np.array([0, 250, 600])), weight)

    influence = followed(WEIGHT * 1.0).with_weights_estimated(
        followed(WEIGHT * 1.0).total_weight * terms
    )
    for row in range(0, 600, 37):
        up, down = (followed(WEIGHT * (1 + h * (np.arange(600) == row))) for h in (1e-5, -1e-5))
        slope = (up.total_weight - down.total_weight) @ terms / 2e-5
        assert influence[row] == pytest.approx(slope, abs=1e-6)


def test_the_bootstrap_agrees_with_the_default_intervals():
    drawn, plain = (score(scores="base", interval=k, resamples=200) for k in ("bootstrap", "auto"))
    for metric in METRICS:
        assert "bootstrap" in drawn.estimate(metric).method
        assert error(drawn.estimate(metric)) == pytest.approx(
            error(plain.estimate(metric)), rel=0.25
        )


def test_the_c_index_function_counts_the_pairs():
    time, event, risk = (COHORT[name].to_numpy() for name in ("months", "relapse", "base"))
    outlasts = (time[:, None] < time) | ((time[:, None] == time) & (event == 0))
    pairs = outlasts & (event == 1)[:, None]
    agreeing = (np.sign(risk[:, None] - risk)[pairs] + 1) / 2
    assert heldout.metrics.c_index(event, risk, follow_up=time) == pytest.approx(agreeing.mean())
    early = heldout.metrics.c_index(event, risk, follow_up=time, horizon=60)
    assert early == pytest.approx(R["base"]["values"]["c_index"])


def test_against_scikit_survival():
    theirs = pytest.importorskip("sksurv.metrics")
    random = np.random.default_rng(0)
    risk = random.random(400)
    event_time, end = random.exponential(1 / (0.2 + risk)), random.uniform(0, 3, 400)
    time, event = np.minimum(event_time, end), event_time < end
    y = np.rec.fromarrays([event, time])
    run = heldout.score(truth=event, scores=risk, follow_up=time, horizon=1.5)
    expected = {
        "auc": theirs.cumulative_dynamic_auc(y, y, risk, 1.5)[0][0],
        "brier": theirs.brier_score(y, y, 1 - risk, 1.5)[1][0],
        "c_index": theirs.concordance_index_censored(event & (time <= 1.5), time, risk)[0],
    }
    assert {metric: run.estimate(metric).value for metric in expected} == pytest.approx(expected)


def test_a_marker_gets_the_ranking_metrics():
    run = score(scores="marker", metrics=None)
    assert {"c_index", "auc"} <= set(run.results.metrics)
    assert "brier" not in run.results.metrics


def test_a_saved_run_holds_the_follow_up(tmp_path):
    run = score(by="centre")
    run.save(tmp_path / "run.parquet")
    again = heldout.score(tmp_path / "run.parquet", require="c_index(extended) >= 0.55")
    assert again.results.estimates == run.results.estimates
    assert again.results.follow_up == run.results.follow_up
    assert [each.status for each in again.results.requirements] == ["holds"] * 3


def test_the_report_has_risk_groups_and_names_the_assumption():
    run = score(scores="extended", metrics=None)
    record = run.to_dict()
    curves = [curve for curve in record["curves"] if curve["kind"] == "kaplan_meier"]
    assert [sum(curve["at_risk"][at][1] for curve in curves) for at in (0, -1)] == [
        len(COHORT),
        (COHORT["months"] >= 60).sum(),
    ]
    lowest = COHORT.sort("extended").head(curves[0]["at_risk"][0][1])
    risk = score(lowest).estimate("prevalence", "base").value
    assert curves[0]["y"][-1] == pytest.approx(1 - risk)
    (decision,) = (c for c in record["curves"] if c["kind"] == "decision" and c["model"])
    expected = R["extended"]["values"]["net_benefit(threshold=0.3)"]
    assert decision["y"][decision["x"].index(0.3)] == pytest.approx(expected)
    assert all(None not in curve["y"] for curve in record["curves"])
    assert "censoring is independent" in paragraph(run.results)


def with_cell(column, value):
    return COHORT.with_columns(COHORT[column].clone().scatter(3, value))


@pytest.mark.parametrize(
    ("data", "options", "words"),
    [
        (with_cell("months", -2), {}, "cannot be negative"),
        (with_cell("months", None), {}, "time is missing"),
        (with_cell("relapse", 2), {}, "Competing risks"),
        (COHORT, {"horizon": None}, r"needs --horizon.*With --horizon \d\d there"),
        (COHORT, {"horizon": 1826}, "beyond the follow-up"),
        (COHORT, {"horizon": 0.5}, "no events by"),
        (COHORT, {"horizon": -1}, "above 0"),
        (COHORT, {"follow_up": None}, "needs --follow-up"),
        (COHORT, {"prevalence": 0.1}, "--prevalence"),
        (COHORT, {"truth": "months", "follow_up": "relapse"}, "whether the event ended"),
        (COHORT.with_columns(pl.col("relapse") + 1), {}, "1 for censored.*--positive 2"),
        (COHORT.rename({"relapse": "censored"}), {"truth": "censored"}, "Which label"),
        (COHORT.with_columns(relapse=0), {}, "has the event"),
    ],
)
def test_bad_input_is_told_its_cause(data, options, words):
    with pytest.raises(InputError, match=words):
        score(data, **options)


def test_either_label_can_be_the_event():
    for label, cells in ((2, pl.col("relapse") + 1), (0, 1 - pl.col("relapse"))):
        assert values(score(COHORT.with_columns(relapse=cells), positive=label)) == values(score())


def test_few_at_risk_and_survival_probabilities_are_pointed_out():
    assert not messages(score(scores="extended", metrics=None))
    assert "few_at_risk" in messages(score(horizon=112))
    backwards = score(COHORT.with_columns(base=1 - pl.col("base")))
    assert "survival probabilities" in messages(backwards)["auc_below_chance"]
