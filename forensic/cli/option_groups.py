"""Share a group of options between commands."""

from collections.abc import Callable
from functools import wraps
from inspect import Parameter, signature
from typing import Any

Command = Callable[..., None]


def with_options(name: str, gather: Callable[..., object]) -> Callable[[Command], Command]:
    """Give a command the options of `gather`, in place of its parameter `name`, which gets what `gather` returns."""
    shared = signature(gather).parameters

    def decorate(command: Command) -> Command:
        @wraps(command)
        def run(**arguments: Any) -> None:  # noqa: ANN401
            gathered = gather(**{option: arguments.pop(option) for option in shared})
            command(**{name: gathered}, **arguments)

        own = [parameter for parameter in signature(command).parameters.values() if parameter.name != name]
        parameters = [parameter.replace(kind=Parameter.KEYWORD_ONLY) for parameter in (*own, *shared.values())]
        run.__signature__ = signature(command).replace(parameters=parameters)  # type: ignore[attr-defined]
        run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return run

    return decorate
