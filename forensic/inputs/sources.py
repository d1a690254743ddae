"""What the user named, as files told apart by their content."""

import io
import os
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from enum import Enum
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, cast

from forensic.capture.compression import open_decompressed, replayed
from forensic.capture.containers import LONGEST_RECORD, first_time, is_capture
from forensic.errors import InputError, blaming, cause_of
from forensic.phrasing import path_text

if TYPE_CHECKING:
    from forensic.inputs.hashing import HashedPipe

STANDARD_INPUT = Path("-")

_MAGIC_SIZE = 12
_HEAD_SIZE = 64 << 10
_CONVERT = "convert it with `editcap -F pcapng IN OUT`"
_REFUSALS = {
    b"snoop\0": f"a Snoop capture, which sshids does not read; {_CONVERT}",
    b"GMBU": f"a NetMon capture, which sshids does not read; {_CONVERT}",
    b"RTSS": f"a NetMon capture, which sshids does not read; {_CONVERT}",
    b"PK\x03\x04": "a zip archive; unpack it first",
    b"7z\xbc\xaf": "a 7z archive; unpack it first",
    b"version https://git-lfs": "a Git LFS pointer, and not the capture that it points to",
    b"PAR1": "a Parquet file; to scan a saved case, name its folder",
}


class Content(Enum):
    CAPTURE = "capture"
    LOG = "log"
    OTHER = "other"


@dataclass
class Source:
    path: Path
    content: Content
    refusal: str = ""  # why it cannot be read, if its content is OTHER
    start: int | None = None  # a capture's first time, in microseconds
    size: int | None = None  # as stored; a pipe has none
    _pipe: BinaryIO | None = None
    _file: BinaryIO | None = None
    _hashed: "HashedPipe | None" = None
    _pipe_name: str | None = None  # of one that is now kept in a file

    @property
    def name(self) -> str:
        return self._pipe_name or ("standard input" if self.path == STANDARD_INPUT else path_text(self.path))

    @property
    def bytes_read(self) -> int:
        # `tell` would wait for the thread that is reading.
        return os.lseek(self._file.fileno(), 0, os.SEEK_CUR) if self._file else 0

    def sha256(self) -> str | None:
        """Of its bytes as stored. A pipe has one only if it was hashed, and read to its end."""
        from forensic.tables.manifest import digest

        if self._pipe or self._pipe_name:
            return self._hashed.sha256 if self._hashed else None
        return digest(self.path)

    def keep_in(self, file: Path) -> None:
        """Copy a pipe to a file, from which it can be read again. Ctrl-C ends a live one."""
        with (
            blaming(f"cannot keep {self.name} in {file.parent}"),
            self.open() as stream,
            file.open("xb") as copy,
            suppress(KeyboardInterrupt),
        ):
            try:
                while block := cast(io.BufferedReader, stream).read1(_HEAD_SIZE):
                    copy.write(block)
            except EOFError:
                copy.write(b"\0")  # so that the copy is cut short too
        self._pipe_name, self._pipe, self.path, self.size = self.name, None, file, file.stat().st_size

    @contextmanager
    def open(self) -> Iterator[BinaryIO]:
        """Its plain bytes."""
        if self._pipe:
            yield self._pipe
            return
        with self.path.open("rb") as self._file:
            yield open_decompressed(self._file)


def find_sources(paths: Sequence[Path], *, hashing: bool = False) -> list[Source]:
    """Each file once. A file that is named must be readable; a folder need only hold one that is."""
    sources: dict[str, Source] = {}
    for path in paths:
        if path.is_dir():
            found = _examine_folder(path)
            if all(source.content is Content.OTHER for source in found):
                if found and found[0].path == path:
                    raise InputError(f"{found[0].name}: {found[0].refusal}")
                example = f" ({found[0].name}: {found[0].refusal})" if found else ""
                raise InputError(f"{path_text(path)}: no capture, Zeek log or saved case in this folder{example}")
        else:
            found = [examine(path, hashing=hashing)]
            if found[0].content is Content.OTHER:
                raise InputError(f"{found[0].name}: {found[0].refusal}")
        sources |= {os.path.realpath(source.path): source for source in found}
    _set_copies_aside(sources.values())
    return list(sources.values())


def captures_among(sources: list[Source]) -> list[Source]:
    return sorted((s for s in sources if s.content is Content.CAPTURE), key=lambda source: source.start or 0)


def _examine_folder(folder: Path) -> list[Source]:
    """A case that was exported into it would repeat its rows."""
    from forensic.tables.manifest import NAME
    from forensic.tables.storage import is_case

    found: list[Source] = []

    def refuse(failure: OSError) -> None:
        found.append(Source(Path(failure.filename), Content.OTHER, cause_of(failure)))

    for name, folders, files in os.walk(folder, onerror=refuse):
        parent = Path(name)
        folders[:], files[:] = ([each for each in names if not each.startswith(".")] for names in (folders, files))
        # Such a link may lead anywhere, or in a circle.
        links = [parent / each for each in folders if os.path.islink(parent / each)]  # noqa: PTH114  (it never raises)
        found += [
            Source(link, Content.OTHER, "a link to a folder, which is read only if it is named") for link in links
        ]
        if NAME in files and is_case(parent):
            found.append(Source(parent, Content.OTHER, "a saved case, which is scanned on its own"))
        else:
            found += [examine(parent / each) for each in files if not _is_special(parent / each)]
    return sorted(found, key=lambda source: source.path)


def _set_copies_aside(sources: Iterable[Source]) -> None:
    """A capture often lies beside its compressed twin, and would double every count."""
    by_start = defaultdict(list)
    for source in sources:
        if source.start is not None:
            by_start[source.start].append(source)
    for twins in (group for group in by_start.values() if len(group) > 1):
        originals: dict[bytes, Source] = {}
        for source in twins:
            # One that is cut short is no file's copy.
            with blaming(source.name), suppress(EOFError), source.open() as stream:
                original = originals.setdefault(_plain_digest(stream), source)
                if original is not source:
                    source.content, source.refusal = Content.OTHER, f"a copy of {original.name}"


def _plain_digest(stream: BinaryIO) -> bytes:
    import hashlib

    return hashlib.file_digest(cast(io.BufferedReader, stream), "sha256").digest()


def _is_special(path: Path) -> bool:
    """Such as a pipe, which might never answer. A dangling link is not, so that it is reported."""
    return os.path.exists(path) and not os.path.isfile(path)  # noqa: PTH110, PTH113  (they never raise)


def examine(path: Path, *, hashing: bool = False) -> Source:
    try:
        if path != STANDARD_INPUT and path.is_file():
            with path.open("rb") as file:
                head = _head(open_decompressed(file), _HEAD_SIZE)
            source = _classify(path, head)
            source.size = path.stat().st_size
            source.start = _start(path, head) if source.content is Content.CAPTURE else None
            return source
        if path == STANDARD_INPUT and sys.stdin.isatty():
            return Source(path, Content.OTHER, "it is a terminal; pipe a capture in")
        # A pipe can be read only once, and a live one may be slow to fill a head.
        stored, hashed = sys.stdin.buffer if path == STANDARD_INPUT else path.open("rb"), None
        if hashing:
            from forensic.inputs.hashing import HashedPipe

            stored = io.BufferedReader(hashed := HashedPipe(stored))
        pipe = open_decompressed(stored)
        head = _head(pipe, _MAGIC_SIZE)
        if not is_capture(head):
            head += _head(pipe, _HEAD_SIZE)
        source = _classify(path, head)
        source._pipe, source._hashed = replayed(head, pipe), hashed
        return source
    except EOFError as failure:
        return Source(path, Content.OTHER, str(failure))
    except OSError as failure:
        return Source(path, Content.OTHER, cause_of(failure))


def _start(path: Path, head: bytes) -> int | None:
    if (start := first_time(head)) is not None or len(head) < _HEAD_SIZE:
        return start
    # A giant frame, or a pcapng's names and keys, may come first.
    with path.open("rb") as file:
        return first_time(_head(open_decompressed(file), 2 * LONGEST_RECORD))


def _head(stream: BinaryIO, size: int) -> bytes:
    head = bytearray()
    try:
        while len(head) < size and (more := cast(io.BufferedReader, stream).read1(size - len(head))):
            head += more
    except EOFError:
        if not head:
            raise
    return bytes(head)


def _classify(path: Path, head: bytes) -> Source:
    if is_capture(head):
        return Source(path, Content.CAPTURE)
    if not head:
        return Source(path, Content.OTHER, "the file is empty")
    from forensic.zeek.sniffing import is_log, why_unreadable

    if why := why_unreadable(head):
        return Source(path, Content.OTHER, why)
    if is_log(head):
        return Source(path, Content.LOG)
    if head[257:262] == b"ustar":
        return Source(path, Content.OTHER, "a tar archive; unpack it first")
    unknown = f"not a pcap or pcapng capture, nor a Zeek log; if it is another kind of capture, {_CONVERT}"
    return Source(
        path, Content.OTHER, next((why for magic, why in _REFUSALS.items() if head.startswith(magic)), unknown)
    )
