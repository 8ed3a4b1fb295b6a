"""What each public function does with its options."""

from collections.abc import Callable
from dataclasses import fields, replace
from typing import TYPE_CHECKING, Any

from heldout import diagnosis, saved
from heldout.analysis import analyse, check_applicable, check_settings, metrics_named
from heldout.analysis.gate import check_rules, parse_rules
from heldout.analysis.own_metrics import ready
from heldout.analysis.recalibration import with_recalibrated
from heldout.analysis.validation import check_named_models
from heldout.api import provenance
from heldout.api.evaluation import Evaluation
from heldout.api.outputs import resolve
from heldout.api.own_metrics import in_own_labels, with_names, without_own_metrics
from heldout.api.parsing import Call
from heldout.api.score_arguments import has_tables, with_tables_listed, with_vectors_named
from heldout.api.shapes import is_path
from heldout.common.errors import InputError
from heldout.intake import Reading, from_counts, joined, load_dataset, load_predictions, load_values
from heldout.intake.predictions.markers import Scales
from heldout.metrics.asking import find_among
from heldout.metrics.metric import Metric
from heldout.outcomes import outcome_of
from heldout.records.dataset import Dataset
from heldout.records.diagnosis import Origin
from heldout.records.options.comparing import Features, Fitting, Running, Splitting, Training
from heldout.records.options.counting import Counts
from heldout.records.options.planning import Planning
from heldout.records.options.scoring import Scoring
from heldout.records.options.settings import Gate, Settings
from heldout.records.options.shaping import Shape
from heldout.records.predictions import Predictions
from heldout.records.results import Plan

if TYPE_CHECKING:
    from heldout.engine.refitting import Refits

_OF_A_TRUTH = (
    "truth", "scores", "predicted", "confidence", "task", "positive", "classes",
    "follow_up", "horizon", "marker", "percent", "recalibrate",
)  # fmt: skip


def compare(call: Call) -> Evaluation:
    settings, asked = _checked(call, Settings())
    training, fitting = call.record(Training), call.record(Fitting)
    dataset = _dataset(call)
    locate, dataset = dataset.locate, replace(dataset, locate=None)  # no model keeps the file
    check_applicable(settings, dataset.target, asked)
    asked = in_own_labels(asked, dataset.target, training.data, training.target)
    ready(asked, dataset.target, dataset.rows)  # so that a broken function costs no fits

    from heldout.learners.rehearsal import compiling_meanwhile

    running, defaults = call.record(Running), outcome_of(dataset.target).learning.default_builtins()
    with compiling_meanwhile(defaults if fitting.learners is None else fitting.learners, running):
        from heldout import engine  # scikit-learn takes a second to import

        named = None if fitting.learners is None else engine.named_learners(fitting.learners)
        models = engine.possible_names(named, dataset.feature_sets)
        check_rules(parse_rules(call.record(Gate).require, settings, models, asked), dataset.target)
        check_named_models(settings, models)
        scheme = engine.choose_scheme(dataset, call.record(Splitting))
    refits: list[Refits] = []
    predictions = engine.resample(
        dataset,
        named,
        scheme,
        seed=settings.seed,
        level=settings.level,
        tune=fitting.tune,
        keep=refits.append if locate else None,
        **vars(running),
    )
    if locate:
        predictions = replace(predictions, origin=Origin(locate, lambda: dataset.features))
    in_order = predictions.design.kind == "time"
    final = engine.FinalModels(
        dataset, named, seed=settings.seed, tune=fitting.tune, in_order=in_order
    )
    return _evaluate(call, predictions, settings, asked, final, *refits)


def score(call: Call) -> Evaluation:
    call = with_vectors_named(with_tables_listed(call))
    scoring = call.record(Scoring)
    data, truth = scoring.data, scoring.truth
    of_values = scoring.values is not None or (
        scoring.lower and truth is scoring.scores is scoring.predicted is None
    )
    if is_path(data) and saved.is_run(resolve(data), expected=truth is None and not of_values):
        return _rescore(call)
    if of_values:
        return _score_values(call)
    if truth is None:
        if is_path(data) and data != "-" and not resolve(data).exists():
            raise InputError(f"There is no file {str(data)!r}. Check the path.")
        raise InputError(
            "--truth is missing. Name the column of true outcomes, or with --value a result for "
            "each item; only a run that was saved with --out run.parquet does without both."
        )
    settings, asked = _checked(call, Settings())
    scales = Scales.of(scoring)
    scoring, reading, shape = _read_options(
        call.changed(scores=list(scales.columns)) if scales.columns else call
    )
    predictions = load_predictions(
        scoring.data, truth, scoring.scores, scoring.predicted, reading, shape
    )
    asked = in_own_labels(asked, predictions.target, data, truth)
    predictions = scales.applied(predictions)
    if scoring.recalibrate:
        predictions = with_recalibrated(predictions, settings)
    return _evaluate(call, predictions, settings, asked)


def counts(call: Call) -> Evaluation:
    settings, asked = _checked(call, Settings())
    cells = call.record(Counts)
    return _evaluate(call, from_counts(cells.tp, cells.fp, cells.fn, cells.tn), settings, asked)


def plan(call: Call) -> Plan:
    from heldout.analysis.development_size import plan_development
    from heldout.analysis.sample_size import plan_rows

    asked = call.record(Planning)
    level = call.record(Settings).level
    if asked.metric is None or (asked.parameters is not None and asked.expected is None):
        raise InputError("Give the --metric to plan for, and its --expected value.")
    if asked.parameters is not None and asked.expected is not None:
        if (asked.width, asked.rows, asked.auc) != (None, None, None):
            raise InputError(
                "--parameters plans the rows to develop a model, and takes no --width, --rows or "
                "--auc, which plan its validation. Run the two plans one at a time."
            )
        return plan_development(
            asked.metric, asked.expected, asked.parameters, asked.prevalence, level
        )
    return plan_rows(
        asked.metric,
        asked.expected,
        width=asked.width,
        rows=asked.rows,
        prevalence=asked.prevalence,
        auc=asked.auc,
        level=level,
    )


def _dataset(call: Call) -> Dataset:
    training, splitting = call.record(Training), call.record(Splitting)
    return load_dataset(
        training.data,
        training.target,
        call.record(Reading),
        test=splitting.test,
        time=splitting.time,
        fold_column=splitting.fold_column,
        **vars(call.record(Features)),
    )


def _read_options(call: Call) -> tuple[Scoring, Reading, Shape]:
    scoring, reading, shape = call.record(Scoring), call.record(Reading), call.record(Shape)
    if has_tables(scoring):
        scoring, shape = joined(scoring, shape, reading)
    return scoring, reading, shape


def _score_values(call: Call) -> Evaluation:
    if refused := [declared.flag for declared, _ in call.given if declared.name in _OF_A_TRUTH]:
        raise InputError(
            f"{', '.join(refused)} cannot go with --value, which takes a result for each item and "
            "no truth. Drop one or the other."
        )
    settings, asked = _checked(call, Settings())
    scoring, reading, shape = _read_options(call)
    predictions = load_values(scoring.data, scoring.values, scoring.lower, reading, shape)
    return _evaluate(call, predictions, settings, asked)


def _rescore(call: Call) -> Evaluation:
    kept = {field.name for field in fields(Settings)}
    if refused := [
        declared.flag
        for declared, _ in call.given
        if not (declared.name in kept or declared.option.on_saved_run)
    ]:
        raise InputError(
            f"{', '.join(refused)} cannot apply to a saved run, which keeps the columns, classes "
            "and design that it was made with. Leave that out, or make the run again with it."
        )
    predictions, settings = saved.read_run(resolve(call.record(Scoring).data))
    if call.arguments["metrics"] is None:
        predictions, settings = without_own_metrics(predictions, settings)
    return _evaluate(call, predictions, *_checked(call, settings))


def _checked(call: Call, base: Settings) -> tuple[Settings, tuple[Metric, ...]]:
    """The settings and their metrics, once all that can be refused without the data has been."""
    settings = call.over(base).keeping_thresholds_of(base)
    asked = metrics_named(settings)
    settings = with_names(settings, asked)
    check_settings(settings)
    parse_rules(call.record(Gate).require, settings, asked=asked)
    return settings, asked


def _evaluate(
    call: Call,
    predictions: Predictions,
    settings: Settings,
    asked: tuple[Metric, ...],
    final_models: Callable[[str], Any] | None = None,
    refits: "Refits | None" = None,
) -> Evaluation:
    rules = call.record(Gate).require
    parse_rules(rules, settings, [card.model for card in predictions.models], asked)
    results = replace(
        analyse(predictions, settings, asked),
        command=provenance.command(call),
        versions=provenance.versions(fitted=call.function == "compare"),
    )
    ranked_by = find_among(results.verdict.metric, asked, settings)
    results = diagnosis.with_drift(results, predictions, ranked_by)
    if predictions.origin is not None:
        found = diagnosis.diagnose(results, predictions, ranked_by, refits)
        results, predictions = replace(results, diagnosis=found), replace(predictions, origin=None)
    return Evaluation(
        predictions,
        results,
        asked=asked,
        rules=rules,
        inputs=call.input_paths,
        final_models=final_models,
    )
