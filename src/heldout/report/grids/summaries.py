"""Tables of the tests across segments and across nested sets of features."""

from math import isnan

from heldout.common.phrases import repeated_option
from heldout.records.results import Heterogeneity, Results
from heldout.report import digits, lookup
from heldout.report.grids.comparison import metric_name
from heldout.report.grids.grid import Cell, Grid
from heldout.report.prose import centres, wording


def heterogeneity(results: Results) -> list[Grid]:
    """A table for each `--by` column with enough segments to pool."""
    grids = []
    for by in results.by_columns:
        if pooled := [one for one in centres.shown(results, by) if not isnan(one.pooled)]:
            grids.append(_across(results, by, pooled))
    return grids


def _across(results: Results, by: str, pooled: list[Heterogeneity]) -> Grid:
    unit, named = centres.unit(by), len(lookup.contenders(results)) > 1
    head = [
        Cell("model"),
        Cell("statistic"),
        Cell("pooled", wording.interval_name(results), explanation="The random-effects mean."),
        Cell(f"in a new {unit}", explanation="The prediction interval of its true value."),
        Cell("p", explanation="How often chance alone would make the segments differ this much."),
    ]
    rows = []
    for one in pooled:
        value, interval, prediction = centres.figures(one)
        names = [Cell(one.model, model=one.model), metric_name(results, one.metric)]
        rows.append([*names, Cell(value, interval), Cell(prediction), Cell(digits.p_value(one.p))])
    total, notes = len(results.segments_of(by)), []
    for metric in dict.fromkeys(one.metric for one in pooled):
        counts = [one.segments for one in pooled if one.metric == metric]
        if min(counts) < total:
            some = " to ".join(f"{count:,}" for count in sorted({min(counts), max(counts)}))
            notes.append(
                f"The {wording.label(results, metric)} is pooled over the {some} of {total:,} "
                "segments in which it can be estimated."
            )
    if not pooled[0].unseen:
        notes.append(
            f"Each {unit} also helped to train the model, so a new one may do worse. To hold out "
            f"one at a time, pass {repeated_option('--fold-column', [by])}."
        )
    first = 0 if named else 1
    title = f"Random-effects summary over {unit}"
    return Grid(title, head[first:], [row[first:] for row in rows], notes, names=2 - first)


def added_value(results: Results) -> list[Grid]:
    tests = results.added_value
    if not tests:
        return []
    several = any(test.p != test.p_adjusted for test in tests)
    head = ["model", "versus", "χ²", "df", "p", *["adjusted p"] * several]
    rows = [
        [
            Cell(test.model, model=test.model),
            Cell(test.versus, model=test.versus),
            Cell(digits.number(test.chi2, 2)),
            Cell(str(test.df)),
            *(Cell(digits.p_value(p)) for p in (test.p, test.p_adjusted)[: 1 + several]),
        ]
        for test in tests
    ]
    how = " or the ".join(dict.fromkeys(test.test for test in tests))
    note = f"By the {how}, without a penalty, on all the training rows."
    return [Grid("Added information", list(map(Cell, head)), rows, [note], names=2)]
