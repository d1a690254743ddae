"""Log files, read in blocks: damage then slows only its own block, and a file need not fit in memory."""

import codecs
import io
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import cast

from forensic.capture.compression import open_decompressed
from forensic.errors import InputError
from forensic.zeek.delimited import delimited_jobs
from forensic.zeek.json_lines import json_jobs
from forensic.zeek.pieces import Piece
from forensic.zeek.sniffing import find_heading, has_zeek_header, is_json

BLOCK_SIZE = 8 << 20
_CHUNK_SIZE = 256 << 10
_LONGEST_LINE = 64 << 20
_WORKERS = 3


@dataclass
class LogFile:
    path: Path
    pieces: list[Piece] = field(default_factory=list)
    problem: str | None = None


def read_files(paths: Sequence[Path]) -> list[LogFile]:
    """Blocks are parsed while the next ones are read."""
    files = [LogFile(path) for path in paths]
    pending: deque[tuple[LogFile, Future[list[Piece]]]] = deque()

    def settle(most_pending: int) -> None:
        while len(pending) > most_pending:
            file, pieces = pending.popleft()
            file.pieces += pieces.result()

    with ThreadPoolExecutor(_WORKERS) as pool:
        for file in files:
            for job in _jobs(file):
                pending.append((file, pool.submit(job)))
                settle(_WORKERS)
        settle(0)
    return files


def _jobs(file: LogFile) -> Iterator[Callable[[], list[Piece]]]:
    try:
        with file.path.open("rb") as stored:
            rest = _blocks(cast(io.BufferedReader, open_decompressed(stored)), file)
            first = next(rest, b"").removeprefix(codecs.BOM_UTF8)
            blocks = chain([first], rest)
            if has_zeek_header(first):
                yield from delimited_jobs(blocks, None)
            elif is_json(first):
                yield from json_jobs(blocks)
            elif heading := find_heading(first):
                yield from delimited_jobs(blocks, heading)
            elif first.strip():
                file.problem = "is not a Zeek or Argus log"
    except OSError as failure:
        raise InputError(f"{file.path}: {failure.strerror or failure}") from failure


def _blocks(stream: io.BufferedReader, file: LogFile) -> Iterator[bytes]:
    """Whole lines only."""
    chunks: list[bytes] = []
    size = 0
    try:
        while chunk := stream.read1(_CHUNK_SIZE):
            size += len(chunk)
            if size >= BLOCK_SIZE and (end := chunk.rfind(b"\n") + 1):
                yield b"".join([*chunks, chunk[:end]])
                chunks, size = [chunk[end:]], len(chunk) - end
            elif size > BLOCK_SIZE + _LONGEST_LINE:
                file.problem = f"was read only up to a line longer than {_LONGEST_LINE >> 20} MiB"
                break
            else:
                chunks.append(chunk)
    except EOFError:
        file.problem = "is cut short or damaged, and was read only up to that point"
    last = b"".join(chunks)
    if last := last[: last.rfind(b"\n") + 1] if file.problem else last:
        yield last
