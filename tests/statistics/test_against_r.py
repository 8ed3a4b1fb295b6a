"""Every value of R's that the product reports, on the reference predictions."""

import functools
import json
import re

import numpy as np
import polars as pl
import pytest
from reference import reference
from scipy import stats

import heldout

TABLES = json.loads(reference("expected.json").read_text())["tables"]
Z = stats.norm.ppf(0.975)
PARTIAL = {
    "partial_auc_spec90": "partial_auc",
    "partial_auc_spec80": "partial_auc(specificity=0.8)",
    "partial_auc_spec90_mcclish": "partial_auc(standardise=True)",
    "partial_auc_spec80_mcclish": "partial_auc(specificity=0.8, standardise=True)",
}
RENAMED = PARTIAL | {
    "auc_ovr_macro": "auc_macro",
    "auc_ovr_weighted": "auc_weighted",
    "brier_sum": "brier",
    "pearson_r": "correlation",
    "spearman_r": "spearman",
}
UNREPORTED = re.compile(
    r"mcnemar_|paired_mcnemar_(?!exact)|only_|youden_(?!threshold_midpoint)|brier_halved"
    r"|auc_delong_(co)?variance|delong_z"
)


@functools.cache
def scored(name, interval, metrics=(), threshold=None):
    table = TABLES[name]
    options = {"truth": table["truth_column"], "interval": interval, "metrics": list(metrics)}
    if table["task"] == "binary":
        options |= {"scores": table["score_columns"], "positive": table["positive"]}
        options |= {"threshold": threshold or 0.5}
    elif table["task"] == "multiclass":
        options |= {"scores": "{class}", "classes": table["classes"]}
    else:
        options |= {"predicted": table["score_columns"]}
    return heldout.score(reference(table["file"]), **options)


def confusion(run, model):
    (table,) = (t for t in run.results.confusion if model in (None, t.model))
    return table


def ours(name, result):
    metric, model, versus = result["metric"], result["score"], result["versus"]
    classic = scored(name, "classic")
    if versus is not None:
        if metric == "paired_mcnemar_exact_p":
            return classic.difference("accuracy", model, versus).p
        field = {"auc_difference": "value", "delong_p": "p"}.get(metric)
        field = field or {"lower": "low", "upper": "high"}[metric.rpartition("_")[2]]
        return getattr(classic.difference("auc", model, versus), field)
    if metric in ("tp", "fp", "fn", "tn"):
        positive = classic.results.classes.index(classic.results.positive)
        truly = positive if metric in ("tp", "fn") else 1 - positive
        called = positive if metric in ("tp", "fp") else 1 - positive
        return confusion(classic, model).counts[truly][called]
    if metric == "no_information_p":
        return confusion(classic, model).no_information_p
    if metric == "youden_threshold_midpoint":
        return confusion(scored(name, "none", threshold="youden"), model).threshold
    stem, kind, part = re.fullmatch(
        r"(.+?)(?:_(exact|wilson|delong))?(?:_(lower|upper|se))?", metric
    ).groups()
    asked = (PARTIAL[stem],) if stem in PARTIAL else ()
    run = scored(name, "auto" if kind == "wilson" else "classic", asked)
    estimate = run.estimate(RENAMED.get(stem, stem), model, class_=result["class"])
    if part == "se":
        return (estimate.value - estimate.low) / Z
    return {"lower": estimate.low, "upper": estimate.high, None: estimate.value}[part]


@pytest.mark.parametrize("name", TABLES)
def test_reported_values_agree_with_r(name):
    wrong = []
    results = [each for each in TABLES[name]["results"] if not UNREPORTED.match(each["metric"])]
    for result in results:
        iterative = re.fullmatch(r"calibration_.*_(se|lower|upper)", result["metric"])
        value = ours(name, result)
        if value != pytest.approx(result["value"], rel=1e-6 if iterative else 1e-9, abs=0):
            wrong.append((result["score"], result["metric"], value, result["value"]))
    assert len(results) >= 7
    assert not wrong


def test_many_class_confusion_agrees_with_r():
    counts = scored("hpc_cv", "classic").to_dict()["confusion"][0]["counts"]
    assert counts == TABLES["hpc_cv"]["confusion"]


@pytest.mark.parametrize("name", TABLES)
def test_functions_agree_with_r(name):
    table = TABLES[name]
    frame = pl.read_csv(reference(table["file"]))
    checked = 0
    for result in table["results"]:
        metric = RENAMED.get(result["metric"], result["metric"])
        if metric not in heldout.metrics.__all__ or result["versus"]:
            continue
        function = getattr(heldout.metrics, metric)
        options = {"positive": result["class"] or table["positive"], "classes": table["classes"]}
        if table["task"] == "binary":
            options["threshold"] = 0.5
        prediction = (
            frame[result["score"]] if result["score"] else np.array(frame[table["classes"]])
        )
        value = function(frame[table["truth_column"]], prediction, **options)
        assert value == pytest.approx(result["value"], rel=1e-9), result
        checked += 1
    assert checked >= 5
