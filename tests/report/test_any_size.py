"""Tables and figures with many classes, long names, rare events and large amounts."""

import re
from itertools import pairwise

import numpy as np
import polars as pl
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from reference import HEART, ROOT
from sklearn.metrics import confusion_matrix

import heldout
from heldout.analysis import with_charts
from heldout.learners.describe.typesetting import aligned
from heldout.report.formats import html, inline, latex, slider
from heldout.report.grids import confusions, outline
from heldout.report.prose import wording
from heldout.report.text import folded


def overprint(ax):
    renderer = FigureCanvasAgg(ax.figure).get_renderer()
    return any(
        first.get_window_extent(renderer).overlaps(second.get_window_extent(renderer))
        for labels in (ax.get_xticklabels(), ax.get_yticklabels())
        for first, second in pairwise(labels)
    )


def test_the_most_confused_pairs_are_listed(many_classes):
    run, truth, predicted = many_classes(45)
    counts = confusion_matrix(truth, predicted, labels=run.results.classes)
    worst = run.results.classes[-1], run.results.classes[2]
    rows = confusions.most_confused(run.results, run.results.confusion[0]).rows
    assert (rows[0][0].text, rows[0][1].text) == worst
    wrong = np.sort(counts[~np.eye(45, dtype=bool)])[::-1]
    assert [int(row[2].text) for row in rows] == wrong[:10].tolist()
    assert "Most confused pairs" in run.summary()


@pytest.mark.parametrize("classes", [8, 19, 45])
def test_the_matrix_names_its_classes_legibly(many_classes, classes):
    run, truth, _ = many_classes(classes)
    ax = inline.picture(run.results, "confusion", run.models).ax
    assert len(ax.get_yticklabels()) == min(classes, 20)
    assert not overprint(ax)
    matrix = confusions.matrix(run.results, run.results.confusion[0], 20)
    assert matrix.counts.sum() == len(truth)
    assert {run.results.classes[-1], run.results.classes[2]} <= set(matrix.classes)


def test_the_slider_steps_through_a_rare_class_with_few_digits():
    rng = np.random.default_rng(0)
    truth = np.arange(20_000) < 60
    risk = 1 / (1 + np.exp(7 - 2 * truth - rng.normal(size=len(truth))))
    risk[:2] = 0.075, 0.07500000000000001
    run = heldout.score(truth=truth, scores=risk, metrics="auc", threshold="youden")
    (points,) = with_charts(run.results, run.predictions).operating_points
    assert np.abs(np.diff(points.tp)).max() <= 2
    assert list(points.tp) == [(risk[truth] >= cut).sum() for cut in points.threshold]
    assert all(float(f"{cut:.8g}") == cut for cut in points.threshold)


def test_long_names_do_not_overlap(two_models):
    scores = two_models["scores"]["strong"]
    names = {
        f"{'lightgbm:LGBMClassifier(n_estimators=500) ' * 3}{n}": scores**n for n in range(1, 7)
    }
    run = heldout.score(truth=two_models["truth"], scores=names, metrics="brier")
    for kind in ("estimates", "differences", "ranks"):
        assert not overprint(inline.picture(run.results, kind, run.models).ax)


def test_large_amounts_read_alone():
    price = np.linspace(0, 3e6, 50)
    run = heldout.score(truth=price, predicted=0.9 * price, metrics="rmse")
    ax = run.plot("predicted", Figure().add_subplot())
    assert {"0", "1M", "2M"} <= {label.get_text() for label in ax.get_xticklabels()}
    assert ax.xaxis.get_major_formatter().get_offset() == ""


def test_a_pattern_of_columns_is_not_read_out(multiclass):
    assert multiclass.to_dict()["verdict"]["text"].startswith("The model has accuracy")


def test_a_tree_is_headed_by_its_own_size(compared):
    card = next(card for card in compared.results.models if card.model == "cart")
    leaves = card.text.count(" rows)")
    assert leaves != round(card.size)
    assert wording.shown_size(card).startswith(
        f"{leaves} leaves; {card.size:.0f} leaves on average"
    )


def test_tiles_say_that_they_are_of_the_test_rows():
    options = {"scheme": "train-validate-test", "metrics": "auc", "jobs": 1}
    run = heldout.compare(HEART, "disease", "logistic", **options)
    assert '<p class="whose">logistic on the test rows</p>' in html.page(run.results)


def test_a_wide_table_of_coefficients_comes_in_aligned_blocks():
    rows = [[name, *(f"{name}-{n:08}" for n in range(19))] for name in ("age", "sex")]
    lines = aligned(rows)
    assert max(map(len, lines)) <= 80
    for name, *cells in rows:
        assert [c for line in lines if line.startswith(name) for c in line.split()[1:]] == cells


def test_long_class_names_fold_above_their_coefficients():
    names = [f"Department of rather long affairs {n}" for n in range(4)]
    lines = aligned([["", *names], ["age", *"1234"]], headed=True)
    assert [line.split() for line in lines[-2:]] == [
        [word for n in "0123" for word in ("affairs", n)],
        ["age", *"1234"],
    ]


def test_hazard_ratios_fit_a_terminal():
    table = pl.read_csv(ROOT / "examples/relapse.csv").select(
        "months", "relapse", first_stage="tumour of stage " + pl.col("stage")
    )
    options = {"follow_up": "months", "horizon": 24, "folds": 2, "repeats": 1, "jobs": 1}
    text = heldout.compare(table, "relapse", "cox", **options).results.models[0].text
    assert max(map(len, text.splitlines())) <= 80
    assert text.count("= tumour of stage III") == 1
    assert "Reference levels: first_stage = tumour of stage I." in text


@pytest.mark.parametrize(
    ("name", "lines"),
    [
        ("mean_absolute_scaled_error", ["mean_absolute_", "scaled_error"]),
        ("HistGradientBoostingRegressor", ["HistGradient", "Boosting", "Regressor"]),
        ("a mean_gap of 0.25", ["a mean_gap of", "0.25"]),
    ],
)
def test_a_long_name_breaks_between_its_words(name, lines):
    assert folded(name, 16) == lines


def test_a_nearly_perfect_rate_does_not_read_as_perfect():
    truth = np.arange(5000) < 10
    run = heldout.score(truth=truth, scores=truth * (np.arange(5000) > 0) * 0.9, metrics="auc")
    results = with_charts(run.results, run.predictions)
    (track,) = slider.slider(results, run.models, lambda x, y: (x, y)).models
    assert track["text"]["npv"][track["start"]] == f"{4990 / 4991:.4f}"


def test_a_screen_has_the_worst_of_many_classes(many_classes):
    run, _, _ = many_classes(45)
    table = run.summary().split("Each class against the rest, worst first")[1]
    shown = re.findall(r"affairs (\d\d)", table)
    assert (shown[0], len(shown)) == ("44", 20)


def test_a_report_of_many_models_names_them_all_and_draws_the_leaders(two_models):
    risk, rng = two_models["scores"]["strong"], np.random.default_rng(0)
    scores = {f"m{n:02}": risk + rng.normal(0, n / 30, len(risk)) for n in range(60)}
    run = heldout.score(truth=two_models["truth"], scores=scores, metrics="auc")
    page = html.page(with_charts(run.results, run.predictions))
    assert all(f"<bdi>{name}</bdi>" in page for name in scores)
    assert "ROC curve (first 10 of 60 models)" in page
    assert page.count("<option>") == 10
    assert page.split("pair by pair")[1].split("</table>")[0].count("<tr>") == 60
    beaten = len(run.results.verdict.beats)
    assert f"and {beaten - 5} more." in " ".join(run.summary().split())


def test_no_heading_stands_over_nothing():
    run = heldout.compare(HEART, "disease", "sklearn.svm:SVC", folds=2, repeats=1, jobs=1)
    assert "Probabilities" not in run.summary()


def test_the_scores_of_a_rare_outcome_spread_over_the_bins():
    rng = np.random.default_rng(0)
    risk = 1 / (1 + np.exp(7 - 1.5 * rng.normal(size=20_000)))
    run = heldout.score(truth=rng.random(len(risk)) < risk, scores=risk, metrics="auc")
    ax = run.plot("scores", Figure().add_subplot())
    bins = [curve["y"] for curve in run.to_dict()["curves"] if curve["kind"] == "scores"]
    assert ax.get_xscale() == "log"
    assert np.sum(bins, axis=1) == pytest.approx([1, 1], abs=1e-4)
    assert np.max(bins) < 0.3


def test_segments_differ_from_the_least_to_the_most_of_those_large_enough():
    error = {"a": 2000, "b": 45_100, "tiny": 900_000}
    city = np.repeat(list(error), [200, 200, 4])
    price = np.linspace(1e5, 9e5, len(city))
    miss = np.array([error[name] for name in city]) * np.resize([0.5, -1.5], len(city))
    run = heldout.score(truth=price, predicted=price + miss, by=city, metrics="mae")
    (found,) = (each.message for each in run.findings if each.code == "segments_differ")
    assert "from 2,000 where segment is a to 45,100 where segment is b" in found


def test_latex_places_its_floats_before_too_many_wait():
    row = np.arange(700 * 30)
    run = heldout.score(truth=np.sin(row), predicted=np.cos(row), by=row // 30, metrics="mae")
    runs = [
        part.count(r"\begin{table}") for part in latex.document(run.results).split(r"\clearpage")
    ]
    assert sum(runs) > 18 >= max(runs)


def test_a_table_of_many_segments_and_yet_more_models_has_ten_columns_and_few_notes():
    random = np.random.default_rng(0)
    site = np.arange(13 * 60) % 13
    truth = (random.random(len(site)) < 0.5) & (site > 0)
    scores = {f"m{at}": truth + random.normal(size=len(site)) for at in range(15)}
    run = heldout.score(truth, scores, by=site, metrics="auc")
    table, pooled = outline.segments(run.results)
    assert (len(table.rows), len(table.head)) == (12, 1 + 10)
    assert pooled.notes == [
        "The AUC is pooled over the 12 of 13 segments in which it can be estimated."
    ]
