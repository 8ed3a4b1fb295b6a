"""The methods paragraph, worded for a paper."""

from collections.abc import Iterable

from heldout.report import digits, lookup, wording
from heldout.report.text import listed
from heldout.results import Results

_MOST_NAMED = 4


def paragraph(results: Results) -> str:
    parts = [_data, _design, _threshold, _intervals, _tests, _software]
    return " ".join(sentence for part in parts for sentence in part(results))


def _data(results: Results) -> Iterable[str]:
    source = f" of {results.source}" if results.source else ""
    outcome = f"The outcome, {results.target}," if results.target else "The outcome"
    yield f"We analysed {results.n:,} rows{source}."
    if results.task == "regression":
        yield f"{outcome} was numeric."
    elif (share := lookup.positive_share(results)) is not None:
        yield f"{outcome} was {results.positive} (the positive class) in {digits.percent(share)}."
    else:
        yield f"{outcome} had {len(results.classes):,} classes."
    if 0 < results.tested_rows < results.n:
        mix = wording.tested_mix(results)
        yield f"The figures are from {results.tested_rows:,} held-out rows{mix}."
    if results.group is not None:
        yield f"Rows with the same {results.group} were treated as one unit throughout."
    if results.weight is not None:
        yield f"Rows were weighted by {results.weight}, taken as sampling weights."
    if (prevalence := results.settings.prevalence) is not None:
        yield f"Predictive values were restated for a prevalence of {digits.level(prevalence)}."


def _design(results: Results) -> Iterable[str]:
    models = [wording.in_prose(card.model) for card in results.models if not card.error]
    if results.scheme:
        same = ", with the same splits for every model" * (len(models) > 1)
        yield f"Performance of {listed(models)} was estimated by {results.scheme}{same}."
    else:
        same = " on the same rows" * (len(models) > 1)
        yield f"The predictions of {listed(models)} were scored as given{same}."
    if len(models) > 1:
        rows = " on the validation rows, and only the first was scored on the test rows"
        metric = wording.label(results, results.verdict.metric)
        yield f"Models were ranked by {metric}{rows * bool(results.validation)}."


def _threshold(results: Results) -> Iterable[str]:
    cuts = {table.threshold for table in results.confusion if table.threshold is not None}
    if rule := lookup.threshold_rule(results):
        yield f"Thresholds were picked by the rule {rule}, and scored on other rows."
    elif len(cuts) == 1:
        yield f"A score of at least {digits.threshold(cuts.pop())} was taken as positive."


def _intervals(results: Results) -> Iterable[str]:
    """Names each method with the metrics that it served, the most prominent first."""
    order = dict.fromkeys([*lookup.short_set(results, 4), *results.metrics])
    overall = (e for e in results.estimates if e.segment is None and digits.has_interval(e))
    used = dict.fromkeys((e.metric, e.method) for e in overall)
    served: dict[str, dict[str, None]] = {}
    allowances = set()
    for metric in order:
        for described in (method for name, method in used if name == metric and method):
            method, _, allowance = described.partition(", allowing for ")
            served.setdefault(method, {})[wording.label(results, metric)] = None
            allowances.add(allowance)
    if not served:
        return
    clauses = "; ".join(f"{method} for {_some(list(labels))}" for method, labels in served.items())
    level = digits.level(results.settings.level)
    yield f"Two-sided {level} confidence intervals were made as follows: {clauses}."
    yield from (f"They allow for {allowance}." for allowance in sorted(allowances) if allowance)
    if results.settings.interval == "bootstrap":
        yield f"The bootstrap drew {results.settings.resamples:,} resamples."


def _some(labels: list[str]) -> str:
    if len(labels) > _MOST_NAMED:
        return listed([*labels[: _MOST_NAMED - 1], "related statistics"])
    return listed(labels)


def _tests(results: Results) -> Iterable[str]:
    pairs = lookup.ranking_differences(results)
    if tests := dict.fromkeys(d.test for d in pairs if d.test):
        metric = wording.label(results, results.verdict.metric)
        holm = f", with Holm's correction over the {len(pairs)} pairs" * (len(pairs) > 1)
        yield f"Differences in {metric} were tested in pairs ({listed(tests)}){holm}."
    if results.by is not None:
        adjusted = ", with intervals and p-values adjusted for their number" * bool(tests)
        yield f"The analysis was repeated for each {wording.segment_name(results)}{adjusted}."
    if (expected := results.verdict.expected) is not None and expected.method:
        yield f"The winner's expected score was corrected for its selection ({expected.method})."


def _software(results: Results) -> Iterable[str]:
    yield f"The random seed was {results.settings.seed}."
    if results.versions:
        yield f"Software: {listed(f'{name} {v}' for name, v in results.versions.items())}."
