"""Read the input while the detectors load. This module stays light, so that reading starts at once."""

from __future__ import annotations

import signal
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING

from forensic.inputs import Progress
from forensic.scanning.options import NO_EXTRAS, Extras, ScanOptions
from forensic.scanning.reading import read_for_scan

if TYPE_CHECKING:
    from forensic.scanning.detectors import Detectors
    from forensic.tables.case import Case
    from forensic.triage.report import Report


def scan(
    inputs: Sequence[Path], options: ScanOptions, progress: Progress | None = None, extras: Extras = NO_EXTRAS
) -> Report:
    case, detectors = prepare(inputs, options, progress)
    return detectors.report_on(case, extras)


def prepare(inputs: Sequence[Path], options: ScanOptions, progress: Progress | None = None) -> tuple[Case, Detectors]:
    with ThreadPoolExecutor(1) as background:
        loading = background.submit(_load_detectors, options)

        def after_batch(done: int, total: int | None) -> None:
            if loading.done():
                loading.result()  # a broken rule file is reported now, not after a long read
            if progress:
                progress(done, total)

        case = read_for_scan(inputs, options, lambda: loading.result().wants_files, after_batch)
        return case, loading.result()


def _load_detectors(options: ScanOptions) -> Detectors:
    # These are needed as soon as the last packet is read; Polars imports the first when it is given an array.
    import numpy.ma  # noqa: F401

    import forensic.capture.arrow  # noqa: F401
    from forensic.scanning.detectors import Detectors

    # Polars has just hooked Ctrl-C in a way that lets a read of a quiet pipe go on waiting.
    signal.siginterrupt(signal.SIGINT, True)
    return Detectors(options)
