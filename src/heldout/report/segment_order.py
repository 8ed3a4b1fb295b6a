"""Which of many segments a reader sees first, and which are folded away."""

from heldout.records.results import Results
from heldout.records.small_segments import undersized
from heldout.report import lookup

_FEW = 10  # so many are taken in at a glance, in their own order


def too_small(results: Results) -> set[str]:
    """Of many segments, those too small to judge. One that still shows a fault is not."""
    if len(results.segments) <= _FEW:
        return set()
    small = undersized(results)
    if len(small) == len(results.segments):
        return set()
    small -= {judged.segment for judged in results.requirements if judged.status == "refuted"}
    ranked = (gap for gap in results.differences if gap.metric == results.verdict.metric)
    return small - {gap.segment for gap in ranked if gap.verdict == "worse"}


def shown(results: Results, metric: str) -> list[str]:
    """The segments that are not folded away. Of many, the first model's worst come first."""
    small = too_small(results)
    names = [name for name in results.segments if name not in small]
    if not is_sorted(results):
        return names
    own = {
        e.segment: e
        for e in results.estimates
        if e.metric == metric and e.class_ is None and (e.model,) == results.verdict.ranking[:1]
    }
    return lookup.worst_first(results, names, own)


def caption(results: Results, metric: str) -> str:
    """What a title adds to say the order."""
    return f", {lookup.order_of(results, metric)}" * is_sorted(results)


def is_sorted(results: Results) -> bool:
    return len(results.segments) > _FEW
