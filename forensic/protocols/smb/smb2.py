"""SMB 2 and 3, but for CREATE: see files.py. Offsets in a message count from the start of its header.

https://learn.microsoft.com/openspecs/windows_protocols/ms-smb2, 2.2
"""

from dataclasses import dataclass

import dpkt

from forensic.capture.relay import Message
from forensic.protocols.ntlm import Login
from forensic.protocols.smb import codes
from forensic.protocols.smb.files import Files
from forensic.protocols.smb.pipes import Pipes
from forensic.protocols.wide_text import windows_text

_SHARE_TYPES = {b"\x01": "DISK", b"\x02": "PIPE", b"\x03": "PRINT"}
_MORE_TO_READ = 0x80000005
_RENAMING = (10, 65)
_DELETING = (13, 64)
_RESIZING = 20
_ABOUT_FILE = 1


class LittleEndian(dpkt.Packet):
    __byte_order__ = "<"


class Header(LittleEndian):
    __hdr__ = (("status", "8xI", 0), ("command", "H2x", 0), ("flags", "I4x", 0), ("ticket", "Q32x", 0))


class TreeConnect(LittleEndian):
    __hdr__ = (("at", "4xH", 0), ("size", "H", 0))


class Transfer(LittleEndian):
    """A READ or WRITE request."""

    __hdr__ = (("at", "2xH", 0), ("size", "I", 0), ("offset", "Q", 0), ("handle", "16s", b""))


class Close(LittleEndian):
    __hdr__ = (("handle", "8x16s", b""),)


class ReadResponse(LittleEndian):
    __hdr__ = (("at", "2xBx", 0), ("size", "I", 0))


class Ioctl(LittleEndian):
    __hdr__ = (("handle", "8x16s", b""), ("at", "I", 0), ("size", "I", 0))


class IoctlResponse(LittleEndian):
    __hdr__ = (("at", "32xI", 0), ("size", "I", 0))


class SetInfo(LittleEndian):
    __hdr__ = (("subject", "2xB", 0), ("kind", "B", 0), ("size", "I", 0), ("at", "H6x", 0), ("handle", "16s", b""))


class Rename(LittleEndian):
    __hdr__ = (("size", "16xI", 0),)


def buffer_of(message: Message, fields: dpkt.Packet) -> bytes:
    return message.data[fields.at : fields.at + fields.size]


@dataclass
class Smb2:
    files: Files
    pipes: Pipes
    login: Login

    def read(self, message: Message) -> None:
        header = Header(message.data)
        (self._read_response if header.flags & 1 else self._read_request)(message, header)

    def _read_request(self, message: Message, header: Header) -> None:
        match header.command:
            case codes.TREE_CONNECT:
                self.files.connect(message, header.ticket, windows_text(buffer_of(message, TreeConnect(header.data))))
            case codes.WRITE:
                write = Transfer(header.data)
                self.pipes.write(message, write.handle, write.offset, buffer_of(message, write))
            case codes.READ:
                read = Transfer(header.data)
                self.pipes.read(message, header.ticket, read.handle, read.offset)
            case codes.CLOSE:
                self.pipes.close(message, header.ticket, Close(header.data).handle)
            case codes.IOCTL:
                ioctl = Ioctl(header.data)
                self.pipes.ask(message, header.ticket, ioctl.handle, buffer_of(message, ioctl))
            case codes.SET_INFO:
                self._set_info(message, SetInfo(header.data))

    def _read_response(self, message: Message, header: Header) -> None:
        if header.command == codes.SESSION_SETUP:
            self.login.decide(message, not header.status)
        elif header.command == codes.TREE_CONNECT:
            self.files.connected(message, header.ticket, None if header.status else _SHARE_TYPES.get(header.data[2:3]))
        elif header.command == codes.CLOSE:
            self.pipes.closed(header.ticket)
        elif header.status in (0, _MORE_TO_READ) and not header.data.startswith(b"\x09"):  # the error's layout
            fields = ReadResponse(header.data) if header.command == codes.READ else IoctlResponse(header.data)
            self.pipes.answer(message, header.ticket, buffer_of(message, fields))

    def _set_info(self, message: Message, request: SetInfo) -> None:
        if request.subject != _ABOUT_FILE:
            return
        file, info = self.files.find(message, request.handle), buffer_of(message, request)
        if request.kind in _RENAMING:
            rename = Rename(info)
            self.files.rename(message, file, windows_text(rename.data[: rename.size]))
        elif request.kind == _RESIZING and self.pipes.contents:
            self.pipes.contents.resize(file, int.from_bytes(info[:8], "little"))
        elif request.kind in _DELETING and int.from_bytes(info[:1]) & 1:
            self.files.log(message, b"SMB::FILE_DELETE", file)
