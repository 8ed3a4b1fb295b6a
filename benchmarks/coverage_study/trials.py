"""Runs a scenario through the public API and counts what held."""

import math
import tempfile
import zlib
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from scipy import stats

import heldout

POPULATION_CELLS = 2_000_000
NEW_ROWS = 4000
EQUAL_MODELS = {"a", "b"}


@dataclass
class Cell:
    """The intervals of one metric of one learner, over the runs."""

    held: list = field(default_factory=list)
    widths: list = field(default_factory=list)
    flagged: list = field(default_factory=list)

    def add(self, low, high, truth, flagged=False):
        if not math.isnan(low) and math.isfinite(truth):
            self.held.append(low <= truth <= high)
            self.widths.append(high - low)
            self.flagged.append(flagged)

    @property
    def coverage(self):
        return np.mean(self.held)

    @property
    def width(self):
        return np.median(self.widths)


@dataclass
class Outcome:
    scenario: object
    runs: int
    headline: str = ""  # the metric that ranks the models
    cells: dict = field(default_factory=lambda: defaultdict(Cell))  # by method, learner and metric
    claims: dict = field(default_factory=lambda: defaultdict(list))  # by method and metric
    winner_errors: list = field(default_factory=list)  # as estimated, and as corrected

    def of(self, method):
        return {key[1:]: cell for key, cell in self.cells.items() if key[0] == method and cell.held}


def run_scenario(scenario, runs, population=POPULATION_CELLS):
    random = np.random.default_rng(zlib.crc32(f"{scenario.name} {scenario.rows}".encode()))
    outcome = Outcome(scenario, runs)
    if scenario.learners is None:
        everyone = scenario.world.draw(random, population // max(scenario.world.classes, 2))
        truths = _values(heldout.score(**everyone, interval="none"))
        for _ in range(runs):
            _score_once(outcome, random, everyone, truths)
    else:
        with tempfile.TemporaryDirectory() as folder:
            for seed in range(runs):
                _compare_once(outcome, random, seed, Path(folder) / "run.parquet")
    return outcome


def _values(run):
    return {(e.model, e.metric, e.class_): e.value for e in run.results.estimates}


def _record(outcome, method, run, truths):
    for each in run.results.estimates:
        if each.model not in ("baseline", "c") and (each.model, each.metric, each.class_) in truths:
            learner = "" if each.model in EQUAL_MODELS else each.model
            truth = truths[each.model, each.metric, each.class_]
            outcome.cells[method, learner, each.metric].add(
                each.low, each.high, truth, each.approximate
            )
    noise = getattr(outcome.scenario.world, "signal", None) == 0
    claimed = defaultdict(bool)
    for each in run.results.differences:
        if "threshold" in outcome.scenario.options and each.metric != "auc":
            continue  # equal scores, cut at the thresholds picked for each, are unequal classifiers
        if (noise and each.metric == "auc") or {each.model, each.versus} == EQUAL_MODELS:
            claimed[each.metric] |= each.verdict != "undecided"
    for metric, claim in claimed.items():
        outcome.claims[method, metric].append(claim)


def _record_winner(outcome, run, truths):
    verdict = run.results.verdict
    outcome.headline = verdict.metric
    if (expected := verdict.expected) is not None:
        truth = truths[expected.model, verdict.metric, None]
        raw = run.estimate(verdict.metric, expected.model).value
        outcome.winner_errors.append((raw - truth, expected.value - truth))


def _score_once(outcome, random, population, truths):
    scenario = outcome.scenario
    data = scenario.world.draw(random, scenario.rows)
    if scenario.world.classes:
        data["classes"] = list(range(scenario.world.classes))
    run = heldout.score(**data, **scenario.options)
    if "threshold" in scenario.options:
        truths = _at_thresholds(run, population)
    _record(outcome, "auto", run, truths)
    _record_winner(outcome, run, truths)
    data["scores"] = {model: data["scores"][model] for model in sorted(EQUAL_MODELS)}
    _record(
        outcome, "classic", heldout.score(**data, **scenario.options, interval="classic"), truths
    )
    data.pop("group", None)
    options = {"interval": "bootstrap", "resamples": 400, "metrics": [outcome.headline]}
    _record(outcome, "common", heldout.score(**data, **scenario.options, **options), truths)


def _at_thresholds(run, population):
    """A rule's truth is how the threshold that it picked does in the population."""
    truths = {}
    names = ["accuracy", "sensitivity", "specificity", "precision", "npv", "f1", "kappa", "auc"]
    for table in run.results.confusion:
        scores = {table.model: population["scores"][table.model][:100_000]}
        options = {"threshold": table.threshold, "metrics": names, "interval": "none"}
        truths |= _values(
            heldout.score(truth=population["truth"][:100_000], scores=scores, **options)
        )
    return truths


def _compare_once(outcome, random, seed, saved):
    """The truth is how each learner's model does on new rows."""
    scenario, world = outcome.scenario, outcome.scenario.world
    data, new_rows = world.split(random, scenario.rows, NEW_ROWS)
    common = {"target": "y", "learners": scenario.learners, "seed": seed, "jobs": 1}
    common["task"] = "classification" if world.classes else "regression"
    options = dict(scenario.options)
    if options.get("scheme") == "time":
        options["time"] = np.arange(scenario.rows)
    if options.get("scheme") == "external":
        options = {"test": world.draw(random, scenario.rows)["data"]}
    run = heldout.compare(**data, **common, **options)
    fitted_on = data["data"][_rows_of_the_judged_model(run.predictions, scenario.rows)]
    truths = _values(heldout.compare(fitted_on, **common, test=new_rows, interval="none"))
    _record(outcome, "auto", run, truths)
    _record_winner(outcome, run, truths)
    run.save(saved)
    classic = heldout.score(saved, interval="classic", metrics=[outcome.headline])
    _record(outcome, "classic", classic, truths)
    design = run.predictions.design
    if design.kind in ("cv", "holdout", "time") and len(design.repeat) > 1:
        _record_plain_t(outcome, classic, truths)


def _rows_of_the_judged_model(predictions, rows):
    """All the rows, except that a single split judges the model of its own training rows."""
    if len(predictions.design.repeat) > 1:
        return np.arange(rows)
    held_out = [entries.row for entries in (predictions.test, predictions.validation) if entries]
    return np.setdiff1d(np.arange(rows), np.concatenate(held_out))


def _record_plain_t(outcome, classic, truths):
    """The t interval and test over the folds: Nadeau and Bengio's, less their correction."""
    design, metric = classic.predictions.design, outcome.headline
    splits = len(design.repeat)
    shrink = math.sqrt(1 + splits * len(classic.predictions.test.row) / sum(design.training_rows))
    for each in classic.results.estimates:
        if each.model != "baseline":
            reach = max(each.high - each.value, each.value - each.low) / shrink
            cell = outcome.cells["common", "" if each.model in EQUAL_MODELS else each.model, metric]
            cell.add(each.value - reach, each.value + reach, truths[each.model, metric, None])
    if set(classic.models) >= EQUAL_MODELS:
        t = stats.t.isf(classic.difference(metric, "a", "b").p / 2, splits - 1) * shrink
        outcome.claims["common", metric].append(2 * stats.t.sf(t, splits - 1) < 0.05)
