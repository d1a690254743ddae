"""Recognise DCE-RPC on TCP, and pass on its binds and the headers of its calls.

https://pubs.opengroup.org/onlinepubs/9629399/chap12.htm
"""

import cython
from cython.cimports.forensic.capture.flow import Flow, add_service, address_of, server_port
from cython.cimports.forensic.capture.parser import CLIENT, SERVER, STRANGER, Role, Session
from cython.cimports.forensic.capture.relay import Framer, Relay
from cython.cimports.forensic.capture.wire import Int, Octets, u8
from cython.cimports.forensic.protocols.ntlm_token import ntlm_token
from cython.cimports.forensic.protocols.rpc.header import RPC_HEADER_SIZE, fragment_size

from forensic.capture.relay import Handlers
from forensic.tables.columns import Table
from forensic.tables.schemas.windows import DCE_RPC, NTLM


@cython.cclass
class Rpc(Framer):
    """A message's tag is the server's port, and its extra the server's address."""

    def fills(self) -> tuple[Table, ...]:
        return DCE_RPC, NTLM

    def handlers(self, relay: Relay) -> Handlers:
        from forensic.protocols.rpc.calls import Association

        calls = Association(relay)
        return calls.read_midway, calls.read_from_start

    @cython.cfunc
    @cython.nogil
    def stream_role(self, flow: cython.pointer[Flow], data: Octets) -> Role:
        if fragment_size(data) < 24 or u8(data, 2) > 16:
            return STRANGER
        return CLIENT if u8(data, 2) in (0, 11, 14, 16) else SERVER

    @cython.cfunc
    @cython.nogil
    def measure(self, session: cython.pointer[Session], data: Octets) -> Int:
        return fragment_size(data) if data.size >= RPC_HEADER_SIZE else 0

    @cython.cfunc
    @cython.nogil
    def wanted(self, session: cython.pointer[Session], data: Octets) -> Int:
        if u8(data, 2) == 2 and server_port(session.flow) == 135:
            return 1024  # the endpoint mapper's answer
        return 28 if u8(data, 2) <= 3 else 1 << 16

    @cython.cfunc
    @cython.nogil
    def select(self, session: cython.pointer[Session], message: Octets, size: Int) -> cython.void:
        add_service(session.flow, "dce_rpc")
        if u8(message, 2) > 3:
            ntlm_token(session, message)
        elif not u8(message, 3) & 1:  # a later fragment of a call
            return
        flow = session.flow
        self.forward(session, flow.saw_syn != 0, server_port(flow), message, address_of(flow, 1 - flow.originator))
