"""The fields of a certificate, spelled as OpenSSL spells them.

https://www.rfc-editor.org/rfc/rfc5280#section-4.1
"""

import re
from collections.abc import Iterator
from datetime import UTC, datetime

from dpkt import UnpackError, asn1

from forensic.protocols.ber import contents, elements, find, integer, need

_ATTRIBUTES = {
    bytes.fromhex(oid): name
    for oid, name in {
        "550403": "CN",
        "550404": "SN",
        "550405": "serialNumber",
        "550406": "C",
        "550407": "L",
        "550408": "ST",
        "550409": "street",
        "55040a": "O",
        "55040b": "OU",
        "55040c": "title",
        "55040d": "description",
        "55040f": "businessCategory",
        "550411": "postalCode",
        "550429": "name",
        "55042a": "GN",
        "55042e": "dnQualifier",
        "550461": "organizationIdentifier",
        "2a864886f70d010901": "emailAddress",
        "2a864886f70d010902": "unstructuredName",
        "0992268993f22c640101": "UID",
        "0992268993f22c640119": "DC",
        "2b0601040182373c020101": "jurisdictionL",
        "2b0601040182373c020102": "jurisdictionST",
        "2b0601040182373c020103": "jurisdictionC",
    }.items()
}
_ALGORITHMS = {
    bytes.fromhex(oid): name
    for oid, name in {
        "2a864886f70d010101": "rsaEncryption",
        "2a864886f70d010102": "md2WithRSAEncryption",
        "2a864886f70d010104": "md5WithRSAEncryption",
        "2a864886f70d010105": "sha1WithRSAEncryption",
        "2a864886f70d01010a": "rsassaPss",
        "2a864886f70d01010b": "sha256WithRSAEncryption",
        "2a864886f70d01010c": "sha384WithRSAEncryption",
        "2a864886f70d01010d": "sha512WithRSAEncryption",
        "2a8648ce380401": "dsaEncryption",
        "2a8648ce380403": "dsaWithSHA1",
        "2a8648ce3d0201": "id-ecPublicKey",
        "2a8648ce3d0401": "ecdsa-with-SHA1",
        "2a8648ce3d040302": "ecdsa-with-SHA256",
        "2a8648ce3d040303": "ecdsa-with-SHA384",
        "2a8648ce3d040304": "ecdsa-with-SHA512",
        "2b0e03021d": "sha1WithRSA",
        "2b6570": "ED25519",
        "2b6571": "ED448",
    }.items()
}
_ALTERNATIVE_NAMES, _BASIC_CONSTRAINTS = b"\x55\x1d\x11", b"\x55\x1d\x13"
_ENCODINGS = {asn1.T61_STRING: "latin-1", 30: "utf-16-be", 28: "utf-32-be"}
_SPECIAL = re.compile(r'[,+"\\<>;]|^[ #]| $')
_LONGEST_OID = 64


def certificate_fields(certificate: bytes) -> Iterator[tuple[str, object]]:
    """Raises `UnpackError` at the first field that is malformed."""
    body = need(certificate, b"\x30\x30")
    has_version = body[0] == 0xA0
    yield "certificate.version", 1 + integer(need(body, b"\xa0\x02")) if has_version else 1
    serial, signature, issuer, validity, subject, key, *_ = contents(body, 6 + has_version)[has_version:]
    yield "certificate.serial", (serial.lstrip(b"\0") or b"\0").hex().upper()
    yield "certificate.subject", _name(subject)
    yield "certificate.issuer", _name(issuer)
    yield "certificate.key_alg", _oid_name(need(key, b"\x30\x06"), _ALGORITHMS)
    yield "certificate.sig_alg", _oid_name(need(signature, b"\x06"), _ALGORITHMS)
    for extension in contents(find(body, b"\xa3\x30")):
        kind = find(extension, b"\x06")
        if kind == _ALTERNATIVE_NAMES:
            yield "san.dns", [name for tag, name in elements(find(extension, b"\x04\x30")) if tag == 0x82] or None
        elif kind == _BASIC_CONSTRAINTS:
            yield "basic_constraints.ca", any(find(extension, b"\x04\x30\x01"))
    for column, (tag, time) in zip(("not_valid_before", "not_valid_after"), elements(validity), strict=False):
        yield f"certificate.{column}", _microseconds(tag, time)


def _name(name: bytes) -> str:
    """https://www.rfc-editor.org/rfc/rfc4514#section-2"""
    return ",".join(["+".join(map(_attribute, reversed(contents(part)))) for part in reversed(contents(name))])


def _attribute(pair: bytes) -> str:
    fields = elements(pair)
    if len(fields) != 2:
        raise UnpackError("an attribute is a type and a value")
    (_, kind), (tag, value) = fields
    text = value.decode(_ENCODINGS.get(tag, "utf-8"), "backslashreplace")
    return _oid_name(kind, _ATTRIBUTES) + "=" + _SPECIAL.sub(lambda special: "\\" + special[0], text)


def _oid_name(oid: bytes, names: dict[bytes, str]) -> str:
    if oid in names:
        return names[oid]
    arcs: list[int] = []
    arc = 0
    for byte in oid[:_LONGEST_OID]:
        arc = arc << 7 | byte & 0x7F
        if byte < 0x80:
            root = min(arc // 40, 2)
            arcs += [arc] if arcs else [root, arc - 40 * root]
            arc = 0
    return ".".join(map(str, arcs))


def _microseconds(tag: int, time: bytes) -> int:
    """`asn1.utctime` puts every year after 1999."""
    if tag == asn1.UTC_TIME:
        time = (b"19" if time >= b"50" else b"20") + time
    try:
        moment = datetime.fromisoformat(f"{time[:8].decode()}T{time[8:].decode()}")
        moment = moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(UTC)
    except (ValueError, OverflowError) as failure:
        raise UnpackError("not a time") from failure
    return int(moment.timestamp()) * 1_000_000
