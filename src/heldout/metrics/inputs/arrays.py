"""One argument as an array: of finite numbers, or of codes for its labels."""

from numbers import Real
from typing import Any, TypeAlias

import numpy as np

from heldout.common.errors import InputError
from heldout.common.labels import MOST_CLASSES, label_key
from heldout.common.vectors import Array, Floats, Ints
from heldout.tallies.threads import holds_throughout

Labelled: TypeAlias = tuple[Array, list[str]]  # codes, and the label that each stands for

_BLOCK = 1 << 18


def as_vector(values: Any, name: str) -> Array:
    if isinstance(values, np.ma.MaskedArray) and np.ma.is_masked(values):
        rows = np.unique(np.ma.getmaskarray(values).nonzero()[0])[:5].tolist()
        raise InputError(f"{name} is masked at positions {rows}. Mend or drop those.")
    array = np.asarray(values)
    return array[:, 0] if array.ndim == 2 and array.shape[1] == 1 else array


def as_numbers(values: Array, name: str) -> Floats:
    try:
        numbers = values if values.dtype in (np.float32, np.float64) else values.astype(np.float64)
    except (TypeError, ValueError):
        raise InputError(f"{name} must hold numbers, with none missing.") from None
    return np.ascontiguousarray(numbers)


def check_finite(numbers: Floats, name: str, distinct: Floats) -> None:
    """`distinct` has every value of the numbers, and may be far shorter."""
    if not holds_throughout(lambda part: np.isfinite(part).all(), distinct):
        rows = np.unique(np.nonzero(~np.isfinite(numbers))[0])[:5].tolist()
        raise InputError(f"{name} is missing or infinite at positions {rows}. Mend or drop those.")


def finite_numbers(values: Array, name: str) -> Floats:
    numbers = as_numbers(values, name)
    check_finite(numbers, name, numbers)
    return numbers


def code_labels(labels: Array, name: str) -> Labelled:
    """The labels are sorted as scikit-learn sorts them."""
    if (binary := _zeros_and_ones(labels)) is not None:
        return binary, ["false", "true"] if labels.dtype.kind == "b" else ["0", "1"]
    codes, distinct = _of_objects(labels) if labels.dtype.kind == "O" else _of_one_type(labels)
    if len(distinct) > MOST_CLASSES:
        raise InputError(
            f"{name} has {len(distinct):,} classes, past the limit of {MOST_CLASSES:,}."
        )
    if any(not isinstance(each, str) and str(each) in ("None", "nan", "<NA>") for each in distinct):
        raise InputError(f"{name} has missing labels. Drop those rows, or use heldout.score.")
    return codes, [label_key(label) for label in distinct]


def _zeros_and_ones(labels: Array) -> Ints | None:
    if labels.dtype.kind == "b":
        return np.ascontiguousarray(labels).view(np.int8)
    if labels.dtype.kind == "f" and ((ones := labels == 1) | (labels == 0)).all():
        return np.asarray(ones.view(np.int8))
    if labels.dtype.kind not in "iu":
        return None
    codes = np.empty(len(labels), dtype=np.int8)
    return codes if holds_throughout(_copy_bits, labels, codes) else None


def _copy_bits(labels: Ints, codes: Ints) -> bool:
    """Copy the labels if they are all 0 or 1, a block at a time so that each is fetched once."""
    for start in range(0, len(labels), _BLOCK):
        block = labels[start : start + _BLOCK]
        if not 0 <= np.bitwise_or.reduce(block) <= 1:
            return False
        codes[start : start + _BLOCK] = block
    return True


def _of_objects(labels: Array) -> tuple[Ints, list[Any]]:
    values = labels.tolist()
    seen = dict.fromkeys(values)
    distinct = sorted(seen, key=float if all(isinstance(x, Real) for x in seen) else str)
    code_of = {label: code for code, label in enumerate(distinct)}
    return np.fromiter(map(code_of.__getitem__, values), np.intp, len(values)), distinct


def _of_one_type(labels: Array) -> tuple[Ints, list[Any]]:
    if labels.dtype.kind in "iu" and labels.min() >= 0 and labels.max() <= MOST_CLASSES:
        present = np.bincount(labels.astype(np.intp, copy=False)) > 0
        return (present.cumsum(dtype=np.int16) - 1)[labels], np.flatnonzero(present).tolist()
    # The first rows nearly always show both of two labels, and comparing beats hashing.
    if len(labels) > _BLOCK and len(ordered := np.unique(labels[:1000])) == 2:
        is_last = labels == ordered[1]
        if (is_last | (labels == ordered[0])).all():
            return is_last.view(np.int8), ordered.tolist()
    ordered = np.unique(labels)
    return ordered.searchsorted(labels), ordered.tolist()
