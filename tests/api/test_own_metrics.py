"""Users' own metrics are served as the built-in ones are."""

import pickle

import numpy as np
import pytest
from reading import width
from scipy import special
from sklearn import metrics as sk

import heldout
from heldout import InputError

ROWS = 240
RANDOM = np.random.default_rng(0)
CODE = (RANDOM.random(ROWS) < 0.35).astype(int)
SCORES = {
    m: special.expit(gap * (CODE - 0.6) + RANDOM.normal(size=ROWS))
    for m, gap in zip("ab", (3, 1), strict=True)
}
NUMBERS = RANDOM.normal(size=ROWS)
GUESSES = {
    m: NUMBERS + size * RANDOM.normal(size=ROWS) for m, size in zip("ab", (1, 2), strict=True)
}
EXTRAS = {
    "plain": {},
    "groups": {"group": np.arange(ROWS) // 4},
    "weights": {"weight": RANDOM.lognormal(0, 0.5, ROWS)},
    "counts": {"count": RANDOM.integers(1, 9, ROWS)},
}


def hits(truth, prediction, sample_weight=None):
    return np.average(truth == prediction, weights=sample_weight)


def miss(truth, prediction, sample_weight=None):
    return np.average(np.abs(truth - prediction), weights=sample_weight)


def median_error(truth, prediction):
    return np.median(np.abs(truth - prediction))


@pytest.mark.parametrize("extra", EXTRAS)
@pytest.mark.parametrize(
    ("own", "built_in", "truth", "scores"),
    [(hits, "accuracy", CODE, SCORES), (miss, "mae", NUMBERS, GUESSES)],
)
def test_a_function_gets_what_its_built_in_twin_gets(own, built_in, truth, scores, extra):
    run = heldout.score(truth=truth, scores=scores, metrics=[own, built_in], **EXTRAS[extra])
    for ask in (lambda m: run.estimate(m, "b"), lambda m: run.difference(m, "a", "b")):
        ours, theirs = ask(own), ask(built_in)
        assert ours.value == pytest.approx(theirs.value)
        assert width(ours) == pytest.approx(width(theirs), rel=0.25)
    assert run.difference(own, "a", "b").verdict == "better"


def test_a_total_varies_as_the_mean_times_the_rows():
    def total(truth, prediction):
        return np.abs(truth - prediction).sum()

    run = heldout.score(NUMBERS, GUESSES["a"], metrics=[total, miss])
    assert width(run.estimate(total)) == pytest.approx(ROWS * width(run.estimate(miss)), rel=0.05)


def test_the_interval_of_a_median_holds():
    held, widths = [], []
    for seed in range(60):
        truth, error = np.random.default_rng(seed).normal(size=(2, 60))
        found = heldout.score(truth, truth + error, metrics=median_error).estimate("median_error")
        held.append(found.low <= special.ndtri(0.75) <= found.high)
        widths.append(width(found))
    assert np.mean(held) >= 0.9
    assert np.median(widths) < 1.5 * 2 * 1.96 * 0.787 / np.sqrt(60)  # the asymptotic width


@pytest.mark.parametrize("labels", [("well", "ill"), ("0", "1"), (7, 3), (False, True)])
def test_the_function_sees_the_users_labels(labels):
    seen = set()

    def found(truth, prediction):
        seen.update(map(repr, [*truth.tolist(), *prediction.tolist()]))
        return np.mean(prediction[truth == labels[1]] == labels[1])

    truth = np.array(labels)[CODE]
    run = heldout.score(truth, SCORES["a"], positive=labels[1], metrics=[found, "sensitivity"])
    assert seen == set(map(repr, labels))
    assert run.estimate("found").value == pytest.approx(run.estimate("sensitivity").value)


def test_scorers_are_not_inverted_when_the_positive_class_sorts_first():
    twins = {"roc_auc": "auc", "neg_brier_score": "brier", "f1_score": "f1"}
    metrics = ["roc_auc", "neg_brier_score", sk.make_scorer(sk.f1_score), *twins.values()]
    truth = np.array(["well", "ill"])[CODE[:60]]
    run = heldout.score(truth, SCORES["b"][:60], positive="ill", metrics=metrics)
    for scorer, twin in twins.items():
        sign = -1 if scorer.startswith("neg_") else 1
        assert run.estimate(scorer).value == pytest.approx(sign * run.estimate(twin).value)
        assert run.results.metrics[scorer].direction == "higher"


def test_a_scorer_gets_the_columns_of_many_classes_in_its_own_order():
    classes, code = ["c", "a", "b"], np.arange(15) % 3
    scores = np.random.default_rng(0).dirichlet(np.ones(3), 15)
    run = heldout.score(np.array(classes)[code], scores, classes=classes, metrics="neg_log_loss")
    assert run.estimate("neg_log_loss").value == pytest.approx(
        np.log(scores[range(15), code]).mean()
    )


@pytest.mark.parametrize("scheme", ["cv", "holdout", "bootstrap", "loo"])
def test_every_scheme_serves_it(scheme):
    def wrong(truth, prediction):
        return np.mean(truth != prediction)

    data, repeats = {"x": SCORES["a"][:60], "y": CODE[:60]}, {"cv": 2, "bootstrap": 10}.get(scheme)
    run = heldout.compare(
        data, "y", "logistic", scheme=scheme, repeats=repeats, jobs=1, metrics=[wrong, "error_rate"]
    )
    ours, theirs = run.estimate("wrong"), run.estimate("error_rate")
    assert ours.value == pytest.approx(theirs.value, abs=0.005 * (scheme == "bootstrap") + 1e-9)
    assert ours.low < theirs.value < ours.high
    assert width(ours) == pytest.approx(width(theirs), rel=0.35)


def test_segments_and_gates():
    run = heldout.score(truth=NUMBERS, scores=GUESSES, by=CODE, metrics=median_error)
    part = median_error(NUMBERS[CODE == 1], GUESSES["a"][CODE == 1])
    assert run.estimate("median_error", "a", segment=1).value == pytest.approx(part)
    assert len(run.require("median_error(a) <= 1.5")) == 3
    with pytest.raises(heldout.RequirementError, match="refuted"):
        run.require("median_error(a) - median_error(b) >= 0")


@pytest.mark.parametrize(
    ("function", "options", "message"),
    [
        (lambda y, p: 1 / 0, {}, "lambda raised ZeroDivisionError"),
        (lambda y, p: np.nan, {}, "lambda returned NaN"),
        (lambda y, p: y - p, {}, "returned a ndarray"),
        (median_error, EXTRAS["weights"], "sample_weight=None"),
        (hits, {"prevalence": 0.1}, "--prevalence cannot restate"),
        ([lambda y, p: 1, lambda y, p: 2], {}, "Two metrics are named lambda"),
        ("roc_acu", {}, "There is no metric"),
    ],
)
def test_what_cannot_be_computed_is_explained(function, options, message):
    with pytest.raises(InputError, match=message):
        heldout.score(CODE, SCORES["a"], metrics=function, **options)


def test_a_saved_run_opens_without_the_code(tmp_path, monkeypatch):
    (tmp_path / "house_rules.py").write_text("def cost(y, p):\n    return 9.0 * (y != p).mean()\n")
    monkeypatch.chdir(tmp_path)
    run = heldout.score(CODE, SCORES["a"], metrics=["house_rules:cost", "auc"])
    assert run.estimate("cost").value == pytest.approx(9 * np.mean((SCORES["a"] >= 0.5) != CODE))
    assert pickle.loads(pickle.dumps(run)).estimate("cost") == run.estimate("cost")
    run.save("run.parquet")

    opened = heldout.score("run.parquet")
    assert list(opened.results.metrics) == ["auc"]
    assert any("--metric house_rules:cost" in finding.message for finding in opened.findings)
    again = heldout.score("run.parquet", metrics="house_rules:cost")
    assert again.estimate("cost") == run.estimate("cost")


def test_a_cost_rule_reports_its_cost():
    run = heldout.score(truth=CODE, scores=SCORES, threshold="cost:1,5", require="cost(a) <= 2")
    (_, fp), (fn, _) = next(t for t in run.results.confusion if t.model == "a").counts
    assert run.estimate("cost", "a").value == pytest.approx((fp + 5 * fn) / ROWS)
    assert "cost (FP 1, FN 5)" in run.summary()


@pytest.mark.parametrize(("positives", "shown"), [(11, False), (13, True)])
def test_rare_positives_put_average_precision_in_place_of_accuracy(positives, shown):
    from heldout.report.lookup import short_set

    run = heldout.score(truth=np.arange(ROWS) < positives, scores=SCORES)
    assert short_set(run.results, 2) == ["auc", "accuracy" if shown else "average_precision"]


def test_a_wrapper_of_scikit_learn_is_not_inverted():
    area = heldout.metric(lambda y, p: sk.roc_auc_score(y, p), "higher", "scores", name="area")
    truth = np.array(["well", "ill"])[CODE[:30]]
    run = heldout.score(truth, SCORES["a"][:30], positive="ill", metrics=area)
    assert run.estimate("area").value == pytest.approx(run.estimate("auc").value)
