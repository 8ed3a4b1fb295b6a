"""Per-item values, against SciPy and the project's own accuracy."""

import json

import numpy as np
import polars as pl
import pytest
from reading import bounds
from scipy import stats

import heldout
from heldout import InputError
from heldout.cli.program import main

ROWS = 120
approx = pytest.approx


@pytest.fixture
def random():
    return np.random.default_rng(0)


@pytest.fixture
def passes(random):
    ease = random.normal(size=ROWS)
    skills = {"a": 1.2, "b": 0.5}
    return {m: (ease + random.normal(size=ROWS) + skill > 0) * 1 for m, skill in skills.items()}


@pytest.fixture
def latencies(random):
    size = random.normal(size=ROWS)
    return {m: np.exp(size + random.normal(at / 2, 0.5, ROWS)) for at, m in enumerate("xyz")}


@pytest.mark.parametrize("hits", [0, 3, 98, ROWS])
@pytest.mark.parametrize(("interval", "method"), [("auto", "wilson"), ("classic", "exact")])
def test_a_pass_rate_has_a_binomial_interval(hits, interval, method):
    found = heldout.score(values=np.arange(ROWS) < hits, interval=interval).estimate("mean")
    assert found.value == approx(hits / ROWS)
    assert bounds(found) == approx(tuple(stats.binomtest(hits, ROWS).proportion_ci(0.95, method)))


def test_weighted_passes_give_what_accuracy_does(passes, random):
    truth, weight = random.integers(0, 2, ROWS), random.lognormal(size=ROWS)
    labels = {m: np.where(passed, truth, 1 - truth) for m, passed in passes.items()}
    values = heldout.score(values=passes, weight=weight)
    classes = heldout.score(truth=truth, predicted=labels, weight=weight, metrics="accuracy")
    assert values.estimate("mean", "a").value == approx(np.average(passes["a"], weights=weight))
    assert bounds(values.estimate("mean", "a")) == approx(bounds(classes.estimate("accuracy", "a")))
    assert values.difference("mean", "a", "b").p == approx(
        classes.difference("accuracy", "a", "b").p
    )


def test_classic_is_the_t_test_or_mcnemars(latencies, passes):
    run = heldout.score(values=latencies, interval="classic")
    own, paired = stats.ttest_1samp(latencies["x"], 0), stats.ttest_rel(*map(latencies.get, "xy"))
    assert bounds(run.estimate("mean", "x")) == approx(tuple(own.confidence_interval()))
    gap = run.difference("mean", "x", "y")
    assert (*bounds(gap), gap.p) == approx((*paired.confidence_interval(), paired.pvalue))
    lead = passes["a"] - passes["b"]
    exact = stats.binomtest(int((lead > 0).sum()), int((lead != 0).sum())).pvalue
    run = heldout.score(values=passes, interval="classic")
    assert run.difference("mean", "a", "b").p == approx(exact)


@pytest.mark.parametrize("scale", [1e-15, -1, 1e12])
def test_only_the_side_of_the_long_tail_is_stretched(latencies, scale):
    values = (latencies["x"] - 0.5) * scale
    near, far = sorted(np.array(bounds(heldout.score(values=values).estimate("mean"))) / scale)
    student = stats.ttest_1samp(values / scale, 0).confidence_interval()
    assert near == approx(student.low)
    assert student.high + 0.05 < far < student.high + 0.5


def test_skewed_values_are_covered_where_the_t_interval_is_not(random):
    samples, level = random.lognormal(size=(600, 40)), 0.95
    # Each sample is one of ten segments, whose joint level leaves 95% for each.
    held = []
    for part in np.split(samples, 60):
        run = heldout.score(values=part.ravel(), by=np.arange(10).repeat(40), level=10 * level - 9)
        held += [e.low <= np.exp(0.5) <= e.high for e in run.results.estimates if e.segment]
    low, high = stats.ttest_1samp(samples, 0, axis=1).confidence_interval(level)
    assert np.mean((low <= np.exp(0.5)) & (np.exp(0.5) <= high)) < 0.92 < np.mean(held) < 0.98


def test_grades_that_heap_at_the_top_leave_room_for_rare_failures():
    run = heldout.score(values={"a": [5] * 29 + [4], "b": [1, 3, 5] * 10})
    assert 4.4 < run.estimate("mean", "a").low < 4.6
    assert run.estimate("mean", "a").high == 5


def test_copies_within_a_group_add_nothing(latencies):
    copied = {m: values.repeat(5) for m, values in latencies.items()}
    grouped = heldout.score(values=copied, group=np.arange(ROWS).repeat(5))
    plain = heldout.score(values=latencies)
    for metric in ("mean", "mean_rank"):
        assert bounds(grouped.estimate(metric, "x")) == approx(bounds(plain.estimate(metric, "x")))
        assert grouped.difference(metric, "x", "y").p == approx(
            plain.difference(metric, "x", "y").p
        )
    perfect = heldout.score(values=np.ones(200), group=np.arange(20).repeat(10))
    assert perfect.estimate("mean").low < 0.85


@pytest.mark.parametrize("digits", [0, 9])
@pytest.mark.parametrize("lower", [True, False])
def test_mean_rank_counts_from_the_best_in_each_segment(latencies, lower, digits):
    values = {m: each.round(digits) for m, each in latencies.items()}
    ranks = stats.rankdata(np.array([*values.values()]) * (1 if lower else -1), axis=0)
    odd = np.arange(ROWS) % 2
    run = heldout.score(values=values, lower=lower, by=odd)
    assert run.models[0] == ("x" if lower else "z")
    for model, own in zip(values, ranks, strict=True):
        assert run.estimate("mean_rank", model).value == approx(own.mean())
        assert run.estimate("mean_rank", model, segment=1).value == approx(own[1::2].mean())
    for metric in ("mean", "mean_rank"):
        assert run.difference(metric, "x", "z").verdict == ("better" if lower else "worse")


def test_a_run_is_gated_saved_and_reported(latencies, random, tmp_path):
    extra = {"passage": np.arange(ROWS) // 3, "w": random.random(ROWS) + 1, "s": ["u", "v"] * 60}
    pl.DataFrame(latencies | extra).write_csv(path := tmp_path / "times.csv")
    rules = ["mean(x) <= 50", "mean(x) - mean(z) > 0"]
    run = heldout.score(path, lower=["x", "y", "z"], group="passage", weight="w", by="s")
    for suffix in ("json", "md", "tex", "csv", "parquet"):
        run.save(tmp_path / f"run.{suffix}")
    again = heldout.score(tmp_path / "run.parquet", require=rules)
    assert again.results.estimates == run.results.estimates
    assert [r.status for r in again.requirements if not r.segment] == ["holds", "refuted"]
    record = json.loads((tmp_path / "run.json").read_text())
    assert (record["task"], record["metrics"]["mean"]["direction"]) == ("values", "lower")
    assert "lower is better" in (tmp_path / "run.md").read_text(encoding="utf-8")


def test_words_are_passes_and_a_blank_item_is_dropped():
    run = heldout.score(values={"a": ["PASS", "fail", None, "pass"], "b": ["yes", "no", "", "no"]})
    assert [run.estimate("mean", m).value for m in "ab"] == approx([2 / 3, 1 / 3])
    assert [finding.rows for finding in run.findings] == [1]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"values": ["a", "b"], "lower": "a"}, "Add --lower b"),
        ({"values": "a", "lower": "b"}, "which --value does not"),
        ({"values": ["a", "gaps"]}, "a value for every item"),
        ({"values": "a", "truth": "b"}, "--truth cannot go with --value"),
        ({"values": "a", "metrics": "auc"}, "does not apply to per-item values"),
        ({"values": "a", "metrics": "mean_rank"}, "two or more models"),
        ({"values": "a", "threshold": 0.5}, "--threshold"),
        ({"truth": "a", "predicted": "b", "metrics": "mean"}, "does not apply"),
    ],
)
def test_what_makes_no_sense_is_refused(options, message):
    table = pl.DataFrame({"a": [1.5, 2, 3], "b": [2.5, 2, 1], "gaps": [1, None, 2]})
    with pytest.raises(InputError, match=message):
        heldout.score(table, **options)


@pytest.mark.parametrize(("gold", "task"), [("answer {}", None), ("{}", "classification")])
def test_answers_past_the_class_limit_are_matched_exactly(gold, task, tmp_path):
    truth = [gold.format(row) for row in range(1500)]
    given = [f" {answer}" if row % 5 else f"{answer}1" for row, answer in enumerate(truth)]
    run = heldout.score(truth=[*truth, None], predicted=[*given, "x"], task=task)
    run.save(tmp_path / "run.parquet")
    wilson = tuple(stats.binomtest(1200, 1500).proportion_ci(0.95, "wilson"))
    for each in (run, heldout.score(tmp_path / "run.parquet", metrics="accuracy")):
        assert each.estimate("accuracy").value == each.estimate("mean").value == approx(0.8)
        assert bounds(each.estimate("accuracy")) == approx(wilson)


def test_free_text_against_a_few_gold_answers_is_matched_too():
    truth = list("ABCD") * 1000
    given = [answer if row % 2 else f"I think {row}" for row, answer in enumerate(truth)]
    assert heldout.score(truth=truth, predicted=given).estimate("accuracy").value == 0.5


def test_small_costs_are_not_taken_for_shares():
    cents = np.append(np.zeros(90), np.arange(1, 11) / 10 + 2)
    small, large = (heldout.score(values=cents * unit).estimate("mean") for unit in (0.001, 1))
    assert np.array(bounds(small)) * 1000 == approx(bounds(large))


def test_the_command_line_takes_values(latencies, tmp_path, capsys):
    pl.DataFrame(latencies).write_csv(path := tmp_path / "times.csv")
    with pytest.raises(SystemExit, match="0"):
        main(["score", str(path), "--value", "x", "--value", "z", "--lower", "x,z", "--json"])
    assert json.loads(capsys.readouterr().out)["verdict"]["winner"] == "x"
