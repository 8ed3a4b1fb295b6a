"""What a diagnosis must not claim."""

import numpy as np
import polars as pl
import pytest
from reading import words
from scipy.special import expit

import heldout
from heldout.records.diagnosis import Diagnosis, Outlook
from heldout.report.sections import training

ROWS = 1500


def test_columns_worked_out_from_a_class_make_no_segment():
    random = np.random.default_rng(0)
    signal, site = random.normal(size=ROWS), random.choice(["a", "b", "c"], ROWS)
    p = expit(2 * signal - 1)
    y = random.random(ROWS) < p
    derived = {
        "correct": (p > 0.3) == y,
        "name": np.where(y, "bad", "good"),
        "kind": np.array(["TN", "FP", "FN", "TP"])[2 * y + (p > 0.5)],
        "loss": -np.log(np.where(y, p, 1 - p)).round(4),
    }
    table = pl.DataFrame({"y": y, "p": p, "signal": signal, "site": site, **derived}).sort("y")
    run = heldout.score(table, "y", "p", diagnose=True)
    found = run.results.diagnosis
    assert found.unsearched == tuple(derived)
    assert found.weak_segments == found.noisy_segments == ()
    assert "follow from the truth: correct, name, kind, loss" in words(run)


@pytest.mark.parametrize("options", [{}, {"follow_up": "years", "horizon": 1}])
def test_a_cause_of_death_makes_no_segment(options):
    random = np.random.default_rng(0)
    hazard = np.exp(random.normal(size=ROWS)) / 3
    life, watched = random.exponential(1 / hazard), random.uniform(0.5, 3, ROWS)
    died = life < watched
    cause = np.where(died, random.choice(["heart", "cancer", "other"], ROWS), "")
    table = {"died": died, "risk": 1 - np.exp(-hazard), "cause": cause, "frail": hazard > 1}
    if options:
        table["years"] = np.minimum(life, watched)
    run = heldout.score(pl.DataFrame(table), "died", "risk", diagnose=True, **options)
    assert run.results.diagnosis.unsearched == ("cause",)


def test_residuals_are_left_out_and_a_gross_fault_is_still_found():
    random = np.random.default_rng(1)
    mean, broken = 50 + 5 * random.normal(size=ROWS), random.random(ROWS) < 0.2
    y, guess = mean + random.normal(size=ROWS), mean + 100 * broken
    derived = {"error": (y - guess).round(2), "size": abs(y - guess), "share": abs(guess / y - 1)}
    table = pl.DataFrame({"y": y, "guess": guess, "unit": np.where(broken, "lb", "kg"), **derived})
    found = heldout.score(table, "y", predicted="guess", diagnose=True).results.diagnosis
    assert found.unsearched == tuple(derived)
    assert found.weak_segments[0].text == "unit = lb"


def test_bare_labels_have_no_worst_misses():
    random = np.random.default_rng(2)
    y, other = random.choice(list("abcdefgh"), (2, ROWS))
    guess = np.where(random.random(ROWS) < 0.9, y, other)
    table = pl.DataFrame({"y": y, "guess": guess, "ok": y == guess, "x": random.random(ROWS)})
    run = heldout.score(table, "y", predicted="guess", diagnose=True)
    assert run.results.diagnosis.unsearched == ("ok",)
    assert "no probabilities to rank the misses" in words(run)


def test_a_model_that_declines_gets_no_range_for_more_rows():
    random = np.random.default_rng(3)
    x, day = random.normal(size=900), np.arange(900)
    y = random.random(900) < expit(3 * x * (day < 700))
    table = pl.DataFrame({"x": x, "day": day, "y": y})
    run = heldout.compare(table, "y", "logistic", time="day", diagnose=True, jobs=1)
    (outlook,) = run.to_dict()["diagnosis"]["outlook"]
    assert run.results.drift[0].declines
    assert outlook["low"] is outlook["high"] is None
    assert "No range is given" in words(run)
    assert run.plot("learning_curve").lines


def test_a_report_of_values_says_that_it_holds_features():
    random = np.random.default_rng(4)
    topic = random.choice(["law", "maths"], ROWS)
    table = pl.DataFrame({"topic": topic, "v": random.normal(size=ROWS) - (topic == "law")})
    text = words(heldout.score(table, values="v", diagnose=True))
    assert "topic = law" in text
    assert "holds ids and feature values" in text


def test_a_file_with_no_other_columns_says_so():
    random = np.random.default_rng(5)
    p = random.random(200)
    run = heldout.score(
        pl.DataFrame({"y": random.random(200) < p, "p": p}), "y", "p", diagnose=True
    )
    assert "no other columns" in run.results.diagnosis.skipped["weak_segments"]
    assert run.results.diagnosis.hardest


def test_a_default_class_given_with_certainty_is_found():
    random = np.random.default_rng(6)
    p, broken = random.dirichlet([0.3] * 3, ROWS), random.random(ROWS) < 0.15
    y = (random.random((ROWS, 1)) > p.cumsum(1)).sum(1)
    p[broken] = [0.999, 0.0005, 0.0005]
    run = heldout.score(pl.DataFrame({"y": y, "broken": broken}), "y", p, diagnose=True)
    assert [one.text for one in run.results.diagnosis.weak_segments] == ["broken = true"]


def test_labels_of_many_classes_are_ranked_by_their_confidence():
    random = np.random.default_rng(7)
    y, guess = random.choice(list("abc"), (2, 200))
    sure = random.uniform(0.4, 1, 200)
    table = pl.DataFrame({"y": y, "guess": guess, "sure": sure})
    table = pl.concat([table.head(5).with_columns(y=pl.lit(None, pl.String)), table])
    run = heldout.score(table, "y", predicted="guess", confidence="sure", diagnose=True)
    wanted = np.argsort(-sure * (y != guess))[:20]
    found = [(one.row, one.confidence) for one in run.results.diagnosis.hardest]
    assert found == [(at + 5, sure[at]) for at in wanted]


def test_a_loss_from_more_rows_is_called_one():
    outlook = Outlook("linear", "level", -0.02, -0.15, 0.11, 200, 3.0, 3.6)
    (said,) = training._outlook("RMSE", Diagnosis(outlook=(outlook,)))
    assert "made its RMSE worse by 0.02 (−0.11 to 0.15)" in said
