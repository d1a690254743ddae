"""Recognise LDAP, over TCP and UDP, and pass on requests and results. A search's entries are only counted.

https://www.rfc-editor.org/rfc/rfc4511#section-4.1.1 and, for the buffers that SASL wraps it in, rfc4422#section-3.7
"""

import cython
from cython.cimports.forensic.capture.flow import Flow, add_service
from cython.cimports.forensic.capture.packet import UDP
from cython.cimports.forensic.capture.parser import CLIENT, SERVER, STRANGER, Role, Session, claim, expect
from cython.cimports.forensic.capture.relay import Framer, Relay, framing_state
from cython.cimports.forensic.capture.wire import Int, Octets, after, be16, be32, first, nothing, u8
from cython.cimports.forensic.protocols.ber import content_of, element_size, following, header_size
from cython.cimports.forensic.protocols.ldap_framing import Wrapping
from cython.cimports.forensic.protocols.ntlm_token import ntlm_token

from forensic.capture.relay import Handlers
from forensic.tables.columns import Table
from forensic.tables.schemas.windows import LDAP, LDAP_SEARCH, NTLM

_BIND = cython.declare(Int, 0x60)
_BIND_RESULT = cython.declare(Int, 0x61)
_SEARCH = cython.declare(Int, 0x63)
_ENTRY = cython.declare(Int, 0x64)
_SEARCH_RESULT = cython.declare(Int, 0x65)
_HEAD = cython.declare(Int, 20)  # bytes that hold a message's id and operation
_SIGNED_HEAD = cython.declare(Int, 96)  # the same behind a signature


@cython.cclass
class Ldap(Framer):
    """A result's tag is the number of entries before it."""

    def fills(self) -> tuple[Table, ...]:
        return LDAP, LDAP_SEARCH, NTLM

    def handlers(self, relay: Relay) -> Handlers:
        from forensic.protocols.ldap import Operations

        return (Operations(relay).read,)

    @cython.cfunc
    @cython.nogil
    def stream_role(self, flow: cython.pointer[Flow], data: Octets) -> Role:
        if _is_wrapped(data):
            data = after(data, _wrapper_size(data))
        return _role(data)

    @cython.cfunc
    @cython.nogil
    def datagram_role(self, flow: cython.pointer[Flow], data: Octets) -> Role:
        return _role(data) if flow.key.protocol == UDP else STRANGER

    @cython.cfunc
    @cython.nogil
    def resumes(self, session: cython.pointer[Session], data: Octets) -> cython.bint:
        return _is_wrapped(data) or _operation(data) != 0

    @cython.cfunc
    @cython.nogil
    def datagram(self, session: cython.pointer[Session], data: Octets) -> cython.void:
        while _operation(data):
            self._select_message(session, first(data, element_size(data)))
            data = following(data)
        self.relay.unframed += data.size > 0

    @cython.cfunc
    @cython.nogil
    def measure(self, session: cython.pointer[Session], data: Octets) -> Int:
        """A SASL buffer's signature counts as a message, and so does its padding; a sealed buffer is one."""
        wrapping = _wrapping(session)
        remaining = wrapping.remaining
        if remaining and wrapping.carried:
            return min(remaining, wrapping.carried)
        if u8(data, 0) == 0x30:
            if data.size < max(2, header_size(data)) or data.size < min(_HEAD, element_size(data)):
                return 0
            if _operation(data):
                # One that goes on in the next buffer is read as far as this one holds it.
                return min(element_size(data), remaining) if remaining else element_size(data)
        if remaining:
            return remaining
        if u8(data, 0) == 0x16:
            session.switched = True  # StartTLS
            return 0
        if u8(data, 0):
            return -1
        if data.size < 4 or data.size < min(_SIGNED_HEAD, 4 + be32(data, 0)):
            return 0
        return min(wrapping.signature_size, 4 + be32(data, 0)) if wrapping.carried else _wrapper_size(data)

    @cython.cfunc
    @cython.nogil
    def wanted(self, session: cython.pointer[Session], data: Octets) -> Int:
        return 1 << 16 if _operation(data) not in (0, _ENTRY) else _HEAD

    @cython.cfunc
    @cython.nogil
    def break_off(self, session: cython.pointer[Session]) -> cython.void:
        _wrapping(session).remaining = _wrapping(session).carried = 0

    @cython.cfunc
    @cython.nogil
    def select(self, session: cython.pointer[Session], message: Octets, size: Int) -> cython.void:
        wrapping = _wrapping(session)
        if not wrapping.remaining and not u8(message, 0):
            wrapping.remaining, wrapping.signature_size = 4 + be32(message, 0), size
            self.relay.sealed += size == wrapping.remaining
        elif wrapping.remaining and wrapping.carried:
            wrapping.carried -= size
        elif _operation(message):
            wrapping.carried = element_size(message) - size
            self._select_message(session, message)
        wrapping.remaining = max(0, wrapping.remaining - size)

    @cython.cfunc
    @cython.nogil
    def _select_message(self, session: cython.pointer[Session], message: Octets) -> cython.void:
        add_service(session.flow, "ldap_udp" if session.flow.key.protocol == UDP else "ldap_tcp")
        operation, number = _operation(message), content_of(content_of(message))
        ticket: Int = 0
        for at in range(number.size):
            ticket = ticket << 8 | u8(number, at)
        if operation == _ENTRY:
            entries = claim(session, ticket)
            expect(session, ticket, max(entries, 0) + 1)
        elif operation == _SEARCH_RESULT:
            entries = claim(session, ticket)
            self.forward(session, 0, max(entries, 0), message, nothing())
        elif _BIND <= operation <= 0x6D:  # binds, searches and changes
            if operation <= _BIND_RESULT:
                ntlm_token(session, message)
            self.forward(session, 0, 0, message, nothing())


@cython.cfunc
@cython.nogil
def _wrapping(session: cython.pointer[Session]) -> cython.pointer[Wrapping]:
    return cython.cast(cython.pointer[Wrapping], framing_state(session)) + session.from_client


@cython.cfunc
@cython.nogil
def _operation(message: Octets) -> Int:
    """The tag that follows the message's id, or 0 if this is not LDAP."""
    if u8(message, 0) != 0x30 or header_size(message) > 6:
        return 0
    fields = content_of(message)
    if u8(fields, 0) != 2 or not 1 <= u8(fields, 1) <= 4:
        return 0
    tag = u8(following(fields), 0)
    return tag if 0x60 <= tag <= 0x79 or tag in (0x42, 0x4A, 0x50) else 0


@cython.cfunc
@cython.nogil
def _role(message: Octets) -> Role:
    operation = _operation(message)
    if not operation:
        return STRANGER
    opening = u8(content_of(following(content_of(message))), 0)
    if (operation == _BIND and opening == 2) or (operation == 0x77 and opening == 0x80):
        return CLIENT
    if operation in (_SEARCH, 0x66, 0x68) and opening == 4:
        return CLIENT
    is_result: cython.bint = operation in (_BIND_RESULT, _SEARCH_RESULT) and opening == 0x0A
    return SERVER if is_result or (operation == _ENTRY and opening == 4) else STRANGER


@cython.cfunc
@cython.nogil
def _is_wrapped(data: Octets) -> cython.bint:
    """A length, then a Kerberos token in either form, or NTLM's signature."""
    return not u8(data, 0) and (be16(data, 4) == 0x0504 or u8(data, 4) == 0x60 or be32(data, 4) == 0x01000000)


@cython.cfunc
@cython.nogil
def _wrapper_size(data: Octets) -> Int:
    """Up to the first message of a buffer that is only signed; else the whole buffer."""
    data = first(data, 4 + be32(data, 0))
    for at in range(4, min(data.size, _SIGNED_HEAD - _HEAD)):
        if _operation(after(data, at)):
            return at
    return 4 + be32(data, 0) if data.size >= 4 else 4
