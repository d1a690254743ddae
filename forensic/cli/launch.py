"""The two programs' entry points: one line and status 2 for what is the user's to fix, and a quick exit."""

import os
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from forensic.cli.process import tune_process
from forensic.cli.stopping import stop, stop_on_signals
from forensic.cli.streams import PipeClosed, guard_streams
from forensic.drafts import PUBLISHING
from forensic.errors import InputError, blaming

_BAD_INPUT = 2
_INTERRUPTED = 128 + signal.SIGINT
_PIPE_CLOSED = 128 + signal.SIGPIPE
_LARGE_FILE = 64 << 20


def sshids() -> NoReturn:
    _begin("sshids", sys.argv[2:] if sys.argv[1:2] == ["scan"] else [])
    from forensic.cli.app import app

    _run(app, "sshids")


def sshids_scan() -> NoReturn:
    _begin("sshids-scan", sys.argv[1:])
    from forensic.cli.scan import app

    _run(app, "sshids-scan")


def _begin(name: str, scan_arguments: list[str]) -> None:
    guard_streams()
    stop_on_signals(name)
    tune_process()
    try:
        large = [path for path in map(Path, scan_arguments) if path.is_file() and path.stat().st_size > _LARGE_FILE]
    except OSError:
        return
    if len(large) == 1:
        from forensic.scanning import head_start

        head_start.begin(large[0])


def _run(app: Callable[..., object], name: str) -> NoReturn:
    cause = None
    try:
        with blaming():
            status = _status_of(app, name)
        sys.stdout.flush()
    except (PipeClosed, BrokenPipeError):
        status = _PIPE_CLOSED
    except KeyboardInterrupt:
        status = _INTERRUPTED
    except InputError as failure:
        status, cause = _BAD_INPUT, str(failure)
    except MemoryError:
        status, cause = _BAD_INPUT, "out of memory"
    if status == _INTERRUPTED:
        stop(signal.SIGINT)
    PUBLISHING.acquire()  # if a signal is being handled, that was the cause
    if cause:
        from forensic.triage.printable import printable

        with suppress(InputError, PipeClosed):
            sys.stdout.flush()
        print(f"{name}: {printable(cause)}", file=sys.stderr)
    sys.stderr.flush()
    # Every result is written and closed by now, and tearing the tables down would take longer than printing them.
    os._exit(status)


def _status_of(app: Callable[..., object], name: str) -> int:
    import typer

    try:
        status = app(prog_name=name, standalone_mode=False)
    except typer.Abort:
        return _INTERRUPTED
    except typer.TyperException as failure:
        command = getattr(getattr(failure, "ctx", None), "command_path", name)
        raise InputError(f"{failure.format_message()} (see {command} --help)") from failure
    except SystemExit as leaving:
        if isinstance(leaving.__context__, BrokenPipeError):  # of a pipe that was named as the output
            return _PIPE_CLOSED
        return leaving.code if isinstance(leaving.code, int) else 1
    return status if isinstance(status, int) else 0
