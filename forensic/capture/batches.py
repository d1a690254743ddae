"""A stream in batches, read (and decompressed) on another thread while the one before is parsed."""

import mmap
from collections.abc import Callable
from io import BufferedReader
from queue import SimpleQueue
from threading import Thread

from forensic.capture.containers import LONGEST_RECORD

_BATCH_SIZE = 1 << 20
_HEADROOM = LONGEST_RECORD + 64  # in front of a batch, for the part of a record that the last one ended in
_BUFFERS = 3

Filled = tuple[memoryview, int] | Exception


def pump(stream: BufferedReader, feed: Callable[[memoryview], int], *, live: bool) -> bool:
    """Feed it all, and give whether it ended where a record does. `feed` gives how many bytes it has used."""
    empty: SimpleQueue[memoryview | None] = SimpleQueue()
    filled: SimpleQueue[Filled] = SimpleQueue()
    for _ in range(_BUFFERS):
        empty.put(memoryview(mmap.mmap(-1, _HEADROOM + _BATCH_SIZE)))  # takes memory only as it is written
    # A daemon, since a live stream may never answer its last read.
    reader = Thread(target=_read_ahead, args=(stream, empty, filled, live), daemon=True)
    reader.start()
    held = b""
    try:
        while not isinstance(batch := filled.get(), Exception) and batch[1]:
            buffer, size = batch
            data = buffer[_HEADROOM - len(held) : _HEADROOM + size]
            data[: len(held)] = held
            held = bytes(data[feed(data) :])
            empty.put(buffer)
    finally:
        empty.put(None)
        if not live:
            reader.join()
    if isinstance(batch, Exception) and not isinstance(batch, EOFError):
        raise batch
    return not held and not isinstance(batch, EOFError)


def _read_ahead(
    stream: BufferedReader, empty: SimpleQueue[memoryview | None], filled: SimpleQueue[Filled], live: bool
) -> None:
    while (buffer := empty.get()) is not None:
        size = 0
        try:
            # A live stream's packets are passed on as they come, so that Ctrl-C loses none.
            while size < _BATCH_SIZE and not (live and size) and (more := stream.readinto1(buffer[_HEADROOM + size :])):
                size += more
        except Exception as failure:  # noqa: BLE001  (raised again on the other side)
            if size:
                filled.put((buffer, size))
            filled.put(failure)
            return
        filled.put((buffer, size))
        if not size:
            return
