"""Packets and capture files, packed by hand: dpkt would take longer to write a case than sshids takes to read it."""

import struct
from collections.abc import Iterable
from typing import NamedTuple

from samples.traffic.capture import START

ETHERNET = 1
TCP, UDP = 6, 17
MACS = bytes.fromhex("020000000001 020000000002")


class Frame(NamedTuple):
    link: int
    data: bytes


def over_ip(source: bytes, target: bytes, protocol: int, payload: bytes, fragment: int = 0) -> bytes:
    """An Ethernet frame, of IPv4 or IPv6 by the addresses."""
    payload, macs = payload[:65_000], b"\2\0" + target[-4:] + b"\2\0" + source[-4:]
    if len(source) == 16:
        return macs + struct.pack("!HIHBB", 0x86DD, 6 << 28, len(payload), protocol, 64) + source + target + payload
    header = struct.pack("!HBxHHHBBxx", 0x800, 0x45, 20 + len(payload), 1, fragment, 64, protocol)
    return macs + header + source + target + payload


def datagram(source_port: int, port: int, payload: bytes) -> bytes:
    return struct.pack("!HHHxx", source_port, port, min(8 + len(payload), 65_000)) + payload


def block(kind: int, body: bytes, order: str = "<") -> bytes:
    body += bytes(-len(body) % 4)
    size = struct.pack(order + "I", len(body) + 12)
    return struct.pack(order + "I", kind) + size + body + size


def pcapng(frames: Iterable[Frame], pace: int = 2000, order: str = "<") -> bytes:
    """With an interface for each link type, and `pace` microseconds from frame to frame."""
    blocks, interfaces = [block(0x0A0D0D0A, struct.pack(order + "IHHq", 0x1A2B3C4D, 1, 0, -1), order)], dict[int, int]()
    for number, (link, data) in enumerate(frames):
        if link not in interfaces:
            interfaces[link] = len(interfaces)
            blocks.append(block(1, struct.pack(order + "H6xHHB3xHH12x", link, 9, 1, 6, 14, 8), order))
        time = divmod(START * 10**6 + number * pace, 1 << 32)
        blocks.append(block(6, struct.pack(order + "5I", interfaces[link], *time, len(data), len(data)) + data, order))
    return b"".join(blocks)


def pcap(frames: list[Frame], magic: int = 0xA1B2C3D4, order: str = "<") -> bytes:
    padding = bytes(8 if magic == 0xA1B2CD34 else 0)
    records = (
        struct.pack(order + "4I", START + number, number, len(data), len(data)) + padding + data
        for number, (_, data) in enumerate(frames)
    )
    return struct.pack(order + "IHH8xII", magic, 2, 4, 1 << 18, frames[0].link) + b"".join(records)
