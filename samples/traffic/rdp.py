"""RDP's negotiation (https://learn.microsoft.com/openspecs/windows_protocols/ms-rdpbcgr, 2.2.1.1 and 2.2.1.2)."""

import struct

PORT = 3389
TLS, CREDSSP = 1, 2


def request(user: str = "") -> bytes:
    cookie = f"Cookie: mstshash={user}\r\n".encode() if user else b""
    return _packet(0xE0, cookie + struct.pack("<BxHI", 1, 8, TLS | CREDSSP))


def confirm(security: int = CREDSSP) -> bytes:
    return _packet(0xD0, struct.pack("<BxHI", 2, 8, security))


def refusal(code: int) -> bytes:
    return _packet(0xD0, struct.pack("<BxHI", 3, 8, code))


def _packet(kind: int, body: bytes) -> bytes:
    return struct.pack("!BxHBB5x", 3, 11 + len(body), 6 + len(body), kind) + body
