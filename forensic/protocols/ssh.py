"""SSH: what it says in clear, and its packets' sizes after that.

https://www.rfc-editor.org/rfc/rfc4253 and https://github.com/salesforce/hassh
"""

import cython
from cython.cimports.forensic.capture.flow import Flow, add_service
from cython.cimports.forensic.capture.memory import append, append_byte, contents
from cython.cimports.forensic.capture.parser import STRANGER, Parser, Role, Session, add_row
from cython.cimports.forensic.capture.rows import Rows
from cython.cimports.forensic.capture.wire import (
    Int,
    Octets,
    after,
    be32,
    before,
    beyond,
    equals_nocase,
    find,
    first,
    part,
    same,
    starts_with,
    trimmed,
    u8,
)
from cython.cimports.forensic.protocols.ends import allow_long_silence, lower_port_serves
from cython.cimports.forensic.protocols.lines import mentions_any
from cython.cimports.forensic.protocols.ssh import (
    BANNER,
    CIPHERS,
    CLEAR,
    COMPRESSIONS,
    ENCRYPTED,
    HOST_KEYS,
    KEY_EXCHANGES,
    LOST,
    MACS,
    Transport,
)
from cython.cimports.forensic.protocols.ssh_logins import note_packet, wrapping_of

from forensic.protocols.tls_hello import md5_fingerprint
from forensic.tables.schemas.encryption import SSH

_KEXINIT = cython.declare(Int, 20)
_NEWKEYS = cython.declare(Int, 21)
_LONGEST_BANNER = cython.declare(Int, 255)
_LONGEST_PACKET = cython.declare(Int, 1 << 16)


@cython.cclass
class Ssh(Parser):
    rows: Rows

    def __init__(self) -> None:
        self.rows = Rows(SSH, hassh=md5_fingerprint, hasshServer=md5_fingerprint)
        self.tables = [self.rows]

    @cython.cfunc
    @cython.nogil
    def stream_role(self, flow: cython.pointer[Flow], data: Octets) -> Role:
        return lower_port_serves(flow) if _is_banner(data) else STRANGER

    @cython.cfunc
    @cython.nogil
    def resumes(self, session: cython.pointer[Session], data: Octets) -> cython.bint:
        return True

    @cython.cfunc
    @cython.nogil
    def feed(self, session: cython.pointer[Session], data: Octets) -> Int:
        transport = _transport(session)
        phase = transport.phases[session.from_client]
        if phase == BANNER:
            size = find(data, ord("\n")) + 1
            self._read_banner(session, first(data, size))
            return size
        if phase == CLEAR:
            return self._read_packet(session, data)
        size = data.size
        transport.logins.obscure |= phase == LOST
        if phase == ENCRYPTED and transport.logins.wrapping.shows_length:
            if data.size < 4:
                return 0
            if be32(data, 0) <= _LONGEST_PACKET:
                size = 4 + be32(data, 0) + transport.logins.wrapping.tag
        note_packet(cython.address(transport.logins), session.from_client, size)
        session.finished = transport.logins.granted and session.from_client
        return size

    @cython.cfunc
    @cython.nogil
    def interrupt(self, session: cython.pointer[Session], unread: Octets) -> cython.void:
        if _transport(session).phases[session.from_client] == BANNER:
            self._read_banner(session, unread)
        _transport(session).phases[session.from_client] = LOST

    @cython.cfunc
    @cython.nogil
    def close(self, session: cython.pointer[Session]) -> cython.void:
        transport = _transport(session)
        logins = cython.address(transport.logins)
        if not transport.has_row:
            return
        # With one direction alone, a long run of guesses would pass for a session.
        if logins.granted and logins.volume[0] and logins.volume[1]:
            self.rows.number(transport.row, "auth_success", True)
            self.rows.number(transport.row, "auth_attempts", logins.refused + 1)
        elif logins.refused or not (logins.obscure or logins.granted):
            self.rows.number(transport.row, "auth_attempts", logins.refused)
            # After the last refusal, a server may say goodbye.
            if logins.refused and not logins.obscure and logins.unexplained <= 1:
                self.rows.number(transport.row, "auth_success", False)

    @cython.cfunc
    @cython.nogil
    def _read_banner(self, session: cython.pointer[Session], line: Octets) -> cython.void:
        """A server may send other lines first."""
        if not _is_banner(line):
            return
        transport, banner = _transport(session), trimmed(first(line, _LONGEST_BANNER))
        if not transport.has_row:
            transport.row, transport.has_row = add_row(self.rows, session), True
            add_service(session.flow, "ssh")
            allow_long_silence(session.flow)
        transport.phases[session.from_client] = CLEAR
        transport.is_version_1 |= u8(banner, 4) == ord("1") and not starts_with(banner, "SSH-1.99")
        self.rows.number(transport.row, "version", 1 if transport.is_version_1 else 2)
        self.rows.text(transport.row, "client" if session.from_client else "server", banner)
        transport.logins.chaffs[session.from_client] = mentions_any(banner, "asyncssh")
        if session.from_client:
            transport.logins.always_probes = mentions_any(banner, "openssh|putty")

    @cython.cfunc
    @cython.nogil
    def _read_packet(self, session: cython.pointer[Session], data: Octets) -> Int:
        transport, size = _transport(session), 4 + be32(data, 0)
        if transport.is_version_1 or size > _LONGEST_PACKET:
            transport.phases[session.from_client], transport.logins.obscure = LOST, True
            return data.size
        if data.size < size:
            return 0
        kind = u8(first(data, size), 5)
        if kind == _NEWKEYS:
            transport.phases[session.from_client] = ENCRYPTED
        elif kind == _KEXINIT and not session.scratch[session.from_client].size:
            self._read_offer(session, after(first(data, size), 22))
        return size

    @cython.cfunc
    @cython.nogil
    def _read_offer(self, session: cython.pointer[Session], offer: Octets) -> cython.void:
        append(session.scratch + session.from_client, offer)
        spelled, direction = self.blank(), cython.cast(Int, not session.from_client)
        append(spelled, _names(offer, KEY_EXCHANGES))
        for index in range(cython.cast(Int, CIPHERS), cython.cast(Int, COMPRESSIONS) + 1, 2):
            append_byte(spelled, ord(";"))
            append(spelled, _names(offer, index + direction))
        self.rows.text(_transport(session).row, "hassh" if session.from_client else "hasshServer", contents(spelled))
        if session.scratch[0].size and session.scratch[1].size:
            self._note_agreement(session)

    @cython.cfunc
    @cython.nogil
    def _note_agreement(self, session: cython.pointer[Session]) -> cython.void:
        self._note_algorithm(session, "kex_alg", KEY_EXCHANGES)
        self._note_algorithm(session, "host_key_alg", HOST_KEYS)
        self._note_algorithm(session, "cipher_alg", CIPHERS)
        self._note_algorithm(session, "mac_alg", MACS)
        self._note_algorithm(session, "compression_alg", COMPRESSIONS)
        # Plain zlib starts before the login, and blurs the sizes. OpenSSH's variant waits until after it.
        if not equals_nocase(_agreed(session, COMPRESSIONS + 1), "zlib"):
            wrapping = wrapping_of(_agreed(session, CIPHERS + 1), _agreed(session, MACS + 1))
            _transport(session).logins.wrapping = wrapping

    @cython.cfunc
    @cython.nogil
    def _note_algorithm(self, session: cython.pointer[Session], column: cython.p_const_char, index: Int) -> cython.void:
        name = _agreed(session, index)
        if name.size:
            self.rows.text(_transport(session).row, column, name)


@cython.cfunc
@cython.nogil
@cython.inline
def _transport(session: cython.pointer[Session]) -> cython.pointer[Transport]:
    return cython.cast(cython.pointer[Transport], session.state)


@cython.cfunc
@cython.nogil
def _is_banner(data: Octets) -> cython.bint:
    return starts_with(data, "SSH-2.") or starts_with(data, "SSH-1.")


@cython.cfunc
@cython.nogil
def _names(offer: Octets, index: Int) -> Octets:
    for _ in range(index):
        offer = after(offer, 4 + be32(offer, 0))
    return part(offer, 4, be32(offer, 0))


@cython.cfunc
@cython.nogil
def _agreed(session: cython.pointer[Session], index: Int) -> Octets:
    """The client's first choice that the server also offers."""
    wishes = first(_names(contents(session.scratch + 1), index), 4096)
    offered = first(_names(contents(session.scratch), index), 4096)
    while wishes.size:
        wish, rest = before(wishes, ord(",")), offered
        while rest.size:
            if same(wish, before(rest, ord(","))):
                return wish
            rest = beyond(rest, ord(","))
        wishes = beyond(wishes, ord(","))
    return wishes
