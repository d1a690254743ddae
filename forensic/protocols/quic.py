"""QUIC, as far as the client's hello.

The client's Initial packets are set aside and opened in batches, because opening them takes Python, and each
return to Python may have to wait for another thread.

RFC 9000 section 17.2, and RFC 9369 for version 2.
"""

import cython
from cython.cimports.forensic.capture.flow import Flow, add_service
from cython.cimports.forensic.capture.memory import Buffer, append, append_int, contents, pad_to, release
from cython.cimports.forensic.capture.packet import UDP
from cython.cimports.forensic.capture.parser import STRANGER, Parser, Role, Session, add_row
from cython.cimports.forensic.capture.rows import Rows
from cython.cimports.forensic.capture.spelling import spell_hex
from cython.cimports.forensic.capture.wire import (
    Int,
    Octets,
    after,
    as_bytes,
    be24,
    be32,
    find,
    first,
    octets,
    part,
    u8,
    view_of,
)
from cython.cimports.forensic.protocols.ends import lower_port_serves
from cython.cimports.forensic.protocols.quic import Opening
from cython.cimports.forensic.protocols.tls_hello import Hello, read_hello, spell_ja4
from cython.cimports.libc.string import memcpy, memset

from forensic.capture.rows import by_code
from forensic.protocols.quic_versions import VERSION_2, version_name
from forensic.protocols.tls_hello import ja4_fingerprint
from forensic.tables.schemas.encryption import QUIC

_VERSION_2 = cython.declare(Int, VERSION_2)
_LONGEST_ID = cython.declare(Int, 20)
_LONGEST_HELLO = cython.declare(Int, 1 << 14)
_MOST_DATAGRAMS = cython.declare(Int, 24)
_BATCH_BYTES = cython.declare(Int, 4 << 20)
_INITIAL = cython.declare(Int, 0)
_EARLY_DATA = cython.declare(Int, 1)


@cython.cclass
class Quic(Parser):
    rows: Rows
    batch: Buffer  # for each connection: its row, the size of its Initial packets, and those packets
    stream: Buffer  # one connection's CRYPTO stream
    arrived: Buffer  # 1 for each of its bytes that a frame has filled

    def __init__(self) -> None:
        self.rows = Rows(QUIC, version=by_code(version_name), ja4=ja4_fingerprint)
        self.tables = [self.rows]

    def __dealloc__(self) -> None:
        release(cython.address(self.batch))
        release(cython.address(self.stream))
        release(cython.address(self.arrived))

    @cython.cfunc
    @cython.nogil
    def datagram_role(self, flow: cython.pointer[Flow], data: Octets) -> Role:
        return lower_port_serves(flow) if _has_long_header(data) and flow.key.protocol == UDP else STRANGER

    @cython.cfunc
    @cython.nogil
    def datagram(self, session: cython.pointer[Session], data: Octets) -> cython.void:
        opening = cython.cast(cython.pointer[Opening], session.state)
        add_service(session.flow, "quic")
        opening.datagrams += 1
        session.finished = opening.datagrams >= _MOST_DATAGRAMS
        if not session.from_client:
            return
        if not _has_long_header(data) or _kind(data) > _EARLY_DATA:
            session.finished = True
        while _has_long_header(data) and _kind(data) == _INITIAL:
            if not opening.has_row:
                opening.row, opening.has_row = self._begin_row(session, data), True
            size = _packet_size(data)
            if size <= data.size:
                append(session.scratch, first(data, size))
            data = after(data, size)

    @cython.cfunc
    @cython.nogil
    def close(self, session: cython.pointer[Session]) -> cython.void:
        if session.scratch[0].size:
            append_int(cython.address(self.batch), cython.cast(cython.pointer[Opening], session.state).row)
            append_int(cython.address(self.batch), session.scratch[0].size)
            append(cython.address(self.batch), contents(session.scratch))
        if self.batch.size > _BATCH_BYTES:
            with cython.gil:
                self.finish()

    def finish(self) -> None:
        rest = contents(cython.address(self.batch))
        row_and_size = cython.declare(Int[2])
        while rest.size:
            memcpy(row_and_size, rest.data, cython.sizeof(row_and_size))
            rest = after(rest, cython.sizeof(row_and_size))
            self._open_packets(row_and_size[0], first(rest, row_and_size[1]))
            rest = after(rest, row_and_size[1])
        self.batch.size = 0

    @cython.cfunc
    @cython.nogil
    def _begin_row(self, session: cython.pointer[Session], packet: Octets) -> Int:
        row, spelled, identifier = add_row(self.rows, session), self.blank(), _destination(packet)
        self.rows.code(row, "version", be32(packet, 1))
        for at in range(identifier.size):
            spell_hex(spelled, u8(identifier, at), 2)
        self.rows.text(row, "client_initial_dcid", contents(spelled))
        return row

    @cython.cfunc
    def _open_packets(self, row: Int, packets: Octets) -> object:
        from forensic.protocols.quic_keys import InitialKeys

        self.stream.size = self.arrived.size = 0
        keys = None
        while packets.size and not self._has_hello():
            packet = first(packets, _packet_size(packets))
            sealed, number_at = as_bytes(packet), _skip_number(packet, _length_at(packet))
            frames = keys and keys.open(sealed, number_at)
            if frames is None:  # the first packet, or the first after a Retry or a change of version
                fresh = InitialKeys(be32(packet, 1), as_bytes(_destination(packet)))
                frames = fresh.open(sealed, number_at)
                keys = keys if frames is None else fresh
            if frames is not None:
                self._gather_crypto(view_of(frames))
            packets = after(packets, packet.size)
        self._describe_hello(row)
        return None

    @cython.cfunc
    @cython.nogil
    def _gather_crypto(self, frames: Octets) -> cython.void:
        at: Int = 0
        while at < frames.size:
            kind = u8(frames, at)
            at += 1
            if kind == 6:
                offset, at = _number(frames, at), _skip_number(frames, at)
                size, at = _number(frames, at), _skip_number(frames, at)
                self._place(offset, part(frames, at, size))
                at += min(size, frames.size)
            elif kind in (2, 3):
                at = _skip_acknowledgement(frames, at, kind == 3)
            elif kind > 1:  # neither padding nor a ping
                return

    @cython.cfunc
    @cython.nogil
    def _place(self, offset: Int, piece: Octets) -> cython.void:
        if piece.size and offset + piece.size <= _LONGEST_HELLO:
            pad_to(cython.address(self.stream), offset + piece.size)
            pad_to(cython.address(self.arrived), offset + piece.size)
            memcpy(self.stream.data + offset, piece.data, piece.size)
            memset(self.arrived.data + offset, 1, piece.size)

    @cython.cfunc
    @cython.nogil
    def _unbroken_stream(self) -> Octets:
        hole = find(contents(cython.address(self.arrived)), 0)
        return octets(self.stream.data, self.stream.size if hole < 0 else hole)

    @cython.cfunc
    @cython.nogil
    def _has_hello(self) -> cython.bint:
        message = self._unbroken_stream()
        return message.size >= 4 + be24(message, 1)

    @cython.cfunc
    @cython.nogil
    def _describe_hello(self, row: Int) -> cython.void:
        message, hello = self._unbroken_stream(), cython.declare(Hello)
        if u8(message, 0) != 1:
            return
        read_hello(cython.address(hello), part(message, 4, be24(message, 1)), True)
        if hello.server_name.size:
            self.rows.text(row, "server_name", hello.server_name)
        if hello.protocol.size:
            self.rows.text(row, "client_protocol", hello.protocol)
        if self._has_hello() and hello.is_whole:
            spell_ja4(self.blank(), cython.address(hello), ord("q"))
            self.rows.text(row, "ja4", contents(cython.address(self.work)))


@cython.cfunc
@cython.nogil
def _has_long_header(data: Octets) -> cython.bint:
    if u8(data, 0) < 0x80 or u8(data, 5) > _LONGEST_ID or u8(data, 6 + u8(data, 5)) > _LONGEST_ID or data.size < 24:
        return False
    version = be32(data, 1)
    is_draft: cython.bint = be24(data, 1) == 0xFF0000 and 22 <= u8(data, 4) <= 34
    is_mvfst: cython.bint = be24(data, 1) == 0xFACEB0
    return version in (1, _VERSION_2) or is_draft or is_mvfst


@cython.cfunc
@cython.nogil
def _kind(packet: Octets) -> Int:
    """As version 1 numbers them."""
    return ((u8(packet, 0) >> 4) - (be32(packet, 1) == _VERSION_2)) & 3


@cython.cfunc
@cython.nogil
def _destination(packet: Octets) -> Octets:
    return part(packet, 6, u8(packet, 5))


@cython.cfunc
@cython.nogil
def _length_at(packet: Octets) -> Int:
    """In an Initial packet, after the connection ids and the token."""
    at = 6 + u8(packet, 5)
    at += 1 + u8(packet, at)
    return _skip_number(packet, at) + min(_number(packet, at), packet.size)


@cython.cfunc
@cython.nogil
def _packet_size(packet: Octets) -> Int:
    at = _length_at(packet)
    return _skip_number(packet, at) + _number(packet, at)


@cython.cfunc
@cython.nogil
def _number(data: Octets, at: Int) -> Int:
    value = u8(data, at) & 0x3F
    for later in range(at + 1, _skip_number(data, at)):
        value = value << 8 | u8(data, later)
    return value


@cython.cfunc
@cython.nogil
def _skip_number(data: Octets, at: Int) -> Int:
    return at + (1 << (u8(data, at) >> 6))


@cython.cfunc
@cython.nogil
def _skip_acknowledgement(frames: Octets, at: Int, has_congestion_counts: cython.bint) -> Int:
    at = _skip_number(frames, _skip_number(frames, at))
    for _ in range(2 + 2 * min(_number(frames, at), frames.size) + 3 * has_congestion_counts):
        at = _skip_number(frames, at)
    return at
