r"""An SMB2 client and server in conversation (https://learn.microsoft.com/openspecs/windows_protocols/ms-smb2, 2.2).

with capture.connect(client, server, smb.PORT) as connection:
    session = smb.Session(connection).login("ann").connect(r"\\files\ADMIN$")
    session.write(session.open("tool.exe", write=True), b"MZ...")
    session.connect(r"\\files\IPC$").call("svcctl", dcerpc.dialogue(dcerpc.SVCCTL, 15, 12, 19))
"""

import struct
from collections.abc import Iterable
from typing import Self

from samples.traffic import ntlm
from samples.traffic.framing import prefixed
from samples.traffic.ntlm import wide
from samples.traffic.tcp import Connection

PORT = 445
SESSION_SETUP, TREE_CONNECT, CREATE, READ, WRITE, IOCTL, SET_INFO = 1, 3, 5, 8, 9, 11, 17
PENDING, MORE_PROCESSING, ACCESS_DENIED, LOGON_FAILURE = 0x103, 0xC0000016, 0xC0000022, 0xC000006D
LAST_OPENED = b"\xff" * 16

_ERROR = struct.pack("<H7x", 9)
_TRANSCEIVE = 0x0011C017


def create_request(name: str, *, write: bool = False) -> bytes:
    access, disposition = (0x12019F, 5) if write else (0x120089, 1)
    fixed = struct.pack("<H22xI4xIIIHH8x", 57, access, 7, disposition, 0, 120, len(wide(name)))
    return fixed + (wide(name) or b"\0")


def write_request(handle: bytes, data: bytes, offset: int = 0) -> bytes:
    return struct.pack("<HHIQ16s16x", 49, 112, len(data), offset, handle) + data


class Session:
    """Files are in the share last connected to. With `is_slow`, the server first says that each answer is pending."""

    def __init__(self, connection: Connection, *, is_slow: bool = False) -> None:
        self.connection = connection
        self.is_slow = is_slow
        self._ticket = 0
        self._tree = 0

    def login(self, user: str, domain: str = "CORP", *, status: int = 0) -> Self:
        for token, answer, result in (
            (ntlm.negotiate(), ntlm.challenge(), MORE_PROCESSING),
            (ntlm.authenticate(user, domain), b"", status),
        ):
            request = struct.pack("<H10xHH8x", 25, 88, len(token)) + token
            self.exchange(SESSION_SETUP, request, struct.pack("<H2xHH", 9, 72, len(answer)) + (answer or b"\0"), result)
        return self

    def connect(self, path: str, *, status: int = 0) -> Self:
        self._tree += 4
        request = struct.pack("<H2xHH", 9, 72, len(wide(path))) + wide(path)
        self.exchange(TREE_CONNECT, request, struct.pack("<HB13x", 16, 1 + path.upper().endswith("IPC$")), status)
        return self

    def open(self, name: str, *, write: bool = False, status: int = 0) -> bytes:
        """Gives the handle."""
        handle = (self._ticket + 1).to_bytes(16, "little")
        self.exchange(CREATE, create_request(name, write=write), struct.pack("<H62x16s8x", 89, handle), status)
        return handle

    def write(self, handle: bytes, data: bytes, offset: int = 0) -> None:
        self.exchange(WRITE, write_request(handle, data, offset), struct.pack("<H2xI8x", 17, len(data)))

    def read(self, handle: bytes, data: bytes) -> None:
        request = struct.pack("<H2xI8x16s17x", 49, len(data), handle)
        self.exchange(READ, request, struct.pack("<HHI8x", 17, 80, len(data)) + data)

    def transact(self, handle: bytes, data: bytes, answer: bytes) -> None:
        request = struct.pack("<H2xI16sII12xII4x", 57, _TRANSCEIVE, handle, 120, len(data), 4280, 1) + data
        response = struct.pack("<H2xI16sI4xII8x", 49, _TRANSCEIVE, handle, 112, 112, len(answer)) + answer
        self.exchange(IOCTL, request, response)

    def call(self, pipe: str, dialogue: Iterable[tuple[bytes, bytes]]) -> Self:
        """Open a pipe, and hold a DCE-RPC dialogue in it."""
        handle = self.open(pipe, write=True)
        for data, answer in dialogue:
            self.transact(handle, data, answer)
        return self

    def rename(self, handle: bytes, name: str) -> None:
        self._set_info(handle, 10, struct.pack("<16xI", len(wide(name))) + wide(name))

    def delete(self, handle: bytes) -> None:
        self._set_info(handle, 13, b"\x01")

    def compound(self, *requests: tuple[int, bytes]) -> None:
        """Related requests in one frame, left unanswered."""
        frame = b""
        for place, (command, body) in enumerate(requests, start=1):
            self._ticket += 1
            body += bytes(-len(body) % 8)
            following = 64 + len(body) if place < len(requests) else 0
            frame += self._header(command, 4 * (place > 1), following=following) + body
        self.connection.send(prefixed(4, frame))

    def exchange(self, command: int, request: bytes, response: bytes, status: int = 0) -> None:
        self._ticket += 1
        self.connection.send(prefixed(4, self._header(command, 0) + request), acked=False)
        flags = 3 if self.is_slow and command in (CREATE, READ, IOCTL) else 1
        if flags == 3:
            self.connection.reply(prefixed(4, self._header(command, flags, PENDING) + _ERROR))
        body = response if status in (0, MORE_PROCESSING) else _ERROR
        self.connection.reply(prefixed(4, self._header(command, flags, status) + body))

    def _set_info(self, handle: bytes, kind: int, info: bytes) -> None:
        self.exchange(SET_INFO, struct.pack("<HBBIH6x16s", 33, 1, kind, len(info), 96, handle) + info, b"\x02\0")

    def _header(self, command: int, flags: int, status: int = 0, following: int = 0) -> bytes:
        tree = 0xA5A5 if flags & 2 else self._tree  # an asynchronous answer has an id of its own there
        fields = (64, status, command, 1, flags, following, self._ticket, tree, 0x1001)
        return b"\xfeSMB" + struct.pack("<H2xIHHIIQ4xIQ16x", *fields)
