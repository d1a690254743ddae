"""Recognise RDP's opening, and pass it on. What follows is encrypted, by TLS or by RDP itself.

https://learn.microsoft.com/openspecs/windows_protocols/ms-rdpbcgr, 2.2.1
"""

import cython
from cython.cimports.forensic.capture.flow import Flow, add_service, uses_port
from cython.cimports.forensic.capture.parser import CLIENT, SERVER, STRANGER, Role, Session
from cython.cimports.forensic.capture.relay import Framer, Relay
from cython.cimports.forensic.capture.wire import Int, Octets, after, be16, le16, nothing, starts_with, u8

from forensic.capture.relay import Handlers
from forensic.tables.columns import Table
from forensic.tables.schemas.windows import RDP

_TPKT = cython.declare(Int, 0x0300)
_REQUEST = cython.declare(Int, 0xE0)
_CONFIRM = cython.declare(Int, 0xD0)


@cython.cclass
class Rdp(Framer):
    def fills(self) -> tuple[Table, ...]:
        return (RDP,)

    def handlers(self, relay: Relay) -> Handlers:
        from forensic.protocols.rdp import Opening

        return (Opening(relay).read,)

    @cython.cfunc
    @cython.nogil
    def stream_role(self, flow: cython.pointer[Flow], data: Octets) -> Role:
        if be16(data, 0) != _TPKT or u8(data, 5) not in (_REQUEST, _CONFIRM) or u8(data, 4) != be16(data, 2) - 5:
            return STRANGER
        # Industrial protocols open with the same X.224 packets, but put other things in them.
        rest = after(data, 11)
        is_negotiation: cython.bint = 1 <= u8(rest, 0) <= 3 and le16(rest, 2) == 8
        if not (is_negotiation or starts_with(rest, "Cookie: ") or uses_port(flow, 3389)):
            return STRANGER
        return CLIENT if u8(data, 5) == _REQUEST else SERVER

    @cython.cfunc
    @cython.nogil
    def measure(self, session: cython.pointer[Session], data: Octets) -> Int:
        if data.size < 4:
            return 0
        if be16(data, 0) == _TPKT and be16(data, 2) >= 7:
            return be16(data, 2)
        session.switched = True
        return 0

    @cython.cfunc
    @cython.nogil
    def select(self, session: cython.pointer[Session], message: Octets, size: Int) -> cython.void:
        add_service(session.flow, "rdp")
        if u8(message, 5) in (_REQUEST, _CONFIRM) or be16(message, 7) in (0x7F65, 0x7F66):  # or MCS's connect
            self.forward(session, 0, 0, message, nothing())
        else:
            session.finished = True
