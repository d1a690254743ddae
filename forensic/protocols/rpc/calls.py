"""Binds and calls of connection-oriented DCE-RPC.

https://pubs.opengroup.org/onlinepubs/9629399/chap12.htm and, for the endpoint mapper's towers, apdxl.htm
"""

import re

import dpkt

from forensic.capture.relay import Message, Relay
from forensic.protocols.abridging import abridged
from forensic.protocols.ntlm import Login
from forensic.protocols.pending import Pending
from forensic.protocols.rpc import interfaces
from forensic.protocols.rpc.interfaces import Interface

REQUEST, FAULT, BIND, BIND_ACK, BIND_NAK, ALTER_CONTEXT, ALTER_CONTEXT_RESPONSE = 0, 3, *range(11, 16)
_FIRST_FRAGMENT = 1
_LOGIN_FAULTS = (5, 0x721)  # access denied, security package error
_SYNTAX_SIZE = 20
# Five floors: the interface, the transfer syntax, RPC, a TCP port, and an address that we do not need.
_TCP_TOWER = re.compile(rb"\x05\0\x13\0\x0d(.{16}).{6}\x13\0\x0d.{22}\x01\0\x0b.{4}\x01\0\x07\x02\0(..)", re.DOTALL)


class Header(dpkt.Packet):
    """With the eight bytes that follow it, as a call lays them out."""

    __byte_order__ = "<"
    __hdr__ = (
        ("kind", "2xB", 0),
        ("flags", "B4x", 0),
        ("size", "H", 0),
        ("token_size", "H", 0),
        ("call", "I4x", 0),
        ("context", "H", 0),
        ("operation", "H", 0),
    )


class BigEndianHeader(Header):
    __byte_order__ = ">"


class Context(dpkt.Packet):
    __byte_order__ = "<"
    __hdr__ = (("number", "H", 0), ("syntaxes", "Bx", 0), ("interface", "16s4x", b""))


class BigEndianContext(Context):
    __byte_order__ = ">"


class MappedPorts(dict[tuple[bytes, int], Interface]):
    """The interface that an endpoint mapper last said is at each server address and port."""

    def __init__(self, relay: Relay) -> None:
        super().__init__()


class Association:
    """One TCP connection, or one open pipe."""

    def __init__(self, relay: Relay, pipe: bytes = b"") -> None:
        self._rows = relay.tables["dce_rpc"]
        self._mapped = relay.shared(MappedPorts)
        self._login = Login(relay)
        self._contexts: dict[int, Interface] = {}
        self._calls: Pending[tuple[int, int, str]] = Pending()
        self._server = b""
        self._address = b"\\PIPE\\" + pipe if pipe else None
        self._presumed = interfaces.by_pipe(pipe)
        self._unread = [b"", b""]  # from the server, and from the client
        self._to_skip = [0, 0]

    def read_midway(self, message: Message) -> None:
        """A connection older than the mapper's answer may use the port for another interface."""
        mapped = self._mapped.get((message.extra, message.tag), interfaces.UNKNOWN)
        self._read_from_port(message, interfaces.UNKNOWN if mapped.name in interfaces.SHARING_A_PORT else mapped)

    def read_from_start(self, message: Message) -> None:
        self._read_from_port(message, self._mapped.get((message.extra, message.tag), interfaces.UNKNOWN))

    def _read_from_port(self, message: Message, presumed: Interface) -> None:
        if not self._server:
            self._server, self._address, self._presumed = message.extra, b"%d" % message.tag, presumed
        self._read_packet(message, message.data)

    def read_from_pipe(self, message: Message, data: bytes) -> None:
        """A pipe may cut packets anywhere, and may carry something else altogether."""
        side = message.from_client
        if starts_packet(data):  # whatever was awaited has been lost
            self._unread[side], self._to_skip[side] = b"", 0
        skipped = min(self._to_skip[side], len(data))
        self._to_skip[side] -= skipped
        data, self._unread[side] = self._unread[side] + data[skipped:], b""
        at, failure = 0, None
        while starts_packet(head := data[at : at + 16]):
            size, left = max(16, int.from_bytes(head[8:10], "little" if head[4] else "big")), len(data) - at
            if left < (min(size, 28) if head[2] <= FAULT else size):
                break
            self._to_skip[side] = max(0, size - left)
            try:
                self._read_packet(message, data[at : at + size])
            except dpkt.UnpackError as error:
                failure = error
            at += size
        if head.startswith(b"\x05") and (len(head) < 16 or starts_packet(head)):
            self._unread[side] = data[at:]
        if failure:
            raise failure

    def _read_packet(self, message: Message, packet: bytes) -> None:
        if packet[2] == BIND_NAK:
            self._login.decide(message, success=False)
        if packet[2] == BIND_NAK or packet[2] > 16:
            return
        is_little = bool(packet[4])
        header = Header(packet) if is_little else BigEndianHeader(packet)
        if header.kind <= FAULT:
            if header.flags & _FIRST_FRAGMENT:
                (self._read_call if header.kind == REQUEST else self._read_answer)(message, header)
            return
        if header.kind in (BIND, ALTER_CONTEXT):
            self._read_contexts(header.data, is_little)
        elif header.kind == BIND_ACK and header.data[:2] != b"\0\0":
            self._address = abridged(header.data[2:].partition(b"\0")[0]) or self._address
        elif header.kind == ALTER_CONTEXT_RESPONSE:
            self._login.decide(message, success=True)
        if header.token_size:
            self._login.read(message, packet[header.size - header.token_size :])

    def _read_contexts(self, body: bytes, is_little: bool) -> None:
        rest = body[4:]
        for _ in range(int.from_bytes(body[:1])):
            context = Context(rest) if is_little else BigEndianContext(rest)
            self._contexts[context.number] = interfaces.by_uuid(context.interface, is_little)
            rest = context.data[_SYNTAX_SIZE * context.syntaxes :]

    def _read_call(self, message: Message, header: Header) -> None:
        interface = self._contexts.get(header.context, self._presumed)
        operation = interface.operation(header.operation)
        values = {"named_pipe": self._address, "endpoint": interface.name, "operation": operation}
        self._calls.add(header.call, (message.add_row(self._rows, values), message.time, operation))

    def _read_answer(self, message: Message, header: Header) -> None:
        is_fault = header.kind == FAULT
        self._login.decide(message, not (is_fault and int.from_bytes(header.data[:4], "little") in _LOGIN_FAULTS))
        if call := self._calls.pop(header.call, None):
            row, asked, operation = call
            self._rows.put(row, {"rtt": (message.time - asked) / 1e6, "fault": is_fault})
            if operation == "ept_map":
                for uuid, port in _TCP_TOWER.findall(header.data):
                    self._mapped[self._server, int.from_bytes(port)] = interfaces.by_uuid(uuid)


def starts_packet(data: bytes) -> bool:
    return len(data) >= 16 and data[:2] in (b"\x05\0", b"\x05\x01") and data[4:8] in (b"\x10\0\0\0", b"\0\0\0\0")
