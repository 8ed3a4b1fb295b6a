"""Threads for work that releases the GIL."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

import numpy as np

from heldout.common.progress import tracked
from heldout.common.vectors import Array

R = TypeVar("R")

MANY_ENTRIES = 1 << 17  # from here on, threads, hash tables and compiling repay their cost
_MOST_THREADS = 4


def side_by_side(function: Callable[..., R], *arguments: Iterable[Any]) -> list[R]:
    """`map` on a few threads, on which undefined arithmetic is as silent as in all analysis."""
    quiet = np.errstate(all="ignore")(function)
    calls = list(zip(*arguments, strict=False))
    with ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_THREADS)) as threads:
        results = threads.map(lambda call: quiet(*call), calls)
        return [next(results) for _ in tracked(calls)]


def halves(values: Array) -> tuple[Array, Array]:
    return values[: len(values) // 2], values[len(values) // 2 :]


def holds_throughout(check: Callable[..., Any], *vectors: Array) -> bool:
    """Whether a check is true of vectors. Long ones are checked in halves, on two threads."""
    if len(vectors[0]) < 8 * MANY_ENTRIES:  # one pass over memory repays threads only late
        return bool(check(*vectors))
    return all(side_by_side(check, *map(halves, vectors)))
