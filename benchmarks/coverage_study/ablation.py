"""Switches each tuned constant and rule off in turn, on a `--choice` scenario that needs it."""

from dataclasses import dataclass
from unittest import mock

import numpy as np
import pages

from coverage_study import tables
from coverage_study.scenarios import CHOICE
from coverage_study.trials import rules_digest, run_scenario


@dataclass(frozen=True)
class Ablation:
    rule: str
    scenario: str
    metric: str
    target: str  # what is replaced, under `heldout.`
    off: object


def constant(name, off, scenario, metric):
    return Ablation(f"`{name}` at {off}", scenario, metric, f"inference.constants.{name}", off)


def _no_bias(panel, *_):
    return np.zeros(len(panel.layout.segments))


def _no_likeness(truth, classes, group, segments):
    return np.ones(len(segments))


_BIAS, _CONTRAST = "analysis.estimation.measures.possible_bias", "inference.contrasts.Contrast"
ABLATIONS = [
    constant("TRAINING_FACTOR", 1, "CV once, equal 1-NN", "auc"),
    constant("TRAINING_FACTOR", 1, "CV, rare", "auc"),
    constant("FOLD_FACTORS", (1, 1), "CV, equal trees", "auc"),
    constant("FOLD_FACTORS", (0, 0), "CV, equal trees", "auc"),
    constant("FORWARD_FACTOR", 1, "time", "auc"),
    constant("LEAVE_ONE_OUT_FACTOR", 1.5, "leave-one-out", "accuracy"),
    constant("PICKED_THRESHOLD_FACTOR", 1, "picked threshold", "sensitivity"),
    constant("PRESUMED_DF", 0.01, "rare, near-perfect", "auc"),
    constant("PARTIAL_AUC_ROWS", 1, "weak", "partial_auc"),
    constant("LOSS_SKEW", 0, "regression, very heavy tails", "rmse"),
    constant("MEAN_SKEW", 0, "latencies", "mean"),
    constant("PAIRED_AUC_DF", 0, "rare, good", "auc"),
    constant("FAR_LEVEL", 1, "12 segments of 200", "specificity"),
    constant("UNEVEN_WEIGHTS", np.inf, "weights by class", "f1"),
    constant("SMALL_CLASS_ROWS", 0, "rare, weak", "calibration_slope"),
    Ablation("no stretch to the pooled value", "CV, rare", "average_precision", _BIAS, _no_bias),
    Ablation("no stretch to the final model's calls", "CV", "sensitivity", _BIAS, _no_bias),
    Ablation("no stretch for noise", "good", "calibration_error", _BIAS, _no_bias),
    Ablation(
        "no likeness of the truth",
        "groups, near-perfect",
        "sensitivity",
        "analysis.estimation.layout.likeness",
        _no_likeness,
    ),
    Ablation(
        "no widening of a difference",
        "weights by class",
        "average_precision",
        f"{_CONTRAST}.widened_like",
        lambda contrast, *_: contrast,
    ),
]
SCENARIOS = [each for each in CHOICE if any(one.scenario == each.name for one in ABLATIONS)]


def rows_of(scenario, runs, cache):
    """The table's row for each ablation on this scenario, by its place in `ABLATIONS`."""
    runs = scenario.runs(runs)

    def figures(metric):
        outcome = run_scenario(scenario, runs, cache=cache, only=(metric,))
        cells = [cell for key, cell in outcome.of("auto").items() if key[1] == metric]
        return [
            tables.percent(min(cell.coverage for cell in cells)),
            tables.ratio(np.median([cell.over_oracle for cell in cells])),
            tables.rate(outcome.claims.get(("auto", metric))),
            tables.rate(outcome.found.get(("auto", metric))),
        ]

    def row(ablation):
        on = figures(ablation.metric)
        with mock.patch(f"heldout.{ablation.target}", ablation.off):
            off = figures(ablation.metric)
        changes = [f"{a} → {b}" if a else "" for a, b in zip(on, off, strict=True)]
        return [ablation.rule, scenario.title, runs, ablation.metric, *changes]

    name = f"ablation-{runs}-{rules_digest()}"
    return {
        place: cache.keep(scenario, f"{name}-{each.rule}-{each.metric}", row, each)
        for place, each in enumerate(ABLATIONS)
        if each.scenario == scenario.name
    }


def table(parts):
    rows = sorted(item for part in parts for item in part.items())
    header = ["change", "scenario", "runs", "metric", "coverage", "width", "false claims", "power"]
    return {"ablation": pages.table(header, [row for _, row in rows])}
