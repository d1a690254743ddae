"""Recognise the exchanges with a Kerberos key distribution centre, over UDP and TCP.

https://www.rfc-editor.org/rfc/rfc4120#section-7.2
"""

import cython
from cython.cimports.forensic.capture.flow import Flow, add_service
from cython.cimports.forensic.capture.packet import UDP
from cython.cimports.forensic.capture.parser import CLIENT, SERVER, STRANGER, Role, Session
from cython.cimports.forensic.capture.relay import Framer, Relay
from cython.cimports.forensic.capture.wire import Int, Octets, after, be32, nothing, u8
from cython.cimports.forensic.protocols.ber import content_of

from forensic.capture.relay import Handlers
from forensic.tables.columns import Table
from forensic.tables.schemas.windows import KERBEROS


@cython.cclass
class Kerberos(Framer):
    def fills(self) -> tuple[Table, ...]:
        return (KERBEROS,)

    def handlers(self, relay: Relay) -> Handlers:
        from forensic.protocols.kerberos import Exchanges

        return (Exchanges(relay).read,)

    @cython.cfunc
    @cython.nogil
    def datagram_role(self, flow: cython.pointer[Flow], data: Octets) -> Role:
        return _role(data) if flow.key.protocol == UDP else STRANGER

    @cython.cfunc
    @cython.nogil
    def stream_role(self, flow: cython.pointer[Flow], data: Octets) -> Role:
        return STRANGER if u8(data, 0) else _role(after(data, 4))

    @cython.cfunc
    @cython.nogil
    def datagram(self, session: cython.pointer[Session], data: Octets) -> cython.void:
        if _role(data) != STRANGER:
            add_service(session.flow, "krb" if session.flow.key.protocol == UDP else "krb_tcp")
            self.forward(session, 0, 0, data, nothing())
        elif data.size:
            self.relay.unframed += 1

    @cython.cfunc
    @cython.nogil
    def measure(self, session: cython.pointer[Session], data: Octets) -> Int:
        return 0 if data.size < 4 else -1 if u8(data, 0) else 4 + be32(data, 0)

    @cython.cfunc
    @cython.nogil
    def select(self, session: cython.pointer[Session], message: Octets, size: Int) -> cython.void:
        self.datagram(session, after(message, 4))


@cython.cfunc
@cython.nogil
def _role(message: Octets) -> Role:
    """By the message's tag, and its first field, which says version 5."""
    tag = u8(message, 0)
    if not (0x6A <= tag <= 0x6D or tag == 0x7E) or u8(content_of(message), 0) != 0x30:
        return STRANGER
    field = content_of(content_of(message))
    if u8(field, 0) not in (0xA0, 0xA1) or u8(content_of(content_of(field)), 0) != 5:
        return STRANGER
    return CLIENT if tag in (0x6A, 0x6C) else SERVER
