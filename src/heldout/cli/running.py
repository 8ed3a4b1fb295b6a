"""Runs an evaluation: checks the outputs, does the work, delivers it, and sets the exit status."""

import json
import sys
from collections.abc import Callable
from contextlib import redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Any

import typer

from heldout.api import calls, outputs
from heldout.cli import progress, streams
from heldout.cli.delivery import Delivery
from heldout.common.errors import InputError
from heldout.common.keywords import as_tuple
from heldout.records.options import DECLARED

if TYPE_CHECKING:
    from heldout.api.evaluation import Evaluation

REFUTED, UNDECIDED, LEARNER_FAILED = 3, 4, 5
_STANDARD_INPUT = Path("/dev/stdin")


def evaluate(name: str, arguments: dict[str, Any], delivery: Delivery) -> None:
    """Call a public function with `arguments`, and deliver its result."""
    out, figures, figure_format = delivery.out, delivery.figures, delivery.figure_format
    if figure_format is not None and figures is None:
        raise InputError("--figure-format needs --figures, the folder to save the figures in.")
    figure_format = figure_format or "svg"
    read = (v for key, v in arguments.items() if DECLARED[name][key].option.reads_file)
    sources = [path for value in read for path in as_tuple(value) if path]
    inputs = [_STANDARD_INPUT if path == "-" else outputs.resolve(path) for path in sources]
    for path in out:
        outputs.check_output(path, inputs)
    if figures is not None:
        outputs.check_figures(figures, figure_format)

    with redirect_stdout(sys.stderr):  # a learner may print
        run = _called(name, arguments)
    try:
        _print(run, delivery)
    finally:  # a full disk behind standard output must not cost the files too
        with progress.shown("Writing"):
            for path in out:
                run.save(path)
            if figures is not None:
                run.save_figures(figures, figure_format)

    named = run.results.models if arguments.get("learners") else ()
    failed = [card for card in named if card.error]
    for card in failed:
        streams.tell(f"heldout: {card.model} failed: {card.error}")
    statuses = {requirement.status for requirement in run.requirements}
    if statuses & {"refuted", "undecided"}:
        raise typer.Exit(REFUTED if "refuted" in statuses else UNDECIDED)
    raise typer.Exit(LEARNER_FAILED if failed else 0)


def plan(name: str, arguments: dict[str, Any], delivery: Delivery) -> None:
    from heldout.report.formats import plain_data
    from heldout.report.prose import planning

    found = getattr(calls, name)(**arguments)
    as_json = delivery.as_json
    streams.show(_json(plain_data.plan_to_dict(found)) if as_json else planning.in_words(found))


def _called(name: str, arguments: dict[str, Any]) -> "Evaluation":
    """Any show of progress ends before the results are printed."""
    function: Callable[..., Evaluation] = getattr(calls, name)
    fits = "progress" in DECLARED[name]
    with progress.shown("Reading", in_logs=fits) as tell:
        return function(**arguments, progress=tell) if fits else function(**arguments)


def _json(fields: dict[str, Any]) -> str:
    return json.dumps(fields, indent=2, allow_nan=False)


def _print(run: "Evaluation", delivery: Delivery) -> None:
    from heldout.report.formats import terminal
    from heldout.report.prose import gating

    if delivery.as_json:
        streams.show(_json(run.to_dict()))
        for status, text in gating.lines(run.results):
            streams.tell(f"{status}: {text}")
    else:
        streams.show_styled(terminal.render(run.results, show_models=delivery.show_models))
