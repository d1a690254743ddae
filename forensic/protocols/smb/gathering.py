"""SMB for recovering files: each read, write, resizing and close is put together whole, and passed on."""

from collections.abc import Callable

import cython
from cython.cimports.forensic.capture.memory import append, contents, release
from cython.cimports.forensic.capture.parser import Session
from cython.cimports.forensic.capture.relay import Relay
from cython.cimports.forensic.capture.wire import Int, Octets, first, nothing, u8
from cython.cimports.forensic.protocols.smb.framing import HANG_UP, LOST_PLACE, Smb
from cython.cimports.forensic.protocols.smb.header import SMB1, SMB2, command_of, is_interim, is_response
from cython.cimports.forensic.protocols.smb.state import framing_of, tree_of

from forensic.capture.relay import Handlers
from forensic.protocols.smb import codes
from forensic.tables.columns import Table
from forensic.tables.schemas.contents import FILES

_CLOSE = cython.declare(Int, codes.CLOSE)
_READ = cython.declare(Int, codes.READ)
_WRITE = cython.declare(Int, codes.WRITE)
_SET_INFO = cython.declare(Int, codes.SET_INFO)
_SMB1_CLOSE = cython.declare(Int, codes.SMB1_CLOSE)
_READ_ANDX = cython.declare(Int, codes.READ_ANDX)
_WRITE_ANDX = cython.declare(Int, codes.WRITE_ANDX)


@cython.cclass
class SmbWithFiles(Smb):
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
            framing_of(session).remaining[session.from_client] -= size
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
        if not is_response(message):
            framing_of(session).tree = tree_of(session, message)
        if not is_interim(message):
            self.pass_on(session, message, tree_of(session, message))
        release(session.scratch + session.from_client)


@cython.cfunc
@cython.nogil
def _is_about_content(session: cython.pointer[Session], message: Octets) -> cython.bint:
    if not framing_of(session).remaining[session.from_client] or u8(message, 0) not in (SMB1, SMB2):
        return False
    if command_of(message) in (_WRITE, _WRITE_ANDX, _SET_INFO):
        return not is_response(message)
    return command_of(message) in (_READ, _READ_ANDX, _CLOSE, _SMB1_CLOSE)
