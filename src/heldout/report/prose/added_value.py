"""Nested sets of features in words: whether the further columns add information, and how much."""

from collections.abc import Iterator

from heldout.common.phrases import first_few
from heldout.records.results import AddedValue, Results
from heldout.report import digits, lookup
from heldout.report.prose import wording
from heldout.report.text import listed

_MOST_PAIRS = 3
_MOST_NAMED = 5


def in_verdict(results: Results) -> Iterator[str]:
    """Each pair of sets once, under its best ranked model."""
    features = {card.model: card.features for card in results.models}
    place = list(features)
    told: set[tuple[tuple[str, ...], ...]] = set()
    for test in sorted(results.added_value, key=lambda test: place.index(test.model)):
        pair = features[test.model], features[test.versus]
        if pair not in told and len(told) < _MOST_PAIRS:
            told.add(pair)
            yield from _of_pair(results, test, [name for name in pair[0] if name not in pair[1]])


def _of_pair(results: Results, test: AddedValue, added: list[str]) -> Iterator[str]:
    one, adjusted = len(added) == 1, "adjusted " * (test.p != test.p_adjusted)
    named = listed(added) if len(added) <= _MOST_NAMED else first_few(added, _MOST_NAMED)
    subject = f"The column {named}" if one else f"Together, {named}"
    if test.p_adjusted < 1 - results.settings.level:
        claim = "adds" if one else "add"
    else:
        claim = f"{'is' if one else 'are'} not shown to add"
    evidence = f"{test.test}, {adjusted}{digits.p_stated(test.p_adjusted)}"
    yield f"{subject} {claim} information to {test.versus} ({evidence})."
    if (gap := lookup.differences_from(results, test.model).get(test.versus)) is not None:
        change = wording.with_named_interval(results, gap, signed=True)
        yield (
            f"How much {'it adds' if one else 'they add'} shows on held-out rows: "
            f"{wording.label(results, gap.metric)} changes by {change}."
        )


def in_methods(results: Results) -> Iterator[str]:
    sets = {card.model.rpartition("[")[2][:-1]: card.features for card in results.models}
    if named := [f"{name} ({', '.join(columns)})" for name, columns in sets.items() if columns]:
        yield f"The sets of predictors were {listed(named)}."
    if tests := dict.fromkeys(test.test for test in results.added_value):
        yield (
            f"Nested sets were compared by the {' or the '.join(tests)}, in regressions without a "
            "penalty on all the training rows."
        )
