"""Recognise DHCP, and pass on its header with the options that have a column.

https://www.rfc-editor.org/rfc/rfc2131#section-2
"""

import cython
from cython.cimports.forensic.capture.flow import Flow, add_service
from cython.cimports.forensic.capture.memory import append, contents
from cython.cimports.forensic.capture.packet import UDP
from cython.cimports.forensic.capture.parser import EITHER, STRANGER, Role, Session
from cython.cimports.forensic.capture.relay import Framer, Relay
from cython.cimports.forensic.capture.wire import Int, Octets, after, be32, first, part, u8

from forensic.capture.relay import Handlers
from forensic.tables.columns import Table
from forensic.tables.schemas.naming import DHCP

_HEADER_SIZE = cython.declare(Int, 240)


@cython.cclass
class Dhcp(Framer):
    """A message's tag is its VLAN, and its extra the sender's IP address and then its link address."""

    def fills(self) -> tuple[Table, ...]:
        return (DHCP,)

    def handlers(self, relay: Relay) -> Handlers:
        from forensic.protocols.dhcp import Transactions

        return (relay.shared(Transactions).read,)

    @cython.cfunc
    @cython.nogil
    def datagram_role(self, flow: cython.pointer[Flow], data: Octets) -> Role:
        return EITHER if _is_dhcp(data) and flow.key.protocol == UDP and flow.key.address_size == 4 else STRANGER

    @cython.cfunc
    @cython.nogil
    def datagram(self, session: cython.pointer[Session], data: Octets) -> cython.void:
        if not _is_dhcp(data):
            self.relay.unframed += 1
            return
        add_service(session.flow, "dhcp")
        kept = self.blank()
        append(kept, first(data, _HEADER_SIZE))
        options = after(data, _HEADER_SIZE)
        while options.size >= 2 and u8(options, 0) != 255:
            size: Int = 2 + u8(options, 1) if u8(options, 0) else 1
            if u8(options, 0) in (3, 6, 12, 15, 50, 51, 53, 54, 56, 81) and size <= options.size:
                append(kept, first(options, size))
            options = after(options, size)
        end = kept.size
        append(kept, session.packet.source)
        append(kept, session.packet.source_mac)
        self.forward(session, 0, session.packet.vlan, part(contents(kept), 0, end), after(contents(kept), end))


@cython.cfunc
@cython.nogil
def _is_dhcp(data: Octets) -> cython.bint:
    return be32(data, _HEADER_SIZE - 4) == 0x63825363 and u8(data, 0) in (1, 2)
