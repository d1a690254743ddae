"""A progress bar on standard error, for work that turns out to be long."""

import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from forensic.cli.stopping import ctrl_c_raises

_PATIENCE_SECONDS = 0.7


@contextmanager
def reading_progress(inputs: Iterable[Path]) -> Iterator[Callable[[int, int | None], None]]:
    """Gives a function to call with the bytes read so far and the total, if that is known."""
    due = time.monotonic() + _PATIENCE_SECONDS
    is_watched = sys.stderr.isatty()
    update: Callable[[int], None] | None = None
    with ExitStack() as stack:
        if any(str(path) == "-" or path.is_fifo() for path in inputs):  # it ends a live capture, which is then judged
            stack.enter_context(ctrl_c_raises())

        def advance(done: int, total: int | None) -> None:
            nonlocal update
            if update:
                update(done)
            elif is_watched and time.monotonic() > due and done < 0.8 * (total or done * 2 + 1):
                update = _show_bar(stack, total)

        yield advance


def _show_bar(stack: ExitStack, total: int | None) -> Callable[[int], None]:
    from rich.console import Console
    from rich.progress import BarColumn, DownloadColumn, Progress, TimeElapsedColumn, TimeRemainingColumn

    columns = (BarColumn(), DownloadColumn(), TimeRemainingColumn()) if total else (BarColumn(), TimeElapsedColumn())
    bar = stack.enter_context(Progress("Reading", *columns, console=Console(stderr=True), transient=True))
    task = bar.add_task("", total=total)
    return lambda done: bar.update(task, completed=done)
