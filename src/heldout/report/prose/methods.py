"""The methods paragraph, worded for a paper. It says only what the results record as done."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TypeVar

from heldout.common.phrases import counted
from heldout.outcomes import outcome_of
from heldout.records.predictions import BASELINE
from heldout.records.results import Cut, Results
from heldout.report import digits, lookup
from heldout.report.prose import added_value, centres, wording
from heldout.report.prose.wording import models_named
from heldout.report.text import capitalised, listed

Key = TypeVar("Key")

_MOST_NAMED = 4
_DROPPED = {
    "missing_truth": "with no outcome",
    "missing_prediction": "with no prediction from some model",
    "zero_weight": "of weight zero",
}


def paragraph(results: Results) -> str:
    parts: list[Callable[[Results], Iterable[str]]]
    parts = [_data, _censoring, _design, _learners, _updates, _cuts, _restating, _intervals, _tests]
    parts += [added_value.in_methods, centres.in_methods, _software]
    return " ".join(sentence for part in parts for sentence in part(results))


def _data(results: Results) -> Iterable[str]:
    source = f" of {results.source}" if results.source else ""
    outcome = f"The outcome, {results.target}," if results.target else "The outcome"
    dropped = [
        f"{'rows' if rows is None else counted(rows, 'row')} {_DROPPED[reason]}"
        for reason, rows in results.procedure.dropped.items()
        if reason in _DROPPED
    ]
    after = f", after dropping {listed(dropped)}" if dropped else ""
    yield f"We analysed {results.n:,} rows{source}{after}."
    yield f"{outcome} {outcome_of(results).in_methods(wording.class_shares(results))}."
    if shared := results.procedure.dropped.get("shared_test_rows"):
        yield f"We did not score {counted(shared, 'test row')} found in the training data too."
    if 0 < results.tested_rows < results.n:
        mix = wording.tested_mix(results)
        yield f"The figures are from {results.tested_rows:,} held-out rows{mix}."
    if results.group is not None:
        yield f"Rows were grouped by {results.group}, in {results.groups or 0:,} groups."
    if results.weight is not None:
        yield f"The figures were weighted by {results.weight}, taken as sampling weights."


def _censoring(results: Results) -> Iterable[str]:
    if (followed := results.follow_up) is None:
        return
    yield (
        f"By then there had been {counted(followed.events, 'event')}; {followed.censored:,} of the "
        f"rows were censored, and {followed.at_risk:,} still at risk."
    )
    apart = " (estimated anew for each segment)" * (results.by is not None)
    yield (
        "Figures at that horizon used inverse probability of censoring weights from the "
        f"Kaplan-Meier estimate{apart}, which assumes that censoring is independent of the event "
        "and of the predictions (non-informative censoring), and that no risk competes."
    )
    if "c_index" in results.metrics:
        yield "The C-index is Harrell's, over the events up to the horizon."
    if any(card.model == BASELINE and card.method for card in results.models):
        yield "The baseline gave every row the Kaplan-Meier risk of its training rows."


def _design(results: Results) -> Iterable[str]:
    models = [card.model for card in results.models if not card.error]
    if results.scheme:
        same = ", with the same splits for every model" * (len(models) > 1)
        yield f"Performance of {models_named(models)} was estimated by {results.scheme}{same}."
    else:
        same = " on the same rows" * (len(models) > 1)
        yield f"The predictions of {models_named(models)} were scored as given{same}."
    if failed := [card.model for card in results.models if card.error]:
        yield f"We left out {models_named(failed)}, which failed."
    if results.procedure.estimator:
        yield "Curves and confusion matrices are out-of-bag, without that correction."
    if len(models) > 1:
        rows = " on the validation rows, and only the first was scored on the test rows"
        metric = wording.label(results, results.verdict.metric)
        yield f"Models were ranked by {metric}{rows * bool(results.validation)}."


def _learners(results: Results) -> Iterable[str]:
    cards = [card for card in results.models if not card.error]
    if kinds := [f"{card.method} ({card.model})" for card in cards if card.method]:
        yield f"The built-in learners were: {'; '.join(kinds)}."
    by_step = _grouped((step, card.model) for card in cards for step in card.preparation)
    for models, steps in _grouped((tuple(who), step) for step, who in by_step.items()).items():
        yield f"For {models_named(models)}, {'; '.join(steps)}."
    if by_step:
        yield "These steps were learnt from the training rows of each fit alone."
    if tuned := [f"{card.tuned} of {card.model}" for card in cards if card.tuned]:
        yield f"Cross-validation within the training rows picked {listed(tuned)}."
    if weighted := [card.model for card in cards if card.weighted]:
        yield f"The weights were used in fitting {models_named(weighted)}."
    if unweighted := [card.model for card in cards if card.weighted is False]:
        yield f"We fitted {models_named(unweighted)} without the weights."


def _updates(results: Results) -> Iterable[str]:
    if lower := [card.model for card in results.models if card.lower]:
        yield f"Lower values of {models_named(lower)} were taken to point to the positive class."
    if turned := [card.model for card in results.models if card.complemented]:
        risks = f"The risks of {models_named(turned)}"
        yield f"{risks} were one minus the survival probabilities given."
    if updated := [card.recalibrates for card in results.models if card.recalibrates]:
        yield (
            f"We recalibrated {models_named(updated)} by logistic regression on the log odds, "
            "with an intercept and a slope, and scored the update by cross-fitting."
        )


def _cuts(results: Results) -> Iterable[str]:
    scored = lookup.scored_models(results)
    cuts = [cut for cut in results.procedure.cuts if cut.model in lookup.contenders(results)]
    for clause, models in _grouped((_how_cut(cut), cut.model) for cut in cuts).items():
        every = {*models, BASELINE} >= set(scored)
        yield (f"{capitalised(clause)}." if every else f"For {models_named(models)}, {clause}.")


def _how_cut(cut: Cut) -> str:
    if cut.how == "own":
        return "the predicted class was the model's own"
    if cut.threshold is None:
        return "the class with the highest score was taken as predicted"
    if cut.rule is None:
        return f"a score of {wording.positive_scores(cut)} was taken as positive"
    if cut.parts is None:
        return f"the threshold was picked on the validation rows by the rule {cut.rule}"
    return (
        f"each of {cut.parts} parts of the rows was scored at the threshold that the rule "
        f"{cut.rule} picked on the other parts"
    )


def _restating(results: Results) -> Iterable[str]:
    done = results.procedure
    if done.prevalence is not None:
        among = f", including {_some(results, done.restated)}," if done.restated else ""
        yield (
            f"Figures that depend on prevalence{among} were restated for a prevalence of "
            f"{digits.level(done.prevalence)} by reweighting the two classes. The predictions "
            "were not recalibrated, and confusion matrices show the rows as sampled."
        )


def _intervals(results: Results) -> Iterable[str]:
    done = results.procedure
    if not done.intervals:
        return
    clauses = _uses(results, done.intervals)
    level = digits.level(done.level)
    yield f"Two-sided {level} confidence intervals were made as follows: {clauses}."
    if done.allowances:
        yield f"They allow for {listed(done.allowances)}."
    if done.estimator:
        yield (
            "Each was centred on the corrected estimate and stretched to hold the out-of-bag "
            "interval too."
        )
    if done.widened:
        yield f"For {_some(results, done.widened)} they were widened on the side of a likely bias."
    if done.resamples:
        units = "rows" if results.group is None else "groups"
        yield f"The bootstrap drew {done.resamples:,} resamples, as Poisson weights on the {units}."


def _tests(results: Results) -> Iterable[str]:
    done, verdict = results.procedure, results.verdict
    if done.tests:
        holm = f", with Holm's correction over the {done.pairs} pairs in each metric"
        tests = _uses(results, done.tests)
        yield f"Differences were tested in pairs ({tests}){holm * (done.pairs > 1)}."
    if lookup.leaderboard(results):
        yield "Each model's range of ranks lies below all that beat it and above all that it beat."
    if verdict.baseline_judged_by and any(gap.test for gap in verdict.against_baseline):
        yield f"Models were tested against the baseline in {verdict.baseline_judged_by}."
    if results.by is not None:
        made = ["intervals"] * bool(done.intervals) + ["p-values"] * bool(done.tests)
        adjusted = f", with {listed(made)} adjusted for their number" if made else ""
        yield f"The analysis was repeated for each {wording.segment_name(results)}{adjusted}."
    if verdict.winner and (expected := verdict.expected) is not None and expected.method:
        yield f"The winner's expected score was corrected for its selection ({expected.method})."


def _software(results: Results) -> Iterable[str]:
    done = results.procedure
    if done.split_seed in (None, done.seed):
        yield f"The random seed was {done.seed}."
    else:
        yield f"The random seed was {done.split_seed} in fitting and {done.seed} in the analysis."
    if results.versions:
        yield f"The analysis used {listed(f'{name} {v}' for name, v in results.versions.items())}."


def _grouped(pairs: Iterable[tuple[Key, str]]) -> dict[Key, list[str]]:
    groups: dict[Key, list[str]] = {}
    for key, member in pairs:
        groups.setdefault(key, []).append(member)
    return groups


def _uses(results: Results, served: Mapping[str, Sequence[str]]) -> str:
    """Names each method with the metrics that it served, the most prominent first."""
    order = _prominent_first(results)
    methods = sorted(served, key=lambda method: min(map(order.index, served[method])))
    return "; ".join(f"{method} for {_some(results, served[method])}" for method in methods)


def _some(results: Results, metrics: Sequence[str]) -> str:
    labels = [wording.label(results, m) for m in _prominent_first(results) if m in metrics]
    if len(labels) > _MOST_NAMED:
        return listed([*labels[: _MOST_NAMED - 1], "related statistics"])
    return listed(labels)


def _prominent_first(results: Results) -> list[str]:
    return list(dict.fromkeys([*lookup.short_set(results, 4), *results.metrics]))
