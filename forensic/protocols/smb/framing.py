"""Recognise SMB, walk its compounds, and pass on the messages that matter. A scan skips file data and listings.

https://learn.microsoft.com/openspecs/windows_protocols/ms-smb2, 2.2, and ms-cifs, 2.2
"""

import cython
from cython.cimports.forensic.capture.flow import Flow, add_service
from cython.cimports.forensic.capture.parser import CLIENT, EITHER, SERVER, STRANGER, Role, Session, claim, expect
from cython.cimports.forensic.capture.relay import Framer, Relay
from cython.cimports.forensic.capture.wire import (
    Int,
    Octets,
    after,
    be24,
    be32,
    find_nocase,
    first,
    le16,
    le32,
    le64,
    nothing,
    u8,
)
from cython.cimports.forensic.protocols.ntlm_token import ntlm_token
from cython.cimports.forensic.protocols.rpc.header import fragment_size
from cython.cimports.forensic.protocols.smb.framing import (
    CREATE_REQUEST,
    CREATE_RESPONSE,
    NTLM_TOKEN,
    SMB1_MESSAGE,
    SMB2_MESSAGE,
)
from cython.cimports.forensic.protocols.smb.header import (
    COMPRESSED,
    SEALED,
    SMB1,
    SMB2,
    command_of,
    dialect_of,
    is_interim,
    is_response,
    ticket_of,
)
from cython.cimports.forensic.protocols.smb.state import framing_of, is_pipe_tree, mark_tree, tree_of

from forensic.capture.relay import Handlers
from forensic.protocols.smb import codes
from forensic.tables.columns import Table
from forensic.tables.schemas.windows import DCE_RPC, NTLM, SMB_FILES, SMB_MAPPING

_MORE_PROCESSING = cython.declare(Int, codes.MORE_PROCESSING)
_FILE_START = cython.declare(Int, 512)  # of a write: its header, and enough data to tell the file's type
_WRITE_START = cython.declare(Int, 4400)  # enough for a DCE-RPC fragment, should the file turn out to be a pipe

_SESSION_SETUP = cython.declare(Int, codes.SESSION_SETUP)
_TREE_CONNECT = cython.declare(Int, codes.TREE_CONNECT)
_CREATE = cython.declare(Int, codes.CREATE)
_READ = cython.declare(Int, codes.READ)
_WRITE = cython.declare(Int, codes.WRITE)
_IOCTL = cython.declare(Int, codes.IOCTL)
_SET_INFO = cython.declare(Int, codes.SET_INFO)
_PIPE_TRANSCEIVE = cython.declare(Int, 0x0011C017)

_SESSION_SETUP_ANDX = cython.declare(Int, codes.SESSION_SETUP_ANDX)
_TREE_CONNECT_ANDX = cython.declare(Int, codes.TREE_CONNECT_ANDX)
_NT_CREATE_ANDX = cython.declare(Int, codes.NT_CREATE_ANDX)
_OPEN_ANDX = cython.declare(Int, codes.OPEN_ANDX)
_READ_ANDX = cython.declare(Int, codes.READ_ANDX)
_WRITE_ANDX = cython.declare(Int, codes.WRITE_ANDX)
_TRANSACTION = cython.declare(Int, codes.TRANSACTION)
_DELETE = cython.declare(Int, codes.DELETE)
_RENAME = cython.declare(Int, codes.RENAME)


@cython.cclass
class Smb(Framer):
    """A message's tag stands for its tree."""

    def fills(self) -> tuple[Table, ...]:
        return SMB_MAPPING, SMB_FILES, DCE_RPC, NTLM

    def handlers(self, relay: Relay) -> Handlers:
        from forensic.protocols.smb.connection import handlers

        return handlers(relay)

    @cython.cfunc
    @cython.nogil
    def stream_role(self, flow: cython.pointer[Flow], data: Octets) -> Role:
        if be32(data, 0) >> 8 == 0x810000 and u8(data, 4) == 32 and u8(data, 3) >= 68:  # NetBIOS session request
            return CLIENT
        if u8(data, 0) or not dialect_of(after(data, 4)) or data.size < 24:
            return STRANGER
        if u8(data, 4) < SMB2:
            return EITHER
        return SERVER if is_response(after(data, 4)) else CLIENT

    @cython.cfunc
    @cython.nogil
    def measure(self, session: cython.pointer[Session], data: Octets) -> Int:
        """The transport's header counts as a message, and so does each part of a compound."""
        remaining = framing_of(session).remaining[session.from_client]
        if not remaining:
            if data.size < 4:
                return 0
            return 4 if not u8(data, 0) else 4 + be24(data, 1) if 0x81 <= u8(data, 0) <= 0x85 else -1
        if data.size < min(remaining, 64):
            return 0
        if remaining < 32 or not dialect_of(data):
            return -1
        return le32(data, 20) if u8(data, 0) == SMB2 and 64 <= le32(data, 20) < remaining else remaining

    @cython.cfunc
    @cython.nogil
    def wanted(self, session: cython.pointer[Session], data: Octets) -> Int:
        if u8(data, 0) not in (SMB1, SMB2):
            return 4
        command = command_of(data)
        if command in (_READ, _IOCTL, _READ_ANDX, _TRANSACTION) and is_response(data):
            return 1 << 16 if session.awaited.size else 4
        if command in (_WRITE, _WRITE_ANDX):
            return 1 << 16 if is_pipe_tree(session, tree_of(session, data)) else _WRITE_START
        if command in (_SESSION_SETUP, _TREE_CONNECT, _CREATE, _READ, _IOCTL, _SET_INFO, _READ_ANDX, _TRANSACTION):
            return 1 << 16
        return 1 << 16 if _names_something(command) else 4

    @cython.cfunc
    @cython.nogil
    def break_off(self, session: cython.pointer[Session]) -> cython.void:
        framing_of(session).remaining[session.from_client] = 0

    @cython.cfunc
    @cython.nogil
    def select(self, session: cython.pointer[Session], message: Octets, size: Int) -> cython.void:
        framing = framing_of(session)
        if not framing.remaining[session.from_client]:
            framing.remaining[session.from_client] = 0 if u8(message, 0) else be24(message, 1)
            return
        framing.remaining[session.from_client] -= size
        add_service(session.flow, "smb")
        if u8(message, 0) in (SEALED, COMPRESSED):
            self.relay.sealed += 1
        elif message.size == 4:
            return
        elif not is_response(message):
            framing.tree = tree_of(session, message)
            self._select_request(session, message, framing.tree)
        elif not is_interim(message):
            self._select_response(session, message)

    def _select_request(self, session: cython.pointer[Session], message: Octets, tree: Int) -> cython.void:
        command = command_of(message)
        if command == _CREATE:
            name_end: Int = le16(message, 108) + le16(message, 110)
            self.forward(session, CREATE_REQUEST, tree, first(message, max(120, name_end)), nothing())
        elif command == _SESSION_SETUP:
            self._select_token(session, message)
        elif command in (_WRITE, _WRITE_ANDX):
            self._select_write(session, message, tree)
        elif command in (_READ, _READ_ANDX):
            if is_pipe_tree(session, tree):
                self._await_pipe(session, message, tree)
        elif command == _TRANSACTION or (command == _IOCTL and le32(message, 68) == _PIPE_TRANSCEIVE):
            mark_tree(session, tree, True)
            self._await_pipe(session, message, tree)
        elif command == _SET_INFO:
            if u8(message, 66) == 1 and u8(message, 67) in (10, 13, 64, 65):  # renaming and deleting
                self.pass_on(session, message, tree)
        elif command != _IOCTL:
            self.pass_on(session, message, tree)

    def _select_response(self, session: cython.pointer[Session], message: Octets) -> cython.void:
        command, tree = command_of(message), tree_of(session, message)
        if command == _CREATE:
            self.forward(session, CREATE_RESPONSE, tree, first(message, 144), nothing())
        elif command == _SESSION_SETUP:
            self._select_token(session, message)
            if framing_of(session).is_logging_in and le32(message, 8) != _MORE_PROCESSING:
                framing_of(session).is_logging_in = False
                self.pass_on(session, first(message, 64), tree)
        elif command in (_READ, _IOCTL, _READ_ANDX, _TRANSACTION):
            if claim(session, ticket_of(message)) >= 0:
                self.pass_on(session, message, tree)
        elif command == _TREE_CONNECT:
            mark_tree(session, tree, u8(message, 66) == 2)
            self.pass_on(session, message, tree)
        elif command not in (_DELETE, _RENAME) and _names_something(command):
            if command == _TREE_CONNECT_ANDX:
                mark_tree(session, tree, find_nocase(after(message, 32), "ipc") >= 0)
            self.pass_on(session, message, tree)

    def _select_token(self, session: cython.pointer[Session], message: Octets) -> cython.void:
        token = ntlm_token(session, message)
        if token.size:
            framing_of(session).is_logging_in = True
            self.forward(session, NTLM_TOKEN, 0, token, nothing())

    def _select_write(self, session: cython.pointer[Session], message: Octets, tree: Int) -> cython.void:
        is_smb2: cython.bint = u8(message, 0) == SMB2
        file = le64(message, 80) * 31 + le64(message, 88) if is_smb2 else le16(message, 37)
        offset = le64(message, 72) if is_smb2 else le32(message, 39)
        if not offset and fragment_size(after(message, le16(message, 66 if is_smb2 else 55))) > 0:
            mark_tree(session, tree, True)  # its tree connect was not captured
        if is_pipe_tree(session, tree):
            self.pass_on(session, message, tree)
        elif not offset or file != framing_of(session).last_written:
            self.pass_on(session, first(message, _FILE_START), tree)
        framing_of(session).last_written = file

    def _await_pipe(self, session: cython.pointer[Session], message: Octets, tree: Int) -> cython.void:
        expect(session, ticket_of(message), 0)
        self.pass_on(session, message, tree)

    def pass_on(self, session: cython.pointer[Session], message: Octets, tree: Int) -> cython.void:
        if command_of(message) == _SESSION_SETUP_ANDX:
            ntlm_token(session, message)
        self.forward(session, SMB2_MESSAGE if u8(message, 0) == SMB2 else SMB1_MESSAGE, tree, message, nothing())


@cython.cfunc
@cython.nogil
def _names_something(command: Int) -> cython.bint:
    """Whether it is an SMB1 command about an account, a share or a file."""
    return command in (_SESSION_SETUP_ANDX, _TREE_CONNECT_ANDX, _NT_CREATE_ANDX, _OPEN_ANDX, _DELETE, _RENAME)
