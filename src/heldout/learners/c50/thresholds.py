"""The best cut of a numeric column."""

import math

from heldout.common.compiled import subroutine
from heldout.common.vectors import Floats, Ints
from heldout.learners.c50.cases import POSITION_MASK, RANK_SHIFT
from heldout.learners.c50.entropy import TOLERANCE, xlogx

SCRATCH_ROWS = 4


@subroutine
def best_cut(
    keys: Ints, labels: Ints, weights: Floats, totals: Floats, min_side: float, scratch: Floats
) -> tuple[float, float, int]:
    """The gain less the cost of naming a cut, the sum of `xlogx` over the sides, and the number
    of cases on the left. `keys` and the class `totals` cover the cases with a known value.

    The gain never exceeds Pearson's chi-squared, which needs no logarithm, so it is worked out
    only at cuts whose chi-squared beats the best gain so far.

    Ranks are among all the training rows, so a cut in a wide gap between the node's own values
    needs naming only roughly. That settles the choice in small nodes, where many columns tie.
    """
    left, inverse, scored_left, terms = scratch[0], scratch[1], scratch[2], scratch[3]
    total = 0.0
    for label in range(len(totals)):
        total += totals[label]
        left[label] = scored_left[label] = terms[label] = 0.0
        inverse[label] = 1.0 / totals[label] if totals[label] > 0.0 else 0.0
    span, widest = (keys[-1] >> RANK_SHIFT) - (keys[0] >> RANK_SHIFT), 1
    for i in range(len(keys) - 1):
        widest = max(widest, (keys[i + 1] >> RANK_SHIFT) - (keys[i] >> RANK_SHIFT))
    least_cost = math.log(span / widest)
    best, best_sides, best_size = 0.0, 0.0, 0
    left_total = squares = class_terms = 0.0
    scored = 0
    for i in range(len(keys) - 1):
        case = keys[i] & POSITION_MASK
        label, weight = labels[case] & POSITION_MASK, weights[case]
        squares += weight * (2.0 * left[label] + weight) * inverse[label]
        left[label] += weight
        left_total += weight
        right_total = total - left_total
        scaled_chi_squared = (squares * total - left_total * left_total) * total
        if scaled_chi_squared <= (best + least_cost) * left_total * right_total:
            continue
        gap = (keys[i + 1] >> RANK_SHIFT) - (keys[i] >> RANK_SHIFT)
        if not gap or min(left_total, right_total) < min_side:
            continue
        cost = math.log(span / gap)
        if scaled_chi_squared <= (best + cost) * left_total * right_total:
            continue
        few_classes = len(totals) <= i - scored
        for j in range(len(totals) if few_classes else i + 1 - scored):
            label = j if few_classes else labels[keys[scored + j] & POSITION_MASK]
            if left[label] != scored_left[label]:
                if scored_left[label] == 0.0:
                    class_terms -= xlogx(totals[label])
                term = xlogx(left[label]) + xlogx(totals[label] - left[label])
                class_terms += term - terms[label]
                terms[label], scored_left[label] = term, left[label]
        scored = i + 1
        sides = xlogx(left_total) + xlogx(right_total)
        gain = xlogx(total) - sides + class_terms - cost
        if gain > best + TOLERANCE * total:
            best, best_sides, best_size = gain, sides, i + 1
    return best, best_sides, best_size
