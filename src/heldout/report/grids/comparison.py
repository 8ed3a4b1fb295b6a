"""Tables that set models side by side."""

from collections.abc import Sequence
from dataclasses import replace

from heldout.common.phrases import counted, where
from heldout.records.results import Difference, Results
from heldout.report import digits, lookup
from heldout.report.grids.grid import Cell, Footnotes, Grid, from_columns
from heldout.report.prose import centres, wording
from heldout.report.text import capitalised

_MOST_UPSETS = 5


def metric_name(results: Results, metric: str) -> Cell:
    info = results.metrics[metric]
    return Cell(info.label, explanation=info.explanation)


def interval_heading(results: Results, name: Cell, cells: Sequence[Cell]) -> Cell:
    """`name`, with the level when the column below it has intervals."""
    level = wording.interval_name(results) if any(cell.interval for cell in cells) else ""
    return Cell(name.text, level, explanation=name.explanation)


def ranking(results: Results, metrics: Sequence[str]) -> Grid:
    """A row a model, best first, with the training score and size where there are any."""
    estimates = lookup.ranked_estimates(results)
    ranked = {model for model, _ in estimates}
    cards = [card for card in results.models if card.model in ranked]
    notes, winner = Footnotes(), results.verdict.winner
    names = [Cell(card.model, model=card.model, strong=card.model == winner) for card in cards]
    columns = [[Cell("model"), *names]]
    for metric in metrics:
        cells = notes.column(estimates.get((card.model, metric)) for card in cards)
        name = metric_name(results, metric)
        columns.append([name if columns[1:] else interval_heading(results, name, cells), *cells])
    if ranks := _ranks(results, [card.model for card in cards]):
        columns.insert(2, ranks)
    if cuts := _cuts(results, [card.model for card in cards]):
        columns.append(cuts)
    if training := _training(results, [card.model for card in cards]):
        columns.append(training)
    if any(map(wording.size, cards)):
        name = Cell("size", explanation="Leaves, rules or coefficients: the mean over the splits.")
        columns.append([name, *(Cell(wording.size(card)) for card in cards)])
    title = "Ranking on the validation rows" if results.validation else "Ranking"
    return from_columns(title, columns, notes.lines())


def _ranks(results: Results, models: Sequence[str]) -> list[Cell]:
    cells = {
        each.model: Cell(str(each.rank), f"{each.low}–{each.high}" * (each.low < each.high))
        for each in lookup.leaderboard(results)
    }
    name = Cell(
        "rank",
        f"{digits.level(results.procedure.level)} range",
        explanation="The best and worst ranks that the data allows, for all the models at once.",
    )
    return [name, *(cells.get(model, Cell()) for model in models)] if cells else []


def _cuts(results: Results, models: Sequence[str]) -> list[Cell]:
    """Each model's threshold, where the user chose any."""
    cuts = [lookup.cut_of(results, model) for model in models]
    if not any(cut and cut.how in ("given", "rule") for cut in cuts):
        return []
    texts = (wording.positive_scores(c) if c and c.threshold is not None else "" for c in cuts)
    return [Cell("positive if", explanation="The model's threshold."), *map(Cell, texts)]


def _training(results: Results, models: Sequence[str]) -> list[Cell]:
    metric, training = results.verdict.metric, lookup.overall(results.training)
    if not any((model, metric) in training for model in models):
        return []
    held_out = lookup.ranked_estimates(results)
    name = Cell(
        f"training {wording.label(results, metric)}",
        "optimistic",
        explanation="The score on the rows that the model learnt from. New data will do worse.",
    )
    usual = digits.decimals(e for e in held_out.values() if e.metric == metric)

    def score(key: tuple[str, str]) -> str:
        if key not in training:
            return ""
        own = held_out.get(key)
        places = digits.decimals([own]) if own and digits.has_interval(own) else usual
        return digits.value_and_interval(training[key], places)[0]

    return [name, *(Cell(score((model, metric)), muted=True) for model in models)]


def differences(results: Results, pairs: Sequence[Difference], *, brief: bool = False) -> Grid:
    """`pairs` are all in one metric. A `brief` table has only the adjusted p."""
    notes, places = Footnotes(), digits.decimals(filter(digits.has_interval, pairs))

    def cell(d: Difference) -> Cell:
        shown = digits.value_and_interval(
            d, None if digits.has_interval(d) else places, signed=True
        )
        return Cell(*shown, mark=notes.mark(d.note))

    gaps = list(map(cell, pairs))
    metric = wording.label(results, pairs[0].metric)
    gap = Cell("difference", explanation=f"The first model's {metric} minus the second's.")
    p = Cell("p", explanation="How often chance alone would give a gap this large.")
    adjusted = Cell(
        "adjusted p", explanation="p after Holm's correction for the number of pairs compared."
    )
    columns = [
        [Cell("model"), *(Cell(d.model, model=d.model) for d in pairs)],
        [Cell("versus"), *(Cell(d.versus, model=d.versus) for d in pairs)],
        [interval_heading(results, gap, gaps), *gaps],
        *([] if brief else [[p, *(Cell(digits.p_value(d.p)) for d in pairs)]]),
        [adjusted, *(Cell(digits.p_value(d.p_adjusted)) for d in pairs)],
        [Cell("verdict"), *(verdict_cell(results, d) for d in pairs)],
    ]
    return from_columns(f"Differences in {metric}", columns, notes.lines(), names=2)


def verdict_cell(results: Results, difference: Difference) -> Cell:
    decided = difference.verdict != "undecided"
    text = wording.outcome(difference, results.procedure.level)
    return Cell(text, strong=decided, muted=not decided)


def segments(
    results: Results, metric: str, names: Sequence[str], *, with_tests: bool = True
) -> Grid:
    """Models against segments, with the models down the side if they outnumber a few segments."""
    found = {
        (e.segment, e.model): e
        for e in results.estimates
        if e.metric == metric and e.segment is not None and e.class_ is None
    }
    notes, places = Footnotes(), digits.decimals(found.values())
    by = wording.segment_name(results)
    models, upsets = lookup.contenders(results), dict.fromkeys(_upsets(results, metric))
    across = len(models) > max(len(names), 3) and len(names) <= lookup.MOST_LEADERS
    left_out = 0 if across else len(models[lookup.MOST_LEADERS :])
    models = models[: len(models) - left_out]
    rows = [[Cell(by), *(Cell(m, model=m) for m in models)]]
    for name in names:
        cells = (
            replace(notes.cell(found.get((name, m)), places), strong=(name, m) in upsets)
            for m in models
        )
        events = results.segment_events.get(name)
        size = counted(results.segments[name], "row") + (
            "" if events is None else f", {counted(events, 'event')}"
        )
        rows.append([Cell(name, size), *cells])
    remarks = notes.lines()
    if any(map(digits.has_interval, found.values())):
        remarks.append(f"Each {wording.interval_name(results)} allows for the number of segments.")
    if left_out:
        remarks.append(f"The CSV and the JSON have {counted(left_out, 'more model')}.")
    if with_tests:
        remarks += centres.tests(results, metric)
    for name, model in list(upsets)[: _MOST_UPSETS * with_tests]:
        there = capitalised(where(results.by_columns, name))
        remarks.append(f"{there}, {model} beats {results.verdict.ranking[0]}.")
    title = f"{wording.label(results, metric)} by {by}"
    grid = Grid(title, rows[0], rows[1:], remarks)
    return grid.transposed("model") if across else grid


def _upsets(results: Results, metric: str) -> list[tuple[str, str]]:
    """Each segment and model where that model really beats the one that is first overall."""
    first = results.verdict.ranking[:1]
    return [
        (d.segment, d.versus if d.verdict == "worse" else d.model)
        for d in results.differences
        if d.segment is not None and d.metric == metric
        if {"worse": d.model, "better": d.versus}.get(d.verdict) in first
    ]
