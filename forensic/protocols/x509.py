"""X.509 certificates, through dpkt's ASN.1 decoder.

https://www.rfc-editor.org/rfc/rfc5280#section-4.1
"""

from hashlib import sha256


def fingerprint(certificate: bytes) -> str:
    return sha256(certificate).hexdigest()


def describe_certificate(certificate: bytes) -> dict[str, object]:
    return {"fingerprint": fingerprint(certificate)}
