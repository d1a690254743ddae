"""Read capture files, one after another, into a case."""

from collections.abc import Callable, Iterable
from datetime import UTC, datetime, timedelta
from io import BufferedReader
from typing import BinaryIO, cast

from forensic.capture.containers import LONGEST_RECORD
from forensic.capture.draining import draining
from forensic.capture.pipeline import Pipeline
from forensic.capture.relay import Relay
from forensic.tables.case import Case, Health, InputFile

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_BATCH_SIZE = 2 << 20


def read_captures(
    streams: Iterable[tuple[str, BinaryIO]], parsers: list[object], after_batch: Callable[[], None], *, live: bool
) -> Case:
    """Each stream has a name and gives a capture's plain bytes. Flows go on from one to the next.

    Ctrl-C ends a live capture, and what came before it is kept.
    """
    pipeline, relay = Pipeline(parsers), Relay(parsers)
    buffer = memoryview(bytearray(LONGEST_RECORD + 24 + _BATCH_SIZE))
    files, notes = [], []
    with draining(relay) as hand_over:
        for name, stream in streams:
            before = pipeline.frames
            try:
                if not _pump(cast(BufferedReader, stream), buffer, pipeline, (hand_over, after_batch)):
                    notes.append(f"{name} is cut short after frame {pipeline.frames - before:,}; the rest is missing.")
            except KeyboardInterrupt:
                if not live:
                    raise
                notes.append(f"Reading {name} was interrupted after frame {pipeline.frames - before:,}.")
            files.append(InputFile(name, pipeline.frames - before))
        conn_rows, *message_rows = pipeline.finish()
    message_rows += relay.tables.values()
    tally = pipeline.tally()
    start, end = (_EPOCH + timedelta(microseconds=time) for time in tally.span) if tally.span else (None, None)

    # Imported last, so that Polars can load on another thread while the packets are read.
    from forensic.capture.arrow import frame_of

    conn = frame_of(conn_rows)
    tables = {"conn": conn} | {rows.table.name: frame_of(rows, conn) for rows in message_rows}
    return Case(tables, Health(tuple(files), tally.packets, start, end, (*notes, *tally.notes(), *relay.notes())))


def _pump(
    stream: BufferedReader, buffer: memoryview, pipeline: Pipeline, after_batch: Iterable[Callable[[], None]]
) -> bool:
    """Gives whether the stream ended where a record does."""
    held = 0
    while True:
        try:
            size = stream.readinto1(buffer[held : held + _BATCH_SIZE])
        except EOFError:
            return False
        if not size:
            return not held
        held += size
        if used := pipeline.feed(buffer[:held]):
            held -= used
            buffer[:held] = buffer[used : used + held]
        for hook in after_batch:
            hook()
