"""Write a large capture of one shape, for speed.py: `python benchmarks/shapes.py spoofed spoofed.pcap`."""

import argparse
import heapq
import struct
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any, BinaryIO

import dpkt
import numpy as np
from numpy.typing import NDArray

SAMPLE = Path(__file__).resolve().parents[1] / "samples" / "office-intrusion.pcap"
SAMPLE_SUBNET = bytes([10, 20, 0])
END_OF_ADDRESSES = 42  # in an Ethernet frame, of ARP's and of IPv4's

START = 1_700_000_000_000_000
AT_A_TIME = 50_000
TCP, UDP = 6, 17
SYN, ACK, PUSH = 2, 16, 8
CLIENT, SERVER = 0x0A000005, 0x0A000050
# Where the fields are in a frame.
IP_ID, SOURCE, DESTINATION, SOURCE_PORT, PORT, SEQ, ACKNOWLEDGED, UDP_DATA, TCP_DATA = (
    18,
    26,
    30,
    34,
    36,
    38,
    42,
    42,
    54,
)

Numbers = NDArray[np.int64]
Fields = list[tuple[int, str, NDArray[Any]]]  # place, type, and a value for each packet
dice = np.random.default_rng(0)


def frame(protocol: int, rest: bytes) -> bytes:
    header = struct.pack("!BBH4xBB2xII", 0x45, 0, 20 + len(rest), 64, protocol, CLIENT, SERVER)
    return bytes.fromhex("020000000050 020000000005 0800") + header + rest


def segment(port: int, flags: int, data: bytes = b"") -> bytes:
    return frame(TCP, struct.pack("!HHIIBBH4x", 40000, port, 1, 1, 0x50, flags, 65535) + data)


def repeat(output: BinaryIO, packets: int, gap: int, template: bytes, fields: Callable[[Numbers], Fields]) -> None:
    """Copies of one frame, so many microseconds apart, whose fields follow from their numbers."""
    dpkt.pcap.Writer(output, snaplen=65535)
    record = np.frombuffer(struct.pack("=8xII", len(template), len(template)) + template, np.uint8)
    for first in range(0, packets, AT_A_TIME):
        numbers = np.arange(first, min(packets, first + AT_A_TIME))
        records = np.tile(record, (len(numbers), 1))
        seconds, fraction = np.divmod(START + gap * numbers, 10**6)
        for place, kind, values in [
            (-16, "u4", seconds),
            (-12, "u4", fraction),
            (IP_ID, ">u2", numbers),
            *fields(numbers),
        ]:
            octets = values.astype(kind).view(np.uint8).reshape(len(numbers), -1)
            records[:, 16 + place : 16 + place + octets.shape[1]] = octets
        output.write(records.tobytes())


def some_port(numbers: Numbers) -> tuple[int, str, Numbers]:
    return SOURCE_PORT, ">u2", dice.integers(1024, 65536, len(numbers))


def spoofed(output: BinaryIO, packets: int = 5_000_000) -> None:
    """One SYN from each of so many sources."""

    def fields(numbers: Numbers) -> Fields:
        return [(SOURCE, ">u4", dice.integers(1 << 24, 224 << 24, len(numbers))), some_port(numbers)]

    repeat(output, packets, 10, segment(80, SYN), fields)


def colliding(output: BinaryIO, packets: int = 1_000_000) -> None:
    """Flows whose addresses and ports all have the same sum and the same exclusive or."""

    def fields(numbers: Numbers) -> Fields:
        ends = 0x0B000000 + (numbers >> 8 << 12), 1024 + (numbers & 255) * 64
        mirrored = ends[0] ^ 0x40FFFFFF, ends[1] ^ 0xFFFF
        return [
            (SOURCE, ">u4", ends[0]),
            (DESTINATION, ">u4", mirrored[0]),
            (SOURCE_PORT, ">u2", ends[1]),
            (PORT, ">u2", mirrored[1]),
        ]

    repeat(output, packets, 10, segment(80, SYN), fields)


def queries(output: BinaryIO, packets: int = 2_000_000) -> None:
    """DNS queries for distinct names, from 200 clients."""
    query = struct.pack("!6H", 1, 256, 1, 0, 0, 0) + b"\x0cxxxxxxxxxxxx\x07example\x03com\0\0\1\0\1"

    def fields(numbers: Numbers) -> Fields:
        letters = dice.integers(ord("a"), ord("z") + 1, (len(numbers), 12))
        client = SOURCE, ">u4", 0x0A000100 + numbers % 200
        return [client, some_port(numbers), (UDP_DATA, ">u2", numbers), (UDP_DATA + 13, "u1", letters)]

    repeat(output, packets, 500, frame(UDP, struct.pack("!4H", 0, 53, 8 + len(query), 0) + query), fields)


def modbus(output: BinaryIO, packets: int = 2_000_000) -> None:
    """A master's writes and their replies, on one connection."""
    message = bytes.fromhex("0001 0000 0006 01 06 0001 0003")

    def fields(numbers: Numbers) -> Fields:
        turn, is_reply = np.divmod(numbers, 2)
        return [
            (SOURCE, ">u4", np.where(is_reply, SERVER, CLIENT)),
            (DESTINATION, ">u4", np.where(is_reply, CLIENT, SERVER)),
            (SOURCE_PORT, ">u2", np.where(is_reply, 502, 40000)),
            (PORT, ">u2", np.where(is_reply, 40000, 502)),
            (SEQ, ">u4", 1 + len(message) * turn),
            (ACKNOWLEDGED, ">u4", 1 + len(message) * (turn + is_reply)),
            (TCP_DATA, ">u2", turn),
            (TCP_DATA + 8, ">u2", turn % 50),
        ]

    repeat(output, packets, 5000, segment(502, ACK | PUSH, message), fields)


def transfer(output: BinaryIO, packets: int = 3_500_000) -> None:
    """One connection of full segments: 5 GB."""
    data = dice.bytes(1448)
    repeat(output, packets, 12, segment(9000, ACK, data), lambda numbers: [(SEQ, ">u4", 1 + len(data) * numbers)])


def offices(output: BinaryIO, packets: int = 1_000_000) -> None:
    """Overlapping copies of the sample office, each in a subnet of its own. Real traffic is more varied."""
    with SAMPLE.open("rb") as file:
        sample = list(dpkt.pcap.Reader(file))

    def office(number: int) -> Iterator[tuple[float, bytes]]:
        subnet = bytes([10, *divmod(number % 65536, 256)])
        for stamp, octets in sample:
            head = octets[:END_OF_ADDRESSES].replace(SAMPLE_SUBNET, subnet)
            yield round(stamp + 0.37 * number, 6), head + octets[END_OF_ADDRESSES:]

    copies = [office(number) for number in range(packets // len(sample) + 1)]
    dpkt.pcap.Writer(output, snaplen=65535).writepkts(islice(heapq.merge(*copies), packets))


SHAPES: dict[str, Callable[..., None]] = {
    shape.__name__: shape for shape in (offices, spoofed, colliding, queries, modbus, transfer)
}


def main() -> None:
    listing = "\n".join(f"{name:10} {shape.__doc__}" for name, shape in SHAPES.items())
    parser = argparse.ArgumentParser(description=__doc__, epilog=listing, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("shape", choices=SHAPES)
    parser.add_argument("out", type=Path)
    parser.add_argument("--packets", type=int, help="instead of the shape's own number")
    options = parser.parse_args()
    with options.out.open("wb") as output:
        SHAPES[options.shape](output, *[options.packets] if options.packets else [])


if __name__ == "__main__":
    main()
