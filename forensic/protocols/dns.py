"""DNS over UDP and TCP, and mDNS, LLMNR and the NetBIOS name service, which share its format.

RFC 1035, RFC 6762, RFC 4795 and RFC 1002.
"""

import cython
from cython.cimports.forensic.capture.flow import Flow, add_service, address_of, uses_port
from cython.cimports.forensic.capture.keys import fixed_hash
from cython.cimports.forensic.capture.memory import contents
from cython.cimports.forensic.capture.packet import UDP
from cython.cimports.forensic.capture.parser import (
    CLIENT,
    SERVER,
    STRANGER,
    Parser,
    Role,
    Session,
    add_row,
    claim,
    expect,
    seconds_since,
)
from cython.cimports.forensic.capture.rows import Rows
from cython.cimports.forensic.capture.wire import Int, Octets, after, be16, be32, part, u8
from cython.cimports.forensic.protocols.dns import LastReply
from cython.cimports.forensic.protocols.dns_records import (
    HEADER_SIZE,
    Record,
    read_record,
    skip_name,
    skip_questions,
    spell_name,
    spell_record,
)

from forensic.protocols import dns_names
from forensic.tables.schemas.naming import DNS

_NETBIOS = cython.declare(Int, dns_names.NETBIOS)
_MOST_ANSWERS = cython.declare(Int, 256)


@cython.cclass
class Dns(Parser):
    rows: Rows

    def __init__(self) -> None:
        self.rows = Rows(DNS, **dns_names.SPELLERS)
        self.tables = [self.rows]

    @cython.cfunc
    @cython.nogil
    def datagram_role(self, flow: cython.pointer[Flow], data: Octets) -> Role:
        return _role(flow, data) if flow.key.protocol == UDP else STRANGER

    @cython.cfunc
    @cython.nogil
    def stream_role(self, flow: cython.pointer[Flow], data: Octets) -> Role:
        if uses_port(flow, 53) and data.size >= 14 and be16(data, 0) > HEADER_SIZE and be16(data, 6) == 1:
            return SERVER if u8(data, 4) >> 7 else CLIENT
        return _role(flow, part(data, 2, be16(data, 0))) if be16(data, 0) <= data.size - 2 else STRANGER

    @cython.cfunc
    @cython.nogil
    def feed(self, session: cython.pointer[Session], data: Octets) -> Int:
        if data.size < 2 + be16(data, 0):
            return 0
        self.datagram(session, part(data, 2, be16(data, 0)))
        return 2 + be16(data, 0)

    @cython.cfunc
    @cython.nogil
    def interrupt(self, session: cython.pointer[Session], unread: Octets) -> cython.void:
        self.datagram(session, after(unread, 2))

    @cython.cfunc
    @cython.nogil
    def datagram(self, session: cython.pointer[Session], data: Octets) -> cython.void:
        if not _is_plausible(data):
            return
        add_service(session.flow, "dns")
        is_reply: cython.bint = u8(data, 2) >> 7
        ticket: Int = be16(data, 0) << 1 | (session.from_client != is_reply)
        row = claim(session, ticket) if is_reply else -1
        if row >= 0:
            self.rows.real(row, "rtt", seconds_since(self.rows, row, session))
        else:
            row = self._begin_row(session, data)
        if is_reply:
            self._read_reply(session, row, ticket, data)
        else:
            expect(session, ticket, row)

    @cython.cfunc
    @cython.nogil
    def _begin_row(self, session: cython.pointer[Session], message: Octets) -> Int:
        row, flags = add_row(self.rows, session), be16(message, 2)
        dialect = _NETBIOS if uses_port(session.flow, 137) else 0
        self.rows.number(row, "trans_id", be16(message, 0))
        self.rows.number(row, "asked", not flags >> 15)
        self.rows.number(row, "opcode", flags >> 11 & 15)
        self.rows.code(row, "opcode_name", dialect + (flags >> 11 & 15))
        self.rows.number(row, "AA", False)
        self.rows.number(row, "TC", flags & 0x200)
        self.rows.number(row, "RD", flags & 0x100)
        self.rows.number(row, "RA", False)
        self.rows.number(row, "Z", flags >> 4 & 7)
        self.rows.number(row, "rejected", False)
        if not be32(message, 4):
            return row
        # A reply with no question goes by the name of its first answer. Of many questions, Zeek logs the last.
        name_at: Int = HEADER_SIZE
        for _ in range(be16(message, 4) - 1):
            following = skip_name(message, name_at) + 4
            if following < HEADER_SIZE or skip_name(message, following) < 0:
                break
            name_at = following
        if dialect and _is_netbios_name(after(message, name_at)):
            self.rows.defer(row, "query", part(message, name_at + 1, 32))
        else:
            spell_name(self.blank(), message, name_at)
            self.rows.text(row, "query", contents(cython.address(self.work)))
        kind, group = be16(message, skip_name(message, name_at)), be16(message, skip_name(message, name_at) + 2)
        if uses_port(session.flow, 5353):
            group &= 0x7FFF  # mDNS keeps a flag there
        self.rows.number(row, "qtype", kind)
        self.rows.code(row, "qtype_name", kind + (dialect if kind in (32, 33) else 0))
        self.rows.number(row, "qclass", group)
        self.rows.code(row, "qclass_name", group)
        return row

    @cython.cfunc
    @cython.nogil
    def _read_reply(self, session: cython.pointer[Session], row: Int, ticket: Int, message: Octets) -> cython.void:
        flags, code = be16(message, 2), u8(message, 3) & 15
        record = cython.declare(Record)
        answers, size, digest = be16(message, 6), 0, 0
        at = skip_questions(message)
        for index in range(min(answers + be16(message, 8) + be16(message, 10), _MOST_ANSWERS)):
            at = read_record(message, at, cython.address(record))
            if at < 0:
                break
            if index < answers:
                spell_record(self.blank(), message, cython.address(record), uses_port(session.flow, 137))
                self.rows.item(row, "answers", contents(cython.address(self.work)))
                digest ^= fixed_hash(contents(cython.address(self.work)), 0) >> 33
                self.rows.real(row, "TTLs", record.ttl)
                size += record.data.size
            elif record.kind == 41:  # EDNS carries the code's upper bits
                code |= record.ttl >> 24 << 4
        self.rows.number(row, "rcode", code)
        self.rows.code(row, "rcode_name", code)
        self.rows.number(row, "AA", flags & 0x400)
        self.rows.number(row, "TC", flags & 0x200)
        self.rows.number(row, "RA", flags & 0x80)
        self.rows.number(row, "rejected", code != 0 and not answers and not be32(message, 8))
        self.rows.number(row, "answer_len", size)
        self._name_replier(session, row)
        last = cython.cast(cython.pointer[LastReply], session.state)
        is_second: cython.bint = last.exists and last.ticket == ticket and not self.rows.number_at(row, "asked")
        self.rows.number(row, "conflicting", is_second and last.answers != digest)
        if not is_second:
            last.exists, last.ticket, last.answers = self.rows.number_at(row, "asked"), ticket, digest

    @cython.cfunc
    @cython.nogil
    def _name_replier(self, session: cython.pointer[Session], row: Int) -> cython.void:
        if not session.packet:
            self.rows.text(row, "answered_by", address_of(session.flow, 1 - session.flow.originator))
            return
        self.rows.text(row, "answered_by", session.packet.source)
        if session.packet.source_mac.size:
            self.rows.text(row, "answered_by_mac", session.packet.source_mac)


@cython.cfunc
@cython.nogil
def _role(flow: cython.pointer[Flow], message: Octets) -> Role:
    is_expected: cython.bint = (
        uses_port(flow, 53) or uses_port(flow, 5353) or uses_port(flow, 5355) or uses_port(flow, 137)
    )
    if not (_is_plausible(message) if is_expected else _is_flawless(message)):
        return STRANGER
    return SERVER if u8(message, 2) >> 7 else CLIENT


@cython.cfunc
@cython.nogil
def _is_plausible(message: Octets) -> cython.bint:
    if message.size < HEADER_SIZE or be16(message, 4) > 255:
        return False
    return not be32(message, 4) or skip_name(message, HEADER_SIZE) > 0


@cython.cfunc
@cython.nogil
def _is_flawless(message: Octets) -> cython.bint:
    """On other ports: one Internet question, and records that end where the message does."""
    if be16(message, 4) != 1 or u8(message, 2) & 0x78 or not u8(message, HEADER_SIZE):
        return False
    at = skip_questions(message)
    if be16(message, at - 2) != 1:
        return False
    record = cython.declare(Record)
    for _ in range(min(be16(message, 6) + be16(message, 8) + be16(message, 10), _MOST_ANSWERS)):
        at = read_record(message, at, cython.address(record))
    return at == message.size


@cython.cfunc
@cython.nogil
def _is_netbios_name(name: Octets) -> cython.bint:
    at: Int = 1
    while at <= 32 and ord("A") <= u8(name, at) <= ord("P"):
        at += 1
    return u8(name, 0) == 32 and at == 33
