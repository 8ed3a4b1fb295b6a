"""Running tasks on a Dask cluster."""

import pickle
import warnings
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from typing import Any

from heldout.engine.fitting import Finished, Job, Task, run_batch
from heldout.engine.workers import in_batches
from heldout.errors import InputError

_CONNECT_SECONDS = 10
_WORKER_SECONDS = 60
_MOST_BATCHES = 500


def run_on_cluster(
    job: Job, tasks: Sequence[Task], receive: Callable[[Finished], None], cluster: Any
) -> None:
    """`cluster` is a scheduler's address, a Dask cluster, or a client, which is left open."""
    try:
        import distributed
    except ImportError:
        raise InputError("--cluster needs Dask. Install it: pip install 'heldout[dask]'") from None
    dask: Any = distributed
    with ExitStack() as stack:
        client = cluster
        if not isinstance(cluster, dask.Client):
            client = stack.enter_context(_connect(dask, cluster))
        workers = _count_workers(client)
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            # As the result of a task, the data reaches each worker once. Unlike scattered data, it
            # can be made again if the workers that hold it die.
            shared = client.submit(pickle.loads, dask.protocol.pickle.dumps(job), pure=False)
            batches = in_batches(tasks, workers, -(-len(tasks) // _MOST_BATCHES))
            futures = [
                client.submit(_run_pickled, shared, pickle.dumps(batch), pure=False)
                for batch in batches
            ]
        stack.callback(client.cancel, [shared, *futures])
        try:
            for future in dask.as_completed(futures, loop=client.loop):
                receive(future.result())
        except (ImportError, dask.KilledWorker) as error:
            raise InputError(
                f"The cluster's workers could not run the fits: {error}. Each needs the same "
                "versions of heldout and of the learners' packages, and memory for the data."
            ) from None


def _run_pickled(job: Job, batch: bytes) -> Finished:
    """Bytes keep Dask from searching the tasks for its own keys."""
    return run_batch(job, pickle.loads(batch))


def _connect(dask: Any, cluster: Any) -> Any:
    try:
        return dask.Client(cluster, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise InputError(
            f"Cannot reach a Dask scheduler at --cluster {cluster}: {error}. Start one with "
            "'dask scheduler' and pass the address that it prints."
        ) from None


def _count_workers(client: Any) -> int:
    try:
        client.wait_for_workers(1, timeout=_WORKER_SECONDS)
    except TimeoutError:
        raise InputError(
            f"No worker joined the cluster in {_WORKER_SECONDS} seconds. Start some with "
            "'dask worker ADDRESS'."
        ) from None
    return max(1, sum(client.nthreads().values()))
