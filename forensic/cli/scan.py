"""`sshids-scan`, which is also `sshids scan`."""

from dataclasses import replace
from datetime import tzinfo
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from forensic.cli.help import Command
from forensic.cli.options import Inputs, with_scan_options
from forensic.cli.output import check_destination, is_standard_output, writing
from forensic.cli.progress import reading_progress
from forensic.render.formats import Format, extras_for, format_of, render
from forensic.scanning.options import ScanOptions

if TYPE_CHECKING:
    from forensic.triage.report import Report

EXAMPLES = """
Examples:
  sshids-scan capture.pcap
  sshids-scan capture.pcap --node 10.0.0.5 --tz Europe/Paris
  sshids-scan rotated/ --since 2024-05-01T09:30 --hash --output report.html
  tcpdump -w - | sshids-scan - --ioc indicators.txt --format json

Exit status: 0 done, 1 flagged (with --fail-on-findings), 2 bad input.
"""


def show_version(asked: bool) -> None:
    if asked:
        from forensic import __version__

        print(f"sshids {__version__}")
        raise typer.Exit


def _show_schema(asked: bool) -> None:
    if asked:
        from forensic.render.json_report import SCHEMA_FILE

        print(SCHEMA_FILE.read_text(encoding="utf-8"), end="")
        raise typer.Exit


def _option(*names: str, **more: Any) -> Any:  # noqa: ANN401
    return typer.Option(*names, rich_help_panel="Report", **more)


Version = Annotated[bool, typer.Option("--version", callback=show_version, is_eager=True, help="Show the version.")]

app = typer.Typer(pretty_exceptions_enable=False, context_settings={"help_option_names": ["-h", "--help"]})


@app.command(cls=Command, epilog=EXAMPLES)
@with_scan_options
def scan(
    options: ScanOptions,
    inputs: Inputs,
    form: Annotated[
        Format | None,
        _option(
            "--format",
            "-f",
            metavar="FORMAT",
            case_sensitive=False,
            help="terminal, json, html, csv (for Timesketch) or openflow.",
        ),
    ] = None,
    output: Annotated[
        Path | None,
        _option("--output", "--out", "-o", metavar="FILE", help="Write it here; the extension sets the format."),
    ] = None,
    top: Annotated[int | None, _option(min=1, metavar="N", help="List only the first N nodes.")] = None,
    node: Annotated[
        list[str] | None,
        _option("--node", metavar="NODE", help="List this address or name, flagged or not; may be repeated."),
    ] = None,
    hash_inputs: Annotated[bool, _option("--hash", help="Give each input's SHA-256.")] = False,
    fail_on_findings: Annotated[bool, _option("--fail-on-findings", help="Exit with 1 if a node is flagged.")] = False,
    schema: Annotated[
        bool, typer.Option("--json-schema", callback=_show_schema, is_eager=True, help="Show the JSON report's schema.")
    ] = False,
    version: Version = False,
) -> None:
    """Rank the machines in a capture by how much they deserve a look, with proof."""
    from forensic.scanning.scan import scan as run_scan

    form = form or format_of(output)
    check_destination(output, [*inputs, *options.files])
    if form is Format.TERMINAL:
        import forensic.render.terminal  # noqa: F401  (now, while a large capture is being read)
    with reading_progress(inputs) as progress:
        extras = extras_for(form, nodes=tuple(node or ()))
        report = run_scan(inputs, replace(options, hash_inputs=hash_inputs), progress, extras)
    if form is Format.TERMINAL and is_standard_output(output):
        content = _for_this_terminal(report, top, options.zone)
    else:
        content = render(report, form, top=top, zone=options.zone)
    with writing(output) as file:
        file.write(content)
    if fail_on_findings and report.flagged:
        raise typer.Exit(1)


def _for_this_terminal(report: "Report", top: int | None, zone: tzinfo) -> bytes:
    from rich.console import Console

    from forensic.render.terminal import render_text

    console = Console()
    return render_text(report, top, zone, console).encode(console.encoding, errors="backslashreplace")
