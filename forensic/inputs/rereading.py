"""Inputs for work that goes over the packets more than once."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from forensic.errors import InputError
from forensic.inputs.sources import Source, captures_among, find_sources
from forensic.tables.storage import is_case


def sources_of_packets(paths: Sequence[Path], purpose: str) -> list[Source]:
    """Refuses an input that has none."""
    if saved := next(filter(is_case, paths), None):
        raise InputError(f"{saved} is a saved case, which holds no packets; {purpose} needs the capture")
    sources = find_sources(paths)
    if not captures_among(sources):
        raise InputError(
            f"{sources[0].name if len(sources) == 1 else paths[0]}: logs hold no packets; {purpose} needs the capture"
        )
    return sources


@contextmanager
def rereadable(sources: Sequence[Source]) -> Iterator[None]:
    """Meanwhile, what comes through a pipe is kept in a temporary file."""
    if all(source.size is not None for source in sources):
        yield
        return
    with tempfile.TemporaryDirectory(prefix="sshids-") as folder:
        for number, source in enumerate(sources):
            if source.size is None:
                source.keep_in(Path(folder, f"pipe-{number}"))
        yield
