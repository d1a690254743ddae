"""`sshids export`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from forensic.cli.options import Inputs, with_scan_options
from forensic.cli.progress import reading_progress
from forensic.drafts import check_writable
from forensic.scanning.options import ScanOptions
from forensic.triage.printable import printable

EXAMPLES = """
Examples:
  sshids export capture.pcap --out case
  sshids export capture.pcap --out logs --format zeek
"""


class TableFormat(StrEnum):
    PARQUET = "parquet"
    CSV = "csv"
    ZEEK = "zeek"


@with_scan_options
def export(
    options: ScanOptions,
    inputs: Inputs,
    out: Annotated[
        Path, typer.Option("--out", "--output", "-o", metavar="DIR", help="The folder to write.", show_default=False)
    ],
    form: Annotated[
        TableFormat, typer.Option("--format", "-f", case_sensitive=False, help="Of the tables.")
    ] = TableFormat.PARQUET,
) -> None:
    """Save the tables as a case, with secrets masked. Scanning the folder gives the same report."""
    from forensic.scanning.export import export_case

    check_writable(out)
    with reading_progress(inputs) as progress:
        case = export_case(inputs, out, form.value, options, progress)
    filled = ", ".join(f"{name} {table.height:,}" for name, table in case.tables.items() if table.height)
    typer.echo(printable(f"Saved {out}: {filled or 'no rows'}"), err=True)
