"""A search filter as people write it: https://www.rfc-editor.org/rfc/rfc4515"""

import dpkt

from forensic.protocols.ber import contents, elements, find

_JOINS = {0xA0: b"&", 0xA1: b"|", 0xA2: b"!"}
_COMPARISONS = {0xA3: b"=", 0xA5: b">=", 0xA6: b"<=", 0xA8: b"~="}
_SUBSTRINGS, _PRESENT, _EXTENSIBLE = 0xA4, 0x87, 0xA9
_DEEPEST = 100


def filter_text(tag: int, content: bytes, depth: int = 0) -> bytes:
    if tag in _COMPARISONS:
        attribute, value, *_ = contents(content, 2)
        text = attribute + _COMPARISONS[tag] + value
    elif tag in _JOINS and depth < _DEEPEST:
        text = _JOINS[tag] + b"".join([filter_text(kind, inner, depth + 1) for kind, inner in elements(content)])
    elif tag == _PRESENT:
        text = content + b"=*"
    elif tag == _SUBSTRINGS:
        attribute, pieces, *_ = contents(content, 2)
        middle = [piece for kind, piece in elements(pieces) if kind == 0x81]
        text = attribute + b"=" + b"*".join([find(pieces, b"\x80"), *middle, find(pieces, b"\x82")])
    elif tag == _EXTENSIBLE:
        rule = find(content, b"\x81")
        in_name = b":dn" if any(find(content, b"\x84")) else b""
        text = find(content, b"\x82") + in_name + (rule and b":" + rule) + b":=" + find(content, b"\x83")
    else:
        raise dpkt.UnpackError("LDAP filter")
    return b"(" + text + b")"
