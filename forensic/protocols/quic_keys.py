"""The protection of a QUIC client's Initial packets, whose keys anyone can derive.

https://www.rfc-editor.org/rfc/rfc9001#section-5
"""

from functools import cache
from hmac import digest

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from forensic.protocols.quic_versions import VERSION_2, initial_salt


class InitialKeys:
    def __init__(self, version: int, connection_id: bytes) -> None:
        secret = _expand(digest(initial_salt(version), connection_id, "sha256"), b"client in", 32)
        prefix = b"quicv2" if version == VERSION_2 else b"quic"
        self._payload = AESGCM(_expand(secret, prefix + b" key", 16))
        self._nonce = int.from_bytes(_expand(secret, prefix + b" iv", 12))
        self._header = Cipher(algorithms.AES(_expand(secret, prefix + b" hp", 16)), modes.ECB()).encryptor()

    def open(self, packet: bytes, number_at: int) -> bytes | None:
        """The packet's frames; None if these are not its keys."""
        sample = packet[number_at + 4 : number_at + 20]
        if len(sample) < 16:
            return None
        mask = self._header.update(sample)
        flags = packet[0] ^ mask[0] & 0x0F
        size = 1 + (flags & 3)
        number = int.from_bytes(packet[number_at : number_at + size]) ^ int.from_bytes(mask[1 : 1 + size])
        header = bytes([flags]) + packet[1:number_at] + number.to_bytes(size)
        try:
            return self._payload.decrypt((self._nonce ^ number).to_bytes(12), packet[number_at + size :], header)
        except InvalidTag:
            return None


def _expand(secret: bytes, label: bytes, size: int) -> bytes:
    """TLS 1.3's HKDF-Expand-Label, for no more than one block."""
    return digest(secret, _expansion_input(label, size), "sha256")[:size]


@cache
def _expansion_input(label: bytes, size: int) -> bytes:
    return bytes([0, size, 6 + len(label)]) + b"tls13 " + label + b"\x00\x01"
