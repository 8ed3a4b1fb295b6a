"""Description lengths in bits: what it costs to send the rules, and then their mistakes."""

import functools
import math

# Cohen halves a rule's length, as many different rules cover much the same rows.
_REDUNDANCY = 0.5


@functools.lru_cache(maxsize=256)
def rule_bits(length: int, n_conditions: int) -> float:
    """The number of conditions, and which of the possible ones they are."""
    if not length:
        return 0.0
    length_bits = math.log2(length)
    if length > 1:
        length_bits += 2 * math.log2(length_bits)
    return _REDUNDANCY * (length_bits + _subset_bits(n_conditions, length, length / n_conditions))


def exception_bits(
    covered: float, false_positive: float, uncovered: float, false_negative: float
) -> float:
    """Which rows the rules get wrong, in a code that expects equal errors of both kinds."""
    if covered < uncovered:
        return exception_bits(uncovered, false_negative, covered, false_positive)
    errors = false_positive + false_negative
    return (
        math.log2(covered + uncovered + 1)
        + _subset_bits(covered, false_positive, errors / 2 / covered)
        + (_subset_bits(uncovered, false_negative, false_negative / uncovered) if uncovered else 0)
    )


def _subset_bits(n: float, k: float, share: float) -> float:
    """Which k of n things, to a reader who expects that share of them."""
    if not 0 < share < 1:
        return 0.0
    return -k * math.log2(share) - (n - k) * math.log2(1 - share)
