"""Builds a command's options from their declarations. The public functions check the values."""

from collections.abc import Callable
from inspect import Parameter, Signature, signature
from typing import Annotated, Any

import typer

from heldout.api import calls
from heldout.cli.commands import Command
from heldout.cli.delivery import Delivery
from heldout.records.options import DECLARED
from heldout.records.options.declaration import Declared, declared_in

_DELIVERY = declared_in(Delivery)

# Not `--out`: a stray word after it would be overwritten.
TAKE_SEVERAL = frozenset(
    each.flag
    for declared in DECLARED.values()
    for each in declared.values()
    if each.option.kind.repeats
)


def options_of(command: Command) -> dict[str, Declared]:
    """By name, what the command takes."""
    taken = {*signature(getattr(calls, command.name)).parameters, *_DELIVERY} - {*command.without}
    declared = DECLARED[command.name] | _DELIVERY
    return {name: each for name, each in declared.items() if name in taken and each.option.help}


def is_required(command: Command, declared: Declared) -> bool:
    public = signature(getattr(calls, command.name)).parameters.get(declared.name)
    return declared.option.panel is None or bool(public and public.default is Parameter.empty)


def for_typer(command: Command) -> Callable[..., None]:
    """A function that runs the command, with the signature that Typer reads its options from."""
    by_name = options_of(command)

    def run(**parsed: Any) -> None:  # Typer would take this annotation for an option of its name
        given: dict[str, Any] = {
            name: not by_name[name].default if _is_one_way(by_name[name]) else value
            for name, value in parsed.items()
            if value is not None and (value is not False or by_name[name].off_flag)
        }
        delivery = Delivery(**{name: given.pop(name) for name in _DELIVERY if name in given})
        command.run(command.name, given, delivery)

    parameters = [
        _parameter(each, required=is_required(command, each)) for each in by_name.values()
    ]
    vars(run)["__signature__"] = Signature(parameters)
    return run


def _is_one_way(declared: Declared) -> bool:
    return declared.is_switch and not declared.off_flag


def _parameter(declared: Declared, *, required: bool) -> Parameter:
    option = declared.option
    if option.panel is None:
        info = typer.Argument(metavar=option.metavar)
    else:
        info = typer.Option("/".join(filter(None, [declared.flag, declared.off_flag])))
    word: Any = option.kind.word
    return Parameter(
        declared.name,
        Parameter.KEYWORD_ONLY,
        default=Parameter.empty if required else False if _is_one_way(declared) else None,
        annotation=Annotated[list[word] if option.kind.repeats else word, info],
    )
