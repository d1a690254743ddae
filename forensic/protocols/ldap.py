"""LDAP's binds, searches and changes, with their results.

https://www.rfc-editor.org/rfc/rfc4511#section-4.2
"""

import dpkt

from forensic.capture.relay import Message, Relay
from forensic.protocols.ber import contents, elements, integer, need
from forensic.protocols.ldap_filters import filter_text
from forensic.protocols.ntlm import Login
from forensic.protocols.pending import Pending

_BIND, _BIND_RESULT, _SEARCH, _SEARCH_RESULT = 0x60, 0x61, 0x63, 0x65
_CHANGES = {0x66: "modify", 0x68: "add", 0x6C: "modify"}
_SIMPLE, _SASL, _NTLM_NEGOTIATE = 0x80, 0xA3, 0x8A
_BINDS = {_SIMPLE: "bind simple", _SASL: "bind SASL", _NTLM_NEGOTIATE: "sicily_negotiate", 0x8B: "sicily_response"}
_SCOPES = {b"\0": "base", b"\x01": "single", b"\x02": "tree"}
_IN_PROGRESS = 14
_RESULTS = {
    0: "success",
    1: "operations error",
    2: "protocol error",
    3: "time limit exceeded",
    4: "size limit exceeded",
    7: "auth method not supported",
    8: "stronger auth required",
    10: "referral",
    11: "admin limit exceeded",
    12: "unavailable critical extension",
    13: "confidentiality required",
    _IN_PROGRESS: "SASL bind in progress",
    16: "no such attribute",
    19: "constraint violation",
    20: "attribute or value exists",
    32: "no such object",
    34: "invalid DN syntax",
    48: "inappropriate authentication",
    49: "invalid credentials",
    50: "insufficient access rights",
    51: "busy",
    52: "unavailable",
    53: "unwilling to perform",
    68: "entry already exists",
    80: "other",
}


class Operations:
    """One flow's."""

    def __init__(self, relay: Relay) -> None:
        self._searches, self._others = relay.tables["ldap_search"], relay.tables["ldap"]
        self._login = Login(relay)
        self._unanswered: Pending[int] = Pending()  # by id, and the tag that the result will have

    def read(self, message: Message) -> None:
        fields = elements(need(message.data, b"\x30"))
        if len(fields) < 2:
            raise dpkt.NeedData("LDAP message")
        number, (tag, body) = int.from_bytes(fields[0][1]) & 0x7FFFFFFF, fields[1]
        if tag == _SEARCH:
            row = message.add_row(self._searches, {"message_id": number} | _search(body))
            self._unanswered.add((number, _SEARCH_RESULT), row)
        elif tag == _BIND or tag in _CHANGES:
            values = (
                self._bind(message, body) if tag == _BIND else {"opcode": _CHANGES[tag], "object": need(body, b"\4")}
            )
            self._unanswered.add((number, tag + 1), message.add_row(self._others, {"message_id": number} | values))
        else:
            self._read_result(message, number, tag, body)

    def _bind(self, message: Message, body: bytes) -> dict[str, object]:
        version, name, proof, *_ = contents(body, 3)
        method = elements(body)[2][0]
        if method != _SIMPLE:
            self._login.read(message, proof)
        return {
            "version": integer(version),
            "opcode": _BINDS.get(method, "bind"),
            "object": name or None,
            "argument": proof or None if method == _SIMPLE else need(proof, b"\4") if method == _SASL else None,
        }

    def _read_result(self, message: Message, number: int, tag: int, body: bytes) -> None:
        row = self._unanswered.pop((number, tag), None)
        if row is None:
            return
        encoded, matched, diagnosis, *_ = contents(body, 3)
        code = integer(encoded)
        result = _RESULTS.get(code) or f"unknown-{code}"
        if tag == _SEARCH_RESULT:
            self._searches.put(row, {"result": result, "result_count": message.tag})
            return
        self._others.put(row, {"result": result, "diagnostic_message": diagnosis.rstrip(b"\0") or None})
        # Microsoft's own NTLM bind reports success with its challenge, in the place of the matched name.
        if tag == _BIND_RESULT and (code == _IN_PROGRESS or matched.startswith(b"NTLMSSP")):
            self._login.read(message, body)
        elif tag == _BIND_RESULT:
            self._login.decide(message, code == 0)


def _search(body: bytes) -> dict[str, object]:
    fields = elements(body)
    if len(fields) < 8:
        raise dpkt.NeedData("LDAP search")
    return {
        "base_object": fields[0][1] or None,
        "scope": _SCOPES.get(fields[1][1]),
        "filter": filter_text(*fields[6]),
        "attributes": contents(fields[7][1]),
    }
