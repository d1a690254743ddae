"""TLS and DTLS, up to where the encryption starts.

RFC 5246, RFC 8446 and RFC 6347.
"""

import cython
from cython.cimports.forensic.capture.flow import Flow, add_service
from cython.cimports.forensic.capture.memory import append, contents, drop_front
from cython.cimports.forensic.capture.packet import UDP
from cython.cimports.forensic.capture.parser import (
    CLIENT,
    LONGEST_MESSAGE,
    SERVER,
    STRANGER,
    Parser,
    Role,
    Session,
    add_row,
)
from cython.cimports.forensic.capture.rows import Rows
from cython.cimports.forensic.capture.wire import Int, Octets, after, be16, be24, part, u8
from cython.cimports.forensic.protocols.tls import Handshake
from cython.cimports.forensic.protocols.tls_hello import Hello, read_hello, spell_ja3, spell_ja4

from forensic.capture.rows import by_code, by_name
from forensic.protocols.tls_hello import ja4_fingerprint, md5_fingerprint
from forensic.protocols.x509 import describe_certificate, fingerprint
from forensic.tables.schemas.encryption import SSL, X509

_VERSIONS = {
    0x0300: "SSLv3",
    0x0301: "TLSv10",
    0x0302: "TLSv11",
    0x0303: "TLSv12",
    0x0304: "TLSv13",
    0xFEFF: "DTLSv10",
    0xFEFD: "DTLSv12",
    0xFEFC: "DTLSv13",
}
_CHANGE_CIPHER = cython.declare(Int, 20)
_HANDSHAKE = cython.declare(Int, 22)
_DATA = cython.declare(Int, 23)
_MOST_CERTIFICATES = cython.declare(Int, 64)  # in one connection


def _cipher_name(code: int) -> str:
    from dpkt.ssl_ciphersuites import BY_CODE

    return BY_CODE[code].name if code in BY_CODE else f"unknown-{code}"


@cython.cclass
class Tls(Parser):
    rows: Rows
    certificates: Rows

    def __init__(self) -> None:
        self.rows = Rows(
            SSL,
            version=by_name(_VERSIONS),
            cipher=by_code(_cipher_name),
            cert_chain_fps=fingerprint,
            client_cert_chain_fps=fingerprint,
            ja3=md5_fingerprint,
            ja3s=md5_fingerprint,
            ja4=ja4_fingerprint,
        )
        self.certificates = Rows(X509)
        self.tables = [self.rows, self.certificates]

    @cython.cfunc
    @cython.nogil
    def stream_role(self, flow: cython.pointer[Flow], data: Octets) -> Role:
        if _is_ssl2_hello(data):
            return CLIENT
        return _role(u8(data, 5)) if u8(data, 0) == _HANDSHAKE and _is_record(data) else STRANGER

    @cython.cfunc
    @cython.nogil
    def datagram_role(self, flow: cython.pointer[Flow], data: Octets) -> Role:
        is_opening: cython.bint = flow.key.protocol == UDP and be16(data, 0) == 0x16FE and not be16(data, 3)
        return _role(u8(data, 13)) if is_opening else STRANGER

    @cython.cfunc
    @cython.nogil
    def resumes(self, session: cython.pointer[Session], data: Octets) -> cython.bint:
        return _is_record(data)

    @cython.cfunc
    @cython.nogil
    def feed(self, session: cython.pointer[Session], data: Octets) -> Int:
        if data.size < 5:
            return 0
        if not _is_record(data):
            self._row(session)
            if _is_ssl2_hello(data):
                return 2 + (be16(data, 0) & 0x7FFF)
            self.misframed += 1
            return -1
        kind, size = u8(data, 0), be16(data, 3)
        if kind != _HANDSHAKE or _handshake(session).encrypting[session.from_client]:
            self._note_record(session, kind)
        elif data.size < 5 + size:
            return 0
        else:
            self._read_messages(session, part(data, 5, size))
        return 5 + size

    @cython.cfunc
    @cython.nogil
    def interrupt(self, session: cython.pointer[Session], unread: Octets) -> cython.void:
        if u8(unread, 0) == _HANDSHAKE:
            self._read_messages(session, after(unread, 5))
        messages = session.scratch + session.from_client
        if messages.size > 4:
            self._read_message(session, u8(contents(messages), 0), after(contents(messages), 4))
        messages.size = 0

    @cython.cfunc
    @cython.nogil
    def datagram(self, session: cython.pointer[Session], data: Octets) -> cython.void:
        while data.size > 13 and u8(data, 1) == 0xFE:
            if u8(data, 0) == _HANDSHAKE and not be16(data, 3):
                self._read_fragments(session, part(data, 13, be16(data, 11)))
            else:
                self._note_record(session, u8(data, 0))
            data = after(data, 13 + be16(data, 11))

    @cython.cfunc
    @cython.nogil
    def _read_fragments(self, session: cython.pointer[Session], record: Octets) -> cython.void:
        """DTLS numbers its messages, may repeat them, and may cut them up."""
        message, handshake = session.scratch + session.from_client, _handshake(session)
        while record.size >= 12:
            fragment, offset = part(record, 12, be24(record, 9)), be24(record, 6)
            if not offset:
                message.size = 0
            if (
                offset == message.size < LONGEST_MESSAGE
                and be16(record, 4) >= handshake.next_message[session.from_client]
            ):
                append(message, fragment)
                if message.size == be24(record, 1):
                    handshake.next_message[session.from_client] = be16(record, 4) + 1
                    self._read_message(session, u8(record, 0), contents(message))
            record = after(record, 12 + fragment.size)

    @cython.cfunc
    @cython.nogil
    def _read_messages(self, session: cython.pointer[Session], record: Octets) -> cython.void:
        """Handshake messages need not end where records do."""
        messages = session.scratch + session.from_client
        append(messages, record)
        rest = contents(messages)
        while rest.size >= 4 + be24(rest, 1):
            self._read_message(session, u8(rest, 0), part(rest, 4, be24(rest, 1)))
            rest = after(rest, 4 + be24(rest, 1))
        if rest.size > LONGEST_MESSAGE:
            self.overlong += 1
            self._read_message(session, u8(rest, 0), after(rest, 4))
            rest = after(rest, rest.size)
        drop_front(messages, messages.size - rest.size)
        if session.from_client:
            session.midway = messages.size > 0

    @cython.cfunc
    @cython.nogil
    def _read_message(self, session: cython.pointer[Session], kind: Int, body: Octets) -> cython.void:
        hello = cython.declare(Hello)
        if kind == (1 if session.from_client else 2):
            read_hello(cython.address(hello), body, session.from_client)
            if session.from_client:
                self._describe_client(session, cython.address(hello))
            else:
                self._describe_server(session, cython.address(hello))
        elif kind == 11:
            self._read_chain(session, after(body, 3))
        if kind in (11, 12, 14, 16):
            _handshake(session).keys_exchanged = True

    @cython.cfunc
    @cython.nogil
    def _describe_client(self, session: cython.pointer[Session], hello: cython.pointer[Hello]) -> cython.void:
        row = self._row(session)
        if hello.server_name.size:
            self.rows.text(row, "server_name", hello.server_name)
        if hello.protocol.size:
            self.rows.text(row, "client_alpn", hello.protocol)
        if hello.is_whole and not self.rows.has(row, "ja3"):
            spell_ja3(self.blank(), hello, True)
            self.rows.text(row, "ja3", contents(cython.address(self.work)))
            spell_ja4(self.blank(), hello, ord("d") if session.packet else ord("t"))
            self.rows.text(row, "ja4", contents(cython.address(self.work)))

    @cython.cfunc
    @cython.nogil
    def _describe_server(self, session: cython.pointer[Session], hello: cython.pointer[Hello]) -> cython.void:
        row, handshake = self._row(session), _handshake(session)
        handshake.server_greeted = True
        handshake.is_tls13 = hello.version in (0x0304, 0xFEFC) or hello.version >> 8 in (0x7F, 0xFB)
        self.rows.code(row, "version", hello.version)
        if hello.ciphers.size == 2:
            self.rows.code(row, "cipher", be16(hello.ciphers, 0))
        self.rows.number(row, "resumed", hello.has_shared_key)
        if hello.protocol.size:
            self.rows.text(row, "next_protocol", hello.protocol)
        if hello.is_whole:
            spell_ja3(self.blank(), hello, False)
            self.rows.text(row, "ja3s", contents(cython.address(self.work)))

    @cython.cfunc
    @cython.nogil
    def _read_chain(self, session: cython.pointer[Session], chain: Octets) -> cython.void:
        is_first: cython.bint = True
        while 0 < be24(chain, 0) <= chain.size - 3:
            _handshake(session).certificates += 1
            if _handshake(session).certificates > _MOST_CERTIFICATES:
                self.overlong += _handshake(session).certificates == _MOST_CERTIFICATES + 1
                return
            certificate = part(chain, 3, be24(chain, 0))
            column: cython.p_const_char = "client_cert_chain_fps" if session.from_client else "cert_chain_fps"
            self.rows.defer(self._row(session), column, certificate)
            if self.certificates.intern("fingerprint", certificate) == self.certificates.count:
                row = add_row(self.certificates, session)
                self.certificates.number(row, "host_cert", is_first)
                self.certificates.number(row, "client_cert", session.from_client)
            chain, is_first = after(chain, 3 + certificate.size), False

    @cython.cfunc
    @cython.nogil
    def _note_record(self, session: cython.pointer[Session], kind: Int) -> cython.void:
        handshake = _handshake(session)
        # TLS 1.3 sends a cipher change only for show, perhaps before a second hello.
        if kind == (_DATA if handshake.is_tls13 else _CHANGE_CIPHER) and handshake.server_greeted:
            handshake.encrypting[session.from_client] = True
            if not handshake.is_tls13:
                self.rows.number(handshake.row, "resumed", not handshake.keys_exchanged)
        if handshake.encrypting[0] and handshake.encrypting[1]:
            self.rows.number(handshake.row, "established", True)
            session.finished = True
        elif kind == _DATA:
            handshake.data_records += 1
            session.finished = handshake.data_records > 32

    @cython.cfunc
    @cython.nogil
    def _row(self, session: cython.pointer[Session]) -> Int:
        handshake = _handshake(session)
        if not handshake.has_row:
            handshake.row, handshake.has_row = add_row(self.rows, session), True
            self.rows.number(handshake.row, "resumed", False)
            self.rows.number(handshake.row, "established", False)
            add_service(session.flow, "dtls" if session.flow.key.protocol == UDP else "ssl")
        return handshake.row

    def finish(self) -> None:
        for row, certificate in enumerate(self.certificates.raw_values("fingerprint")):
            self.certificates.put(row, describe_certificate(certificate))


@cython.cfunc
@cython.nogil
@cython.inline
def _handshake(session: cython.pointer[Session]) -> cython.pointer[Handshake]:
    return cython.cast(cython.pointer[Handshake], session.state)


@cython.cfunc
@cython.nogil
def _role(message_kind: Int) -> Role:
    return CLIENT if message_kind in (1, 16) else SERVER if message_kind in (2, 3, 11) else STRANGER


@cython.cfunc
@cython.nogil
def _is_record(data: Octets) -> cython.bint:
    return 20 <= u8(data, 0) <= 24 and u8(data, 1) == 3 and u8(data, 2) <= 4 and be16(data, 3) < 0x4800


@cython.cfunc
@cython.nogil
def _is_ssl2_hello(data: Octets) -> cython.bint:
    """Old clients greet in SSL 2's format, and go on in TLS."""
    return u8(data, 0) in (0x80, 0x81) and be16(data, 2) == 0x0103 and u8(data, 4) <= 3
