"""Typer's help, without the Python types that it would show beside flags and arguments, or a misleading complaint."""

from typing import Any

import typer
from typer.core import TyperArgument, TyperCommand, TyperGroup, TyperOption

from forensic.errors import InputError


class _PlainHelp:
    def parse_args(self, context: Any, arguments: list[str]) -> list[str]:  # noqa: ANN401
        if not arguments or {"-h", "--help"} & set(arguments):
            _tidy(self, context)
        return super().parse_args(context, arguments)  # type: ignore[misc]


class Command(_PlainHelp, TyperCommand):
    pass


class NodeCommand(Command):
    """One that takes INPUT... NODE, where a lone word would be taken for the node and the input called missing."""

    def parse_args(self, context: Any, arguments: list[str]) -> list[str]:  # noqa: ANN401
        try:
            return super().parse_args(context, arguments)
        except typer.BadParameter as failure:
            if getattr(failure.param, "name", None) in ("inputs", "node"):
                raise InputError(
                    f"name the input and then the node: {context.command_path} capture.pcap 10.0.0.5"
                ) from None
            raise


class Group(_PlainHelp, TyperGroup):
    """Speaks for all the commands beneath it."""


def _tidy(command: Any, context: Any) -> None:  # noqa: ANN401
    for parameter in command.get_params(context):
        if isinstance(parameter, TyperOption) and parameter.is_flag:
            parameter.metavar = ""
        elif isinstance(parameter, TyperArgument):
            name = parameter.metavar or str(parameter.name).upper()
            usage = name if parameter.required else f"[{name}]"
            vars(parameter).update(display_type_rich=lambda ctx: None, get_usage_pieces=lambda ctx, it=usage: [it])
    for each in getattr(command, "commands", {}).values():
        _tidy(each, context)
