"""`sshids carve`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from forensic.cli.explain import NodeName
from forensic.cli.options import Inputs, with_scan_options
from forensic.cli.output import check_destination, is_standard_output, writing
from forensic.cli.progress import reading_progress
from forensic.errors import InputError
from forensic.paths import real_path
from forensic.scanning.options import ScanOptions
from forensic.triage.printable import printable

EXAMPLES = """
Examples:
  sshids carve capture.pcap 10.0.0.5 --out proof.pcapng
  sshids carve capture.pcap warehouse-pc --all --out - | tshark -r -
"""


@with_scan_options
def carve(
    options: ScanOptions,
    inputs: Inputs,
    node: NodeName,
    out: Annotated[
        Path,
        typer.Option(
            "--out", "--output", "-o", metavar="FILE", help="The pcapng to write, or `-`.", show_default=False
        ),
    ],
    everything: Annotated[bool, typer.Option("--all", help="Also all else that the node sent or received.")] = False,
) -> None:
    """Write the packets behind a node's findings as a capture for Wireshark."""
    from forensic.phrasing import counted
    from forensic.render.phrases import known_as
    from forensic.scanning.carving import carve as write_frames

    check_destination(out, [*inputs, *options.files])
    if is_standard_output(out):
        if sys.stdout.isatty():
            raise InputError("a capture is not for a terminal; name a file, or pipe it on")
    elif any(real_path(out).is_relative_to(real_path(path)) for path in inputs if path.is_dir()):
        raise InputError(f"{out} is inside an input folder, and the next scan would read its packets twice")
    with reading_progress(inputs) as progress, writing(out) as file:
        carving = write_frames(inputs, node, file, options, progress, everything=everything)
    what = "to or from" if everything else f"behind {counted(len(carving.node.evidence), 'finding')} on"
    wrote = f"Wrote {out}: {counted(carving.frames, 'frame')} {what} {known_as(carving.node)}"
    for line in (*carving.notes, wrote):
        typer.echo(printable(line), err=True)
