"""What further fits show: the columns that matter, the worth of more rows, and a shift."""

from collections.abc import Iterator
from dataclasses import replace
from math import isnan

from heldout.common.phrases import first_few
from heldout.records.diagnosis import Diagnosis, Outlook
from heldout.records.results import Estimate, Results
from heldout.report import digits
from heldout.report.grids.grid import Cell, Grid
from heldout.report.prose.wording import label, with_named_interval
from heldout.report.sections.section import Section, cells, figure_cell, not_done
from heldout.report.text import listed

_MOST_IN_WORDS = 4
_TOGETHER = (
    "Above 0, the model does worse when the column is shuffled. A model's intervals hold for all "
    "its columns at once. Columns joined by + are strongly correlated, and were shuffled together."
)
_TRENDS = {
    "rising": "is still improving",
    "slowing": "has been improving, but may be levelling off",
    "level": "shows no clear gain from more rows",
}


def importance(results: Results, found: Diagnosis) -> Section | None:
    title, reasons = "What it leans on", not_done(found, "importance")
    if not found.importance:
        return Section("importance", title, reasons) if reasons else None
    metric, first = label(results, results.verdict.metric), found.importance[0].model
    clear = [one for one in found.importance if one.model == first and one.low > 0]
    named = [f"{one.feature} {digits.with_interval(one)}" for one in clear[:_MOST_IN_WORDS]]
    named += [f"{len(clear) - len(named)} more"] * (len(clear) > len(named))
    largest = found.importance[0]
    said = (
        f"Shuffling a column costs {first} this much {metric}: {listed(named)}."
        if clear
        else f"No column alone is shown to matter to {first}. Shuffling {largest.feature} costs "
        f"most {metric}, {digits.with_interval(largest)}."
    )
    figures = {(one.feature, one.model): figure_cell(one) for one in found.importance}
    features, models = (dict.fromkeys(each) for each in zip(*figures, strict=True))
    rows = [[Cell(f), *(figures.get((f, model), Cell()) for model in models)] for f in features]
    head = [Cell("column"), *(Cell(model, model=model) for model in models)]
    grid = Grid(f"permutation importance, in {metric}", head, rows, [_TOGETHER])
    return Section("importance", title, [said, *reasons], [grid])


def learning_curve(results: Results, found: Diagnosis) -> Section | None:
    title, reasons = "Would more data help?", not_done(found, "learning_curve")
    if not found.outlook:
        return Section("learning_curve", title, reasons) if reasons else None
    metric, models = label(results, results.verdict.metric), [one.model for one in found.outlook]
    figures = {(one.rows, one.model): figure_cell(one) for one in found.learning_curve}
    rows = [
        [Cell(f"{size:,}"), *(figures.get((size, model), Cell()) for model in models)]
        for size in sorted({size for size, _ in figures})
    ]
    rows.append(cells(f"{found.outlook[0].rows:,}, foreseen", *map(_range, found.outlook)))
    head = [Cell("training rows"), *(Cell(model, model=model) for model in models)]
    grid = Grid(f"{metric} by training rows", head, rows)
    return Section("learning_curve", title, [*_outlook(metric, found), *reasons], [grid])


def _outlook(metric: str, found: Diagnosis) -> Iterator[str]:
    first = found.outlook[0]
    gain = Estimate(first.model, metric, first.gain, first.gain_low, first.gain_high)
    if gain.value < 0:
        gain = replace(gain, value=-gain.value, low=-gain.high, high=-gain.low)
    ahead = (
        "No range is given for twice as many, since today's figure may not hold on new data."
        if isnan(first.low)
        else f"With twice as many ({first.rows:,}), a cautious range is {_range(first)}."
    )
    yield (
        f"{first.model} {_TRENDS[first.trend]}: the last doubling of its training rows made its "
        f"{metric} {'worse' if first.gain < 0 else 'better'} by {digits.with_interval(gain)}. "
        f"{ahead}"
    )
    for one in found.crossings:
        yield (
            f"{one.model} is behind {one.versus} at {one.behind_at:,} rows, and draws level or "
            f"ahead by {one.ahead_at:,}."
        )


def _range(outlook: Outlook) -> str:
    middle = Estimate("", "", (outlook.low + outlook.high) / 2, outlook.low, outlook.high)
    return digits.value_and_interval(middle)[1] or digits.UNDEFINED


def shift(results: Results, found: Diagnosis) -> Section | None:
    title = "Is the test set like the training set?"
    if (moved := found.shift) is None:
        return Section("shift", title, reasons) if (reasons := not_done(found, "shift")) else None
    auc = with_named_interval(results, Estimate("", "", moved.auc, moved.low, moved.high))
    tested = "The latest period's rows" if results.drift else "The test rows"
    told = "can" if moved.low > 0.5 else "cannot clearly"
    said = [
        f"{tested} {told} be told from the training rows by their features: AUC {auc}, "
        "where 0.5 is alike.",
        f"These columns shifted: {first_few(moved.features, 8)}."
        if moved.features
        else "No single column clearly shifted.",
    ]
    return Section("shift", title, said)
