"""TLS hellos and records, with random bytes where ciphertext would be (https://www.rfc-editor.org/rfc/rfc8446)."""

import struct
from collections.abc import Mapping, Sequence

from samples.traffic.framing import prefixed
from samples.traffic.tcp import Connection

TLS10, TLS12, TLS13 = 0x0301, 0x0303, 0x0304
CHANGE_CIPHER_SPEC, ALERT, HANDSHAKE, APPLICATION_DATA = 20, 21, 22, 23
SERVER_NAME, GROUPS, POINT_FORMATS, SIGNATURES, ALPN, VERSIONS, KEY_SHARE = 0, 10, 11, 13, 16, 43, 51
CIPHERS = (0x1301, 0x1303, 0x1302, 0xC02B, 0xC02F, 0xCCA9, 0xCCA8, 0xC02C, 0xC030)
X25519 = 29
MAX_RECORD = 16384


def record(content_type: int, data: bytes, version: int = TLS12) -> bytes:
    return struct.pack("!BH", content_type, version) + prefixed(2, data)


def client_hello(
    server_name: str | None = "www.example.com",
    *,
    version: int = TLS13,
    ciphers: Sequence[int] = CIPHERS,
    alpn: Sequence[str] = ("h2", "http/1.1"),
    extensions: Mapping[int, bytes] | None = None,
    random: bytes = bytes(32),
) -> bytes:
    """A whole record. `extensions` adds to the usual ones, or replaces them, by type."""
    usual = {SERVER_NAME: prefixed(2, b"\0" + prefixed(2, server_name.encode()))} if server_name else {}
    usual[GROUPS] = prefixed(2, _words(X25519, 23, 24))
    usual[POINT_FORMATS] = prefixed(1, b"\0")
    usual[SIGNATURES] = prefixed(2, _words(0x0403, 0x0804, 0x0401))
    if alpn:
        usual[ALPN] = prefixed(2, b"".join(prefixed(1, protocol.encode()) for protocol in alpn))
    if version == TLS13:
        usual |= {VERSIONS: prefixed(1, _words(TLS13, TLS12)), KEY_SHARE: prefixed(2, _key_share(random))}
    offer = prefixed(2, _words(*ciphers)) + prefixed(1, b"\0")
    return record(HANDSHAKE, _hello(1, version, random, offer, {**usual, **(extensions or {})}), TLS10)


def server_hello(*, version: int = TLS13, cipher: int | None = None, random: bytes = bytes(32)) -> bytes:
    extensions = {VERSIONS: _words(TLS13), KEY_SHARE: _key_share(random)} if version == TLS13 else {}
    choice = _words(cipher or (0x1301 if version == TLS13 else 0xC02F)) + b"\0"
    return record(HANDSHAKE, _hello(2, version, random, choice, extensions), min(version, TLS12))


def certificate(*chain: bytes) -> bytes:
    """The record that shows DER certificates in the clear, before TLS 1.3."""
    return record(HANDSHAKE, b"\x0b" + prefixed(3, prefixed(3, b"".join(prefixed(3, der) for der in chain))))


def application_data(data: bytes) -> bytes:
    return b"".join(record(APPLICATION_DATA, data[at : at + MAX_RECORD]) for at in range(0, len(data), MAX_RECORD))


def handshake(connection: Connection, server_name: str | None = "www.example.com") -> None:
    """A whole TLS 1.3 handshake."""
    noise = connection.capture.rng.randbytes
    switch = record(CHANGE_CIPHER_SPEC, b"\x01")
    hello = client_hello(server_name, random=noise(32))
    connection.exchange(hello, server_hello(random=noise(32)) + switch + application_data(noise(1100)))
    connection.send(switch + application_data(noise(53)), acked=False)


def exchange(connection: Connection, sent: int, received: int) -> None:
    """A request and a response of so many encrypted bytes."""
    noise = connection.capture.rng.randbytes
    connection.exchange(application_data(noise(sent)), application_data(noise(received)))


def _words(*values: int) -> bytes:
    return struct.pack(f"!{len(values)}H", *values)


def _key_share(random: bytes) -> bytes:
    return _words(X25519) + prefixed(2, random[::-1])


def _hello(kind: int, version: int, random: bytes, suites: bytes, extensions: Mapping[int, bytes]) -> bytes:
    listed = b"".join(_words(number) + prefixed(2, data) for number, data in extensions.items())
    body = _words(min(version, TLS12)) + random + prefixed(1, b"") + suites + prefixed(2, listed)
    return bytes([kind]) + prefixed(3, body)
