"""A marker that is lower in positives is analysed with its sign reversed, and reported without."""

from collections.abc import Iterable
from dataclasses import replace

from heldout.records.curves import Curve, Numbers, OperatingPoints
from heldout.records.results import ModelCard, Results


def lower_markers(cards: Iterable[ModelCard]) -> set[str]:
    return {card.model for card in cards if card.lower}


def _negated(values: Numbers) -> Numbers:
    return tuple(0.0 - value for value in values)


def with_own_thresholds(results: Results) -> Results:
    lower = lower_markers(results.models)
    cuts = (
        replace(cut, threshold=0.0 - cut.threshold, lower=True)
        if cut.model in lower and cut.threshold is not None
        else cut
        for cut in results.procedure.cuts
    )
    tables = (
        replace(table, threshold=0.0 - table.threshold)
        if table.model in lower and table.threshold is not None
        else table
        for table in results.confusion
    )
    procedure = replace(results.procedure, cuts=tuple(cuts))
    return replace(results, procedure=procedure, confusion=tuple(tables))


def with_own_charts(results: Results) -> Results:
    lower = lower_markers(results.models)
    curves = (_curve(each) if each.model in lower else each for each in results.curves)
    points = (_points(each) if each.model in lower else each for each in results.operating_points)
    return replace(results, curves=tuple(curves), operating_points=tuple(points))


def _curve(curve: Curve) -> Curve:
    if curve.kind == "scores":
        return replace(curve, x=_negated(curve.x[::-1]), y=curve.y[::-1])
    return replace(curve, threshold=curve.threshold and _negated(curve.threshold))


def _points(points: OperatingPoints) -> OperatingPoints:
    return OperatingPoints(
        points.model,
        _negated(points.threshold[::-1]),
        points.tp[::-1],
        points.fp[::-1],
        points.fn[::-1],
        points.tn[::-1],
        {name: values[::-1] for name, values in points.metrics.items()},
        len(points.threshold) - 1 - points.start,
    )
