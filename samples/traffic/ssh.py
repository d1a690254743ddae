"""An SSH session (https://www.rfc-editor.org/rfc/rfc4253).

After the key exchange come random bytes, in the sizes that OpenSSH sends under chacha20-poly1305.
"""

from samples.traffic.framing import prefixed
from samples.traffic.tcp import Connection

OPENSSH = "SSH-2.0-OpenSSH_9.2p1 Debian-2+deb12u2"
KEXINIT, NEWKEYS, ECDH_INIT, ECDH_REPLY = 20, 21, 30, 31
HOST_KEY_TYPE = b"ssh-ed25519"
CIPHERS = b"chacha20-poly1305@openssh.com,aes128-ctr,aes256-ctr,aes256-gcm@openssh.com"
MACS = b"umac-64-etm@openssh.com,hmac-sha2-256-etm@openssh.com,hmac-sha2-256"
ALGORITHMS = (b"curve25519-sha256,ecdh-sha2-nistp256", HOST_KEY_TYPE, CIPHERS, CIPHERS, MACS, MACS, b"none", b"none")

# Bytes on the wire.
SERVICE, METHODS_QUERY, PASSWORD, FAILURE, SUCCESS, KEYSTROKE = 44, 68, 148, 52, 28, 36
OPEN_CHANNEL, HOST_KEYS, START_SHELL, GREETING = 112, 672, 460, 620


def packet(kind: int, body: bytes = b"") -> bytes:
    """A packet in the clear, padded to a multiple of eight bytes."""
    padding = 4 + -(len(body) + 10) % 8
    return prefixed(4, bytes([padding, kind]) + body + bytes(padding))


def kexinit(cookie: bytes = bytes(16), algorithms: tuple[bytes, ...] = ALGORITHMS) -> bytes:
    return packet(KEXINIT, cookie + _strings(*algorithms, b"", b"") + bytes(5))


def handshake(connection: Connection, client_banner: str = OPENSSH, server_banner: str = OPENSSH) -> None:
    """Banners and key exchange, up to where the client may authenticate."""
    noise = connection.capture.rng.randbytes
    connection.exchange(f"{client_banner}\r\n".encode(), f"{server_banner}\r\n".encode())
    connection.exchange(kexinit(noise(16)), kexinit(noise(16)))
    host_key = _strings(HOST_KEY_TYPE, connection.server.host.packed_ip.rjust(32, b"\x5a"))
    proof = packet(ECDH_REPLY, _strings(host_key, noise(32), _strings(HOST_KEY_TYPE, noise(64))))
    connection.exchange(packet(ECDH_INIT, _strings(noise(32))), proof + packet(NEWKEYS))
    connection.send(packet(NEWKEYS))
    exchange(connection, SERVICE, SERVICE)
    exchange(connection, METHODS_QUERY, FAILURE)


def login(
    connection: Connection,
    *,
    failures: int = 0,
    succeeds: bool = True,
    pause: float = 0.0,
    client_banner: str = OPENSSH,
) -> None:
    """The handshake, so many wrong passwords, then the right one and a shell. Typing a password takes `pause`."""
    noise = connection.capture.rng.randbytes
    handshake(connection, client_banner)
    for _ in range(failures):
        penalty = connection.capture.rng.uniform(1.6, 2.4)  # PAM's delay
        connection.wait(pause).send(noise(PASSWORD)).wait(penalty).reply(noise(FAILURE))
    if succeeds:
        exchange(connection.wait(pause), PASSWORD, SUCCESS)
        exchange(connection, OPEN_CHANNEL, HOST_KEYS)
        exchange(connection, START_SHELL, GREETING)


def command(connection: Connection, keystrokes: int, output: int) -> None:
    """A command typed by hand, each key echoed, and so many bytes of output."""
    rng = connection.capture.rng
    for _ in range(keystrokes):
        exchange(connection.wait(rng.uniform(0.08, 0.35)), KEYSTROKE, KEYSTROKE)
    exchange(connection.wait(rng.uniform(0.2, 0.8)), KEYSTROKE, KEYSTROKE + output // 8 * 8)


def exchange(connection: Connection, sent: int, received: int) -> None:
    """So many encrypted bytes each way."""
    noise = connection.capture.rng.randbytes
    connection.exchange(noise(sent), noise(received))


def _strings(*values: bytes) -> bytes:
    return b"".join(prefixed(4, value) for value in values)
