"""One run: plan the splits, fit every learner on each, and gather the predictions."""

import os
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from numbers import Integral
from typing import Any

import numpy as np

from heldout.common.errors import InputError
from heldout.engine import assembly
from heldout.engine.benches import Bench, as_passed, set_up
from heldout.engine.describing import described
from heldout.engine.diagnostics.checks import check_run
from heldout.engine.diagnostics.imputation import imputed_values
from heldout.engine.diagnostics.leaks import find_leaks, without_shared_rows
from heldout.engine.estimators.anatomy import holds_pipeline
from heldout.engine.execution.collecting import Collector, Progress
from heldout.engine.fit_data import FitData
from heldout.engine.fitting import FitTask, Job
from heldout.engine.learner import Learner
from heldout.engine.refitting import Refits
from heldout.engine.regressions.added_value import added_values
from heldout.engine.regressions.few_events import few_events
from heldout.engine.splits.scheme_choice import Choice, choose_scheme
from heldout.engine.splits.split_plan import make_plan
from heldout.engine.tuning import setting_to_tune
from heldout.records.dataset import Dataset
from heldout.records.options.comparing import Splitting
from heldout.records.predictions import Design, Entries, Predictions
from heldout.schemes import Bootstrap
from heldout.schemes.base import Split
from heldout.schemes.given import SplitPlan

_OF_TEXT_OR_GAPS = re.compile(r"\b(nan|strings?|dtypes?|non-numeric)\b", re.IGNORECASE)


def resample(
    dataset: Dataset,
    learners: Any = None,
    scheme: Any = None,
    *,
    seed: int = 0,
    level: float = 0.95,
    tune: bool = False,
    jobs: int | None = None,
    cluster: Any = None,
    cache: str | os.PathLike[str] | None = None,
    progress: Progress | None = None,
    timeout: float | None = None,
    keep: Callable[[Refits], None] | None = None,
) -> Predictions:
    """Predict held-out rows with every learner, on the same splits.

    `scheme` is a scheme, or what `choose_scheme` returns. `progress` is told the fits done and due,
    and `keep` is handed what it takes to fit these learners again.
    """
    _check_jobs(jobs)
    seed = int(seed)
    choice = scheme if isinstance(scheme, Choice) else choose_scheme(dataset, Splitting(scheme))
    dataset = choice.timed or dataset
    table = FitData.of(dataset)
    estimator = choice.scheme.estimator if isinstance(choice.scheme, Bootstrap) else None
    # The bootstrap's estimators are built on the training score.
    benches, notes = set_up(dataset, table, learners, seed, spare_training=estimator is None)
    dataset = as_passed(dataset, benches)
    plan, shared = without_shared_rows(dataset, make_plan(dataset, choice.scheme, seed))
    notes += shared
    by_name = {name: learner for bench in benches for name, learner in bench.learners.items()}
    lineup = list(by_name.values())
    job = Job(table, by_name, seed, tune, plan.kind == "time")
    tasks = _tasks(plan, tuple(by_name), in_bag=estimator == "optimism")
    tasks[-1] = replace(tasks[-1], level=level)  # alone, so that the other fits stay cached
    collector = Collector(jobs, cluster, cache, progress, timeout)
    fits = {
        name: assembly.made_alike(own, table.learning, own_ties=not by_name[name].builtin)
        for name, own in _collected(collector, job, tasks, benches).items()
    }

    if keep is not None:
        again = Collector(jobs, cluster, cache, progress, timeout)
        keep(Refits(dataset, plan.splits, benches, partial(_job_of, job), again))

    count = len(plan.splits)
    resampled = tasks[:count]
    findings = [*dataset.findings, *choice.findings, *notes, *check_run(dataset, job, plan)]
    tested = assembly.entries("test", resampled, fits, table)
    apparent = assembly.entries("training", tasks[-1:], fits, table)
    findings += [*find_leaks(dataset, table, lineup, tested, apparent), *collector.findings]
    for name, own in fits.items():
        findings += assembly.learner_findings(name, own, count, _hint(by_name[name], own))
    train = tasks[-1].split.training(table.size)
    added_value, withheld = added_values(benches, train, tested.outputs)
    findings += [*withheld, *few_events(benches, train, tune=tune), *imputed_values(benches)]
    tuned = tune and any(map(setting_to_tune, lineup))
    validated = plan.splits[0].validation is not None
    return Predictions(
        dataset.target,
        dataset.rows,
        test=tested,
        validation=assembly.entries("validation", resampled, fits, table) if validated else None,
        apparent=apparent,
        in_bag=_in_bag(resampled, fits, table) if estimator == "optimism" else None,
        design=Design(
            plan.kind,
            plan.description + ", tuned inside each split" * tuned,
            tuple(split.repeat for split in plan.splits),
            tuple(split.training_size(table.size) for split in plan.splits),
            estimator,
            seed,
        ),
        models=tuple(
            replace(
                described(assembly.card(name, fits[name], count), learner, bench.table, tune),
                features=bench.columns_of(name),
            )
            for bench in benches
            for name, learner in bench.learners.items()
        ),
        findings=tuple(findings),
        added_value=added_value,
        source=dataset.sources,
    )


def _check_jobs(jobs: object) -> None:
    if jobs is not None and (not isinstance(jobs, Integral) or jobs == 0):
        raise InputError(f"--jobs must be a number of workers, or -1 for all cores, not {jobs!r}.")


def _collected(
    collector: Collector, job: Job, tasks: Sequence[FitTask], benches: Sequence[Bench]
) -> dict[str, assembly.Fits]:
    """Bench by bench, with one count of progress over them all."""
    fits: dict[str, assembly.Fits] = {}
    tell, total = collector.progress, len(tasks) * len(job.learners)
    if tell and len(benches) > 1:
        collector.progress = lambda done, _: tell(len(fits) * len(tasks) + done, total)
    for bench in benches:
        own = [replace(task, learners=tuple(bench.learners)) for task in tasks]
        fits |= collector.collect(_job_of(job, bench), own)
    return fits


def _job_of(job: Job, bench: Bench) -> Job:
    table = _only_needed(bench.table, bench.learners.values())
    return replace(job, table=table, learners=bench.learners)


def _only_needed(table: FitData, learners: Iterable[Learner]) -> FitData:
    """Spare the workers the frames that no learner takes."""
    forms = {learner.form for learner in learners}
    return replace(
        table,
        features=table.features if "features" in forms else None,
        original=table.original if forms & {"original", "pairwise"} else None,
    )


def _tasks(plan: SplitPlan, names: tuple[str, ...], *, in_bag: bool) -> list[FitTask]:
    """A task for each split, then the final model. External validation tests that very model."""
    if plan.kind == "external":
        return [FitTask(0, plan.splits[0], names, on_training=True, final=True)]
    tasks = [FitTask(index, split, names, in_bag) for index, split in enumerate(plan.splits)]
    everything = Split(test=np.empty(0, dtype=np.intp))
    return [*tasks, FitTask(len(tasks), everything, names, on_training=True, final=True)]


def _in_bag(tasks: Sequence[FitTask], fits: Mapping[str, assembly.Fits], table: FitData) -> Entries:
    drawn = [np.unique(task.split.training(table.size), return_counts=True)[1] for task in tasks]
    return replace(assembly.entries("training", tasks, fits, table), copies=np.concatenate(drawn))


def _hint(learner: Learner, fits: assembly.Fits) -> str:
    errors = " ".join(fit.error or "" for fit in fits.values())
    if holds_pipeline(learner.estimator) and _OF_TEXT_OR_GAPS.search(errors):
        return "A pipeline gets the columns untouched, so it must handle text and gaps itself."
    return "Check its settings."
