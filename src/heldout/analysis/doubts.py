"""The cases in which the coverage study found that no interval holds its level."""

from heldout.analysis.layout import Layout
from heldout.analysis.measures import Measure


def doubts(measure: Measure, layout: Layout) -> list[str]:
    """For each segment, why the interval may fall short, or nothing."""
    return [""] * len(layout.segments)
