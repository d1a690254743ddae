"""Requests to a Kerberos key distribution centre, and its replies.

https://www.rfc-editor.org/rfc/rfc4120#section-5.4. In a path, 0xA0 + n is field n, 0x30 a sequence and 2 an integer.
"""

from forensic.capture.relay import Message, Relay
from forensic.protocols.ber import contents, find, integer, need
from forensic.protocols.kerberos_names import cipher_name, error_name

_AS_REQUEST, _AS_REPLY, _TGS_REQUEST, _TGS_REPLY, _ERROR = 0x6A, 0x6B, 0x6C, 0x6D, 0x7E
# An encrypted timestamp, the two forms of PKINIT, FAST and an encrypted challenge.
_PROOFS = frozenset((b"\x02", b"\x0e", b"\x10", b"\x00\x88", b"\x00\x8a"))


class Exchanges:
    """One flow's. A client waits for each reply before it asks again."""

    def __init__(self, relay: Relay) -> None:
        self._rows = relay.tables["kerberos"]
        self._request = b""
        self._row: int | None = None

    def read(self, message: Message) -> None:
        tag = message.data[0]
        fields = need(message.data, bytes((tag, 0x30)))
        if tag in (_AS_REQUEST, _TGS_REQUEST):
            if self._row is None or fields != self._request:  # else it is sent again, over UDP
                self._row = None
                self._row, self._request = message.add_row(self._rows, _request(fields, tag)), fields
            return
        row, self._row, self._request = self._row, None, b""
        outcome = _error(fields, row is None) if tag == _ERROR else _reply(fields, tag, row is None)
        if row is None:
            message.add_row(self._rows, outcome)
        else:
            self._rows.put(row, outcome)


def _request(fields: bytes, tag: int) -> dict[str, object]:
    body = need(fields, b"\xa4\x30")
    values: dict[str, object] = {
        "request_type": "AS" if tag == _AS_REQUEST else "TGS",
        "service": _name(body, b"\xa3\x30\xa1\x30"),
        "offered_ciphers": [cipher_name(code) for code in contents(find(body, b"\xa8\x30"))],
    }
    if tag == _AS_REQUEST:
        values["client"] = _client(body, b"\xa1\x30\xa1\x30", b"\xa2\x1b")
        kinds = [find(entry, b"\xa1\x02") for entry in contents(find(fields, b"\xa3\x30"))]
        values["preauthenticated"] = not _PROOFS.isdisjoint(kinds)
    return values


def _reply(fields: bytes, tag: int, is_alone: bool) -> dict[str, object]:
    ticket = need(fields, b"\xa5\x61\x30")
    own_cipher = find(fields, b"\xa6\x30\xa0\x02")
    return {
        "request_type": "AS" if tag == _AS_REPLY else "TGS",
        "client": _client(fields, b"\xa4\x30\xa1\x30", b"\xa3\x1b") if is_alone or tag == _TGS_REPLY else None,
        "service": _name(ticket, b"\xa2\x30\xa1\x30"),
        "success": True,
        "cipher": cipher_name(need(ticket, b"\xa3\x30\xa0\x02")),
        "reply_cipher": cipher_name(own_cipher) if own_cipher else None,
    }


def _error(fields: bytes, is_alone: bool) -> dict[str, object]:
    values: dict[str, object] = {"success": False, "error_msg": error_name(integer(need(fields, b"\xa6\x02")))}
    if is_alone:
        values["client"] = _client(fields, b"\xa8\x30\xa1\x30", b"\xa7\x1b")
        values["service"] = _name(fields, b"\xaa\x30\xa1\x30")
    return values


def _name(fields: bytes, path: bytes) -> bytes | None:
    return b"/".join(contents(find(fields, path))) or None


def _client(fields: bytes, name_path: bytes, realm_path: bytes) -> bytes | None:
    name = _name(fields, name_path)
    return name and name + b"/" + find(fields, realm_path)
