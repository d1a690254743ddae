"""Recognise the routing protocols, and pass on each message with the addresses of its own packet."""

import cython
from cython.cimports.forensic.capture.flow import Flow, add_service, uses_port
from cython.cimports.forensic.capture.memory import Buffer, append, append_byte, contents
from cython.cimports.forensic.capture.packet import BATMAN, ICMPV6, UDP, ZIGBEE, Packet
from cython.cimports.forensic.capture.parser import EITHER, STRANGER, Role, Session
from cython.cimports.forensic.capture.relay import Framer
from cython.cimports.forensic.capture.wire import Int, Octets, be16, nothing, u8

from forensic.capture.relay import Handlers, Relay
from forensic.tables.columns import Table
from forensic.tables.schemas import mesh

_AODV = cython.declare(Int, 0)
_OLSR = cython.declare(Int, 1)
_RPL = cython.declare(Int, 2)
_BABEL = cython.declare(Int, 3)
_OSPF = cython.declare(Int, 4)
_BATMAN = cython.declare(Int, 5)
_ZIGBEE = cython.declare(Int, 6)


@cython.cclass
class Routing(Framer):
    _no_flow: Flow  # of the protocols that do not run over IP

    def fills(self) -> tuple[Table, ...]:
        return (mesh.ROUTING,)

    def handlers(self, relay: Relay) -> Handlers:
        from forensic.protocols.routing.messages import RoutingMessages

        return relay.shared(RoutingMessages).handlers

    @cython.cfunc
    @cython.nogil
    def datagram_role(self, flow: cython.pointer[Flow], data: Octets) -> Role:
        return EITHER if _protocol(flow, data) >= 0 else STRANGER

    @cython.cfunc
    @cython.nogil
    def datagram(self, session: cython.pointer[Session], data: Octets) -> cython.void:
        protocol, packet = _protocol(session.flow, data), session.packet
        if protocol >= 0:
            add_service(session.flow, _service(protocol))
            self._pass_on(session, protocol, packet.segment if protocol == _RPL else data)

    @cython.cfunc
    @cython.nogil
    def frame(self, packet: cython.pointer[Packet]) -> cython.bint:
        is_batman: cython.bint = packet.layer == BATMAN and be16(packet.rest, 0) in (0x000F, 0x030F, 0x040F)
        if not (is_batman or (packet.layer == ZIGBEE and u8(packet.rest, 0) & 1)):
            return False
        session = cython.declare(Session)
        self._no_flow.row = -1
        session.flow, session.packet = cython.address(self._no_flow), packet
        session.time, session.frame, session.from_client = packet.time, packet.frame, True
        packet.source = packet.destination = nothing()
        self._pass_on(cython.address(session), _BATMAN if is_batman else _ZIGBEE, packet.rest)
        return True

    @cython.cfunc
    @cython.nogil
    def _pass_on(self, session: cython.pointer[Session], protocol: Int, data: Octets) -> cython.void:
        packet, addresses = session.packet, self.blank()
        _append_sized(addresses, packet.source_mac)
        _append_sized(addresses, packet.destination_mac)
        _append_sized(addresses, packet.source)
        _append_sized(addresses, packet.destination)
        self.forward(session, protocol, packet.vlan, data, contents(addresses))


@cython.cfunc
@cython.nogil
def _protocol(flow: cython.pointer[Flow], data: Octets) -> Int:
    """Or -1. Both ports must fit, so that a port scan is not taken for routing."""
    if flow.key.protocol == ICMPV6:
        return _RPL if flow.key.ports[flow.key.one_way == 2] == 155 else -1
    if flow.key.protocol == 89:
        return _OSPF if u8(data, 0) in (2, 3) and data.size >= 16 else -1
    if flow.key.protocol != UDP or flow.key.ports[0] != flow.key.ports[1]:
        return -1
    if uses_port(flow, 654) and 1 <= u8(data, 0) <= 4 and flow.key.address_size == 4:
        return _AODV
    if uses_port(flow, 698) and 16 <= data.size <= be16(data, 0):
        return _OLSR
    return _BABEL if (uses_port(flow, 6696) or uses_port(flow, 6697)) and be16(data, 0) == 0x2A02 else -1


@cython.cfunc
@cython.nogil
def _service(protocol: Int) -> cython.p_const_char:
    if protocol == _AODV:
        return "aodv"
    if protocol == _OLSR:
        return "olsr"
    if protocol == _RPL:
        return "rpl"
    if protocol == _BABEL:
        return "babel"
    return "ospf"


@cython.cfunc
@cython.nogil
def _append_sized(out: cython.pointer[Buffer], address: Octets) -> cython.void:
    append_byte(out, address.size)
    append(out, address)
