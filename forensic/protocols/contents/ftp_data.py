"""FTP's data connections, which only the control channel's word tells from any others.

RFC 959 (PORT, PASV) and RFC 2428 (EPRT, EPSV).
"""

import re
from collections.abc import Callable
from contextlib import suppress
from ipaddress import ip_address

import cython
from cython.cimports.forensic.capture.flow import Flow, address_of
from cython.cimports.forensic.capture.parser import EITHER, STRANGER, Role, Session
from cython.cimports.forensic.capture.sessions import Conversation
from cython.cimports.forensic.capture.wire import Int, Octets, as_bytes, nothing
from cython.cimports.forensic.protocols.contents.tap import BEGIN, CONTENT, END, Tap, sent_in_all

_SIX_NUMBERS = re.compile(rb"(?<!\d)" + rb" *, *".join([rb"(\d{1,3})"] * 6))
_EXTENDED = re.compile(rb"([!-~])[12]?\1([0-9a-fA-F.:]*)\1(\d{1,5})\1")


@cython.cclass
class FtpData(Tap):
    """It is also the control channel's tap. A transfer's tag is the frame that announced its port."""

    def __init__(self, listener: Callable[..., object], store: Callable[..., object]) -> None:
        super().__init__(listener, store)
        self._announced = {}  # type: ignore[var-annotated]

    def announce(self, session: cython.pointer[Session], text: Octets) -> cython.void:
        """The argument of PORT or EPRT, or the reply to PASV or EPSV."""
        with cython.gil:
            self._note(session, as_bytes(text))
        self.signal(session, BEGIN, session.frame)

    def _note(self, session: cython.pointer[Session], text: bytes) -> cython.void:
        talk = cython.cast(cython.pointer[Conversation], session)
        # Behind NAT, the address that it gives is not the one that is called.
        addresses = [as_bytes(address_of(session.flow, talk.client if session.from_client else 1 - talk.client))]
        if found := _SIX_NUMBERS.search(text):
            host, port = b".".join(found.groups()[:4]), int(found[5]) * 256 + int(found[6])
        elif found := _EXTENDED.search(text):
            host, port = found[2], int(found[3])
        else:
            return
        with suppress(ValueError):
            addresses.append(ip_address(host.decode()).packed)
        self._ports[port & 0xFFFF] = True
        for address in addresses:
            self._announced[address, port] = session.frame

    def _announcement(self, flow: cython.pointer[Flow], take: cython.bint) -> Int:
        """Its frame, or 0."""
        frame: Int = 0
        side: Int
        for side in range(2):
            if not frame and self._ports[flow.key.ports[side]] and (side != flow.originator or not flow.saw_syn):
                with cython.gil:
                    frame = self._look_up(flow, side, take)
        return frame

    def _look_up(self, flow: cython.pointer[Flow], side: Int, take: cython.bint) -> Int:
        end = as_bytes(address_of(flow, side)), flow.key.ports[side]
        return self._announced.pop(end, 0) if take else self._announced.get(end, 0)

    @cython.cfunc
    @cython.nogil
    def stream_role(self, flow: cython.pointer[Flow], data: Octets) -> Role:
        return EITHER if self._announcement(flow, False) else STRANGER

    @cython.cfunc
    @cython.nogil
    def resumes(self, session: cython.pointer[Session], data: Octets) -> cython.bint:
        return True

    @cython.cfunc
    @cython.nogil
    def feed(self, session: cython.pointer[Session], data: Octets) -> Int:
        if not session.state[1]:
            session.state[1], session.state[2] = self._announcement(session.flow, True), session.from_client
        if session.from_client == session.state[2]:
            self.send(session, CONTENT, session.state[1], data, nothing())
        return data.size

    @cython.cfunc
    @cython.nogil
    def interrupt(self, session: cython.pointer[Session], unread: Octets) -> cython.void:
        """A gap shows at the end, as fewer bytes than were sent."""

    @cython.cfunc
    @cython.nogil
    def close(self, session: cython.pointer[Session]) -> cython.void:
        sender: Int = session.flow.originator if session.state[2] else 1 - session.flow.originator
        self.signal(session, END, sent_in_all(session, sender) if session.flow.saw_syn else -1)
        self.hang_up(session)
