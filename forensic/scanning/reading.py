"""Read the input as a scan's options ask. This module stays light, so that reading starts at once."""

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from functools import partial
from pathlib import Path

from forensic.inputs import Progress, read_case
from forensic.inputs.sources import Source, captures_among, find_sources
from forensic.scanning import head_start
from forensic.scanning.options import ScanOptions
from forensic.tables.case import Case


def read_for_scan(
    inputs: Sequence[Path],
    options: ScanOptions,
    wants_files: Callable[[], bool],
    progress: Progress = lambda done, total: None,
    sources: list[Source] | None = None,
) -> Case:
    """Files are hashed in a second pass, so that hashing changes no other finding.

    `wants_files` may wait for the indicators to load, and is asked as late as it can be.
    """
    hashing = options.hash_inputs
    is_plain = not (hashing or options.use_zeek or options.indicators or sources)
    if case := head_start.claim(inputs, progress, is_plain=is_plain):
        return case
    read = partial(read_case, inputs, use_zeek=options.use_zeek, zeek_scripts=options.zeek_scripts, hashing=hashing)
    if not options.indicators:
        return read(progress=progress, sources=sources)
    from tempfile import TemporaryDirectory

    from forensic.inputs.rereading import rereadable
    from forensic.tables.storage import is_case

    sources = sources or ([] if any(map(is_case, inputs)) else find_sources(inputs, hashing=hashing))
    captures = captures_among(sources)
    with rereadable(captures) if any(source.size is None for source in captures) and wants_files() else nullcontext():
        case = read(progress=progress, sources=sources)
        if not (captures and wants_files()):
            return case
        from forensic.inputs.contents import read_files, with_files

        with TemporaryDirectory(prefix="sshids-") as workplace:
            return with_files(case, read_files(captures_among(sources), progress, Path(workplace)))
