import re
from dataclasses import replace

import numpy as np
import pytest
from reading import words
from reference import HEART
from rich.cells import cell_len
from rich.console import Console

import heldout
from heldout.report import digits
from heldout.report.formats import terminal


def test_every_view_fits_eighty_columns(any_run):
    assert max(map(cell_len, any_run.summary(show_models=True).splitlines())) <= 80


@pytest.mark.parametrize("width", [40, 60, 80, 140])
def test_long_names_fold_and_no_number_is_cut(two_models, width):
    names = ["lightgbm:LGBMClassifier(n_estimators=500, learning_rate=0.01)" * 2, "模型" * 30]
    metrics = ["auc", "f1", "mcc", "kappa", "npv", "brier", "dor"]
    scores = dict(zip(names, two_models["scores"].values(), strict=True))
    results = heldout.score(truth=two_models["truth"], scores=scores, metrics=metrics).results
    console = Console(width=width, color_system=None)
    with console.capture() as captured:
        console.print(terminal.render(results))
    assert max(map(cell_len, captured.get().splitlines())) <= width
    assert {estimate.metric for estimate in results.estimates} == set(metrics)
    for estimate in results.estimates:
        assert digits.with_interval(estimate) in captured.get()


def test_the_first_screen_of_a_comparison(compared):
    text = words(compared.summary())
    assert text.startswith("heart.csv · 303 rows · disease: yes (positive, 46%) against no")
    for part in ("5-fold", "AUC (95% CI)", "(optimistic)", "leaves", "logistic ranks first"):
        assert part in text
    assert "very good discrimination" in text


def test_models_are_shown_only_on_request(compared):
    line = words(compared.results.models[0].text.splitlines()[1])
    assert line in words(compared.summary(show_models=True))
    assert line not in words(compared.summary())


def test_counts_get_the_whole_worksheet(counts):
    text = counts.summary()
    for row in (r"731 +78 +809", r"270 +1,500 +1,770", r"1,001 +1,578 +2,579", r" 5\.9 +\("):
        assert re.search(row, text)
    assert "no-information rate of 0.686" in words(text)
    assert "finds 90% of the positives and clears 85% of the negatives" in text


def test_the_level_is_the_one_asked_for(two_models):
    text = heldout.score(**two_models, level=0.975).summary()
    assert "97.5% CI" in text
    assert "95%" not in text


def test_an_undefined_value_has_its_reason():
    run = heldout.counts(tp=0, fp=0, fn=5, tn=9)
    assert "Undefined: no row is predicted positive" in words(run.summary())


def test_an_approximate_interval_is_marked_beside_the_number(binary):
    doubtful = tuple(
        replace(e, approximate=True, note="It may be too narrow.")
        if (e.model, e.metric) == ("coarse", "auc")
        else e
        for e in binary.results.estimates
    )
    text = terminal.plain_text(replace(binary.results, estimates=doubtful))
    assert re.search(r"coarse +\S+ \(\S+\) \[1\]", text)
    assert "[1] It may be too narrow." in text


def test_a_failed_learner_is_reported_once_and_not_ranked():
    run = heldout.compare(HEART, "disease", {"broken": "knn(n_neighbors=999)"}, repeats=1)
    text = " ".join(run.summary().split())
    assert "broken failed and is not ranked" in text
    assert text.count("n_neighbors = 999") == 1
    assert run.results.verdict.ranking == ("baseline",)


def test_a_segment_where_the_winner_loses_is_pointed_out():
    rng = np.random.default_rng(0)
    truth, north = rng.random(3000) < 0.5, np.arange(3000) < 500
    scores = {
        "new": truth * np.where(north, 0, 3) + rng.normal(size=3000),
        "old": truth + rng.normal(size=3000),
    }
    by = np.where(north, "north", "south")
    text = words(heldout.score(truth=truth, scores=scores, by=by, require="auc(new)>0.7").summary())
    assert "Where segment is north, old beats new." in text
    assert "refuted auc(new)>0.7 where segment is north" in text
    assert "holds auc" not in text


def test_names_are_neither_markup_nor_escapes(awkward):
    text = awkward.summary()
    assert "[bold]$5 & $6[/]" in text
    assert "\x1b" not in text
    assert "\\x1b[31m" in text
