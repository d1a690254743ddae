"""`sshids baseline`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from forensic.cli.options import Inputs, with_scan_options
from forensic.cli.output import check_destination, writing
from forensic.cli.progress import reading_progress
from forensic.scanning.options import Engine, ScanOptions


@with_scan_options
def baseline(
    options: ScanOptions,
    inputs: Inputs,
    out: Annotated[
        Path, typer.Option("--out", "-o", metavar="FILE", help="The baseline to write.", show_default=False)
    ],
) -> None:
    """Learn a site's normal from clean traffic, for `--baseline`."""
    from forensic.scanning.baselining import baseline_of
    from forensic.scanning.scan import prepare
    from forensic.triage.printable import printable

    check_destination(out, [*inputs, *(file for file in options.files if file != options.baseline)])
    # The settings may already name the baseline that is about to be made.
    options = replace(options, engine=Engine.MISUSE, baseline=None)
    with reading_progress(inputs) as progress:
        case, detectors = prepare(inputs, options, progress)
    learnt, account = baseline_of(detectors.facts_of(case), detectors.rules, options.threshold)
    with writing(out) as file:
        file.write(learnt.to_json().encode())
    for line in (*account, f"Saved {out}"):
        typer.echo(printable(line), err=True)
