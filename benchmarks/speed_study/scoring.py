"""Jobs on predictions that are already in memory. A peer is imported when it is first called."""

from functools import partial

import numpy as np
import polars as pl
from scipy.special import expit
from sklearn import metrics

import heldout
from speed_study.racing import race

# The share of positives, and the decimals that the scores keep.
SHAPES = {
    "continuous, balanced": (0.5, None),
    "continuous, 1% positive": (0.01, None),
    "tied, balanced": (0.5, 2),
    "tied, 1% positive": (0.01, 2),
}
LABEL_METRICS = {
    "accuracy": metrics.accuracy_score,
    "precision": metrics.precision_score,
    "recall": metrics.recall_score,
    "f1": metrics.f1_score,
    "kappa": metrics.cohen_kappa_score,
    "mcc": metrics.matthews_corrcoef,
}
SCORE_METRICS = {
    "auc": metrics.roc_auc_score,
    "average_precision": metrics.average_precision_score,
    "brier": metrics.brier_score_loss,
    "log_loss": metrics.log_loss,
}


def predictions(rows, prevalence=0.5, decimals=None, models=1):
    """The truth, and each model's probabilities. Rounded ones take at most 99 values."""
    random = np.random.default_rng(rows)
    truth = (random.random(rows) < prevalence).astype(np.int64)
    scores = [expit(1.2 * (truth - 0.5) + random.normal(size=rows)) for _ in range(models)]
    if decimals is not None:
        scores = [each.round(decimals).clip(0.01, 0.99) for each in scores]
    return truth, *scores


def _on_each_shape(job, rows, ours, peers, target, tolerance=1e-9, models=1):
    for case, shape in SHAPES.items():
        data = predictions(rows, *shape, models)
        bound = {name: partial(peer, *data) for name, peer in peers.items()}
        yield race(job, case, partial(ours, *data), bound, target, tolerance)


def _scors_auc(truth, scores):
    import scors

    return scors.roc_auc(truth.astype(np.uint8), scores)


def _rapidstats_auc(truth, scores):
    import rapidstats

    return rapidstats.metrics.roc_auc(truth, scores)


def _polars_ds_auc(truth, scores):
    import polars_ds

    frame = pl.DataFrame({"truth": truth, "scores": scores})
    return frame.select(polars_ds.query_roc_auc("truth", "scores")).item()


def _paired_aucs(truth, one, other):
    run = heldout.score(truth, {"one": one, "other": other}, metrics="auc", interval="classic")
    aucs = [run.estimate("auc", model) for model in ("one", "other")]
    bounds = [bound for auc in aucs for bound in (auc.low, auc.high)]
    return [*(auc.value for auc in aucs), *bounds, run.difference("auc", "one", "other").p]


def _mlstatkit_paired_aucs(truth, one, other):
    import MLstatkit

    _, p, one_bounds, other_bounds, *aucs, _ = MLstatkit.Delong_test(truth, one, other)
    return [*aucs, *one_bounds, *other_bounds, p]


def _bootstrap_auc(truth, scores):
    run = heldout.score(truth, scores, metrics="auc", interval="bootstrap", resamples=1000)
    auc = run.estimate("auc")
    return auc.low, auc.value, auc.high


def _rapidstats_bootstrap_auc(truth, scores):
    import rapidstats

    return rapidstats.Bootstrap(1000, seed=0).roc_auc(truth, scores)


def _every_metric(truth, scores):
    run = heldout.score(truth, scores)
    return [run.estimate(name).value for name in LABEL_METRICS | SCORE_METRICS]


def _ten_point_values(truth, scores):
    labels = (scores >= 0.5).astype(truth.dtype)
    of_labels = [metric(truth, labels) for metric in LABEL_METRICS.values()]
    return of_labels + [metric(truth, scores) for metric in SCORE_METRICS.values()]


_FAST_AUCS = {"scors": _scors_auc, "rapidstats": _rapidstats_auc, "polars-ds": _polars_ds_auc}
_auc = heldout.metrics.auc

JOBS = {
    "auc-10m": lambda: _on_each_shape("`metrics.auc`, 10M rows", 10**7, _auc, _FAST_AUCS, 5),
    "auc-100k": lambda: _on_each_shape("`metrics.auc`, 100k rows", 10**5, _auc, _FAST_AUCS, 2),
    "auc-1k": lambda: _on_each_shape("`metrics.auc`, 1,000 rows", 1000, _auc, _FAST_AUCS, 2),
    "paired": lambda: _on_each_shape(
        "two AUCs, intervals and paired test, 1M rows",
        10**6,
        _paired_aucs,
        {"MLstatkit": _mlstatkit_paired_aucs},
        target=10,
        tolerance=1e-6,
        models=2,
    ),
    "bootstrap": lambda: _on_each_shape(
        "AUC with 1,000 resamples, 100k rows",
        10**5,
        _bootstrap_auc,
        {"rapidstats": _rapidstats_bootstrap_auc},
        target=30,
        tolerance=0.003,  # the two draw different resamples
    ),
    "every-metric": lambda: _on_each_shape(
        "every metric with its interval, 1M rows",
        10**6,
        _every_metric,
        {"scikit-learn (ten values alone)": _ten_point_values},
        target=2,
    ),
}
