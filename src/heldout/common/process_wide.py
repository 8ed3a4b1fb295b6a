"""Settings that belong to the whole process, while any of its threads needs them."""

import functools
import sys
import threading
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack
from typing import Any


class ProcessWide:
    """A context that the first thread in enters, and the last one out leaves."""

    def __init__(self, context: Callable[[], AbstractContextManager[Any]]) -> None:
        self._context, self._entered = context, ExitStack()
        self._lock, self._inside = threading.Lock(), 0

    def __enter__(self) -> None:
        with self._lock:
            if not self._inside:
                self._entered.enter_context(self._context())
            self._inside += 1

    def __exit__(self, *error: object) -> None:
        with self._lock:
            self._inside -= 1
            if not self._inside:
                self._entered.close()


def thread_pools() -> Any:
    """Those of BLAS and OpenMP, as threadpoolctl finds them."""
    return _thread_pools(len(sys.modules))


@functools.lru_cache(maxsize=1)
def _thread_pools(modules_imported: int) -> Any:
    """Finding them takes as long as a small fit, and only an import brings new ones."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


one_blas_thread = ProcessWide(lambda: thread_pools().limit(limits=1, user_api="blas"))
