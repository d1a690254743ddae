"""`sshids explain`."""

from enum import StrEnum
from typing import Annotated

import typer

from forensic.cli.options import Inputs, with_scan_options
from forensic.cli.output import writing
from forensic.cli.progress import reading_progress
from forensic.scanning.options import ScanOptions

EXAMPLES = """
Examples:
  sshids explain capture.pcap 10.0.0.5
  sshids explain zeek-logs/ warehouse-pc --format json
"""
NodeName = Annotated[str, typer.Argument(metavar="NODE", help="Any of its addresses or names.", show_default=False)]


class Format(StrEnum):
    TERMINAL = "terminal"
    JSON = "json"


Form = Annotated[Format, typer.Option("--format", "-f", case_sensitive=False, help="Of what is printed.")]


@with_scan_options
def explain(
    options: ScanOptions,
    inputs: Inputs,
    node: NodeName,
    form: Form = Format.TERMINAL,
    top: Annotated[int, typer.Option(min=1, metavar="N", help="Rows of each list on a terminal.")] = 10,
) -> None:
    """Tell one node's story: why it scores as it does, its findings, peers and services."""
    from forensic.scanning.explaining import explain as gather

    with reading_progress(inputs) as progress:
        story = gather(inputs, node, options, progress)
    if form is Format.JSON:
        from forensic.render.explanation_json import render_explanation

        content = render_explanation(story).encode()
    else:
        from rich.console import Console

        from forensic.render.explanation_text import explanation_parts
        from forensic.render.listing import as_shown

        content = as_shown(explanation_parts(story, options.zone, top), Console())
    with writing(None) as file:
        file.write(content)
