"""A linear model as coefficients or odds ratios, in the user's units."""

import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from heldout.common.vectors import Floats
from heldout.learners.catalogue import is_unpenalised
from heldout.learners.describe.typesetting import MOST_LINES, WIDEST, aligned, number
from heldout.learners.inputs import Term
from heldout.records.predictions import Target

_MOST_LOG_ODDS = 30  # an intercept at year 0 can pass what a float holds
_RISK = ["Risk = 1 / (1 + exp(-s)), where s = intercept + each coefficient × its value."]


@dataclass(frozen=True)
class Margins:
    """Half the width of the interval of the intercept and of each term, in the user's units."""

    halves: Floats
    level: float
    method: str  # ends "The intervals are"

    @property
    def heading(self) -> str:
        return f"{100 * self.level:.10g}% CI"


def to_users_units(terms: Sequence[Term]) -> Floats:
    """The matrix that takes an intercept and the slopes of prepared columns to the user's units."""
    matrix = np.diag([1.0, *(1 / term.scale for term in terms)])
    matrix[0, 1:] = [-term.centre / term.scale for term in terms]
    return matrix


def is_penalised(model: Any) -> bool:
    return hasattr(model, "C") and not is_unpenalised(vars(model))


def linear_text(
    model: Any,
    terms: list[Term],
    target: Target,
    classes: Sequence[str],
    margins: Margins | str | None,
) -> str | None:
    """`classes` names the model's own classes, in its order. As text, `margins` says why none."""
    prepared = np.atleast_2d(model.coef_)
    slopes = prepared / [term.scale for term in terms]
    intercepts = np.ravel(model.intercept_) - slopes @ [term.centre for term in terms]
    values = np.column_stack([intercepts, slopes])
    odds = type(model).__name__.startswith("LogisticRegression")
    if not classes:
        link = type(model).__name__ in {"PoissonRegressor", "GammaRegressor", "TweedieRegressor"}
        title = f"Coefficients for {target.name}{', on the scale of the link function' * link}"
        heads = ["coefficient"]
    elif len(values) == 1:
        flipped = classes[0] == target.positive_class
        event, other = classes if flipped else classes[::-1]
        values = -values if flipped else values
        title = f"{'Odds' if odds else 'Score'} of {target.name} = {event} against {other}"
        heads = ["coefficient"]
    elif len(values) != len(classes) or hasattr(model, "support_"):  # one for each pair of classes
        return None
    elif odds:
        values, heads = values[1:] - values[0], list(classes[1:])
        title = f"Odds ratios of each {target.name} against {classes[0]}"
    else:
        title, heads = f"Coefficients of the score of each {target.name}", list(classes)
    places = _digits(terms)
    cells = [list(map(number, row, places)) for row in values]
    if odds and len(values) > 1:
        cells = [list(map(_ratio, row)) for row in values]
    elif odds:
        heads, cells = ["odds ratio", *heads], [list(map(_ratio, values[0])), *cells]
    if isinstance(margins, Margins):
        ranged = zip(values[0], margins.halves, strict=True)
        heads.insert(1, margins.heading)
        cells.insert(1, [_interval(value, half, odds) for value, half in ranged])
    table = _table(terms, heads, cells, _order(prepared))
    remarks = [*_RISK[: odds and len(values) == 1], *_imputed(terms), *_of_intervals(margins)]
    return "\n".join([f"{title}{_shrinkage(model)}:", *table, *remarks])


def _table(
    terms: Sequence[Term], heads: Sequence[str], cells: Sequence[Sequence[str]], order: list[int]
) -> list[str]:
    """Where the rows would be too wide with them, the reference levels stand beneath."""

    def laid_out(shown: Sequence[Term]) -> list[str]:
        names = ["(intercept)", *map(_named, shown)]
        rows = [[names[at], *(row[at] for row in cells)] for at in order]
        return aligned([["", *heads], *rows], headed=True)

    table = laid_out(terms)
    references = dict.fromkeys(f"{t.column} = {t.against}" for t in terms if t.against is not None)
    if references and ("" in table or max(map(len, table)) > WIDEST):
        table = laid_out([replace(term, against=None) for term in terms])
        table += textwrap.wrap(f"Reference levels: {'; '.join(references)}.", WIDEST)
    return table


def _digits(terms: Sequence[Term]) -> list[int]:
    """A column far from 0, such as a year, cancels against the intercept: both need more digits."""
    more = [int(np.log10(max(1.0, 3 * abs(term.centre / term.scale)))) for term in terms]
    return [4 + each for each in (max(more, default=0), *more)]


def _interval(value: float, half: float, odds: bool) -> str:
    if not np.isfinite(half):
        return "unbounded"
    ends = value - half, value + half
    return " to ".join(_ratio(end, half) if odds else number(end) for end in ends)


def _imputed(terms: Sequence[Term]) -> Iterator[str]:
    flagged = {term.column for term in terms if term.level == "missing"}
    for term in [term for term in terms if term.imputed is not None][:MOST_LINES]:
        flag = ", and its line for missing is added" * (term.column in flagged)
        yield f"A missing {term.column} counts as {term.imputed:.10g}{flag}."


def _of_intervals(margins: Margins | str | None) -> Iterator[str]:
    if isinstance(margins, str):
        yield f"There are no intervals, since {margins}."
    elif margins is not None:
        yield f"The intervals are {margins.method}."
        if not np.isfinite(margins.halves).all():
            yield "Unbounded: the term follows from others, or separates the classes."


def hazards_text(
    model: Any, terms: list[Term], target: Target, margins: Margins | str | None
) -> str:
    """A Cox model, in which the intercept's place is empty."""
    prepared = np.atleast_2d(model.coef_)
    values = np.append(0, prepared[0] / [term.scale for term in terms])
    heads = ["hazard ratio", "coefficient"]
    cells = [list(map(_ratio, values)), list(map(number, values))]
    if isinstance(margins, Margins):
        ranged = zip(values, margins.halves, strict=True)
        heads.insert(1, margins.heading)
        cells.insert(1, [_interval(value, half, odds=True) for value, half in ranged])
    title = f"Hazard ratios of {target.name} = {target.positive_class}:"
    remarks = [*_imputed(terms), *_of_intervals(margins)]
    return "\n".join([title, *_table(terms, heads, cells, _order(prepared)[1:]), *remarks])


def _order(prepared: Any) -> list[int]:
    """The intercept, then the terms in use: the strongest first when not all can be shown."""
    strength = np.abs(prepared).max(axis=0)
    used = np.flatnonzero(strength)
    if len(used) + 2 > MOST_LINES:
        used = used[np.argsort(-strength[used], kind="stable")]
    return [0, *(used + 1).tolist()]


def _ratio(log_odds: float, gap: float | None = None) -> str:
    """With enough digits to show a gap, by default that from 1, as a ratio per dollar needs."""
    if abs(log_odds) > _MOST_LOG_ODDS:
        return f"exp({number(log_odds)})"
    ratio = float(np.exp(log_odds))
    return number(ratio, _ratio_digits(abs(ratio - 1) if gap is None else gap))


def _ratio_digits(gap: float) -> int:
    return min(12, 2 - int(np.floor(np.log10(gap)))) if 0 < gap < 0.1 else 3


def _named(term: Term) -> str:
    if term.level is None:
        return f"{term.column}, per unit"
    against = "" if term.against is None else f" (against {term.against})"
    return f"{term.column} = {term.level}{against}"


def _shrinkage(model: Any) -> str:
    return f" (shrunk by a penalty, C={model.C:g})" if is_penalised(model) else ""
