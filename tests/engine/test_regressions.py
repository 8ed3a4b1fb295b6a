"""The classic regressions: tests of added columns, printed models and their warnings.

The figures are from R 4.5: `anova` and `confint.default` of `glm`, `lm`, `nnet::multinom` and
`sandwich::vcovCL(type = "HC1")`.
"""

import re

import numpy as np
import polars as pl
import pytest
from reference import ROOT
from scipy import special, stats

import heldout
from heldout.inference import regression
from heldout.inference.likelihoods import Logistic

QUICK = {"folds": 2, "repeats": 1, "jobs": 1, "group": "none"}
CREDIT = pl.read_csv(ROOT / "tests/data/data/credit.csv").head(400)
HOUSES = pl.read_csv(ROOT / "tests/data/data/sacramento.csv", infer_schema_length=None)
LOANS = {"base": "age,seniority", "new": "age,seniority,time,records"}
SALES = {"base": "sqft", "new": "sqft,baths,latitude"}


def loans(data=CREDIT, learner="logistic(C=1e9)", features=LOANS, **options):
    options = QUICK | {"positive": "bad", "metrics": "auc"} | options
    return heldout.compare(data, "status", learner, features=features, **options)


def sales(rows):
    return heldout.compare(HOUSES.head(rows), "price", "linear", features=SALES, **QUICK)


def text_of(run, suffix="[new]"):
    return next(card.text for card in run.results.models if card.model.endswith(suffix))


def table_of(text):
    rows = (re.split(r"\s{2,}", line) for line in text.splitlines()[2:])
    return {name: cells for name, *cells in rows if cells}


def ends(cell):
    return [float(end) for end in cell.split(" to ")]


def messages(run, code):
    return [finding.message for finding in run.results.findings if finding.code == code]


def test_logistic_agrees_with_glm_and_survives_saving(tmp_path):
    run = loans()
    (test,) = run.to_dict()["added_value"]
    assert (test["model"], test["versus"]) == ("logistic(C=1e9)[new]", "logistic(C=1e9)[base]")
    assert (test["chi2"], test["df"], test["p"]) == pytest.approx((34.88378, 2, 2.6612e-8), 1e-4)
    table = table_of(text_of(run))
    _, interval, coefficient = table["records = yes (against no)"]
    assert float(coefficient) == pytest.approx(2.014768, abs=6e-4)
    assert ends(interval) == pytest.approx([3.631444, 15.485532], 2e-3)
    assert ends(table["(intercept)"][1]) == pytest.approx([0.159424, 2.164883], 3e-3)
    run.save(tmp_path / "run.parquet")
    assert heldout.score(tmp_path / "run.parquet").results.added_value == run.results.added_value


def test_the_penalty_changes_no_test_and_gets_no_intervals():
    run = loans(learner="logistic,naive_bayes")
    assert [test.chi2 for test in run.results.added_value] == pytest.approx([34.88378])
    assert "CI" not in text_of(run, "logistic[new]")


def test_linear_agrees_with_lm():
    run = sales(932)
    (test,) = run.results.added_value
    assert (test.chi2, test.p) == pytest.approx((35.20706568, 2.264033378e-8), 1e-7)
    table = table_of(text_of(run))
    assert ends(table["sqft, per unit"][1]) == pytest.approx([129.5874, 152.1409], 5e-4)
    assert ends(table["(intercept)"][1]) == pytest.approx([-6149724.4, -3089342.6])
    (test,) = sales(40).results.added_value
    assert (test.chi2, test.p) == pytest.approx((9.383471058, 0.014661035127))


def test_several_classes_agree_with_multinom():
    sets = {"base": "beds", "new": "beds,baths"}
    run = heldout.compare(HOUSES, "type", "logistic", features=sets, metrics="accuracy", **QUICK)
    (test,) = run.results.added_value
    assert (test.chi2, test.df) == pytest.approx((6.498865, 2), 1e-5)


def test_groups_get_the_sandwich_and_a_robust_test():
    run = loans(group=np.arange(400) // 4)
    low, high = np.log(ends(table_of(text_of(run))["records = yes (against no)"][1]))
    assert (high - low) / 2 / special.stdtrit(99, 0.975) == pytest.approx(0.4174857, 3e-3)
    assert run.results.added_value[0].test == "robust score test"


def test_copies_within_groups_add_no_evidence():
    weight = 1.0 + np.arange(400) % 3
    rows = np.repeat(np.arange(400), weight.astype(int))
    (weighted,), (copied,) = (
        run.results.added_value for run in (loans(weight=weight), loans(CREDIT[rows], group=rows))
    )
    assert copied.chi2 == pytest.approx(weighted.chi2)


def test_the_robust_test_holds_its_level_where_the_plain_one_fails():
    rng, unit, rejected = np.random.default_rng(0), np.arange(400) // 10, []
    for _ in range(200):
        shift, marker = rng.normal(size=(2, 40))[:, unit]
        design = np.column_stack([np.ones(400), rng.normal(size=400), marker])
        risk = special.expit(design[:, 1] + 2 * shift)
        likelihood = Logistic.of((rng.random(400) < risk).astype(int), None)
        smaller, larger = (regression.fit(likelihood, part) for part in (design[:, :2], design))
        robust = regression.robust_score_test(likelihood, smaller, design, unit)
        rejected.append(
            [robust.p < 0.05, likelihood.ratio_test(smaller.best, larger.best).p < 0.05]
        )
    robust, plain = np.mean(rejected, axis=0)
    assert 0.01 < robust < 0.08 < 0.2 < plain


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"group": np.arange(400) % 5}, "5 groups are too few"),
        ({"features": {"a": "age", "b": "age,months"}}, "follow from the others"),
    ],
)
def test_a_test_that_would_not_be_valid_is_withheld(options, reason):
    run = loans(CREDIT.with_columns(months=12 * pl.col("age")), **options)
    assert not run.results.added_value
    assert reason in messages(run, "added_value_withheld")[0]


def test_terms_that_the_data_cannot_settle_are_unbounded():
    flagged = (pl.col("status") == "bad") & (pl.col("age") < 25)
    data = CREDIT.with_columns(months=12 * pl.col("age"), flag=flagged)
    table = table_of(text_of(loans(data, features={"new": "age,months,flag,time"})))
    unbounded = {name.split()[0] for name, cells in table.items() if cells[1] == "unbounded"}
    assert unbounded == {"age,", "months,", "flag"}


def test_the_printed_model_can_be_applied_by_hand():
    data = CREDIT.with_columns(born=2020 - pl.col("age"))
    run = loans(data, "logistic", {"new": "born,income,records"})
    text = text_of(run)
    coefficient = {name: float(cells[-1]) for name, cells in table_of(text).items()}
    median = float(re.search(r"A missing income counts as ([\d.]+),", text)[1])
    assert median == data["income"].median()
    score = (
        coefficient["(intercept)"]
        + coefficient["born, per unit"] * data["born"]
        + coefficient["income, per unit"] * data["income"].fill_null(median)
        + coefficient["income = missing"] * data["income"].is_null().cast(float)
        + coefficient["records = yes (against no)"] * (data["records"] == "yes").cast(float)
    )
    risks = run.fitted("logistic[new]").predict_proba(data)[:, 0]
    assert special.expit(score.to_numpy()) == pytest.approx(risks, abs=5e-4)
    assert f"Imputed {data['income'].null_count()} missing values" in messages(run, "imputed")[0]


def test_far_too_few_events_are_warned_of():
    few = CREDIT.head(60)
    (message,) = messages(loans(few, "logistic", None), "few_events")
    assert f"{(few['status'] == 'bad').sum()} events for" in message
    assert not messages(loans(few, "logistic(C=0.01)", None), "few_events")
    assert not messages(loans(), "few_events")


@pytest.mark.parametrize(("level", "heading"), [(0.8, "80% CI"), (0.975, "97.5% CI")])
def test_the_intervals_follow_the_level(level, heading, tmp_path):
    houses = HOUSES["price", "sqft"].head(30)
    options = QUICK | {"cache": tmp_path / "fits"}
    heldout.compare(houses, "price", "linear", **options)
    run = heldout.compare(houses, "price", "linear", level=level, **options)
    line, text = stats.linregress(houses["sqft"], houses["price"]), text_of(run, "linear")
    expected = stats.t.interval(level, 28, line.slope, line.stderr)
    assert ends(table_of(text)["sqft, per unit"][1]) == pytest.approx(expected, rel=1e-3)
    run.save(tmp_path / "run.parquet")
    assert heading in text_of(heldout.score(tmp_path / "run.parquet", level=0.5), "linear")
