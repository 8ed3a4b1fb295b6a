"""The report as one self-contained page, and as a notebook shows it."""

from dataclasses import replace
from functools import cache, partial
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from heldout.outcomes import outcome_of
from heldout.records.results import Results
from heldout.report import digits, gate, lookup
from heldout.report.formats.slider import slider
from heldout.report.grids import (
    comparison,
    confusions,
    diagnostic,
    judgements,
    one_model,
    outline,
    summaries,
)
from heldout.report.grids.grid import Cell, Footnotes, Grid
from heldout.report.plots import palette
from heldout.report.prose import conclusion, gating, methods, wording
from heldout.report.repeats import lesser_findings
from heldout.report.sections import sections
from heldout.report.text import capitalised, printable, printable_lines, syllables

# These keep the page small and quick whatever the size of the job.
_MOST_CLASSES_IN_A_MATRIX = 50
_MOST_CLASSES_IN_FULL = 25
_MOST_CLASS_ROWS = 400
_MOST_SCATTERED_MODELS = 6
_MOST_DRAWN_RULES = 6
_MOST_MODEL_TEXT = 30_000
_LONG_NAME = 24


def page(results: Results) -> str:
    """One HTML document that opens offline. `results` should have its curves."""
    from heldout.report.formats.inline import picture  # the notebook view has no use for Matplotlib

    models, outcome = lookup.leaders(results), outcome_of(results)
    draw = partial(picture, results)
    roc = draw("roc", models)
    classes = _classes(results, models)
    rules = [rule for rule in gate.rules(results) if len(rule.judged) > 1]
    return _render(
        "page.html",
        results,
        models=models,
        contenders=len(lookup.contenders(results)),
        class_by_class=outcome.class_by_class,
        draw=draw,
        roc=roc,
        slider=slider(results, models, roc.position) if roc else None,
        tiles=_tiles(results),
        ranking=outline.leading(results, 4),
        differences=outline.differences(results),
        diagnostic=diagnostic.tables(results),
        added_value=summaries.added_value(results),
        classes=classes,
        shared_notes=_shared_notes([entry["matrix"] for entry in classes]),
        scattered=models[:_MOST_SCATTERED_MODELS] if "predicted" in outcome.curves else [],
        segments=outline.segments(results),
        small_segments=outline.small_segments(results),
        rule_tables=[judgements.table(results, rule) for rule in rules],
        rule_figures=[
            replace(drawn, title=rule.text)
            for number, rule in enumerate(rules[:_MOST_DRAWN_RULES])
            for own in [replace(results, requirements=rule.judged)]
            if (drawn := picture(own, "rule", models, number=number))
        ],
        statistics=one_model.statistics(
            results, lookup.scored_models(results), lookup.overall_metrics(results)
        ),
        described=[(card, _model_text(card.text)) for card in results.models if card.text],
        command=Markup.escape(printable_lines(results.command)),
        methods=methods.paragraph(results),
    )


def notebook_view(results: Results) -> str:
    """What the terminal shows, as a fragment of HTML with no script."""
    ranking = outline.leading(results, 4, brief=True)
    details = outline.named_differences(results) + outline.details(results, brief=True)
    return _render("notebook.html", results, ranking=ranking, details=details)


def _render(template: str, results: Results, **context: Any) -> str:
    return (
        _environment()
        .get_template(template)
        .render(
            results=results,
            title=wording.title(results),
            facts=wording.header(results),
            doubts=conclusion.doubts(results),
            gate=gating.headline(results),
            verdict=conclusion.on_models(results),
            findings=lesser_findings(results),
            further=sections(results),
            failed=wording.failures(results),
            requirements=gating.lines(results),
            interval_name=wording.interval_name(results),
            pens=palette.model_pens(results),
            **context,
        )
    )


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("heldout.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
    environment.filters |= {
        "breakable": _breakable,
        "capitalised": capitalised,
        "size": wording.shown_size,
        "themed": palette.themed,
    }
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    return environment


def _breakable(name: str) -> Markup:
    """A browser would cut a long name anywhere, for want of a space."""
    pieces = syllables(printable(name)) if len(name) > _LONG_NAME else [printable(name)]
    return Markup("<wbr>").join(pieces)


def _tiles(results: Results) -> Grid | None:
    """The headline figures of the only model, or of the winner."""
    models = lookup.scored_models(results)
    model = models[0] if len(models) == 1 else results.verdict.winner
    if model is None:
        return None
    estimates, notes = lookup.overall(results.estimates), Footnotes()
    rows: list[list[Cell]] = []
    for metric in lookup.short_set(results, 4)[:4]:
        cell = notes.cell(estimates.get((model, metric)))
        rows.append([comparison.metric_name(results, metric), cell])
    where = " on the test rows" if results.validation else ""
    title = f"{model}{where}" if len(results.models) > 1 or where else ""
    return Grid(title, (), rows, notes.lines())


def _classes(results: Results, models: list[str]) -> list[dict[str, Any]]:
    """For each model, its confusion matrix and its figures for each class."""
    metrics = lookup.per_class_metrics(results, short=True)
    others = [m for m in lookup.per_class_metrics(results, short=False) if m not in metrics]
    shown = models[: max(1, _MOST_CLASS_ROWS // max(len(results.classes), 1))]
    small = len(results.classes) <= _MOST_CLASSES_IN_FULL
    return [
        {
            "model": model,
            "matrix": one_model.confusion(results, table, matrix),
            "shades": _shades(matrix, palette.model_pens(results)[model].colour),
            "confused": confusions.most_confused(results, table),
            "per_class": one_model.per_class(results, model, metrics) if metrics else None,
            "more": one_model.per_class(results, model, others) if others and small else None,
        }
        for model in shown
        for table in results.confusion
        if table.model == model
        for matrix in [confusions.matrix(results, table, _MOST_CLASSES_IN_A_MATRIX)]
    ]


def _shared_notes(grids: list[Grid]) -> list[str]:
    """The notes that every one of `grids` has, and so need saying only once."""
    first = grids[0].notes if grids else ()
    return [note for note in first if all(note in grid.notes for grid in grids)]


def _shades(matrix: confusions.Matrix, colour: str) -> list[list[str]]:
    """The colour of each cell: deeper for a larger share of its true class, and none for none."""
    depths = (255 * palette.DEEPEST_SHADE * matrix.shares).tolist()
    return [[f"{colour}{round(depth):02x}" * (depth > 0) for depth in row] for row in depths]


def _model_text(text: str) -> Markup:
    """Each line knows its depth in a tree, so that in print it wraps beneath its own start."""
    if len(text) > _MOST_MODEL_TEXT:
        kept = text[:_MOST_MODEL_TEXT].rpartition("\n")[0]
        left = digits.count(text.count("\n", len(kept)))
        text = f"{kept}\n… and {left} more lines, which --show-models prints."
    lines = printable_lines(text).split("\n")
    line = Markup('<span style="--depth:{}">{}\n</span>')
    return Markup().join(line.format(len(each) - len(each.lstrip("| ")), each) for each in lines)
