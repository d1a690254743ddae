"""An SMB1 client and server (https://learn.microsoft.com/openspecs/windows_protocols/ms-cifs, 2.2.4)."""

import struct
from typing import Self

import dpkt

from samples.traffic.framing import prefixed
from samples.traffic.ntlm import wide
from samples.traffic.tcp import Connection

_LAST = b"\xff\0\0\0"  # no further command is chained
_FLAGS2 = dpkt.smb.SMB_FLAGS2_UNICODE | dpkt.smb.SMB_FLAGS2_NT_STATUS
Block = tuple[bytes, bytes]  # a command's words and bytes


class Session:
    """As `smb.Session`, with the login that came before extended security."""

    def __init__(self, connection: Connection) -> None:
        self.connection = connection
        self._ticket = 0
        self._tree = 0

    def login(self, user: str, domain: str = "CORP", *, status: int = 0) -> Self:
        words = _LAST + struct.pack("<10xHH8x", 24, 24)
        self._exchange(0x73, (words, bytes(49) + wide(f"{user}\0{domain}\0\0\0")), (_LAST + bytes(2), b""), status)
        return self

    def connect(self, path: str, *, status: int = 0) -> Self:
        self._tree += 1
        request = (_LAST + struct.pack("<HH", 0, 1), b"\0" + wide(path + "\0") + b"?????\0")
        service = b"IPC\0" if path.upper().endswith("IPC$") else b"A:\0"
        self._exchange(0x75, request, (_LAST + bytes(2), service), status)
        return self

    def open(self, name: str, *, write: bool = False, status: int = 0) -> int:
        handle = 0x4000 + self._ticket
        words = _LAST + struct.pack("<xH8xI16xI9x", len(wide(name)), 0x2019F if write else 0x20089, 1)
        self._exchange(0xA2, (words, b"\0" + wide(name + "\0")), (_LAST + struct.pack("<xH61x", handle), b""), status)
        return handle

    def write(self, handle: int, data: bytes, offset: int = 0) -> None:
        words = _LAST + struct.pack("<HI10xHH", handle, offset, len(data), 59)
        self._exchange(0x2F, (words, data), (_LAST + struct.pack("<H6x", len(data)), b""))

    def read(self, handle: int, data: bytes) -> None:
        request = (_LAST + struct.pack("<H4xH8x", handle, len(data)), b"")
        self._exchange(0x2E, request, (_LAST + struct.pack("<6xHH10x", len(data), 59), data))

    def transact(self, handle: int, data: bytes, answer: bytes) -> None:
        words = struct.pack("<2xH18xHHHHH", len(data), len(data), 82, 2, 0x26, handle)
        response = (struct.pack("<2xH8xHH4x", len(answer), len(answer), 55), answer)
        self._exchange(0x25, (words, b"\0" + wide("\\PIPE\\\0") + data), response)

    def _exchange(self, command: int, request: Block, response: Block, status: int = 0) -> None:
        self._ticket += 1
        answer = self._message(command, (b"", b"") if status else response, dpkt.smb.SMB_FLAGS_REPLY, status)
        self.connection.exchange(self._message(command, request, 0, 0), answer)

    def _message(self, command: int, block: Block, flags: int, status: int) -> bytes:
        words, data = block
        header = dpkt.smb.SMB(cmd=command, status=status, flags=flags, flags2=_FLAGS2, tid=self._tree, mid=self._ticket)
        return prefixed(4, bytes(header) + bytes([len(words) // 2]) + words + struct.pack("<H", len(data)) + data)
