"""Checks of an option's value that several layers make."""

from collections.abc import Iterable
from numbers import Integral, Real
from typing import Any

from heldout.common.errors import InputError


def as_tuple(value: Any) -> tuple[Any, ...]:
    """The items of a collection, or a lone value as one item."""
    if isinstance(value, Iterable) and not isinstance(value, str):
        return tuple(value)
    return () if value is None else (value,)


def check_share(option: str, value: object, example: float) -> None:
    if not (isinstance(value, Real) and 0 < float(value) < 1):
        raise InputError(f"{option} must lie between 0 and 1, as in {example}, not {value!r}.")


def check_count(option: str, value: object, least: int, most: int | None = None) -> None:
    whole = int(value) if isinstance(value, Integral) and not isinstance(value, bool) else None
    if whole is None or whole < least or (most is not None and whole > most):
        span = f"of at least {least}" if most is None else f"from {least} to the limit of {most:,}"
        raise InputError(f"{option} must be a whole number {span}, not {value!r}.")


def says_none(value: object) -> bool:
    """Whether an option was given the word `none`, as in `--group none`."""
    word = value[0] if isinstance(value, list | tuple) and len(value) == 1 else value
    return isinstance(word, str) and word.strip().lower() == "none"
