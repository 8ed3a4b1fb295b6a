"""Information, in nats and multiplied by the weight of the cases."""

import math

from heldout.common.compiled import subroutine

# Differences below this share of a node's weight are rounding, and must not settle a tie.
TOLERANCE = 1e-10


@subroutine
def xlogx(weight: float) -> float:
    """The term from which every entropy is summed."""
    return weight * math.log(weight) if weight > 0.0 else 0.0
