"""The `heldout` program: its commands, and how it ends."""

import atexit
import gc
import os
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Annotated, Any

import typer
from typer.core import TyperCommand, TyperGroup

import heldout
from heldout.cli import help_pages, streams
from heldout.cli.commands import COMMANDS
from heldout.cli.options import TAKE_SEVERAL, for_typer
from heldout.common.errors import InputError

BAD_INPUT = 2


class _Program(TyperGroup):
    def format_help(self, ctx: Any, formatter: Any) -> None:
        help_pages.write_overview(formatter)


class _Command(TyperCommand):
    def format_help(self, ctx: Any, formatter: Any) -> None:
        help_pages.write(next(each for each in COMMANDS if each.name == self.name), formatter)

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """Refuses a second value for an option that takes one, where Typer would drop the first."""
        _, _, given = self.make_parser(ctx).parse_args(args=list(args))
        for option, count in Counter(given).items():
            if count > 1 and not (option.multiple or getattr(option, "is_flag", False)):
                raise InputError(
                    f"{option.opts[0]} takes one value, but was given more than once. Keep one, "
                    "or make a run for each."
                )
        return super().parse_args(ctx, args)


app = typer.Typer(
    cls=_Program,
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["--help", "-h"], "max_content_width": 100},
)
for _command in COMMANDS:
    app.command(_command.name, cls=_Command, no_args_is_help=True)(for_typer(_command))


def _show_version(asked: bool) -> None:
    if asked:
        print(f"heldout {heldout.__version__}")
        raise typer.Exit


@app.callback()
def _heldout(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True)
    ] = False,
) -> None:
    """Holds the options that belong to no command."""


def main(arguments: Sequence[str] | None = None) -> None:
    """Run the command line, and exit with its status."""
    streams.prepare()
    if arguments is None:
        _spare_the_collector()
    words = sys.argv[1:] if arguments is None else arguments
    try:
        app(list(_one_value_an_option(words)), prog_name="heldout")
    except InputError as error:
        streams.tell(f"heldout: {error}")
        sys.exit(BAD_INPUT)
    except MemoryError:
        streams.tell("heldout: out of memory. Try fewer rows, --repeats, --resamples or --jobs.")
        sys.exit(1)


def _spare_the_collector() -> None:
    """Searching the libraries' long-lived objects for cycles would take a sixth of a short run."""
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)


def _one_value_an_option(words: Sequence[str]) -> Iterator[str]:
    """Repeat the option in `--metric auc f1`, unless the later word may be the data file."""
    data_comes_first = len(words) > 1 and (words[0] == "counts" or not words[1].startswith("--"))
    files = set() if data_comes_first else set(filter(os.path.exists, words))
    option, values = "", 0
    for word in words:
        if word.startswith("-"):
            option, values = word, 0
        elif values and word in files:
            option = ""
        else:
            if (data_comes_first or files) and option in TAKE_SEVERAL and values:
                yield option
            values += 1
        yield word
