"""Ways to send a message so that a monitor reads something else, after Ptacek and Newsham, and fragroute."""

import struct
from dataclasses import dataclass, replace
from random import Random

import dpkt

from samples.traffic import Capture


@dataclass(frozen=True)
class Piece:
    at: int
    data: bytes
    ttl: int = 64
    flags: str = "PA"
    options: bytes = b""
    damaged: bool = False  # its checksum is wrong
    ack_lead: int = 0
    urgent: int = 0
    is_last: bool = False  # a fragment that says so falsely


def cut(data, size, **more):
    return [Piece(at, data[at : at + size], **more) for at in range(0, len(data), size)]


def shuffled(pieces, seed=1):
    return Random(seed).sample(pieces, len(pieces))


ORDERS = {"in order": list, "reversed": lambda pieces: pieces[::-1], "shuffled": shuffled}


def stamp(value):
    return struct.pack("!BBBBII", 1, 1, 8, 10, value, 0)


def chaffed(pieces, **flaw):
    """Each piece has a decoy of random letters, before or after it by chance."""
    dice = Random(2)
    pairs = (
        dice.sample([piece, replace(piece, data=bytes(dice.choices(b"abcdefgh", k=len(piece.data))), **flaw)], 2)
        for piece in pieces
    )
    return [piece for pair in pairs for piece in pair]


def segment_of(connection, piece, by_server=False):
    own, peer = (connection.server, connection.client) if by_server else (connection.client, connection.server)
    scratch = Capture()
    scratch.segment(
        replace(own.host, ttl=piece.ttl),
        peer.host,
        peer.port,
        piece.flags,
        piece.data,
        source_port=own.port,
        seq=own.seq + piece.at,
        ack=peer.seq + piece.ack_lead,
        options=piece.options,
    )
    frame = bytearray(scratch.packets[0][1])
    header = 14 + (40 if own.host.is_ipv6 else 20)
    frame[header + 16] ^= piece.damaged
    frame[header + 19] = piece.urgent
    return bytes(frame)


def emit(capture, frame):
    capture.packets.append((capture.clock, frame))
    capture.wait(50e-6)


def send_segments(connection, pieces, size, by_server=False):
    """The sender then goes on from so many bytes further."""
    for piece in pieces:
        emit(connection.capture, segment_of(connection, piece, by_server))
    (connection.server if by_server else connection.client).seq += size
    return connection


def transport_of(frame):
    return frame[14 + (40 if frame[14] >> 4 == 6 else 20) :]


def fragment_of(source, target, piece, more, identifier=7, protocol=6):
    if source.is_ipv6:
        header = struct.pack("!HIHBB", 0x86DD, 6 << 28, 8 + len(piece.data), 44, piece.ttl)
        packet = (
            header + source.packed_ip + target.packed_ip + struct.pack("!BxHI", protocol, piece.at | more, identifier)
        )
        packet += piece.data
    else:
        ip = dpkt.ip.IP(
            src=source.packed_ip, dst=target.packed_ip, p=protocol, ttl=piece.ttl, id=identifier, data=piece.data
        )
        ip.offset, ip.mf = piece.at // 8, more
        packet = bytearray(b"\x08\0" + bytes(ip))
        packet[12] ^= piece.damaged
    return target.packed_mac + source.packed_mac + bytes(packet)


def send_fragments(connection, pieces, size, identifier=7):
    """Pieces of one segment of this size, its header of 20 bytes included."""
    client, server = connection.client.host, connection.server.host
    for piece in pieces:
        more = piece.at + len(piece.data) < size and not piece.is_last
        emit(connection.capture, fragment_of(client, server, piece, more, identifier))
    connection.client.seq += size - 20
    return connection
