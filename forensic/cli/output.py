"""Where a result goes, which is never over an input."""

import sys
from collections.abc import Iterable
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import BinaryIO

from forensic.drafts import check_writable, whole_file
from forensic.errors import InputError
from forensic.paths import real_path


def check_destination(destination: Path | None, inputs: Iterable[Path]) -> None:
    """Before the work starts, so that none is wasted."""
    if destination is None or is_standard_output(destination):
        return
    check_writable(destination)
    if destination.is_dir():
        raise InputError(f"{destination} is a folder; name a file")
    if not real_path(destination).parent.is_dir():
        raise InputError(f"{destination}: its folder does not exist")
    if not destination.is_file():
        return
    if any(path.is_file() and destination.samefile(path) for path in inputs) or _holds_evidence(destination, inputs):
        raise InputError(f"{destination} is an input, or other evidence, and will not be overwritten")


def _holds_evidence(file: Path, inputs: Iterable[Path]) -> bool:
    from forensic.inputs.sources import Content, examine
    from forensic.tables.manifest import NAME, SUFFIXES
    from forensic.tables.schemas import TABLES
    from forensic.tables.storage import is_case

    real = real_path(file)
    is_own = real.name == NAME or (real.stem in TABLES and real.suffix in SUFFIXES.values())
    in_case = is_case(real.parent) and (is_own or real.parent in map(real_path, inputs))
    return in_case or examine(file).content is not Content.OTHER


def is_standard_output(destination: Path | None) -> bool:
    """Its other names lead to the file that the shell opened, which must be added to and not replaced."""
    return destination is None or str(destination) in ("-", "/dev/stdout", "/dev/fd/1", "/proc/self/fd/1")


def writing(destination: Path | None) -> AbstractContextManager[BinaryIO]:
    """To standard output if no file is named."""
    if destination is None or is_standard_output(destination):
        return nullcontext(sys.stdout.buffer)
    return whole_file(destination)
