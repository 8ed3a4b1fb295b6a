"""What a clinical report says across centres, and of thresholds."""

import numpy as np
import polars as pl
import pytest
from reading import words
from scipy import special

import heldout
from heldout.records.results import Estimate
from heldout.report import digits


def centres(sizes, shifts=0.0):
    rng = np.random.default_rng(0)
    centre = np.repeat(np.arange(len(sizes)), sizes)
    odds = rng.normal(-0.5, 1, len(centre))
    true = special.expit(odds + np.broadcast_to(shifts, len(sizes))[centre])
    columns = {"risk": special.expit(odds), "ill": rng.random(len(centre)) < true}
    return pl.DataFrame({"centre": [f"c{at}" for at in centre], **columns})


def test_a_metric_that_noise_raises_is_not_pooled_or_tested():
    metrics = ["calibration_error", "ici", "ks", "oe_ratio"]
    data = centres([100] * 6 + [3000] * 2)
    run = heldout.score(data, "ill", "risk", by="centre", metrics=metrics)
    assert [one.metric for one in run.results.heterogeneity] == ["oe_ratio"]
    assert "differs" not in words(run)


def test_the_verdict_tells_of_calibration_that_differs_behind_a_good_average():
    run = heldout.score(centres([300] * 6, [-0.8, 0.8] * 3), "ill", "risk", by="centre")
    assert run.estimate("oe_ratio").value == pytest.approx(1, abs=0.1)
    assert "The calibration of risk differs by centre" in words(run)
    assert "in a new one may be" in words(run)


def test_the_lowest_ratio_is_not_called_the_worst():
    run = heldout.score(centres([60] * 12), "ill", "risk", by="centre", metrics=["auc", "oe_ratio"])
    assert "AUC by centre, worst first" in words(run)
    assert "O/E ratio by centre, lowest first" in words(run)


def test_a_threshold_in_percent_is_given_back_as_a_share():
    data = centres([200]).with_columns(pl.col("risk") * 100)
    assert "such as 0.075." in words(heldout.score(data, "ill", percent="risk", threshold=7.5))


def test_only_a_score_that_ends_at_one_gets_digits_to_stay_under_it():
    assert digits.with_interval(Estimate("m", "slope", 0.9996, 0.8, 1.2)) == "1.00 (0.80–1.20)"
    assert digits.with_interval(Estimate("m", "auc", 0.9996, 0.8, 1.0)).startswith("0.9996")


def test_of_risks_that_rank_alike_the_truer_comes_first():
    data = centres([500]).with_columns(third=pl.col("risk") / 3)
    run = heldout.score(data, "ill", ["third", "risk"])
    assert run.results.verdict.ranking == ("risk", "third")


def test_a_new_threshold_for_one_model_keeps_the_saved_ones_of_the_others(tmp_path):
    data, path = centres([200]).with_columns(old=pl.col("risk") ** 2), tmp_path / "run.parquet"
    heldout.score(data, "ill", ["risk", "old"], threshold={"risk": 0.2, "old": 0.1}).save(path)

    def cuts(threshold):
        tables = heldout.score(path, threshold=threshold).results.confusion
        return {table.model: table.threshold for table in tables}

    assert cuts({"risk": 0.3}) == {"risk": 0.3, "old": 0.1}
    assert cuts(0.3) == {"risk": 0.3, "old": 0.3}


@pytest.mark.parametrize(
    ("positive", "said"),
    [
        (True, "--threshold 0.01 says that a missed positive is as bad as 99 false alarms"),
        (False, "--threshold 0.99 says that a false alarm is as bad as 99 missed positives"),
    ],
)
def test_the_example_of_a_threshold_suits_the_prevalence(positive, said):
    risk = np.linspace(0.001, 0.02, 1000)
    data = {"y": (np.arange(1000) % 100 == 99) == positive, "p": risk if positive else 1 - risk}
    assert said in words(heldout.score(pl.DataFrame(data), "y", "p"))


def test_net_benefit_is_kept_apart_from_its_threshold_and_from_the_models_name():
    data, metric = centres([200]).with_columns(old=0.4), "net_benefit(threshold=0.1)"
    assert "net benefit at 0.1 of 0." in words(heldout.score(data, "ill", "risk", metrics=metric))
    run = heldout.score(data, "ill", ["risk", "old"], metrics=metric)
    with pytest.raises(heldout.InputError, match=r"as in net_benefit\(threshold=0.1\)\(\w+\)"):
        run.require(f"{metric} > 0")
    run.require(f"{metric}(risk) > 0")


def test_poor_calibration_is_explained_for_the_leading_models():
    data = centres([3000]).with_columns(low=pl.col("risk") / 3)
    data = data.with_columns(a=pl.col("low").round(1), b=pl.col("low").reverse())
    run = heldout.score(data, "ill", ["b", "a", "low"])
    assert [each.model for each in run.results.verdict.miscalibrated] == ["low", "a", "b"]
