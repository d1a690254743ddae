"""SMB 1. A command's parameter words are declared here; its strings follow them.

https://learn.microsoft.com/openspecs/windows_protocols/ms-cifs, 2.2.4
"""

import re
from dataclasses import dataclass

import dpkt
from dpkt.smb import SMB, SMB_FLAGS2_UNICODE, SMB_FLAGS_REPLY

from forensic.capture.relay import Message
from forensic.protocols.ntlm import Login
from forensic.protocols.smb import codes
from forensic.protocols.smb.files import Files
from forensic.protocols.smb.pipes import Pipes
from forensic.protocols.smb.smb2 import LittleEndian, buffer_of
from forensic.protocols.wide_text import windows_text

_CHAINING = (
    codes.SESSION_SETUP_ANDX,
    codes.TREE_CONNECT_ANDX,
    codes.NT_CREATE_ANDX,
    codes.OPEN_ANDX,
    codes.READ_ANDX,
    codes.WRITE_ANDX,
)
_SHARE_TYPES = {b"IPC": "PIPE", b"LPT": "PRINT"}
_LONGEST_CHAIN = 16  # every command may name the same long string
_TRANSACT_PIPE = 0x26
_PLAIN_LOGIN_SIZE = 26  # of the words of a session setup without extended security
_WIDE_STRING = re.compile(rb"(?:[^\0].|\0[^\0])*", re.DOTALL)


class AndX(LittleEndian):
    __hdr__ = (("command", "Bx", 0), ("at", "H", 0))


class PlainLogin(LittleEndian):
    __hdr__ = (("lm_size", "14xH", 0), ("nt_size", "H", 0))


class TreeConnect(LittleEndian):
    __hdr__ = (("password_size", "6xH", 0),)


class NtCreate(LittleEndian):
    __hdr__ = (("access", "15xI", 0), ("disposition", "16xI", 0), ("options", "I", 0))


class NtCreateResponse(LittleEndian):
    __hdr__ = (("handle", "5xH", 0), ("size", "48xq", 0))


class Open(LittleEndian):
    __hdr__ = (("mode", "6xH", 0),)


class OpenResponse(LittleEndian):
    __hdr__ = (("handle", "4xH", 0), ("size", "6xI", 0))


class Close(LittleEndian):
    __hdr__ = (("handle", "H", 0),)


class Read(LittleEndian):
    """Here and in a write, the upper half of the offset may follow."""

    __hdr__ = (("handle", "4xH", 0), ("offset", "I10x", 0))


class Large(LittleEndian):
    @property
    def size(self) -> int:
        return self.size_high << 16 | self.size_low


class Write(Large):
    __hdr__ = (("handle", "4xH", 0), ("offset", "I", 0), ("size_high", "8xH", 0), ("size_low", "H", 0), ("at", "H", 0))


class ReadResponse(Large):
    __hdr__ = (("size_low", "10xH", 0), ("at", "H", 0), ("size_high", "H", 0))


class PipeTransaction(LittleEndian):
    __hdr__ = (("size", "22xH", 0), ("at", "H", 0), ("function", "2xH", 0), ("handle", "H", 0))


class TransactionResponse(LittleEndian):
    __hdr__ = (("size", "12xH", 0), ("at", "H", 0))


class Block:
    """One command of a message, with a cursor in its bytes."""

    def __init__(self, message: Message, header: SMB, command: int, at: int) -> None:
        if at >= len(message.data):
            raise dpkt.NeedData("SMB1 command")
        self.command = codes.SMB1 + command
        self.words = message.data[at + 1 : at + 1 + 2 * message.data[at]]
        self.at = at + 3 + len(self.words)
        self._data = message.data
        self._is_wide = bool(header.flags2 & SMB_FLAGS2_UNICODE)

    def string(self, skip: int = 0) -> bytes:
        self.at += skip
        if self._is_wide:
            self.at += self.at % 2
            raw = match[0] if (match := _WIDE_STRING.match(self._data, self.at)) else b""
        else:
            raw = self._data[self.at :].partition(b"\0")[0]
        self.at += len(raw) + 1 + self._is_wide
        return windows_text(raw, self._is_wide)


def _offset(request: Read | Write) -> int:
    return int.from_bytes(request.data[:4], "little") << 32 | request.offset


@dataclass
class Smb1:
    files: Files
    pipes: Pipes
    login: Login

    def read(self, message: Message) -> None:
        header = SMB(message.data)
        read_block = self._read_response if header.flags & SMB_FLAGS_REPLY else self._read_request
        command, at = header.cmd, SMB.__hdr_len__
        for _ in range(_LONGEST_CHAIN):
            block = Block(message, header, command, at)
            read_block(message, header, block)
            if block.command not in _CHAINING or not block.words or block.words[0] == 0xFF:
                return
            chained = AndX(block.words)
            if not at < chained.at < len(message.data):
                return
            command, at = chained.command, chained.at
        raise dpkt.UnpackError("SMB1 chain")

    def _read_request(self, message: Message, header: SMB, block: Block) -> None:
        match block.command:
            case codes.SESSION_SETUP_ANDX if len(block.words) == _PLAIN_LOGIN_SIZE:
                login = PlainLogin(block.words)
                if user := block.string(login.lm_size + login.nt_size):
                    self.login.attempt(message, user, block.string())
            case codes.SESSION_SETUP_ANDX:
                self.login.read(message)
            case codes.TREE_CONNECT_ANDX:
                self.files.connect(message, header.mid, block.string(TreeConnect(block.words).password_size))
            case codes.NT_CREATE_ANDX:
                create = NtCreate(block.words)
                self.files.open(message, header.mid, block.string(), create.access, create.disposition, create.options)
            case codes.OPEN_ANDX:
                access = 2 if Open(block.words).mode & 7 in (1, 2) else 1
                self.files.open(message, header.mid, block.string(), access, 1, 0)
            case codes.WRITE_ANDX:
                write = Write(block.words)
                self.pipes.write(message, write.handle, _offset(write), buffer_of(message, write))
            case codes.READ_ANDX if header.cmd + codes.SMB1 != codes.OPEN_ANDX:
                read = Read(block.words)
                self.pipes.read(message, header.mid, read.handle, _offset(read))
            case codes.SMB1_CLOSE:
                self.pipes.close(message, header.mid, Close(block.words).handle)
            case codes.TRANSACTION if len(block.words) == PipeTransaction.__hdr_len__:
                transaction = PipeTransaction(block.words)
                if transaction.function == _TRANSACT_PIPE:
                    self.pipes.ask(message, header.mid, transaction.handle, buffer_of(message, transaction))
            case codes.DELETE:
                self.files.log(message, b"SMB::FILE_DELETE", self.files.named(message, block.string(1)))
            case codes.RENAME:
                self.files.rename(message, self.files.named(message, block.string(1)), block.string(1))

    def _read_response(self, message: Message, header: SMB, block: Block) -> None:
        """A command that failed has no words."""
        match block.command:
            case codes.SESSION_SETUP_ANDX if header.status == codes.MORE_PROCESSING:
                self.login.read(message)
            case codes.SESSION_SETUP_ANDX:
                self.login.decide(message, bool(block.words))
            case codes.TREE_CONNECT_ANDX:
                kind = _SHARE_TYPES.get(message.data[block.at : block.at + 3], "DISK")
                self.files.connected(message, header.mid, kind if block.words else None)
            case codes.NT_CREATE_ANDX | codes.OPEN_ANDX if block.words:
                opened = (OpenResponse if block.command == codes.OPEN_ANDX else NtCreateResponse)(block.words)
                self.files.opened(header.mid, opened.handle, opened.size)
            case codes.NT_CREATE_ANDX | codes.OPEN_ANDX:
                self.files.opened(header.mid, None, 0)
            case codes.SMB1_CLOSE:
                self.pipes.closed(header.mid)
            case codes.READ_ANDX if block.words:
                self.pipes.answer(message, header.mid, buffer_of(message, ReadResponse(block.words)))
            case codes.TRANSACTION if block.words:
                self.pipes.answer(message, header.mid, buffer_of(message, TransactionResponse(block.words)))
