"""X.509 certificates. Their fields are read by x509_fields.py, which loads dpkt, so only once there is one."""

from contextlib import suppress
from hashlib import sha256


def fingerprint(certificate: bytes) -> str:
    return sha256(certificate).hexdigest()


def describe_certificate(certificate: bytes) -> dict[str, object]:
    """A malformed one keeps the fields that come before the fault."""
    from dpkt import UnpackError

    from forensic.protocols.x509_fields import certificate_fields

    values: dict[str, object] = {"fingerprint": fingerprint(certificate)}
    with suppress(UnpackError):
        values.update(certificate_fields(certificate))
    return values
