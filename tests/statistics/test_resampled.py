"""Estimates and tests under resampling, against answers worked out from the stored predictions."""

import numpy as np
import pytest
from reference import HEART
from scipy import stats
from sklearn import metrics as sk

import heldout

LEARNERS = ["logistic", "knn(n_neighbors=1)"]


def compare(**options):
    return heldout.compare(HEART, target="disease", learners=LEARNERS, **options)


def by_split(run, entries, model="logistic"):
    """Each split's truth, probabilities and numbers of copies."""
    row = np.arange(run.results.n) if entries.row is None else entries.row
    split = np.zeros(len(row)) if entries.split is None else entries.split
    copies = np.ones(len(row)) if entries.copies is None else entries.copies
    truth = run.predictions.rows.truth[row] == run.predictions.target.positive
    scores = entries.outputs[model].scores
    return [(truth[split == s], scores[split == s], copies[split == s]) for s in np.unique(split)]


def fold_aucs(run, model="logistic"):
    return np.array(
        [sk.roc_auc_score(y, p) for y, p, _ in by_split(run, run.predictions.test, model)]
    )


def test_auc_is_averaged_over_folds_and_f1_pooled_within_repeats():
    run = compare(folds=5, repeats=3)
    folds = by_split(run, run.predictions.test)
    repeats = [np.concatenate([np.array(fold) for fold in folds[r : r + 5]], 1) for r in (0, 5, 10)]
    f1 = np.mean([sk.f1_score(y, p >= 0.5) for y, p, _ in repeats])
    assert run.estimate("auc", "logistic").value == pytest.approx(fold_aucs(run).mean())
    assert run.estimate("f1", "logistic").value == pytest.approx(f1)


def test_the_drawn_roc_curve_encloses_the_reported_auc():
    run = compare(folds=5, repeats=2)
    for curve in run.to_dict()["curves"]:
        if curve["kind"] == "roc":
            area = np.trapezoid(curve["y"], curve["x"])
            assert area == pytest.approx(run.estimate("auc", curve["model"]).value)


def test_classic_is_nadeau_and_bengio():
    run = compare(folds=5, repeats=3, interval="classic")
    scores = fold_aucs(run)
    gaps = scores - fold_aucs(run, LEARNERS[1])
    factor = np.sqrt(1 / 15 + 1 / 4)
    reach = stats.t.ppf(0.975, 14) * scores.std(ddof=1) * factor
    assert run.estimate("auc", "logistic").low == pytest.approx(scores.mean() - reach)
    t = gaps.mean() / (gaps.std(ddof=1) * factor)
    assert run.difference("auc", *LEARNERS).p == pytest.approx(2 * stats.t.sf(t, 14))


def test_repeats_do_not_shrink_the_interval_below_one_test_set():
    estimate = compare(repeats=10, metrics="accuracy").estimate("accuracy", "logistic")
    plain = stats.binomtest(round(estimate.value * 303), 303).proportion_ci(method="wilson")
    assert estimate.high - estimate.low > 1.1 * (plain.high - plain.low)


@pytest.mark.parametrize("model", LEARNERS)
def test_bootstrap_estimators_follow_their_papers(model):
    runs = {
        name: compare(scheme="bootstrap", repeats=12, estimator=name)
        for name in ("oob", "632", "632plus", "optimism")
    }
    run = runs["optimism"]
    stored = run.predictions
    ((y, p, _),) = by_split(run, stored.apparent, model)
    apparent = np.mean(y != (p >= 0.5))
    out = [y_ != (p_ >= 0.5) for y_, p_, _ in by_split(run, stored.test, model)]
    inside = [(y_ != (p_ >= 0.5), n) for y_, p_, n in by_split(run, stored.in_bag, model)]
    oob = np.mean([wrong.mean() for wrong in out])
    chance = np.mean(y[:, None] != (p >= 0.5))
    overfit = (oob - apparent) / (chance - apparent)
    weight = 0.632 / (1 - 0.368 * overfit)
    optimism = np.mean(
        [
            (wrong_out.sum() + wrong_in.sum()) / 303 - np.average(wrong_in, weights=copies)
            for wrong_out, (wrong_in, copies) in zip(out, inside, strict=True)
        ]
    )
    expected = {
        "oob": oob,
        "632": 0.632 * oob + 0.368 * apparent,
        "632plus": weight * oob + (1 - weight) * apparent,
        "optimism": apparent + optimism,
    }
    found = {name: each.estimate("error_rate", model).value for name, each in runs.items()}
    assert found == pytest.approx(expected)


def test_only_the_chosen_model_sees_the_test_rows():
    run = compare(scheme="train-validate-test")
    stored = run.predictions
    validated = {m: sk.roc_auc_score(*by_split(run, stored.validation, m)[0][:2]) for m in LEARNERS}
    chosen = max(validated, key=validated.get)
    assert {each.model for each in run.results.estimates} == {chosen}
    assert run.estimate("auc", chosen).value == pytest.approx(fold_aucs(run, chosen)[0])


def test_leave_one_out_does_not_handicap_the_baseline():
    random = np.random.default_rng(1)
    run = heldout.compare(random.normal(size=(60, 2)), np.arange(60) % 2, "logistic", scheme="loo")
    assert run.estimate("accuracy", "baseline").value == 0.5
    assert run.difference("accuracy", "logistic", "baseline").verdict == "undecided"


def test_a_memoriser_on_noise_is_called_out():
    random = np.random.default_rng(2)
    run = heldout.compare(
        random.normal(size=(150, 3)), random.random(150) < 0.4, LEARNERS, repeats=2
    )
    codes = [finding.code for finding in run.findings]
    assert codes.count("overfitting") == 1
    assert "no_better_than_guessing" in codes


@pytest.mark.parametrize(
    "options", [{"group": np.arange(200) // 20}, {"folds": 100}, {"stratify": False}]
)
def test_folds_that_cannot_be_balanced_do_not_handicap_the_baseline(options):
    noise, y = np.random.default_rng(0).normal(size=(200, 3)), np.arange(200) // 20 % 5
    run = heldout.compare(noise, y, "knn", metrics="accuracy", repeats=1, **options)
    assert run.estimate("accuracy", "baseline").value == pytest.approx(0.2)
    assert run.difference("accuracy", "knn", "baseline").verdict != "better"


def test_the_gate_judges_only_segments_and_rows_that_were_tested():
    random = np.random.default_rng(0)

    def site(name, rows):
        y = np.arange(rows) % 2
        return {"x": 3 * y + random.normal(size=rows), "y": y, "site": [name] * rows}

    run = heldout.compare(site("A", 200), "y", "logistic", test=site("B", 60), by="site")
    assert (run.results.tested_rows, run.results.segments) == (60, {"B": 60})
    assert len(run.require("auc >= 0.5")) == 2
