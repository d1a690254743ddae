"""`sshids-scan`, which is also `sshids scan`."""

import io
from dataclasses import replace
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from forensic.cli.options import Inputs, with_scan_options
from forensic.cli.output import check_destination, writing
from forensic.cli.progress import reading_progress
from forensic.scanning.options import ScanOptions

if TYPE_CHECKING:
    from forensic.triage.report import Report

EXAMPLES = """
sshids-scan capture.pcap

sshids-scan rotated/ --since 2024-05-01T09:30 --format json --output report.json

tcpdump -w - | sshids-scan - --ioc indicators.txt --allow 10.0.0.5
"""
_FILE_WIDTH = 120


class Format(StrEnum):
    TERMINAL = "terminal"
    JSON = "json"


def show_version(asked: bool) -> None:
    if asked:
        from forensic import __version__

        print(f"sshids {__version__}")
        raise typer.Exit


Version = Annotated[bool, typer.Option("--version", callback=show_version, is_eager=True, help="Show the version.")]

app = typer.Typer(pretty_exceptions_enable=False, context_settings={"help_option_names": ["-h", "--help"]})


@app.command(epilog=EXAMPLES)
@with_scan_options
def scan(
    options: ScanOptions,
    inputs: Inputs,
    form: Annotated[
        Format, typer.Option("--format", "-f", case_sensitive=False, help="Of the report.")
    ] = Format.TERMINAL,
    output: Annotated[Path | None, typer.Option("--output", "-o", metavar="FILE", help="Write it here.")] = None,
    top: Annotated[int | None, typer.Option(min=1, metavar="N", help="List this many nodes.")] = None,
    fail_on_findings: Annotated[
        bool, typer.Option("--fail-on-findings", help="Exit with 1 if a node is flagged.")
    ] = False,
    version: Version = False,
) -> None:
    """Rank the machines in a capture by how much they deserve a look, with the proof."""
    from forensic.scanning.scan import scan as run_scan

    check_destination(output, inputs)
    with reading_progress() as progress:
        report = run_scan(inputs, options, progress)
    if form is Format.TERMINAL:
        _print(report, output, options, top)
    else:
        from forensic.render.json_report import render_json

        with writing(output) as file:
            file.write(render_json(replace(report, nodes=report.nodes[:top])).encode())
    if fail_on_findings and report.flagged:
        raise typer.Exit(1)


def _print(report: "Report", output: Path | None, options: ScanOptions, top: int | None) -> None:
    from rich.console import Console

    from forensic.render.terminal import print_report

    console = Console(file=io.StringIO(), width=_FILE_WIDTH, color_system=None) if output else Console()
    with console.capture() as captured:
        print_report(report, console, top=top, zone=options.zone)
    text = "".join(f"{line.rstrip()}\n" for line in captured.get().splitlines())
    with writing(output) as file:
        file.write(text.encode(console.encoding, errors="backslashreplace"))
