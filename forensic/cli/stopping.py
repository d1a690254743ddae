"""Ctrl-C, `kill` and a lost terminal end a command at once, and leave nothing temporary behind.

An exception could not: it waits for compiled code and for other threads, and imports turn it into other errors.
"""

import gc
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import Event, Thread
from typing import Any, NoReturn

from forensic.drafts import PUBLISHING

_CAUSES = {signal.SIGINT: "interrupted", signal.SIGTERM: "terminated", signal.SIGHUP: "hung up"}
_CLEAR_PROGRESS = "\r\x1b[K\x1b[?25h"  # and show the cursor again

_ctrl_c_raises = Event()
_line = "{}"  # around the cause


def stop_on_signals(program: str) -> None:
    global _line
    _line = f"{program}: {{}}"
    heard, told = os.pipe()
    os.set_blocking(told, False)
    signal.set_wakeup_fd(told, warn_on_full_buffer=False)
    for number in _CAUSES:
        if signal.getsignal(number) is not signal.SIG_IGN:  # as by nohup
            signal.signal(number, _on_signal)
    Thread(target=_watch, args=(heard,), daemon=True).start()


def say_when_stopped(advice: str) -> None:
    global _line
    _line += f"; {advice}"


@contextmanager
def ctrl_c_raises() -> Iterator[None]:
    """For work that has its own answer to KeyboardInterrupt. A second Ctrl-C stops it at once."""
    _ctrl_c_raises.set()
    try:
        yield
    finally:
        _ctrl_c_raises.clear()


@contextmanager
def left_to_the_kernel() -> Iterator[None]:
    """For compiled code that keeps the GIL for long, so that no handler could run. It must keep no temporary file."""
    ours = [number for number in _CAUSES if signal.getsignal(number) is _on_signal]
    for number in ours:
        signal.signal(number, signal.SIG_DFL)
    try:
        yield
    finally:
        for number in ours:
            signal.signal(number, _on_signal)


def stop(number: int) -> NoReturn:
    """Dies of the signal, since a shell goes on with its loop after any mere exit status."""
    PUBLISHING.acquire()
    try:
        import ctypes

        _clear_away()
        line = f"{_CLEAR_PROGRESS * os.isatty(2)}{_line.format(_CAUSES[signal.Signals(number)])}\n"
        with suppress(OSError):
            os.write(2, line.encode())
        ctypes.CDLL(None).signal(number, None)  # Python allows this only on the main thread
        signal.raise_signal(number)
    finally:
        os._exit(128 + number)


def _on_signal(number: int, frame: object) -> None:
    if PUBLISHING.locked():  # perhaps by this very thread; the watcher can wait
        return
    if number == signal.SIGINT and _ctrl_c_raises.is_set():
        raise KeyboardInterrupt
    stop(number)


def _watch(heard: int) -> None:
    """Hears a signal even while the main thread is in compiled code."""
    number = os.read(heard, 1)[0]
    if number == signal.SIGINT and _ctrl_c_raises.is_set():
        number = os.read(heard, 1)[0]
    stop(number)


def _clear_away() -> None:
    """Every child process and temporary folder, found by its type so that none can be forgotten."""
    import shutil

    process = getattr(sys.modules.get("subprocess"), "Popen", None)
    folder = getattr(sys.modules.get("tempfile"), "TemporaryDirectory", None)
    found = gc.get_referrers(*filter(None, (process, folder)))
    children = [each for each in found if type(each) is process]
    # Killed last, since a batch would start another worker in the place of one that died.
    _signal(children, signal.SIGSTOP)
    for each in found:
        if type(each) is folder:
            with suppress(OSError, AttributeError):  # it may be only half made
                # Under another name, threads that are still at work can add nothing to it.
                shutil.rmtree(Path(each.name).rename(f"{each.name}.gone"), ignore_errors=True)
    _signal(children, signal.SIGKILL)


def _signal(children: list[Any], number: int) -> None:
    for child in children:
        with suppress(OSError, AttributeError, TypeError):
            if child.returncode is None:
                # A batch's worker leads a group, with any Zeek that it started.
                (os.killpg if os.getpgid(child.pid) == child.pid else os.kill)(child.pid, number)
