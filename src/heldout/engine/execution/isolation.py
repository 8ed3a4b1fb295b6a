"""The surroundings of a fit, the same in the user's process as on any worker."""

import functools
import random
import re
import sys
import threading
import warnings
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from typing import Any

import joblib
import numpy as np
import sklearn
from threadpoolctl import ThreadpoolController

_LONGEST_MESSAGE = 300
_QUOTED_ERROR = re.compile(r"^(?:\w+\.)*(\w*(?:Error|Exception): .*)", re.MULTILINE)
_heard = threading.local()
_lock = threading.Lock()
_process_wide = ExitStack()
_threads_inside = 0


@contextmanager
def isolated(config: Mapping[str, Any] | None = None) -> Iterator[None]:
    """One thread a fit, so that cores are not oversubscribed and no number depends on `--jobs`.

    `config` is what `sklearn.get_config` gave in the user's thread. Warning filters and BLAS limits
    belong to the process, while a Dask worker has several threads: the first thread in sets them,
    and the last one out restores them.
    """
    global _threads_inside
    pools = _thread_pools(len(sys.modules))
    with _lock:
        if not _threads_inside:
            _process_wide.enter_context(pools.limit(limits=1, user_api="blas"))
            _process_wide.enter_context(warnings.catch_warnings(action="always"))
            warnings.showwarning = _record
            _process_wide.callback(np.random.set_state, np.random.get_state())  # noqa: NPY002
            _process_wide.callback(random.setstate, random.getstate())
        _threads_inside += 1
    try:
        with (
            pools.select(user_api="openmp").limit(limits=1),
            joblib.parallel_config(backend="sequential"),
            sklearn.config_context(**(config or {})),
        ):
            yield
    finally:
        with _lock:
            _threads_inside -= 1
            if not _threads_inside:
                _process_wide.close()


@functools.lru_cache(maxsize=1)
def _thread_pools(modules_imported: int) -> Any:
    """Finding them takes as long as a small fit, and only an import brings new ones."""
    return ThreadpoolController()


def seed_global_generators(seed: int) -> None:
    """For an estimator that has no `random_state`. Leaving `isolated` restores the user's."""
    np.random.seed(seed)  # noqa: NPY002
    random.seed(seed)


def listen() -> list[str]:
    """A list that collects this thread's warnings from now on, inside `isolated`."""
    messages: list[str] = []
    _heard.messages = messages
    return messages


def _record(message: Warning | str, category: type[Warning], *where: Any, **more: Any) -> None:
    if hasattr(_heard, "messages") and not issubclass(category, ResourceWarning):
        _heard.messages.append(f"{category.__name__}: {in_brief(message)}")


def in_brief(message: object) -> str:
    """One line of a message that may run to paragraphs."""
    text = " ".join(str(message).split())
    return text if len(text) <= _LONGEST_MESSAGE else text[: _LONGEST_MESSAGE - 1] + "…"


def described(error: BaseException) -> str:
    if isinstance(error, SystemExit):
        return f"it called sys.exit({'' if error.code is None else in_brief(repr(error.code))})"
    # A search whose fits all fail quotes their tracebacks, and the cause comes last.
    causes = _QUOTED_ERROR.findall(str(error)) if "Traceback (most recent" in str(error) else ()
    return in_brief(causes[-1]) if causes else f"{type(error).__name__}: {in_brief(error)}"
