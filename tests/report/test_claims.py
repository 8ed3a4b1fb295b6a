import csv
import re
from io import StringIO

import numpy as np
import polars as pl
import pytest
from reading import severities, verdict_of
from sklearn.metrics import roc_auc_score

import heldout
from heldout.records.results import Difference
from heldout.report.formats import html
from heldout.report.formats.exports import FORMATS
from heldout.report.prose import wording

QUICK = {"folds": 5, "repeats": 1, "jobs": 1}


def table(signal, rows=300, share=0.3):
    rng = np.random.default_rng(1)
    y = (rng.random(rows) < share) * 1
    return pl.DataFrame({name: rng.normal(signal * y) for name in "abc"}).with_columns(y=y)


@pytest.fixture(scope="module")
def two_tests():
    rng = np.random.default_rng(0)
    ill = np.repeat([1, 0], [1000, 450])
    rates = {"keen": (0.95, 0.58), "strict": (0.8, 0.26)}
    tests = {name: (rng.random(1450) < np.where(ill, *rate)) * 1 for name, rate in rates.items()}
    return {"truth": ill, "predicted": tests}


def test_a_trade_off_is_named(two_tests):
    text = verdict_of(heldout.score(**two_tests))
    assert "keen is better in sensitivity by 0.1" in text
    assert "strict is better in specificity by 0.3" in text
    assert "told apart" not in text


@pytest.mark.parametrize("form", [".md", ".tex", ".html", "terminal", "notebook"])
def test_every_named_metric_has_its_differences(two_tests, form):
    run = heldout.score(**two_tests, metrics=["accuracy", "npv", "specificity"])
    shown = {"terminal": run.summary, "notebook": run._repr_html_}
    text = shown[form]() if form in shown else FORMATS[form](run.results)
    assert all(f"Differences in {name}" in text for name in ("accuracy", "NPV", "specificity"))


def test_the_csv_has_the_named_differences(two_tests):
    run = heldout.score(**two_tests, metrics=["sensitivity", "specificity"])
    rows = [row for row in csv.DictReader(StringIO(FORMATS[".csv"](run.results))) if row["versus"]]
    assert [(row["model"], row["verdict"]) for row in rows] == [
        ("keen - strict", "better"),
        ("keen - strict", "worse"),
    ]
    assert float(rows[1]["low"]) == run.difference("specificity", "keen", "strict").low


@pytest.mark.parametrize(
    "options",
    [
        {"metrics": "sensitivity"},
        {"metrics": "specificity"},
        {"metrics": "f1"},
        {"metrics": "accuracy", "threshold": 0.2},
        {"metrics": "accuracy", "prevalence": 0.9},
    ],
)
def test_noise_is_neither_better_nor_worse_than_the_baseline(options):
    run = heldout.compare(table(0), "y", "cart(ccp_alpha=0)", **options, **QUICK)
    assert {each.verdict for each in run.results.differences} == {"undecided"}
    assert run.results.verdict.winner is None
    assert verdict_of(run).startswith("No model is shown to beat the baseline")


def test_a_classic_gap_to_the_baseline_keeps_its_figures_but_claims_nothing():
    run = heldout.compare(
        table(0), "y", "cart(ccp_alpha=0)", metrics="f1", interval="classic", **QUICK
    )
    gap = run.difference("f1", "cart(ccp_alpha=0)", "baseline")
    assert gap.low > 0
    assert gap.verdict == "undecided"
    assert wording.outcome(gap, 0.95) == "no claim"
    assert run.results.verdict.winner is None


def test_noise_does_not_beat_the_baseline_in_an_average_over_classes():
    data = table(0, 600).with_columns(y=pl.int_range(600).shuffle(0) % 3)
    metrics = ["f1_macro", "sensitivity_macro"]
    run = heldout.compare(data, "y", "knn", task="classification", metrics=metrics, **QUICK)
    assert run.difference("f1_macro", "knn", "baseline").verdict == "undecided"
    assert run.difference("sensitivity_macro", "knn", "baseline").p > 0


def test_skill_still_wins_in_a_metric_of_one_class():
    run = heldout.compare(table(1.5), "y", "logistic", metrics="specificity", **QUICK)
    assert run.results.verdict.winner == "logistic"
    assert "It beats the baseline in balanced accuracy" in verdict_of(run)


def test_a_users_own_baseline_is_a_model_like_any_other(two_tests):
    renamed = dict(zip(("new", "baseline"), two_tests["predicted"].values(), strict=True))
    run = heldout.score(truth=two_tests["truth"], predicted=renamed, metrics="sensitivity")
    assert run.results.verdict.beats == ("baseline",)


@pytest.mark.parametrize(
    ("signal", "learner", "estimator", "doubted"),
    [
        (0, "knn(n_neighbors=1)", "632", True),
        (0, "knn(n_neighbors=1)", "optimism", True),
        (0, "knn(n_neighbors=1)", "632plus", False),
        (0, "logistic", "optimism", False),
        (1, "logistic", "632", False),
    ],
)
def test_a_memorising_learner_puts_its_estimator_in_doubt(signal, learner, estimator, doubted):
    options = {"scheme": "bootstrap", "repeats": 10, "estimator": estimator, "metrics": "auc"}
    run = heldout.compare(table(signal), "y", learner, jobs=1, **options)
    assert (severities(run).get("memorising_learner") == "doubt") == doubted


def test_an_out_of_bag_curve_carries_its_own_area():
    run = heldout.compare(table(0.7), "y", "cart", scheme="bootstrap", repeats=5, jobs=1)
    roc = next(c for c in run.to_dict()["curves"] if (c["model"], c["kind"]) == ("cart", "roc"))
    area = np.diff(roc["x"]) @ np.convolve(roc["y"], [0.5, 0.5], "valid")
    page = html.page(run._charted)
    legend = re.search(r"cart \(out-of-bag AUC ([\d.]+)\)", page)
    assert float(legend[1]) == pytest.approx(area, abs=1e-3)
    assert abs(run.estimate("auc", "cart").value - area) > 0.01
    assert "stretched to hold the out-of-bag interval" in page
    assert "Confusion matrix (out-of-bag)" in run.summary()


@pytest.mark.parametrize("metric", ["auc", "accuracy", "brier"])
def test_a_backward_score_is_found_whatever_the_metric(two_models, metric):
    truth, backward = two_models["truth"], 1 - two_models["scores"]["strong"]
    run = heldout.score(truth=truth, scores=backward, metrics=metric)
    (message,) = (each.message for each in run.findings if each.code == "auc_below_chance")
    assert f"{roc_auc_score(truth == 'yes', backward):.2f}" in message


@pytest.mark.parametrize(
    ("options", "warned"),
    [
        ({}, True),
        ({"metrics": "auc"}, False),
        ({"threshold": 0.1}, False),
        ({"threshold": "youden"}, False),
        ({"prevalence": 0.02}, True),
    ],
)
def test_the_accuracy_warning_needs_accuracy_at_an_unchosen_threshold(options, warned):
    data = table(1, share=0.1)
    run = heldout.score(truth=data["y"], scores=1 / (1 + np.exp(4 - data["a"])), **options)
    assert ("no_better_than_guessing" in severities(run)) == warned


def test_a_worse_model_takes_no_digits_from_a_better_one():
    rng = np.random.default_rng(0)
    price = rng.normal(3e6, 1e6, 100)
    errors = {"good": rng.normal(0, 5.5e5, 100), "bad": rng.normal(0, 9e6, 100)}
    predicted = {name: price + error for name, error in errors.items()}
    run = heldout.score(truth=price, predicted=predicted)
    assert run.summary().count(f"{round(run.estimate('rmse', 'good').value, -4):,.0f} (") >= 2


@pytest.mark.parametrize("scale", [lambda x: x, lambda x: 1 - 1e-8 / np.exp(x), lambda x: 1e9 + x])
def test_a_printed_threshold_gives_the_counts_printed_with_it(scale):
    data = table(1)
    options = {"truth": data["y"], "scores": scale(data["a"].to_numpy())}
    text = " ".join(heldout.score(**options, threshold="youden").summary().split())
    (cut,) = set(re.findall(r"(?:at least|youden picks) (\d\S*?),? ", text))
    (tn, fp), (fn, tp) = heldout.score(**options, threshold=cut).results.confusion[0].counts
    assert f"TP {tp:.0f}, FP {fp:.0f}, FN {fn:.0f} and TN {tn:.0f}" in text
    assert tp / (tp + fn) - fp / (fp + tn) > 0.3


def test_a_pairs_words_square_with_its_interval():
    adjusted_away = Difference("a", "b", "auc", 0.02, 0.001, 0.04, 0.04, 0.12)
    assert wording.outcome(adjusted_away, 0.95) == "not clear by adjusted p"
    assert wording.outcome(Difference("a", "b", "auc", 0.02), 0.95) == "not tested"


def test_an_auc_whose_interval_holds_chance_gets_no_grade():
    run = heldout.score(truth=[0, 0, 0, 1, 1, 1], scores=[1, 2, 4, 3, 5, 6])
    assert run.estimate("auc").low < 0.5 < 0.8 < run.estimate("auc").value
    assert "very good" not in verdict_of(run)
