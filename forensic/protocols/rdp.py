"""RDP's negotiation and, where TLS does not hide it, the client's description of itself.

https://learn.microsoft.com/openspecs/windows_protocols/ms-rdpbcgr, 2.2.1.1 to 2.2.1.4
"""

import re

import dpkt
from dpkt.tpkt import TPKT

from forensic.capture.relay import Message, Relay
from forensic.protocols.wide_text import windows_text

_REQUEST, _CONFIRM = b"\xe0", b"\xd0"
_FAILURE = 3
_COOKIE = re.compile(rb"Cookie: mstshash=([^\r]*)")
_CLIENT_CORE = re.compile(rb"Duca.{1,2}\x01\xc0.{22}(.{32})", re.DOTALL)
_SECURITY = {0: "RDP", 1: "SSL", 2: "HYBRID", 4: "RDSTLS", 8: "HYBRID_EX", 16: "RDSAAD"}
_FAILURES = {
    1: "SSL_REQUIRED_BY_SERVER",
    2: "SSL_NOT_ALLOWED_BY_SERVER",
    3: "SSL_CERT_NOT_ON_SERVER",
    4: "INCONSISTENT_FLAGS",
    5: "HYBRID_REQUIRED_BY_SERVER",
    6: "SSL_WITH_USER_AUTH_REQUIRED_BY_SERVER",
}
_ACCEPTED = re.compile(rb"\x7f\x66.{1,3}\x0a\x01\0", re.DOTALL)


class Negotiation(dpkt.Packet):
    __byte_order__ = "<"
    __hdr__ = (("kind", "B3x", 0), ("value", "I", 0))


class Opening:
    def __init__(self, relay: Relay) -> None:
        self._rows = relay.tables["rdp"]
        self._row: int | None = None

    def read(self, message: Message) -> None:
        packet = TPKT(message.data).data
        values: dict[str, object]
        if packet[1:2] == _REQUEST:
            self._row = None
            values = {"cookie": cookie[1] if (cookie := _COOKIE.match(packet, 7)) else None}
        elif packet[1:2] == _CONFIRM:
            values = _choice(packet[7:])
        elif core := _CLIENT_CORE.search(packet):
            values = {"client_name": windows_text(core[1]).partition(b"\0")[0]}
        else:
            values = {"result": "Success" if _ACCEPTED.match(packet, 3) else None}
        if self._row is None:
            self._row = message.add_row(self._rows, {})
        self._rows.put(self._row, values)


def _choice(data: bytes) -> dict[str, object]:
    if not data:
        return {"security_protocol": _SECURITY[0]}
    answer = Negotiation(data)
    if answer.kind == _FAILURE:
        return {"result": _FAILURES.get(answer.value, f"failure_code-{answer.value}")}
    security = _SECURITY.get(answer.value, f"security_protocol-{answer.value}")
    return {"security_protocol": security, "result": "encrypted" if answer.value else None}
