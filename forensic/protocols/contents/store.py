"""Where recovered files end: a row of `files` each, and if they are to be kept, a copy named by its hash."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path

from forensic.capture.relay import Handlers, Message, Relay
from forensic.protocols.contents.spool import Spool
from forensic.protocols.contents.tap import type_of

_SNIFFED = 64
_LONGEST_NAME = 512


class Flaw(StrEnum):
    """Why a file is not known to be complete."""

    GAP = "bytes missing"
    UNFINISHED = "end not seen"
    PART = "part of a file"
    FAILED = "transfer failed"
    UNDECODED = "not decoded"
    TOO_BIG = "decompression limit"


@dataclass
class Transfer:
    """What one side sent of one file or message."""

    spool: Spool
    first: Message
    last: Message = field(init=False)

    def __post_init__(self) -> None:
        self.last = self.first

    def add(self, message: Message) -> None:
        self.spool.append(message.data)
        self.last = message


@dataclass(frozen=True)
class Label:
    """What a protocol says of a file. None of it is trusted, or used as a path."""

    source: str
    uploaded: bool
    name: bytes | None
    location: bytes | None = None
    total_bytes: int | None = None


class Store:
    def __init__(self, workplace: Path, keep: bool, relay: Relay) -> None:
        self.relay = relay
        self.overdrawn = 0  # bytes that bodies have grown by beyond their ratio, in all
        self._workplace = workplace
        self._keep = keep

    def spool(self) -> Spool:
        return Spool(self._workplace)

    def add(self, transfer: Transfer, label: Label, blocks: Iterable[bytes], flaw: Flaw | None) -> None:
        """An empty file is left out."""
        digests = {name: hashlib.new(name, usedforsecurity=False) for name in ("sha256", "sha1", "md5")}
        size, start = 0, b""
        copy = self.spool()
        for block in blocks:
            size, start = size + len(block), start + block[: _SNIFFED - len(start)]
            for digest in digests.values():
                digest.update(block)
            if self._keep:
                copy.append(block)
        if not size:
            return
        hashes = {name: digest.hexdigest() for name, digest in digests.items()}
        # Most files come again and again, and replacing one makes the file system write it out at once.
        if self._keep and not (kept := self._workplace / hashes["sha256"]).exists():
            copy.move_to(kept)
        else:
            copy.discard()
        row = {
            "source": label.source,
            "is_orig": transfer.first.from_client,
            "uploaded": label.uploaded,
            "filename": label.name[:_LONGEST_NAME] if label.name else None,
            "location": label.location[:_LONGEST_NAME] if label.location else None,
            "mime_type": type_of(start),
            "seen_bytes": size,
            "total_bytes": size if flaw is None else label.total_bytes,
            "complete": flaw is None,
            "flaw": flaw and flaw.value,
            "last_frame": transfer.last.frame,
        }
        transfer.first.add_row(self.relay.tables["files"], row | hashes)


class Listener:
    """One flow's, to the events that a parser sends through its tap."""

    def __init__(self, store: Store) -> None:
        self.store = store

    def handlers(self) -> Handlers:
        return self.field, self.begin, self.content, self.gap, self.end, self.hang_up

    def field(self, message: Message) -> None:
        """A header, command or reply."""

    def begin(self, message: Message) -> None:
        """Content may follow."""

    def content(self, message: Message) -> None:
        """The next bytes."""

    def gap(self, message: Message) -> None:
        """Some are not in the capture."""

    def end(self, message: Message) -> None:
        """No more will follow."""

    def hang_up(self, message: Message) -> None:
        """The flow is over."""
