"""ICMP and ICMPv6.

RFC 792, RFC 4443 and RFC 4861.
"""

import cython
from cython.cimports.forensic.capture.flow import Flow
from cython.cimports.forensic.capture.keys import fixed_hash
from cython.cimports.forensic.capture.packet import ICMP, ICMPV6, TCP, UDP, Packet, payload_size
from cython.cimports.forensic.capture.parser import EITHER, STRANGER, Parser, Role, Session, add_row, claim, expect
from cython.cimports.forensic.capture.rows import Rows
from cython.cimports.forensic.capture.wire import Int, Octets, after, be16, be32, first, is_text, literal, part, u8

from forensic.capture.rows import by_code
from forensic.tables.schemas import flows

_IPV4_TYPES = {
    0: "echo-reply",
    3: "unreachable",
    5: "redirect",
    8: "echo-request",
    9: "router-advertisement",
    10: "router-solicitation",
    11: "time-exceeded",
    12: "parameter-problem",
    13: "timestamp-request",
    14: "timestamp-reply",
    15: "information-request",
    17: "mask-request",
}
_IPV6_TYPES = {
    1: "unreachable",
    2: "too-big",
    3: "time-exceeded",
    4: "parameter-problem",
    128: "echo-request",
    129: "echo-reply",
    130: "listener-query",
    131: "listener-report",
    133: "router-solicitation",
    134: "router-advertisement",
    135: "neighbour-solicitation",
    136: "neighbour-advertisement",
    137: "redirect",
    143: "listener-report",
    155: "rpl",
}
_KEPT_TEXT = cython.declare(Int, 128)
_STAMP_SIZE = cython.declare(Int, 24)  # ping programs put a time, or more, in front of their pattern


def _type_name(code: int) -> str:
    protocol, kind = divmod(code, 256)
    return (_IPV4_TYPES if protocol == ICMP else _IPV6_TYPES).get(kind, f"type-{kind}")


@cython.cclass
class Icmp(Parser):
    rows: Rows

    def __init__(self) -> None:
        self.rows = Rows(flows.ICMP, type_name=by_code(_type_name))
        self.tables = [self.rows]

    @cython.cfunc
    @cython.nogil
    def datagram_role(self, flow: cython.pointer[Flow], data: Octets) -> Role:
        return EITHER if flow.key.protocol in (ICMP, ICMPV6) else STRANGER

    @cython.cfunc
    @cython.nogil
    def datagram(self, session: cython.pointer[Session], data: Octets) -> cython.void:
        packet = session.packet
        kind = u8(packet.segment, 0)
        is_ipv4: cython.bint = packet.protocol == ICMP
        is_request: cython.bint = kind == (8 if is_ipv4 else 128)
        is_reply: cython.bint = kind == (0 if is_ipv4 else 129)
        if is_reply and self._answer(session, data):
            return
        row = add_row(self.rows, session)
        self.rows.text(row, "sender", packet.source)
        self.rows.text(row, "receiver", packet.destination)
        if packet.source_mac.size:
            self.rows.text(row, "sender_mac", packet.source_mac)
        self.rows.number(row, "version", 4 if is_ipv4 else 6)
        self.rows.number(row, "type", kind)
        self.rows.number(row, "code", u8(packet.segment, 1))
        self.rows.code(row, "type_name", packet.protocol << 8 | kind)
        self.rows.number(row, "payload_len", payload_size(packet))
        if is_request or is_reply:
            self._describe_echo(row, packet)
        if is_request:
            self.rows.number(row, "replied", False)
            # The row rides with a digest of the data, to compare with the reply's.
            expect(session, _echo_ticket(session, True), _digest(data) << 32 | row)
        elif (is_ipv4 and kind in (3, 4, 5, 11, 12)) or (not is_ipv4 and kind < 5):
            self._describe_quote(row, data)
        if is_ipv4 and kind == 5 and packet.segment.size >= 8:
            self.rows.text(row, "target", part(packet.segment, 4, 4))
        elif not is_ipv4 and kind in (135, 136, 137) and data.size >= 16:
            self.rows.text(row, "target", first(data, 16))
        elif kind == (9 if is_ipv4 else 134):
            self.rows.number(row, "router_lifetime", be16(packet.segment, 6))

    @cython.cfunc
    @cython.nogil
    def _answer(self, session: cython.pointer[Session], data: Octets) -> cython.bint:
        request = claim(session, _echo_ticket(session, False))
        if request < 0:
            return False
        row = request & 0x7FFFFFFF
        self.rows.number(row, "replied", True)
        self.rows.number(row, "reply_len", payload_size(session.packet))
        self.rows.number(row, "reply_differs", request >> 32 != _digest(data))
        return True

    @cython.cfunc
    @cython.nogil
    def _describe_echo(self, row: Int, packet: cython.pointer[Packet]) -> cython.void:
        data = packet.rest
        self.rows.number(row, "echo_id", be16(packet.segment, 4))
        self.rows.number(row, "echo_seq", be16(packet.segment, 6))
        if not payload_size(packet):
            self.rows.text(row, "payload_kind", literal("empty"))
        elif _is_packet(data, payload_size(packet)):
            self.rows.text(row, "payload_kind", literal("packet"))
        elif _is_filler(data):
            self.rows.text(row, "payload_kind", literal("filler"))
        elif is_text(first(data, data.size - 1)):
            self.rows.text(row, "payload_kind", literal("text"))
            self.rows.text(row, "payload", first(data, _KEPT_TEXT))
        else:
            self.rows.text(row, "payload_kind", literal("binary"))

    @cython.cfunc
    @cython.nogil
    def _describe_quote(self, row: Int, quoted: Octets) -> cython.void:
        is_ipv4: cython.bint = u8(quoted, 0) >> 4 == 4
        header_size = 4 * (u8(quoted, 0) & 15) if is_ipv4 else 40
        if quoted.size < max(header_size, 20):
            return
        protocol = u8(quoted, 9 if is_ipv4 else 6)
        self.rows.text(row, "quoted_dst", part(quoted, 16, 4) if is_ipv4 else part(quoted, 24, 16))
        self.rows.number(row, "quoted_proto", protocol)
        if protocol in (TCP, UDP):
            self.rows.number(row, "quoted_port", be16(quoted, header_size + 2))


@cython.cfunc
@cython.nogil
def _echo_ticket(session: cython.pointer[Session], is_request: cython.bint) -> Int:
    return be32(session.packet.segment, 4) << 1 | (session.from_client == is_request)


@cython.cfunc
@cython.nogil
def _digest(data: Octets) -> Int:
    # Of the start alone, since some hosts shorten their replies.
    return fixed_hash(first(data, 64), 0) >> 34


@cython.cfunc
@cython.nogil
def _is_packet(data: Octets, size: Int) -> cython.bint:
    """An IP packet that fills the data, perhaps behind a tunnel's small header."""
    for at in range(min(data.size - 19, 33)):
        if u8(data, at) == 0x45 and be16(data, at + 2) == size - at:
            return True
        if u8(data, at) == 0x60 and be16(data, at + 4) == size - at - 40 > 0:
            return True
    return False


@cython.cfunc
@cython.nogil
def _is_filler(data: Octets) -> cython.bint:
    """Bytes that mostly count up, count down or repeat with a short period."""
    pattern = first(after(data, _STAMP_SIZE if data.size >= 2 * _STAMP_SIZE else 0), 256)
    for period in range(1, min(17, pattern.size // 3 + 1)):
        regular: Int = 0
        for at in range(period, pattern.size):
            step = u8(pattern, at) - u8(pattern, at - period)
            regular += step == 0 or (period == 1 and step in (-1, 1))
        if 3 * regular >= 2 * (pattern.size - period):
            return True
    return False
