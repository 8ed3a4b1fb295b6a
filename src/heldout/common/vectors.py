"""Array types, codes and ranks, and the pairing of the vectors that users pass."""

from collections.abc import Mapping
from itertools import combinations
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from heldout.common.errors import InputError

Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.integer[Any]]
Bools: TypeAlias = NDArray[np.bool_]
Array: TypeAlias = NDArray[Any]


def check_paired(vectors: Mapping[str, Any]) -> None:
    """Refuse vectors or frames whose rows cannot be paired by position beyond doubt."""
    lengths = {name: len(vector) for name, vector in vectors.items()}
    if len(set(lengths.values())) > 1:
        listed = ", ".join(f"{name} has {length:,}" for name, length in lengths.items())
        raise InputError(f"The inputs need the same number of rows, but {listed}.")
    indexes = [(name, vector.index) for name, vector in vectors.items() if hasattr(vector, "iloc")]
    for (first, one), (second, other) in combinations(indexes, 2):
        if not one.equals(other) and one.isin(other).all() and other.isin(one).all():
            raise InputError(
                f"{first} and {second} have the same index labels in different orders, so pairing "
                "by position and by label disagree. To pair by label, reindex one to the other, "
                "as in b.reindex(a.index); to pair by position, pass .to_numpy() of each."
            )


def codes_of(values: Any) -> Ints:
    """Each value's rank among the distinct values."""
    return np.unique(np.asarray(values), return_inverse=True)[1].ravel()


def midranks(values: Array) -> Floats:
    """As shares of the rows, so that two classes' means differ by their AUC less a half."""
    codes = codes_of(values)
    counts = np.bincount(codes)
    return np.asarray((np.cumsum(counts) - counts / 2)[codes] / len(codes))


def places_in_runs(sizes: Ints) -> Ints:
    """For runs of these sizes laid end to end, each element's place in its own: 0, 1, 0, 1, 2."""
    return np.arange(sizes.sum()) - np.repeat(np.cumsum(sizes) - sizes, sizes)


def are_zeros_and_ones(values: Array) -> bool:
    """The first few usually tell."""
    return all(np.isin(part, (0, 1)).all() for part in (values[:100], values))
