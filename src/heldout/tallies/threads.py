"""Threads for work that releases the GIL."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

import numpy as np

R = TypeVar("R")

_MOST_THREADS = 4


def side_by_side(function: Callable[..., R], *arguments: Iterable[Any]) -> list[R]:
    """`map` on a few threads, on which undefined arithmetic is as silent as in all analysis."""
    quiet = np.errstate(all="ignore")(function)
    with ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_THREADS)) as threads:
        return list(threads.map(quiet, *arguments))
