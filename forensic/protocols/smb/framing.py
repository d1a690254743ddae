"""Recognise SMB, walk its compounds, and pass on the messages that matter. A scan skips file data and listings.

https://learn.microsoft.com/openspecs/windows_protocols/ms-smb2, 2.2, and ms-cifs, 2.2
"""

from collections.abc import Callable

import cython
from cython.cimports.forensic.capture.flow import Flow, add_service
from cython.cimports.forensic.capture.memory import append, contents, release
from cython.cimports.forensic.capture.parser import CLIENT, EITHER, SERVER, STRANGER, Role, Session, claim, expect
from cython.cimports.forensic.capture.relay import Framer, Relay, framing_state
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
    HANG_UP,
    LOST_PLACE,
    NTLM_TOKEN,
    PIPE_TREES,
    SMB1_MESSAGE,
    SMB2_MESSAGE,
    Framing,
)

from forensic.capture.relay import Handlers
from forensic.protocols.smb import codes
from forensic.tables.columns import Table
from forensic.tables.schemas.contents import FILES
from forensic.tables.schemas.windows import DCE_RPC, NTLM, SMB_FILES, SMB_MAPPING

_SMB1 = cython.declare(Int, 0xFF)
_SMB2 = cython.declare(Int, 0xFE)
_SEALED = cython.declare(Int, 0xFD)
_COMPRESSED = cython.declare(Int, 0xFC)
_STATUS_PENDING = cython.declare(Int, 0x103)
_MORE_PROCESSING = cython.declare(Int, codes.MORE_PROCESSING)
_FILE_START = cython.declare(Int, 512)  # of a write: its header, and enough data to tell the file's type
_WRITE_START = cython.declare(Int, 4400)  # enough for a DCE-RPC fragment, should the file turn out to be a pipe

_SESSION_SETUP = cython.declare(Int, codes.SESSION_SETUP)
_TREE_CONNECT = cython.declare(Int, codes.TREE_CONNECT)
_CREATE = cython.declare(Int, codes.CREATE)
_CLOSE = cython.declare(Int, codes.CLOSE)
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
_SMB1_CLOSE = cython.declare(Int, codes.SMB1_CLOSE)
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
        if u8(data, 0) or not _dialect(after(data, 4)) or data.size < 24:
            return STRANGER
        if u8(data, 4) < _SMB2:
            return EITHER
        return SERVER if _is_response(after(data, 4)) else CLIENT

    @cython.cfunc
    @cython.nogil
    def measure(self, session: cython.pointer[Session], data: Octets) -> Int:
        """The transport's header counts as a message, and so does each part of a compound."""
        remaining = _framing(session).remaining[session.from_client]
        if not remaining:
            if data.size < 4:
                return 0
            return 4 if not u8(data, 0) else 4 + be24(data, 1) if 0x81 <= u8(data, 0) <= 0x85 else -1
        if data.size < min(remaining, 64):
            return 0
        if remaining < 32 or not _dialect(data):
            return -1
        return le32(data, 20) if u8(data, 0) == _SMB2 and 64 <= le32(data, 20) < remaining else remaining

    @cython.cfunc
    @cython.nogil
    def wanted(self, session: cython.pointer[Session], data: Octets) -> Int:
        if u8(data, 0) not in (_SMB1, _SMB2):
            return 4
        command = _command(data)
        if command in (_READ, _IOCTL, _READ_ANDX, _TRANSACTION) and _is_response(data):
            return 1 << 16 if session.awaited.size else 4
        if command in (_WRITE, _WRITE_ANDX):
            return 1 << 16 if _is_pipe_tree(session, _tree(session, data)) else _WRITE_START
        if command in (_SESSION_SETUP, _TREE_CONNECT, _CREATE, _READ, _IOCTL, _SET_INFO, _READ_ANDX, _TRANSACTION):
            return 1 << 16
        return 1 << 16 if _names_something(command) else 4

    @cython.cfunc
    @cython.nogil
    def break_off(self, session: cython.pointer[Session]) -> cython.void:
        _framing(session).remaining[session.from_client] = 0

    @cython.cfunc
    @cython.nogil
    def select(self, session: cython.pointer[Session], message: Octets, size: Int) -> cython.void:
        framing = _framing(session)
        if not framing.remaining[session.from_client]:
            framing.remaining[session.from_client] = 0 if u8(message, 0) else be24(message, 1)
            return
        framing.remaining[session.from_client] -= size
        add_service(session.flow, "smb")
        if u8(message, 0) in (_SEALED, _COMPRESSED):
            self.relay.sealed += 1
        elif message.size == 4:
            return
        elif not _is_response(message):
            framing.tree = _tree(session, message)
            self._select_request(session, message, framing.tree)
        elif u8(message, 0) == _SMB1 or le32(message, 8) != _STATUS_PENDING:
            self._select_response(session, message)

    @cython.cfunc
    @cython.nogil
    def _select_request(self, session: cython.pointer[Session], message: Octets, tree: Int) -> cython.void:
        command = _command(message)
        if command == _CREATE:
            self.forward(session, CREATE_REQUEST, tree, first(message, max(120, _name_end(message))), nothing())
        elif command == _SESSION_SETUP:
            self._select_token(session, message)
        elif command in (_WRITE, _WRITE_ANDX):
            self._select_write(session, message, tree)
        elif command in (_READ, _READ_ANDX):
            if _is_pipe_tree(session, tree):
                self._await_pipe(session, message, tree)
        elif command == _TRANSACTION or (command == _IOCTL and le32(message, 68) == _PIPE_TRANSCEIVE):
            _mark_tree(session, tree, True)
            self._await_pipe(session, message, tree)
        elif command == _SET_INFO:
            if u8(message, 66) == 1 and u8(message, 67) in (10, 13, 64, 65):  # renaming and deleting
                self._pass_on(session, message, tree)
        elif command != _IOCTL:
            self._pass_on(session, message, tree)

    @cython.cfunc
    @cython.nogil
    def _select_response(self, session: cython.pointer[Session], message: Octets) -> cython.void:
        command, tree = _command(message), _tree(session, message)
        if command == _CREATE:
            self.forward(session, CREATE_RESPONSE, tree, first(message, 144), nothing())
        elif command == _SESSION_SETUP:
            self._select_token(session, message)
            if _framing(session).is_logging_in and le32(message, 8) != _MORE_PROCESSING:
                _framing(session).is_logging_in = False
                self._pass_on(session, first(message, 64), tree)
        elif command in (_READ, _IOCTL, _READ_ANDX, _TRANSACTION):
            if claim(session, _ticket(message)) >= 0:
                self._pass_on(session, message, tree)
        elif command == _TREE_CONNECT:
            _mark_tree(session, tree, u8(message, 66) == 2)
            self._pass_on(session, message, tree)
        elif command not in (_DELETE, _RENAME) and _names_something(command):
            if command == _TREE_CONNECT_ANDX:
                _mark_tree(session, tree, find_nocase(after(message, 32), "ipc") >= 0)
            self._pass_on(session, message, tree)

    @cython.cfunc
    @cython.nogil
    def _select_token(self, session: cython.pointer[Session], message: Octets) -> cython.void:
        token = ntlm_token(session, message)
        if token.size:
            _framing(session).is_logging_in = True
            self.forward(session, NTLM_TOKEN, 0, token, nothing())

    @cython.cfunc
    @cython.nogil
    def _select_write(self, session: cython.pointer[Session], message: Octets, tree: Int) -> cython.void:
        is_smb2: cython.bint = u8(message, 0) == _SMB2
        file = le64(message, 80) * 31 + le64(message, 88) if is_smb2 else le16(message, 37)
        offset = le64(message, 72) if is_smb2 else le32(message, 39)
        if not offset and fragment_size(after(message, le16(message, 66 if is_smb2 else 55))) > 0:
            _mark_tree(session, tree, True)  # its tree connect was not captured
        if _is_pipe_tree(session, tree):
            self._pass_on(session, message, tree)
        elif not offset or file != _framing(session).last_written:
            self._pass_on(session, first(message, _FILE_START), tree)
        _framing(session).last_written = file

    @cython.cfunc
    @cython.nogil
    def _await_pipe(self, session: cython.pointer[Session], message: Octets, tree: Int) -> cython.void:
        expect(session, _ticket(message), 0)
        self._pass_on(session, message, tree)

    @cython.cfunc
    @cython.nogil
    def _pass_on(self, session: cython.pointer[Session], message: Octets, tree: Int) -> cython.void:
        if _command(message) == _SESSION_SETUP_ANDX:
            ntlm_token(session, message)
        self.forward(session, SMB2_MESSAGE if u8(message, 0) == _SMB2 else SMB1_MESSAGE, tree, message, nothing())


@cython.cclass
class SmbWithFiles(Smb):
    """It also passes on every read, write, resizing and close, each of them whole."""

    _store: object

    def __init__(self, store: Callable[..., object]) -> None:
        super().__init__()
        self._store = store

    def fills(self) -> tuple[Table, ...]:
        return *Smb.fills(self), FILES

    def handlers(self, relay: Relay) -> Handlers:
        from forensic.protocols.smb.connection import handlers
        from forensic.protocols.smb.contents import Contents

        return handlers(relay, Contents(relay.shared(self._store)))

    @cython.cfunc
    @cython.nogil
    def feed(self, session: cython.pointer[Session], data: Octets) -> Int:
        # A read or a write can be far longer than what a stream holds back for a parser.
        gathered = session.scratch + session.from_client
        size = self.measure(session, contents(gathered) if gathered.size else data)
        if not gathered.size and (size <= 0 or not _is_about_content(session, data)):
            return Smb.feed(self, session, data)
        fresh = first(data, size - gathered.size)
        append(gathered, fresh)
        if gathered.size == size:
            self._pass_gathered(session)
            _framing(session).remaining[session.from_client] -= size
        return fresh.size

    @cython.cfunc
    @cython.nogil
    def interrupt(self, session: cython.pointer[Session], unread: Octets) -> cython.void:
        if session.scratch[session.from_client].size:
            self._pass_gathered(session)
        Smb.interrupt(self, session, unread)
        self.forward(session, LOST_PLACE, 0, nothing(), nothing())

    @cython.cfunc
    @cython.nogil
    def close(self, session: cython.pointer[Session]) -> cython.void:
        self.forward(session, HANG_UP, 0, nothing(), nothing())
        Smb.close(self, session)

    @cython.cfunc
    @cython.nogil
    def _pass_gathered(self, session: cython.pointer[Session]) -> cython.void:
        message = contents(session.scratch + session.from_client)
        if not _is_response(message):
            _framing(session).tree = _tree(session, message)
        if u8(message, 0) == _SMB1 or le32(message, 8) != _STATUS_PENDING or not _is_response(message):
            self._pass_on(session, message, _tree(session, message))
        release(session.scratch + session.from_client)


@cython.cfunc
@cython.nogil
def _is_about_content(session: cython.pointer[Session], message: Octets) -> cython.bint:
    if not _framing(session).remaining[session.from_client] or u8(message, 0) not in (_SMB1, _SMB2):
        return False
    if _command(message) in (_WRITE, _WRITE_ANDX, _SET_INFO):
        return not _is_response(message)
    return _command(message) in (_READ, _READ_ANDX, _CLOSE, _SMB1_CLOSE)


@cython.cfunc
@cython.nogil
def _framing(session: cython.pointer[Session]) -> cython.pointer[Framing]:
    return cython.cast(cython.pointer[Framing], framing_state(session))


@cython.cfunc
@cython.nogil
def _dialect(message: Octets) -> Int:
    """The first byte of an SMB message of any kind, else 0."""
    return u8(message, 0) if u8(message, 0) >= _COMPRESSED and be24(message, 1) == 0x534D42 else 0


@cython.cfunc
@cython.nogil
def _command(message: Octets) -> Int:
    return u8(message, 12) if u8(message, 0) == _SMB2 else 0x100 + u8(message, 4)


@cython.cfunc
@cython.nogil
def _names_something(command: Int) -> cython.bint:
    """Whether it is an SMB1 command about an account, a share or a file."""
    return command in (_SESSION_SETUP_ANDX, _TREE_CONNECT_ANDX, _NT_CREATE_ANDX, _OPEN_ANDX, _DELETE, _RENAME)


@cython.cfunc
@cython.nogil
def _is_response(message: Octets) -> cython.bint:
    return u8(message, 16) & 1 if u8(message, 0) == _SMB2 else u8(message, 9) >> 7


@cython.cfunc
@cython.nogil
def _ticket(message: Octets) -> Int:
    return le64(message, 24) if u8(message, 0) == _SMB2 else le16(message, 30)


@cython.cfunc
@cython.nogil
def _name_end(create: Octets) -> Int:
    return le16(create, 108) + le16(create, 110)


@cython.cfunc
@cython.nogil
def _tree(session: cython.pointer[Session], message: Octets) -> Int:
    if u8(message, 0) == _SMB1:
        return le16(message, 24)
    if u8(message, 16) & 4:  # a related part of a compound goes on in the same tree
        return _framing(session).tree
    return le64(message, 40) * 1000003 + le32(message, 36)  # each session numbers its own


@cython.cfunc
@cython.nogil
def _is_pipe_tree(session: cython.pointer[Session], tree: Int) -> cython.bint:
    slot: Int = 0
    while slot < PIPE_TREES and _framing(session).pipe_trees[slot] != tree + 1:
        slot += 1
    return slot < PIPE_TREES


@cython.cfunc
@cython.nogil
def _mark_tree(session: cython.pointer[Session], tree: Int, is_pipe: cython.bint) -> cython.void:
    framing = _framing(session)
    slot: Int
    if not is_pipe:
        for slot in range(PIPE_TREES):
            if framing.pipe_trees[slot] == tree + 1:
                framing.pipe_trees[slot] = 0
    elif not _is_pipe_tree(session, tree):
        framing.pipe_trees[framing.pipe_tree_count] = tree + 1
        framing.pipe_tree_count = (framing.pipe_tree_count + 1) % PIPE_TREES
