"""Read capture files, one after another, into a case."""

import os
from collections.abc import Callable, Iterable
from io import BufferedReader, FileIO
from typing import BinaryIO, cast

from forensic.capture.batches import pump
from forensic.capture.containers import first_time
from forensic.capture.draining import draining
from forensic.capture.pipeline import Pipeline
from forensic.capture.relay import Relay
from forensic.capture.trace import Trace
from forensic.tables.case import Case, Health, InputFile
from forensic.tables.times import time_of

_SLACK = 10_000  # microseconds by which the queues of one capturer may be out of step


def read_captures(
    streams: Iterable[tuple[str, BinaryIO]],
    parsers: list[object],
    after_batch: Callable[[], None],
    *,
    live: bool,
    trace: Trace | None = None,
) -> Case:
    """Each stream has a name and gives a capture's plain bytes. Flows go on from one to the next.

    Ctrl-C ends a live capture, and what came before it is kept.
    """
    pipeline, relay = Pipeline(parsers, trace), Relay(parsers)
    files, notes = [], []
    overlapping: dict[str, None] = {}
    with draining(relay) as hand_over:

        def catch_up() -> None:
            hand_over()
            after_batch()

        for name, stream in streams:
            before = pipeline.frames
            if (earlier := pipeline.tally().span) and _begins_before(cast(BufferedReader, stream), earlier[1]):
                overlapping[name] = None
            try:
                if not _read_to_end(cast(BufferedReader, stream), pipeline, catch_up, live=live):
                    notes.append(f"{name} is cut short after frame {pipeline.frames - before:,}; the rest is missing.")
            except KeyboardInterrupt:
                if not live:
                    raise
                notes.append(f"Reading {name} was interrupted after frame {pipeline.frames - before:,}.")
            files.append(InputFile(name, pipeline.frames - before))
        conn_rows, *message_rows = pipeline.finish()
    if overlapping:
        notes.append(
            f"Files that begin before an earlier one ends: {len(overlapping):,}, such as {next(iter(overlapping))}. "
            "If they are taps of one link, merge them with `mergecap`, or requests and replies may not be paired."
        )
    message_rows += relay.tables.values()
    tally = pipeline.tally()
    del pipeline  # its flow table would otherwise add to the peak of memory
    start, end = map(time_of, tally.span) if tally.span else (None, None)

    # Imported last, so that Polars can load on another thread while the packets are read.
    from forensic.capture.arrow import frame_of

    conn = frame_of(conn_rows)
    tables = {"conn": conn} | {rows.table.name: frame_of(rows, conn) for rows in message_rows}
    return Case(tables, Health(tuple(files), tally.packets, start, end, (*notes, *tally.notes(), *relay.notes())))


def _begins_before(stream: BufferedReader, time: int) -> bool:
    start = first_time(stream.peek())
    return start is not None and start < time - _SLACK


def _read_to_end(stream: BufferedReader, pipeline: Pipeline, catch_up: Callable[[], None], *, live: bool) -> bool:
    if isinstance(stream.raw, FileIO) and stream.seekable():
        os.lseek(stream.fileno(), stream.tell(), os.SEEK_SET)
        return pipeline.feed_file(stream.fileno(), catch_up)

    def feed(batch: memoryview) -> int:
        used = pipeline.feed(batch)
        catch_up()
        return used

    return pump(stream, feed, live=live)
