"""Route what is written and read: to DCE-RPC in a pipe, else to the file's row and its contents."""

from __future__ import annotations

from typing import TYPE_CHECKING

from forensic.capture.relay import Message, Relay
from forensic.protocols.pending import Pending
from forensic.protocols.rpc.calls import Association, starts_packet
from forensic.protocols.smb.files import File, Files

if TYPE_CHECKING:
    from forensic.protocols.smb.contents import Contents


class Pipes:
    def __init__(self, relay: Relay, files: Files, contents: Contents | None) -> None:
        self.contents = contents
        self._relay = relay
        self._files = files
        self._reading: Pending[File] = Pending()

    def write(self, message: Message, handle: bytes | int, offset: int, data: bytes) -> None:
        file = self._files.find(message, handle)
        if file.share.kind is None and not offset and starts_packet(data):
            file.share.kind = "PIPE"
        if file.share.kind == "PIPE":
            self._calls(file).read_from_pipe(message, data)
        else:
            self._files.write(message, file, offset, data)
            if self.contents:
                self.contents.put(message, file, offset, data)

    def read(self, message: Message, ticket: int, handle: bytes | int, offset: int) -> None:
        """Without `contents`, only a pipe's reads get here."""
        file = self._files.find(message, handle)
        if self.contents and file.share.kind != "PIPE":
            self.contents.ask(ticket, file, offset)
        else:
            self.ask(message, ticket, handle)

    def ask(self, message: Message, ticket: int, handle: bytes | int, data: bytes = b"") -> None:
        """A read, or a transaction, which writes first."""
        file = self._files.find(message, handle)
        file.share.kind = file.share.kind or "PIPE"
        if file.share.kind == "PIPE":
            self._reading.add(ticket, file)
            self._calls(file).read_from_pipe(message, data)

    def answer(self, message: Message, ticket: int, data: bytes) -> None:
        if file := self._reading.pop(ticket, None):
            self._calls(file).read_from_pipe(message, data)
        elif self.contents:
            self.contents.answer(message, ticket, data)

    def close(self, message: Message, ticket: int, handle: bytes | int) -> None:
        if self.contents:
            self.contents.close(ticket, self._files.find(message, handle))

    def closed(self, ticket: int) -> None:
        if self.contents:
            self.contents.closed(ticket)

    def _calls(self, file: File) -> Association:
        if file.calls is None:
            file.calls = Association(self._relay, (file.name or b"").rpartition(b"\\")[2])
        return file.calls
