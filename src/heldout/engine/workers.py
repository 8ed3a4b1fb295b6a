"""Running tasks on worker processes."""

import multiprocessing
import pickle
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import replace

import joblib

from heldout.engine.fitting import Finished, Job, Task, run_batch


def are_waiting(workers: int) -> bool:
    """joblib keeps its workers for some minutes, and reuses them if their number is the same."""
    children = multiprocessing.active_children()
    return sum(child.name.startswith("LokyProcess") for child in children) == workers


def can_be_sent(job: Job) -> bool:
    try:
        pickle.dumps(joblib.wrap_non_picklable_objects(dict(job.learners)))
    except (pickle.PicklingError, TypeError, AttributeError):
        return False
    return True


def run_on_workers(
    job: Job, batches: Sequence[Sequence[Task]], receive: Callable[[Finished], None], workers: int
) -> None:
    parallel = joblib.Parallel(
        min(workers, len(batches)),
        backend=joblib.parallel.LokyBackend(inner_max_num_threads=1),
        batch_size=1,
        return_as="generator_unordered",
    )
    with closing(parallel(joblib.delayed(run_batch)(job, batch) for batch in batches)) as stream:
        for finished in stream:
            receive(finished)


def in_batches(tasks: Sequence[Task], workers: int, most: int) -> list[list[Task]]:
    """Tasks in groups of at most `most`, or taken apart by learner when there are few."""
    if len(tasks) < 2 * workers:
        return [[replace(task, learners=(name,))] for task in tasks for name in task.learners]
    listed, size = list(tasks), max(1, min(most, len(tasks) // (4 * workers)))
    return [listed[start : start + size] for start in range(0, len(listed), size)]
