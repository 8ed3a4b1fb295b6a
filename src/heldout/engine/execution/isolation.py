"""The surroundings of a fit, the same in the user's process as on any worker."""

import random
import re
import threading
import warnings
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from typing import Any

import joblib
import numpy as np
import sklearn

from heldout.common.process_wide import ProcessWide, one_blas_thread, thread_pools

_LONGEST_MESSAGE = 300
_QUOTED_ERROR = re.compile(r"^(?:\w+\.)*(\w*(?:Error|Exception): .*)", re.MULTILINE)
_heard = threading.local()


@ProcessWide
@contextmanager
def _own_warnings_and_seeds() -> Iterator[None]:
    with warnings.catch_warnings(action="always"), ExitStack() as restoring:
        warnings.showwarning = _record
        restoring.callback(np.random.set_state, np.random.get_state())  # noqa: NPY002
        restoring.callback(random.setstate, random.getstate())
        yield


@contextmanager
def isolated(config: Mapping[str, Any] | None = None) -> Iterator[None]:
    """One thread a fit, so that cores are not oversubscribed and no number depends on `--jobs`.

    `config` is what `sklearn.get_config` gave in the user's thread. Warning filters and BLAS limits
    belong to the process, while a Dask worker has several threads.
    """
    with (
        one_blas_thread,
        _own_warnings_and_seeds,
        thread_pools().select(user_api="openmp").limit(limits=1),
        joblib.parallel_config(backend="sequential"),
        sklearn.config_context(**(config or {})),
    ):
        yield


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
