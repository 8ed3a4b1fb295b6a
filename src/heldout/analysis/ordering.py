"""The order in which models, estimates and differences are reported."""

from collections.abc import Iterable, Sequence

from heldout.metrics.metric import Metric
from heldout.records.predictions import Predictions
from heldout.records.results import Difference, Estimate, ModelCard


def ranked_cards(predictions: Predictions, ranking: tuple[str, ...]) -> tuple[ModelCard, ...]:
    cards = {model: ModelCard(model) for model in predictions.test.outputs}
    cards |= {card.model: card for card in predictions.models}
    rest = sorted((m for m in cards if m not in ranking), key=lambda m: cards[m].error is not None)
    return tuple(cards[model] for model in (*ranking, *rest))


def by_model(estimates: list[Estimate], models: Iterable[str]) -> list[Estimate]:
    place = {model: position for position, model in enumerate(models)}
    return sorted(estimates, key=lambda each: place[each.model])


def by_pair(
    differences: list[Difference], place: dict[str, int], metrics: Sequence[Metric]
) -> tuple[Difference, ...]:
    order = {metric.name: position for position, metric in enumerate(metrics)}

    def key(each: Difference) -> tuple[int, ...]:
        return each.segment is not None, order[each.metric], place[each.model], place[each.versus]

    return tuple(sorted(differences, key=key))
