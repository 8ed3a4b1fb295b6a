"""Weak segments and the hardest rows."""

import json
import pickle

import numpy as np
import polars as pl
import pytest
from scipy.special import expit, softmax
from sklearn.metrics import roc_auc_score

import heldout


def customers(rows=4000, seed=0):
    random = np.random.default_rng(seed)
    table = pl.DataFrame(
        {
            "plan": random.choice(["intl", "home", "basic"], rows),
            "calls": random.poisson(3.5, rows),
            "income": pl.Series(random.normal(size=rows)).scatter(np.arange(0, rows, 7), None),
            "signal": random.normal(size=rows),
        }
    )
    inside = table.select((pl.col("plan") == "intl") & (pl.col("calls") >= 4)).to_series()
    return table, table["signal"].to_numpy(), inside.to_numpy(), random


def diagnosed(table, y, **options):
    columns = {name: options.pop(name) for name in ("p", "q", "guess") if name in options}
    role = "predicted" if "guess" in columns else "scores"
    table = table.with_columns(y=y, **columns)
    run = heldout.score(table, "y", **{role: list(columns)}, diagnose=True, **options)
    return run.results.diagnosis


def test_a_planted_segment_is_found_once_and_measured():
    table, signal, inside, random = customers()
    y = random.random(len(table)) < expit(2.5 * signal)
    p = expit(2.5 * np.where(inside, random.normal(size=len(table)), signal))
    (found,) = diagnosed(table, y, p=p, metrics="auc").weak_segments
    assert (found.text, found.rows) == ("plan = intl and calls >= 4", inside.sum())
    assert found.low < roc_auc_score(y[inside], p[inside]) < found.high
    assert found.rest == pytest.approx(roc_auc_score(y[~inside], p[~inside]), abs=0.02)
    assert found.baseline == 0.5


def test_missing_values_make_a_segment_of_per_item_values():
    table, _, _, random = customers(1500)
    passed = random.random(1500) < np.where(table["income"].is_null(), 0.4, 0.85)
    run = heldout.score(table.with_columns(passed=passed * 1), values="passed", diagnose=True)
    assert [one.text for one in run.results.diagnosis.weak_segments] == ["income is missing"]
    assert "no truth" in run.results.diagnosis.skipped["hardest"]


def test_a_commoner_outcome_is_no_weak_segment():
    table, signal, inside, random = customers()
    p = expit(signal - 3 + 3 * inside)
    assert not diagnosed(table, random.random(len(p)) < p, p=p, metrics="accuracy").weak_segments


def test_a_noisier_outcome_is_told_from_a_biased_model():
    table, signal, inside, random = customers()
    noise = random.normal(size=len(table))
    noisier = diagnosed(table, 2 * signal + noise * (1 + 2 * inside), guess=2 * signal)
    assert not noisier.weak_segments
    assert noisier.noisy_segments[0].baseline == pytest.approx(np.sqrt(4 + 9), rel=0.15)
    biased = diagnosed(table, 2 * signal + noise + 2 * inside, guess=2 * signal)
    assert biased.weak_segments[0].columns == ("plan", "calls")


def test_a_few_unlucky_groups_are_no_segment():
    random, site = np.random.default_rng(0), np.repeat(np.arange(30), 100)
    y = random.normal(size=3000)
    table = pl.DataFrame(
        {"site": site, **{f"x{i}": random.normal(size=30)[site] for i in range(5)}}
    )
    guess = y + random.normal(size=3000) * np.exp(random.normal(size=30) / 2)[site]
    assert diagnosed(table, y, guess=guess, group="none", metrics="rmse").weak_segments
    assert not diagnosed(table, y, guess=guess, group="site", metrics="rmse").weak_segments


def test_where_the_winner_loses():
    table, signal, inside, random = customers()
    y = random.random(len(table)) < expit(3 * signal)
    p = expit(3 * np.where(inside, random.normal(size=len(table)), signal))
    q = expit(signal + 1.3 * random.normal(size=len(table)))
    (upset,) = diagnosed(table, y, p=p, q=q, metrics="auc").upsets
    assert (upset.model, upset.versus, upset.columns) == ("p", "q", ("plan", "calls"))
    gap = roc_auc_score(y[inside], p[inside]) - roc_auc_score(y[inside], q[inside])
    assert upset.low < gap < upset.high < 0


@pytest.mark.parametrize("positive", ["yes", "no"])
def test_the_hardest_rows_have_their_lines_in_the_file(tmp_path, positive):
    risks = [0.9, 0.5, 0.02, 0.3, 0.8, 0.1]
    truth = ["yes", None, "yes", "no", "no", "no"]
    p = risks if positive == "yes" else [1 - risk for risk in risks]
    pl.DataFrame({"who": list("abcdef"), "y": truth, "p": p}).write_csv(tmp_path / "few.csv")
    run = heldout.score(tmp_path / "few.csv", "y", "p", id="who", positive=positive, diagnose=True)
    listed = [
        (one["row"], one["id"], one["truth"], one["prediction"], round(one["confidence"], 2))
        for one in run.to_dict()["diagnosis"]["hardest"]
    ]
    assert listed == [(4, "c", "yes", "no", 0.98), (6, "e", "no", "yes", 0.8)]


def test_long_format_and_time_to_event():
    table, signal, inside, random = customers(2500)
    time, end = random.exponential(np.exp(-1.5 * signal)), random.exponential(3, 2500)
    risk = expit(np.where(inside, -signal, signal))
    table = table.with_row_index("id").with_columns(y=time < end, t=np.minimum(time, end), p=risk)
    run = heldout.score(table, "y", "p", follow_up="t", horizon=1, metrics="c_index", diagnose=True)
    found = run.results.diagnosis
    assert found.weak_segments[0].columns == ("plan", "calls")
    assert all(time[one.row] < end[one.row] or end[one.row] >= 1 for one in found.hardest)

    long = pl.concat(table.drop("t").with_columns(m=pl.lit(name)) for name in "ab")
    run = heldout.score(long, "y", "p", id="id", model="m", metrics="auc", diagnose=True)
    assert run.results.diagnosis.weak_segments[0].rows == inside.sum()


def test_values_and_ids_are_text_and_enter_a_report_only_when_asked_for(tmp_path):
    table, signal, inside, random = customers(1500)
    table = table.with_columns(
        plan=pl.col("plan").replace("intl", "<script>$x$|"),
        who=pl.format("<b>\x1b{}", pl.int_range(1500)),
        y=random.random(1500) < expit(3 * signal),
        p=expit(3 * np.where(inside, -signal, signal)),
    )
    plain = json.dumps(heldout.score(table, "y", "p", id="who", metrics="auc").to_dict())
    assert "<b>" not in plain
    assert "<script>" not in plain
    run = heldout.score(table, "y", "p", id="who", metrics="auc", diagnose=True)
    for name in ("run.html", "run.md"):
        run.save(tmp_path / name)
        text = (tmp_path / name).read_text()
        assert "plan = &lt;script&gt;" in text
        assert "<b>\\" not in text
        assert "holds ids and feature values" in text
    assert "\x1b" not in run.summary()
    assert pickle.loads(pickle.dumps(run)).results.diagnosis == run.results.diagnosis


@pytest.mark.parametrize("classes", [2, 3])
def test_a_model_that_is_equally_noisy_everywhere_has_no_weak_segment(classes):
    random = np.random.default_rng(0)
    odds = 1.5 * random.normal(size=(10_000, classes))
    y = (odds + random.gumbel(size=odds.shape)).argmax(1)
    p = softmax(2 * (odds + 1.5 * random.normal(size=odds.shape)), axis=1)
    table = pl.DataFrame({"y": y, "lead": odds[:, 1] - odds[:, 0], "last": odds[:, -1]})
    found = heldout.score(table, "y", p, diagnose=True).results.diagnosis
    assert found.noisy_segments
    assert not found.weak_segments


def test_a_reversed_segment_is_weak_though_the_classes_are_separated():
    table, signal, inside, _ = customers()
    found = diagnosed(table, signal > 0, p=expit(np.where(inside, -signal, signal)))
    assert found.weak_segments[0].text == "plan = intl and calls >= 4"
