"""`sshids batch`."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from forensic.cli.options import with_scan_options
from forensic.cli.output import writing
from forensic.cli.stopping import say_when_stopped
from forensic.render.formats import Format
from forensic.scanning.options import ScanOptions

EXAMPLES = """
Examples:

sshids batch /srv/captures --out scored --format html

sshids batch /mnt/captures --out scored --ioc /mnt/indicators.txt --scheduler tcp://10.0.0.5:8786
"""
_FLAGGED, _SOME_FAILED = 1, 3
_SECONDS_BETWEEN_LINES = 30


@with_scan_options
def batch(
    options: ScanOptions,
    folder: Annotated[Path, typer.Argument(metavar="FOLDER", help="A tree of captures.", show_default=False)],
    out: Annotated[
        Path,
        typer.Option("--out", "--output", "-o", metavar="DIR", help="For the reports and tables.", show_default=False),
    ],
    form: Annotated[
        Format,
        typer.Option(
            "--format",
            "-f",
            metavar="FORMAT",
            case_sensitive=False,
            help="Of each report: json, html, terminal, csv or openflow.",
        ),
    ] = Format.JSON,
    jobs: Annotated[
        int | None, typer.Option("--jobs", "-j", min=1, metavar="N", help="Captures at once; one a core unless set.")
    ] = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Score on this Dask cluster, which must see FOLDER.")
    ] = None,
    top: Annotated[int, typer.Option(min=1, metavar="N", help="List this many captures and nodes.")] = 10,
    fail_on_findings: Annotated[
        bool, typer.Option("--fail-on-findings", help="Exit with 1 if a node is flagged.")
    ] = False,
) -> None:
    """Score each capture of an archive on its own. Run it again to resume; it exits with 3 if some files failed."""
    from rich.console import Console

    from forensic.batch.run import run_batch
    from forensic.batch.terminal import summary_parts
    from forensic.render.listing import as_shown

    if jobs and scheduler is not None:
        raise typer.BadParameter("a cluster scores one capture for each thread of its workers", param_hint="--jobs")
    say_when_stopped("the same command resumes")
    with _watching() as (progress, say):
        totals = run_batch(
            folder, out, options, form=form, workers=jobs, scheduler=scheduler, progress=progress, say=say
        )
    console = Console()
    with writing(None) as file:
        file.write(as_shown(summary_parts(out, totals, console.width, top, options.zone), console))
    raise typer.Exit(_SOME_FAILED if totals.failed else _FLAGGED if fail_on_findings and totals.flagged else 0)


@contextmanager
def _watching() -> Iterator[tuple[Callable[[int, int | None], None], Callable[[str], None]]]:
    """Progress and warnings, on standard error: a bar on a terminal, and a line now and then in a log."""
    import time

    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn
    from rich.text import Text

    from forensic.triage.printable import printable

    console = Console(stderr=True)
    columns = ("{task.description}", BarColumn(), MofNCompleteColumn(), TimeRemainingColumn())
    bar = Progress(*columns, console=console, transient=True, disable=not console.is_terminal, refresh_per_second=4)
    task = bar.add_task("Finding captures", total=None)
    last_line = time.monotonic()

    def say(line: str) -> None:
        console.print(Text(printable(line)), soft_wrap=True)

    def advance(done: int, total: int | None) -> None:
        nonlocal last_line
        if total != bar.tasks[0].total:
            bar.reset(task, total=total, description="Scoring")
        bar.update(task, completed=done)
        if bar.disable and time.monotonic() > last_line + _SECONDS_BETWEEN_LINES:
            last_line = time.monotonic()
            say(f"Done {done:,} of {total:,} captures." if total else f"Found {done:,} captures so far.")

    with bar:
        yield advance, say
