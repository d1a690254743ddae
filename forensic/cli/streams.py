"""Standard streams that fail in one way, whoever writes to them."""

import io
import os
import sys
from typing import Any

from forensic.errors import blaming


class PipeClosed(BaseException):
    """Typer and Rich would turn BrokenPipeError into status 1, which here means that a node is flagged."""


class _Output(io.FileIO):
    def write(self, data: Any) -> int:  # noqa: ANN401
        try:
            with blaming("standard output"):
                return super().write(data)
        except BrokenPipeError:
            raise PipeClosed from None


class _Remarks(io.FileIO):
    def write(self, data: Any) -> int:  # noqa: ANN401
        """A remark that cannot be made costs no result."""
        try:
            return super().write(data)
        except OSError:
            return len(data)


def guard_streams() -> None:
    # The number of a closed stream would go to the next file that is opened. This one reads nothing and takes nothing.
    while (stand_in := os.open(os.devnull, os.O_RDONLY)) <= 2:
        pass
    os.close(stand_in)
    sys.stdin = sys.stdin or io.TextIOWrapper(io.BufferedReader(io.FileIO(0, closefd=False)))
    sys.stdout, sys.stderr = (
        io.TextIOWrapper(
            io.BufferedWriter(kind(number, "w", closefd=False)),
            getattr(old, "encoding", "utf-8"),
            "backslashreplace",
            line_buffering=True,
        )
        for kind, number, old in ((_Output, 1, sys.stdout), (_Remarks, 2, sys.stderr))
    )
