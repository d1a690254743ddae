"""NTLM logins, whichever protocol carries them.

https://learn.microsoft.com/openspecs/windows_protocols/ms-nlmp, 2.2.1
"""

import dpkt

from forensic.capture.relay import Message, Relay
from forensic.protocols.wide_text import windows_text

_SIGNATURE = b"NTLMSSP\0"
_CHALLENGE, _AUTHENTICATE = b"\x02", b"\x03"
_UNICODE = 1
_SERVER_NAMES = {1: "server_nb_computer_name", 3: "server_dns_computer_name"}


class Challenge(dpkt.Packet):
    __byte_order__ = "<"
    __hdr__ = (("_before", "40s", b""), ("info_size", "H", 0), ("_room", "H", 0), ("info_at", "I", 0))


class Authenticate(dpkt.Packet):
    __byte_order__ = "<"
    __hdr__ = (
        ("_before", "28s", b""),
        ("domain_size", "H2x", 0),
        ("domain_at", "I", 0),
        ("user_size", "H2x", 0),
        ("user_at", "I", 0),
        ("host_size", "H2x", 0),
        ("host_at", "I8x", 0),
        ("flags", "I", 0),
    )


class Login:
    """The logins of one connection, which come one after another."""

    def __init__(self, relay: Relay) -> None:
        self._rows = relay.tables["ntlm"]
        self._server: dict[str, bytes | None] = {}
        self._undecided: int | None = None

    def read(self, message: Message, carrier: bytes | None = None) -> None:
        """The token in `carrier`, or else in the message."""
        carrier = message.data if carrier is None else carrier
        start = carrier.find(_SIGNATURE)
        token = carrier[start:] if start >= 0 else b""
        if token[8:9] == _CHALLENGE:
            self._undecided = None
            self._server = _server_names(token)
        elif token[8:9] == _AUTHENTICATE:
            fields = Authenticate(token)
            is_wide = bool(fields.flags & _UNICODE)
            user = windows_text(token[fields.user_at : fields.user_at + fields.user_size], is_wide)
            domain = windows_text(token[fields.domain_at : fields.domain_at + fields.domain_size], is_wide)
            host = windows_text(token[fields.host_at : fields.host_at + fields.host_size], is_wide)
            self.attempt(message, user, domain, host)

    def attempt(self, message: Message, user: bytes, domain: bytes, host: bytes = b"") -> None:
        names = {"username": user or None, "domainname": domain or None, "hostname": host or None}
        self._undecided = message.add_row(self._rows, names | self._server)
        self._server = {}

    def decide(self, message: Message, success: bool) -> None:
        """The server's next answer settles the attempt, even one of which only the challenge was captured."""
        if self._server:
            self.attempt(message, b"", b"")
        if self._undecided is not None:
            self._rows.put(self._undecided, {"success": success})
            self._undecided = None


def _server_names(token: bytes) -> dict[str, bytes | None]:
    fields = Challenge(token)
    pairs = token[fields.info_at : fields.info_at + fields.info_size]
    names: dict[str, bytes | None] = dict.fromkeys(_SERVER_NAMES.values())
    at = 0
    while at + 4 <= len(pairs) and (kind := pairs[at]):
        start, at = at + 4, at + 4 + pairs[at + 2] + 256 * pairs[at + 3]
        if kind in _SERVER_NAMES:
            names[_SERVER_NAMES[kind]] = windows_text(pairs[start:at])
    return names
