from datetime import UTC, datetime
from random import Random

import pytest
from cryptography import x509
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from cryptography.hazmat.primitives.serialization import Encoding

from forensic.protocols.x509 import describe_certificate
from samples.traffic import tls

SUBJECT, ISSUER = r"CN=bücher.example,O=Books\, Inc.,C=DE", "CN=Root,2.999.1=x"
START, END = datetime(1999, 2, 3, 4, 5, 6, tzinfo=UTC), datetime(2060, 1, 1, tzinfo=UTC)


@pytest.fixture(scope="module")
def certificate():
    key = Ed25519PrivateKey.from_private_bytes(bytes(32))
    names = map(x509.Name.from_rfc4514_string, (ISSUER, SUBJECT))
    builder = x509.CertificateBuilder(*names, key.public_key(), 0xF1 << 64, START, END)
    builder = builder.add_extension(x509.SubjectAlternativeName(map(x509.DNSName, ["a.example", "b.example"])), False)
    return builder.add_extension(x509.BasicConstraints(True, None), True).sign(key, None).public_bytes(Encoding.DER)


def test_every_column(scene, certificate):
    hello = tls.server_hello(version=tls.TLS12)
    scene.connect(443).exchange(tls.client_hello("a.example"), hello + tls.certificate(certificate))
    expected = {
        "certificate.version": 3,
        "certificate.serial": "F10000000000000000",
        "certificate.subject": SUBJECT,
        "certificate.issuer": ISSUER,
        "certificate.not_valid_before": START,
        "certificate.not_valid_after": END,
        "certificate.key_alg": "ED25519",
        "certificate.sig_alg": "ED25519",
        "san.dns": ["a.example", "b.example"],
        "basic_constraints.ca": True,
    }
    assert scene.rows("x509", *expected) == [tuple(expected.values())]


def test_a_damaged_certificate_keeps_its_fingerprint(certificate):
    dice = Random(1)
    for _ in range(5000):
        damaged = bytearray(certificate[: dice.choice([None, dice.randrange(1, len(certificate))])])
        for _ in range(dice.randint(1, 4)):
            damaged[dice.randrange(len(damaged))] = dice.choice([0, 0x80, 0x84, 0xFF, dice.randrange(256)])
        assert len(describe_certificate(bytes(damaged))["fingerprint"]) == 64


def test_a_time_before_the_first_year_is_left_out(certificate):
    fields = describe_certificate(certificate.replace(b"20600101000000Z", b"000101010000+01"))
    assert "certificate.not_valid_before" in fields
    assert "certificate.not_valid_after" not in fields
