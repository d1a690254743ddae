"""What one connection reads from and writes to files, put together by offset."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain

from forensic.capture.relay import Message
from forensic.protocols.contents.store import Flaw, Label, Store, Transfer
from forensic.protocols.pending import Pending
from forensic.protocols.rpc.calls import starts_packet
from forensic.protocols.smb.files import File

_MOST_OPEN = 256
_LARGEST_FILE = 1 << 40


@dataclass
class _Pieces:
    transfer: Transfer
    spans: list[tuple[int, int]] = field(default_factory=list)  # start and end
    cuts: dict[int, int] = field(default_factory=dict)  # the least size that it was given, by the spans before
    is_closed: bool = False
    may_lack_end: bool = False  # the capture lost some of the client's messages while it was open

    def put(self, message: Message, offset: int, data: bytes) -> None:
        self.transfer.spool.write(offset, data)
        self.transfer.last = message
        goes_on = self.spans and self.spans[-1][1] == offset and len(self.spans) not in self.cuts
        start = self.spans.pop()[0] if goes_on else offset
        self.spans.append((start, offset + len(data)))

    def cut(self, size: int) -> None:
        self.cuts[len(self.spans)] = min(size, self.cuts.get(len(self.spans), size))

    def _uncut(self) -> Iterator[tuple[int, int]]:
        size = 2 * _LARGEST_FILE
        for count in range(len(self.spans), 0, -1):
            (start, end), size = self.spans[count - 1], min(size, self.cuts.get(count, size))
            if start < size:
                yield start, min(end, size)

    def merged(self) -> list[tuple[int, int]]:
        merged: list[tuple[int, int]] = []
        for start, end in sorted(self._uncut()):
            if merged and start <= merged[-1][1]:
                merged[-1] = merged[-1][0], max(end, merged[-1][1])
            else:
                merged.append((start, end))
        return merged


class Contents:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._open: dict[tuple[File, bool], _Pieces] = {}  # by file, and whether it is written
        self._reading: Pending[tuple[File, int]] = Pending()  # these two by ticket
        self._closing: Pending[File] = Pending()

    def ask(self, ticket: int, file: File, offset: int) -> None:
        self._reading.add(ticket, (file, offset))

    def answer(self, message: Message, ticket: int, data: bytes) -> None:
        file, offset = self._reading.pop(ticket, (None, 0))
        if file and (file.share.kind or offset or not starts_packet(data)):
            self.put(message, file, offset, data)

    def put(self, message: Message, file: File, offset: int, data: bytes) -> None:
        if not data or offset > _LARGEST_FILE:
            return
        key = file, message.from_client
        if key not in self._open:
            if len(self._open) >= _MOST_OPEN:
                self._finish(*next(iter(self._open)))
            self._open[key] = _Pieces(Transfer(self._store.spool(), message))
        self._open[key].put(message, offset, data)

    def resize(self, file: File, size: int) -> None:
        file.size = min(size, _LARGEST_FILE)
        if pieces := self._open.get((file, True)):
            pieces.cut(size)

    def close(self, ticket: int, file: File) -> None:
        """It is finished by the answer, since those to earlier reads may still be on their way."""
        self._closing.add(ticket, file)
        if pieces := self._open.get((file, True)):
            pieces.is_closed = True

    def closed(self, ticket: int) -> None:
        if file := self._closing.pop(ticket, None):
            self._finish(file, True)
            self._finish(file, False)

    def lose_place(self, message: Message) -> None:
        for pieces in self._open.values():
            pieces.may_lack_end |= message.from_client and not pieces.is_closed

    def hang_up(self, message: Message) -> None:
        for key in list(self._open):
            self._finish(*key)

    def _finish(self, file: File, is_written: bool) -> None:
        if not (pieces := self._open.pop((file, is_written), None)):
            return
        spool, spans = pieces.transfer.spool, pieces.merged()
        end = spans[-1][1] if spans else 0
        flaw = None
        if spans != [(0, end)] or end < file.size:
            flaw = Flaw.PART
        elif file.size < 0 or (is_written and end != file.size and (pieces.may_lack_end or not pieces.is_closed)):
            flaw = Flaw.UNFINISHED
        location = b"\\".join(
            part.rstrip(b"\\") for part in (file.share.path, (file.name or b"").lstrip(b"\\")) if part
        )
        total = file.size if file.size >= end else None
        label = Label("SMB", is_written, location.rpartition(b"\\")[2] if file.name else None, location, total)
        self._store.add(pieces.transfer, label, chain.from_iterable(spool.blocks(*span) for span in spans), flaw)
        spool.discard()
