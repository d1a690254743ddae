"""Log files, read in blocks, so that a file need not fit in memory and several cores can share it."""

import codecs
import io
import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from threading import Event
from typing import BinaryIO, cast

from forensic.capture.compression import open_decompressed
from forensic.errors import blaming
from forensic.zeek.delimited import delimited_cuts
from forensic.zeek.json_lines import json_cuts
from forensic.zeek.names import Log
from forensic.zeek.sheets import Cut, Sheet
from forensic.zeek.sniffing import HEAD_SIZE, find_heading, has_zeek_header, is_json

BLOCK_SIZE = 2 << 20  # and so the longest line
ALWAYS_READ = 256 << 20  # bytes, however well they were compressed
MOST_EXPANSION = 500
_MOST_FILES_AT_ONCE = 8
_SMALL_FILE = 100_000  # bytes; clearing a whole block would take longer than reading so few


@dataclass
class LogFile:
    path: Path
    sheets: dict[Log, Sheet] = field(default_factory=lambda: defaultdict(Sheet))
    long_lines: int = 0
    problem: str | None = None


def read_files(paths: Sequence[Path]) -> Iterator[LogFile]:
    """In the order given, while the next ones are read."""
    abandoned = Event()
    with ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_FILES_AT_ONCE)) as pool:
        try:
            yield from pool.map(lambda path: _read(path, abandoned), paths)
        finally:
            abandoned.set()


def _read(path: Path, abandoned: Event) -> LogFile:
    """One block is cut into cells while those of the one before it are read."""
    file = LogFile(path)
    cuts = _cuts(file)
    with ThreadPoolExecutor(1) as cutter:
        coming = cutter.submit(next, cuts, None)
        while (cut := coming.result()) and not abandoned.is_set():
            coming = cutter.submit(next, cuts, None)
            file.sheets[cut.log].add(cut)
    return file


def _cuts(file: LogFile) -> Iterator[Cut]:
    with blaming(file.path), file.path.open("rb") as stored:
        rest = _blocks(stored, file)
        first = next(rest, bytearray())
        if first.startswith(codecs.BOM_UTF8):
            del first[: len(codecs.BOM_UTF8)]
        head, blocks = bytes(first[:HEAD_SIZE]), chain([first], rest)
        if has_zeek_header(head):
            yield from delimited_cuts(blocks, None)
        elif is_json(head):
            yield from json_cuts(blocks)
        elif heading := find_heading(head):
            yield from delimited_cuts(blocks, heading)
        elif head.strip():
            file.problem = "is not a Zeek or Argus log"


def _blocks(stored: BinaryIO, file: LogFile) -> Iterator[bytearray]:
    """Whole lines only. One that would fill a block is left out."""
    stream = cast(io.BufferedReader, open_decompressed(stored))
    held, in_long_line, total = bytearray(), False, 0
    while not file.problem:
        block, size = bytearray(BLOCK_SIZE if total else min(_SMALL_FILE, BLOCK_SIZE)), len(held)
        block[:size] = held
        try:
            while size < BLOCK_SIZE and (more := stream.readinto1(memoryview(block)[size:])):
                size, total = size + more, total + more
                if size == len(block):
                    block += bytes(BLOCK_SIZE - size)
        except EOFError:
            file.problem = "is cut short or damaged, and was read only up to that point"
        if total > max(ALWAYS_READ, MOST_EXPANSION * stored.tell()):
            file.problem = f"expands more than {MOST_EXPANSION} times, as no real log does, and was read only in part"
        is_last = size < BLOCK_SIZE and not file.problem
        end = size if is_last else block.rfind(b"\n", 0, size) + 1
        if size == BLOCK_SIZE and not end:
            file.long_lines += not in_long_line
            held, in_long_line = bytearray(), True
            continue
        held = block[end:size]
        del block[end:]
        if in_long_line:
            del block[: block.find(b"\n") + 1 or end]
            in_long_line = False
        yield block
        if is_last:
            return
