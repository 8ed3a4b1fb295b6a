"""Tables that assess one model in full."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from heldout.records.results import ConfusionTable, Results
from heldout.report import digits, lookup
from heldout.report.grids.comparison import interval_heading, metric_name
from heldout.report.grids.confusions import Matrix
from heldout.report.grids.grid import Cell, Footnotes, Grid, from_columns
from heldout.report.prose import wording

_MOST_WITHOUT_HEADINGS = 8
_SPELT_OUT = {
    "precision": "positive predictive value (precision)",
    "npv": "negative predictive value",
    "lr_positive": "likelihood ratio, LR+",
    "lr_negative": "likelihood ratio, LR−",
    "dor": "diagnostic odds ratio",
}


def worksheet_name(results: Results, metric: str) -> Cell:
    """Down the side of a table there is room for the names that clinicians use."""
    name = metric_name(results, metric)
    return replace(name, text=_SPELT_OUT.get(metric, name.text))


def _topics(results: Results, metrics: Sequence[str]) -> dict[str, list[str]]:
    topics: dict[str, list[str]] = {}
    for metric in metrics:
        topics.setdefault(results.metrics[metric].topic, []).append(metric)
    return topics


def statistics(results: Results, models: Sequence[str], metrics: Sequence[str]) -> list[Grid]:
    """A table a topic: a row a metric, a column a model. Many models go down the side."""
    estimates, grids = lookup.overall(results.estimates), []
    head = [Cell("statistic"), *(Cell(model, model=model) for model in models)]
    for topic, names in _topics(results, metrics).items():
        notes = Footnotes()
        rows = [
            [worksheet_name(results, name), *notes.column(estimates.get((m, name)) for m in models)]
            for name in names
        ]
        grid = Grid(topic, head, rows, notes.lines())
        grids.append(grid.transposed("model") if len(models) > lookup.MOST_LEADERS else grid)
    return grids


def listing(results: Results, model: str, metrics: Sequence[str]) -> Grid:
    """One model's statistics in one table, under a heading for each topic."""
    estimates, notes = lookup.overall(results.estimates), Footnotes()
    metrics = [name for name in metrics if (model, name) in estimates]
    topics = _topics(results, metrics)
    headed = len(topics) > 1 and len(metrics) > _MOST_WITHOUT_HEADINGS
    rows = []
    for topic, names in topics.items():
        if headed:
            rows.append([Cell(topic, strong=True), Cell()])
        rows += [
            [
                replace(worksheet_name(results, name), inset=headed),
                notes.cell(estimates[model, name]),
            ]
            for name in names
        ]
    heading = interval_heading(results, Cell("estimate"), [cell for _, cell in rows])
    return Grid("Statistics", [Cell("statistic"), heading], rows, notes.lines())


def confusion(results: Results, table: ConfusionTable, matrix: Matrix) -> Grid:
    counts, named = matrix.counts.tolist(), len(matrix.classes) - bool(matrix.pooled)

    def total(values: Sequence[float]) -> Cell:
        return Cell(digits.count(sum(values)), muted=True)

    rows = [
        [
            Cell(name),
            *(Cell(digits.count(n), strong=i == j < named) for j, n in enumerate(row)),
            total(row),
        ]
        for i, (name, row) in enumerate(zip(matrix.rows, counts, strict=True))
    ]
    totals = [*map(total, zip(*counts, strict=True)), total([sum(row) for row in counts])]
    return Grid(
        wording.qualified("Confusion matrix", wording.basis(results, restated=False)),
        [Cell("actual ↓  predicted →"), *map(Cell, matrix.columns), Cell("total", muted=True)],
        [*rows, [Cell("total", muted=True), *totals]],
        [*_layout_notes(matrix), *_confusion_notes(results, table)],
    )


def _layout_notes(matrix: Matrix) -> Iterator[str]:
    if matrix.is_numbered:
        yield "Each column has the number of its class's row."
    if matrix.pooled:
        yield (
            f"The {matrix.pooled:,} least confused classes are pooled, so their cell holds both "
            "right and wrong answers. The JSON has the whole matrix."
        )


def _confusion_notes(results: Results, table: ConfusionTable) -> list[str]:
    notes = [wording.threshold(results, table), wording.no_information(results, table)]
    if results.procedure.estimator:
        notes.append("Counts are out-of-bag; the statistics also draw on the training rows.")
    if results.procedure.prevalence is not None:
        notes.append("Counts are as sampled, and not restated.")
    if followed := results.follow_up:
        notes.append(
            f"Counts are of events by {followed.column} = {followed.horizon:g} against none, "
            "weighted to stand in for the rows censored before then."
        )
    elif results.weight is not None:
        notes.append("Counts are weighted.")
    elif any(n != round(n) for row in table.counts for n in row):
        notes.append("Counts are the mean of the repeats.")
    return [note for note in notes if note]


def per_class(
    results: Results, model: str, metrics: Sequence[str], *, worst_first: bool = False
) -> Grid:
    """`worst_first` goes by the first metric."""
    found = {(e.class_, e.metric): e for e in results.overall_estimates if e.model == model}
    notes, title = Footnotes(), "Each class against the rest"
    sizes = dict(zip(results.classes, results.tested_class_counts, strict=True))
    names = list(sizes)
    if worst_first:
        first = (e for e in found.values() if e.metric == metrics[0])
        names = lookup.worst_first(results, names, {e.class_: e for e in first})
        title += f", {lookup.order_of(results, metrics[0])}"
    columns = [
        [Cell("class"), *map(Cell, names)],
        [Cell("rows"), *(Cell(digits.count(sizes[name])) for name in names)],
    ]
    for metric in metrics:
        cells = notes.column(found.get((name, metric)) for name in names)
        columns.append([metric_name(results, metric), *cells])
    return from_columns(title, columns, notes.lines())
