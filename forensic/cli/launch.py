"""The two programs' entry points: one line and status 2 for what is the user's to fix, and a quick exit."""

import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import NoReturn

from forensic.cli.process import tune_process
from forensic.errors import InputError

BAD_INPUT = 2
_LARGE_FILE = 64 << 20
_INTERRUPTED = 130
_PIPE_CLOSED = 141


def sshids() -> NoReturn:
    if sys.argv[1:2] == ["scan"]:
        _take_head_start(sys.argv[2:])
    from forensic.cli.app import app

    _run(app, "sshids")


def sshids_scan() -> NoReturn:
    _take_head_start(sys.argv[1:])
    from forensic.cli.scan import app

    _run(app, "sshids-scan")


def _take_head_start(arguments: list[str]) -> None:
    try:
        large = [path for path in map(Path, arguments) if path.is_file() and path.stat().st_size > _LARGE_FILE]
    except OSError:
        return
    if len(large) == 1:
        tune_process()
        from forensic.scanning import head_start

        head_start.begin(large[0])


def _run(app: Callable[..., object], name: str) -> NoReturn:
    try:
        status = _status_of(app, name)
        sys.stdout.flush()
    except BrokenPipeError:
        status = _PIPE_CLOSED
    except KeyboardInterrupt:
        status = _INTERRUPTED
    except InputError as failure:
        status = _complain(name, str(failure))
    except OSError as failure:
        place = f"{os.fsdecode(failure.filename)}: " if isinstance(failure.filename, str | bytes) else ""
        status = _complain(name, place + (failure.strerror or str(failure)).lower())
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
        return _complain(name, f"{failure.format_message()} (see {command} --help)")
    except SystemExit as leaving:
        return leaving.code if isinstance(leaving.code, int) else 1
    return status if isinstance(status, int) else 0


def _complain(name: str, cause: str) -> int:
    from forensic.triage.printable import printable

    print(f"{name}: {printable(cause)}", file=sys.stderr)
    return BAD_INPUT
