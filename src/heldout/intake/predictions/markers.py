"""Scores that the user says are a marker, one that is lower in positives, or percentages."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from heldout.common.errors import InputError
from heldout.common.keywords import as_tuple
from heldout.common.phrases import every_digit
from heldout.outcomes import outcome_of
from heldout.records.options.scoring import Scoring
from heldout.records.predictions import Output, Predictions
from heldout.records.results import Finding
from heldout.tables.column import listing


@dataclass(frozen=True)
class Scales:
    """For each of the three options, the models that it names, or True for all."""

    named: Mapping[str, tuple[str, ...] | bool]
    columns: tuple[str, ...] | None  # all that are to be scored, where these options name some

    @classmethod
    def of(cls, scoring: Scoring) -> "Scales":
        given = {"--lower": scoring.lower, "--marker": scoring.marker, "--percent": scoring.percent}
        named = {flag: _names(flag, value) for flag, value in given.items()}
        own = [name for each in named.values() if isinstance(each, tuple) for name in each]
        scores = () if scoring.scores is None else scoring.scores
        scores = (scores,) if isinstance(scores, str) else scores
        by_name = isinstance(scores, list | tuple) and all(isinstance(s, str) for s in scores)
        columns = tuple(dict.fromkeys([*scores, *own])) if own and by_name else None
        return cls({flag: names for flag, names in named.items() if names}, columns)

    def applied(self, predictions: Predictions) -> Predictions:
        if not self.named:
            return predictions
        outcome, outputs = outcome_of(predictions.target), dict(predictions.test.outputs)
        if not outcome.takes_threshold:
            raise outcome.needs_two_classes(next(iter(self.named)))
        scored = [model for model, output in outputs.items() if output.scores is not None]
        lower, marker, percent = (
            self._models(flag, scored) for flag in ("--lower", "--marker", "--percent")
        )
        if both := percent & (lower | marker):
            raise InputError(
                f"{listing(sorted(both))} cannot be both a risk in percent and a marker. Name it "
                "for --percent alone, or not for --percent."
            )
        complemented = {
            model
            for model in lower - marker
            if outcome.has_complements and outputs[model].is_probability
        }
        for model in lower | marker | percent:
            output = outputs[model]
            if model in complemented:
                assert output.scores is not None
                outputs[model] = replace(output, scores=np.round(1 - output.scores, 15))
            else:
                outputs[model] = _rescaled(model, output, model in lower, model in percent)
        cards = tuple(
            replace(card, complemented=True)
            if card.model in complemented
            else replace(card, lower=card.model in lower)
            for card in predictions.models
        )
        notes = (_of_complement(card.model) for card in cards if card.complemented)
        return replace(
            predictions,
            test=replace(predictions.test, outputs=outputs),
            models=cards,
            findings=(*predictions.findings, *notes),
        )

    def _models(self, flag: str, scored: list[str]) -> set[str]:
        """One column can hold several models, so naming every column names every model."""
        names = self.named.get(flag, ())
        if isinstance(names, bool) or (names and set(names) == set(self.columns or ())):
            return set(scored)
        if strays := [name for name in names if name not in scored]:
            have = f"the scores are {listing(scored)}" if scored else "there are no scores"
            raise InputError(f"{flag} names {listing(strays)}, but {have}.")
        return set(names)


def _of_complement(model: str) -> Finding:
    message = (
        f"Took {model} for survival probabilities. Its score is the risk, one minus them, and "
        "thresholds apply to that."
    )
    return Finding("survival_probabilities", message, "note", model=model)


def _names(flag: str, value: Any) -> tuple[str, ...] | bool:
    if value is None or isinstance(value, bool):
        return bool(value)
    names = as_tuple(value)
    if not all(isinstance(name, str) for name in names):
        raise InputError(f"{flag} takes the names of scores, or in Python True for all of them.")
    return names


def _rescaled(model: str, output: Output, lower: bool, percent: bool) -> Output:
    """All later work takes a higher score to mean positive, so a lower marker changes its sign."""
    assert output.scores is not None
    scores = output.scores
    if not percent:
        return replace(output, scores=0.0 - scores if lower else scores, is_probability=False)
    if scores.min() < 0 or scores.max() > 100:
        raise InputError(
            f"--percent takes risks from 0 to 100, but {model!r} runs from "
            f"{every_digit(scores.min())} to {every_digit(scores.max())}. Pass it as --score."
        )
    # Rounded, so that 7% is the very number that a threshold of 0.07 is.
    return replace(output, scores=np.round(scores / 100, 15), is_probability=True)
