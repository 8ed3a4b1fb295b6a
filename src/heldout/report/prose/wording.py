"""What was done, and the remarks beside the figures, in plain words."""

from collections.abc import Iterable
from dataclasses import replace
from math import isfinite, isnan

from heldout.common.phrases import first_few, where
from heldout.outcomes import outcome_of
from heldout.records.predictions import BASELINE
from heldout.records.results import ConfusionTable, Cut, Difference, ModelCard, Requirement, Results
from heldout.report import digits, lookup
from heldout.report.text import listed

_NAMELESS_TARGETS = {"", "truth", "y", "y_true", "target", "label", "class", "obs", "condition"}
_MOST_NAMED = 10
_CELLS = ("TP", "FP", "FN", "TN")
_NAMELESS_MODELS = {BASELINE, "model", "test"}


def title(results: Results) -> str:
    nameless = results.target.lower() in _NAMELESS_TARGETS
    return "Evaluation report" if nameless else f"Predicting {results.target}"


def header(results: Results) -> list[str]:
    """The facts of the run, each a short phrase."""
    facts = [results.source, f"{results.n:,} rows", _target(results), results.scheme]
    if 0 < results.tested_rows < results.n:
        facts.append(f"{results.tested_rows:,} tested{tested_mix(results)}")
    if results.group is not None:
        groups = f" ({results.groups:,} groups)" if results.groups else ""
        facts.append(f"grouped by {results.group}{groups}")
    if results.weight is not None:
        facts.append(f"weighted by {results.weight}")
    if (prevalence := results.procedure.prevalence) is not None:
        facts.append(f"restated for a prevalence of {digits.level(prevalence)}")
    return [fact for fact in facts if fact]


def _target(results: Results) -> str:
    name = f"{results.target}: " if results.target else ""
    return name + outcome_of(results).in_brief(class_shares(results))


def class_shares(results: Results) -> list[str]:
    total = sum(results.class_counts)
    return [digits.percent(count / total) for count in results.class_counts]


def tested_mix(results: Results) -> str:
    """The figures rest on the tested rows, whose classes may be mixed unlike the others'."""
    share = lookup.positive_share(results, tested=True)
    return "" if share is None else f" ({digits.percent(share)} positive)"


def interval_name(results: Results) -> str:
    return f"{digits.level(results.settings.level)} CI"


def with_named_interval(
    results: Results, item: digits.Ranged, places: int | None = None, *, signed: bool = False
) -> str:
    """`0.91 (95% CI 0.87–0.94)`."""
    value, interval = digits.value_and_interval(item, places, signed=signed)
    return f"{value} ({interval_name(results)} {interval})" if interval else value


def segment_name(results: Results) -> str:
    """Segments that were given as a bare vector have only the argument's name."""
    named = [name for name in results.by_columns if name != "by"]
    return listed(named) if named else "segment"


def label(results: Results, metric: str) -> str:
    return results.metrics[metric].label if metric in results.metrics else metric


def size(card: ModelCard) -> str:
    if card.size is None or not isfinite(card.size):
        return ""
    amount = f"{card.size:,.0f}"
    unit: str = card.size_unit or ""
    if amount == "1":
        unit = {"leaves": "leaf"}.get(unit, unit.removesuffix("s"))
    return f"{amount} {unit}".rstrip()


def shown_size(card: ModelCard) -> str:
    """That of the final model, and the mean of the splits where it is another."""
    mean, own = size(card), size(replace(card, size=card.final_size))
    return (
        own if own == mean else "; ".join(filter(None, [own, f"{mean} on average in the splits"]))
    )


def in_prose(model: str) -> str:
    return f"the {model}" if model in _NAMELESS_MODELS else model


def as_subject(model: str) -> str:
    """At the start of a sentence. A user's name keeps its case."""
    return f"The {model}" if model in _NAMELESS_MODELS else model


def models_named(models: Iterable[str]) -> str:
    """`a, b and the baseline`. Of many, the first few and the number of the rest."""
    names = list(map(in_prose, models))
    return listed(names) if len(names) <= _MOST_NAMED else first_few(names)


def outcome(difference: Difference, level: float) -> str:
    """The verdict on a pair, in words that square with the interval beside it."""
    if difference.verdict != "undecided":
        reaches_zero = difference.low <= 0 <= difference.high
        return difference.verdict + " by the test alone" * reaches_zero
    if isnan(difference.p):
        return "not tested"
    if difference.p_adjusted < 1 - level:
        return "no claim"
    return "not clear by adjusted p" if digits.excludes_zero(difference) else "cannot be told apart"


def failures(results: Results) -> list[str]:
    """The error itself is in a finding."""
    return [f"{card.model} failed and is not ranked." for card in results.models if card.error]


def requirement(results: Results, judged: Requirement) -> str:
    """A rule's line, without its status."""
    rows = "" if judged.segment is None else f" {where(results.by_columns, judged.segment)}"
    places = digits.decimals([judged]) + 1  # to show on which side of the bound an end lies
    text = f"{judged.rule}{rows}: {digits.with_interval(judged, places)}"
    if judged.more_rows:
        text += f"; about {judged.more_rows:,} more rows would settle it"
    if not judged.note:
        return text
    return f"{text}{'.' if judged.note[0].isupper() else ';'} {judged.note}"


def basis(results: Results, *, restated: bool) -> list[str]:
    """What must be said of a curve or a count, which is `restated` or not under `--prevalence`."""
    done = results.procedure
    remarks = ["out-of-bag"] if done.estimator else []
    if restated and done.prevalence is not None:
        remarks.append(f"prevalence {digits.level(done.prevalence)}")
    return remarks


def qualified(title: str, remarks: list[str]) -> str:
    return f"{title} ({', '.join(remarks)})" if remarks else title


def no_information(results: Results, table: ConfusionTable) -> str:
    """Accuracy against always guessing the largest class; empty when that was not tested."""
    estimates = lookup.overall(results.estimates)
    accuracy = estimates.get((table.model, "accuracy"))
    rate = estimates.get((table.model, "no_information_rate"))
    # The test is of the counts, which a bootstrap estimator's accuracy is not.
    if not (accuracy and rate) or isnan(table.no_information_p) or results.procedure.estimator:
        return ""
    places = digits.decimals([accuracy])
    return (
        f"Accuracy is {digits.value_and_interval(accuracy)[0]} against a no-information rate of "
        f"{digits.number(rate.value, places)}, from always guessing the largest class "
        f"(one-sided {digits.p_stated(table.no_information_p)})."
    )


def positive_scores(cut: Cut) -> str:
    """`at least 0.5`, or `at most 65` of a marker that is lower in positives."""
    assert cut.threshold is not None
    return f"at {'most' if cut.lower else 'least'} {digits.threshold(cut.threshold)}"


def threshold(results: Results, table: ConfusionTable) -> str:
    """Where scores were cut; empty when they were not."""
    cut = lookup.cut_of(results, table.model)
    if cut is None or cut.threshold is None:
        return ""
    least = positive_scores(cut)
    if cut.rule is None:
        return f"Predicted {results.positive} when the score is {least}."
    if cut.parts is None:
        picked = f"which {cut.rule} picks on the validation rows"
        return f"Predicted {results.positive} when the score is {least}, {picked}."
    parts = (
        f"Each of {cut.parts} parts of the rows is scored at the threshold that the others pick."
    )
    if not isfinite(cut.threshold):
        return parts
    cells = (f"{name} {digits.count(n)}" for name, n in zip(_CELLS, cut.counts, strict=True))
    return (
        f"{parts} On all rows {cut.rule} picks a score of {least}, which gives "
        f"{listed(cells)}. Counts on the rows that picked it tend to flatter it."
    )
