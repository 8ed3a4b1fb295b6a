"""Which tables a text report holds. The terminal, Markdown and LaTeX all follow this."""

from dataclasses import replace

from heldout.common.phrases import counted
from heldout.records.results import Results
from heldout.records.small_segments import FEWEST_EVENTS, FEWEST_ROWS
from heldout.report import lookup, segment_order
from heldout.report.grids import comparison, confusions, diagnostic, one_model, summaries
from heldout.report.grids.grid import Grid

_MOST_CLASSES_IN_A_MATRIX = 20
_MOST_PAIRS = 190  # of 20 models
_MOST_PAIRS_ON_A_SCREEN = 6
_MOST_MODELS_ON_A_SCREEN = 40
_MOST_ROWS_ON_A_SCREEN = 20
_FEW_CLASSES = 10
_MOST_STATISTICS_ON_A_SCREEN = 10
_NEEDED_NEXT = ("npv", "brier", "oe_ratio", "calibration_slope")
_USUAL_AVERAGES = ("f1_weighted", "auc_macro")


def leading(results: Results, metrics: int, *, brief: bool = False) -> list[Grid]:
    """The ranked table, unless there is nothing to rank and no training score to show."""
    if len(results.models) == 1 and not results.training:
        return []
    grid = comparison.ranking(results, lookup.short_set(results, metrics))
    return [grid.cut(_MOST_MODELS_ON_A_SCREEN) if brief else grid]


def differences(results: Results) -> list[Grid]:
    """A table for each metric that is compared."""
    return [_pairs(results, metric, _MOST_PAIRS) for metric in results.procedure.compared]


def named_differences(results: Results) -> list[Grid]:
    """For a screen: only metrics that the user named."""
    return [
        _pairs(results, metric, _MOST_PAIRS_ON_A_SCREEN, brief=True).cut(_MOST_ROWS_ON_A_SCREEN)
        for metric in (results.procedure.compared if results.settings.metrics else ())
    ]


def _pairs(results: Results, metric: str, most: int, *, brief: bool = False) -> Grid:
    """Every pair or, of more than `most`, the first model's."""
    pairs = lookup.overall_differences(results, metric)
    shown = pairs if len(pairs) <= most else [d for d in pairs if d.model == pairs[0].model]
    grid = comparison.differences(results, shown, brief=brief)
    if brief or len(shown) == len(pairs):
        return grid
    note = "These are the first model's pairs. The adjusted p allows for all the pairs."
    return replace(grid, notes=[*grid.notes, note])


def details(results: Results, *, brief: bool = False) -> list[Grid]:
    """The full assessment when there is one model, else only what was asked for by name.

    A `brief` one is for a screen, and has only the statistics that a reader needs first.
    """
    models = lookup.contenders(results)
    per_class = lookup.per_class_metrics(results, short=True)
    grids: list[Grid] = []
    if len(models) == 1:
        grids += _assessment(results, models[0], brief)
    if per_class and (len(models) == 1 or results.settings.metrics):
        if brief and len(results.classes) > _FEW_CLASSES and not results.settings.metrics:
            per_class = per_class[:2]
        grids += [_of_classes(results, m, per_class, brief) for m in models]
    grids += diagnostic.tables(results) + summaries.added_value(results)
    return grids + segments(results, brief=brief)


def _of_classes(results: Results, model: str, metrics: list[str], brief: bool) -> Grid:
    many = len(results.classes) > _MOST_ROWS_ON_A_SCREEN
    grid = _of(results, model, one_model.per_class(results, model, metrics, worst_first=many))
    return grid.cut(_MOST_ROWS_ON_A_SCREEN) if brief else grid


def segments(results: Results, *, brief: bool = False) -> list[Grid]:
    metrics = lookup.short_set(results, 1) if results.segments else []
    grids = [_large_segments(results, metric) for metric in metrics]
    if brief:
        grids = [grid.cut(_MOST_ROWS_ON_A_SCREEN) for grid in grids]
    return grids + summaries.heterogeneity(results)


def _large_segments(results: Results, metric: str) -> Grid:
    grid = comparison.segments(results, metric, segment_order.shown(results, metric))
    notes = list(grid.notes)
    if small := segment_order.too_small(results):
        few = f", or under {FEWEST_EVENTS} with or without the event"
        notes.append(
            f"Left out as too small to judge: {counted(len(small), 'segment')} with under "
            f"{FEWEST_ROWS} rows{few * bool(results.segment_events)}. The page, the "
            "CSV and the JSON have them."
        )
    title = grid.title + segment_order.caption(results, metric)
    return replace(grid, title=title, notes=notes)


def small_segments(results: Results) -> list[Grid]:
    """The table of those that `segments` leaves out."""
    small = segment_order.too_small(results)
    names = [name for name in results.segments if name in small]
    title = f"{counted(len(names), 'segment')} too small to judge"
    return [
        replace(comparison.segments(results, metric, names, with_tests=False), title=title)
        for metric in (lookup.short_set(results, 1) if names else ())
    ]


def _needed_first(results: Results, metrics: list[str]) -> list[str]:
    """Where there are no risks to check, the diagnostic worksheet takes their place."""
    wanted = {*lookup.short_set(results, len(metrics)), *_NEEDED_NEXT}
    if "sensitivity" not in wanted:  # alone it would say little
        wanted.remove("npv")
    topics = {name: results.metrics[name].topic for name in metrics}
    worksheet = None if "brier" in topics else topics.get("sensitivity")
    return [name for name in metrics if name in wanted or topics[name] == worksheet]


def _assessment(results: Results, model: str, brief: bool) -> list[Grid]:
    every = metrics = lookup.overall_metrics(results)
    if not results.settings.metrics:
        usual = [*lookup.short_set(results, len(metrics)), *_USUAL_AVERAGES]
        metrics = [m for m in metrics if m in usual or not results.metrics[m].averaged]
        if brief and len(metrics) > _MOST_STATISTICS_ON_A_SCREEN:
            metrics = _needed_first(results, metrics)
    grids = []
    for table in (table for table in results.confusion if table.model == model):
        if len(results.classes) <= _MOST_CLASSES_IN_A_MATRIX:
            matrix = confusions.matrix(results, table, _MOST_CLASSES_IN_A_MATRIX)
            grids.append(one_model.confusion(results, table, matrix))
        if pairs := confusions.most_confused(results, table):
            grids.append(pairs)
    listing = one_model.listing(results, model, metrics)
    if brief and (left := len(every) - len(metrics)):
        more = f"--out report.html has {counted(left, 'more statistic')}, and --metric shows any."
        listing = replace(listing, notes=[*listing.notes, more])
    grids.append(listing)
    return [_of(results, model, grid) for grid in grids if grid.rows]


def _of(results: Results, model: str, grid: Grid) -> Grid:
    """`grid`, with a title that says whose it is where that is not evident."""
    if len(results.models) == 1:
        return grid
    rows = " on the test rows" if results.validation else ""
    return replace(grid, title=f"{grid.title}: {model}{rows}")
