"""Past some sizes the tallies work in blocks, on threads and by hashing. The answers must hold."""

import numpy as np
import pytest
from scipy import stats
from sklearn import metrics

import heldout
from heldout.analysis.curves.tracing import binned
from heldout.tallies.pools import Pools
from heldout.tallies.sample import Sample

ROWS = 140_001
SHAPES = {
    "continuous": lambda scores: scores,
    "tied, with both zeros": lambda scores: scores.round(1),
    "tied in single precision": lambda scores: scores.round(2).astype(np.float32),
    "too many ties to count": lambda scores: scores.round(4),
    "tied in one half only": lambda scores: np.append(scores[:80_000].round(), scores[80_000:]),
    "constant": lambda scores: 0 * scores,
}


def made(shape, prevalence=0.3):
    random = np.random.default_rng(0)
    truth = random.random(ROWS) < prevalence
    return truth, *(SHAPES[shape](truth + random.normal(size=ROWS)) for _ in range(2))


@pytest.mark.parametrize("prevalence", [0.5, 0.002])
@pytest.mark.parametrize("shape", SHAPES)
def test_rankings_agree_with_scikit_learn(shape, prevalence):
    truth, scores, other = made(shape, prevalence)
    weight = 1 + np.abs(other, dtype=np.float64)
    assert heldout.metrics.auc(truth, scores) == pytest.approx(metrics.roc_auc_score(truth, scores))
    assert heldout.metrics.average_precision(truth, scores, weight=weight) == pytest.approx(
        metrics.average_precision_score(truth, scores, sample_weight=weight)
    )


@pytest.mark.parametrize("shape", ["continuous", "tied, with both zeros"])
def test_paired_interval_agrees_with_placements_from_midranks(shape):
    truth, *scores = made(shape)
    variance = 0
    for members in (truth, ~truth):
        one, other = (stats.rankdata(s)[members] - stats.rankdata(s[members]) for s in scores)
        variance += np.var((one - other) / (~members).sum(), ddof=1) / members.sum()
    run = heldout.score(truth, dict(zip("ab", scores, strict=True)), interval="classic")
    gap = run.difference("auc", "a", "b")
    assert gap.high - gap.value == pytest.approx(stats.norm.ppf(0.975) * np.sqrt(variance))


@pytest.mark.parametrize("edges", [0, 1, 7, 8, 21])
def test_a_score_on_an_edge_falls_in_the_bin_above(edges):
    truth, scores, _ = made("tied, with both zeros")
    cuts = np.arange(edges) / 10
    sample = Sample(truth.view(np.int8), scores, 2, Pools.single(ROWS))
    expected = np.bincount(2 * np.digitize(scores, cuts) + truth, minlength=2 * edges + 2)
    assert binned(sample, cuts, None).ravel().tolist() == expected.tolist()


def test_a_fault_in_the_last_of_a_million_rows_is_found():
    truth = np.arange(1_100_000) % 2
    scores = truth / 2
    assert heldout.metrics.auc(truth, scores) == 1
    with pytest.raises(heldout.InputError, match=r"positions \[1100000\]"):
        heldout.metrics.auc(np.append(truth, 1), np.append(scores, np.nan))
    with pytest.raises(heldout.InputError, match="3 classes"):
        heldout.metrics.auc(np.append(truth, 256), np.append(scores, 0))


@pytest.mark.parametrize("labels", [["no", "yes", "maybe"], [3, 7, 5], [0, 1, -1], [1.0, 2.0, 0.0]])
def test_a_class_that_first_shows_late_is_counted(labels):
    codes = np.append(np.arange(300_000) % 2, [2, 2])
    truth, predicted = np.array(labels)[codes], np.array(labels)[np.minimum(codes, 1)]
    assert heldout.metrics.balanced_accuracy(truth, predicted) == pytest.approx(2 / 3)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("fault", ["nan", "inf", "-inf", "every bit set"])
def test_a_score_that_is_not_finite_is_found_however_the_rest_are_ranked(shape, fault):
    truth, scores, _ = made(shape)
    if fault == "every bit set":
        scores.view(f"i{scores.itemsize}")[7] = -1
    else:
        scores[7] = float(fault)
    for metric in (heldout.metrics.auc, heldout.metrics.average_precision):
        with pytest.raises(heldout.InputError, match=r"positions \[7\]"):
            metric(truth, scores)


@pytest.mark.parametrize(("segments", "decimals"), [(1, 9), (1, 1), (40, 9)])
def test_searching_few_levels_files_the_rows_as_sorting_does(monkeypatch, segments, decimals):
    random = np.random.default_rng(0)
    truth = random.random(30_000) < 0.03
    scores = {name: (truth + random.normal(size=30_000)).round(decimals) for name in "ab"}
    options = {"metrics": "auc", "by": np.arange(30_000) % segments if segments > 1 else None}
    searched = heldout.score(truth, scores, **options).results.differences
    monkeypatch.setattr("heldout.tallies.levels.by_sorting._FEW_LEVELS", 0)
    assert searched == heldout.score(truth, scores, **options).results.differences


def test_many_classes_get_their_main_metrics_and_any_other_on_request():
    random = np.random.default_rng(0)
    truth = np.arange(1020) % 51
    predicted = np.where(random.random(1020) < 0.6, truth, random.integers(51, size=1020))
    run = heldout.score(truth=truth, predicted=predicted, task="classification")
    assert {"kappa", "f1", "f1_macro"} < set(run.results.metrics)
    assert "npv" not in run.results.metrics
    assert "many_classes" in {finding.code for finding in run.findings}
    assert run.estimate("npv", class_=3).value == pytest.approx(np.mean(truth[predicted != 3] != 3))
