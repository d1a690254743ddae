"""`sshids extract`."""

from pathlib import Path
from typing import Annotated

import typer

from forensic.cli.export import TableFormat
from forensic.cli.options import Inputs
from forensic.cli.output import writing
from forensic.cli.progress import reading_progress
from forensic.drafts import check_writable
from forensic.triage.printable import printable

EXAMPLES = """
Examples:
  sshids extract capture.pcap --out found
  sshids extract rotated/ --out found --keep --format parquet
"""


def extract(
    inputs: Inputs,
    out: Annotated[
        Path, typer.Option("--out", "--output", "-o", metavar="DIR", help="The folder to write.", show_default=False)
    ],
    keep: Annotated[
        bool, typer.Option("--keep", help="Also write the files, which may be malware, to DIR/files/SHA256.")
    ] = False,
    form: Annotated[
        TableFormat, typer.Option("--format", "-f", case_sensitive=False, help="Of the saved table.")
    ] = TableFormat.CSV,
    top: Annotated[int, typer.Option(min=0, metavar="N", help="Print this many files.")] = 20,
) -> None:
    """List the files sent over HTTP, FTP, SMB and SMTP, with their hashes."""
    from rich.console import Console

    from forensic.render.files import file_parts
    from forensic.render.listing import as_shown
    from forensic.scanning.extracting import SHELF
    from forensic.scanning.extracting import extract as recover
    from forensic.tables.manifest import SUFFIXES

    check_writable(out)
    with reading_progress(inputs) as progress:
        case = recover(inputs, out, form.value, progress, keep=keep)
    with writing(None) as file:
        file.write(as_shown(file_parts(case, top), Console()))
        file.flush()
    kept = f", and the files in {out / SHELF}" if keep else "; --keep writes the files too"
    typer.echo(printable(f"Saved {out / f'files{SUFFIXES[form.value]}'}{kept}."), err=True)
