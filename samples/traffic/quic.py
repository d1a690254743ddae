"""A QUIC client's Initial packets, protected as https://www.rfc-editor.org/rfc/rfc9001#section-5 says."""

import hmac

from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDFExpand

from forensic.protocols.quic_versions import VERSION_2, initial_salt
from samples.traffic.framing import prefixed

CONNECTION_ID = bytes(range(1, 9))


def crypto_frame(data: bytes, offset: int = 0) -> bytes:
    return b"\x06" + _number(offset) + _number(len(data)) + data


def initial(
    frames: bytes,
    *,
    version: int = 1,
    number: int = 0,
    destination: bytes = CONNECTION_ID,
    keyed_by: bytes | None = None,
    token: bytes = b"",
) -> bytes:
    """A padded packet. After the server has answered, the keys are still those of the first destination."""
    secret = _expand(hmac.digest(initial_salt(version), keyed_by or destination, "sha256"), "client in", 32)
    prefix = "quicv2" if version == VERSION_2 else "quic"
    frames = frames.ljust(1162, b"\0")
    flags = 0xD1 if version == VERSION_2 else 0xC1
    middle = version.to_bytes(4) + prefixed(1, destination) + b"\0" + _number(len(token)) + token
    middle += _number(2 + len(frames) + 16)
    nonce = (int.from_bytes(_expand(secret, f"{prefix} iv", 12)) ^ number).to_bytes(12)
    header = bytes([flags]) + middle + number.to_bytes(2)
    sealed = AESGCM(_expand(secret, f"{prefix} key", 16)).encrypt(nonce, frames, header)
    mask = Cipher(algorithms.AES(_expand(secret, f"{prefix} hp", 16)), modes.ECB()).encryptor().update(sealed[2:18])
    return bytes([flags ^ mask[0] & 0x0F]) + middle + (number ^ int.from_bytes(mask[1:3])).to_bytes(2) + sealed


def _number(value: int) -> bytes:
    return (0x4000 | value).to_bytes(2)


def _expand(secret: bytes, label: str, size: int) -> bytes:
    info = size.to_bytes(2) + prefixed(1, f"tls13 {label}".encode()) + b"\0"
    return HKDFExpand(SHA256(), size, info).derive(secret)
