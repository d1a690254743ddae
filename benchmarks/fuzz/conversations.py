"""Conversations as scripts: recorded from frames, damaged, and played again between other addresses."""

import struct
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from random import Random
from typing import NamedTuple

import dpkt

from .mutation import damaged
from .packets import ETHERNET, TCP, UDP, Frame, datagram, over_ip

Turn = tuple[bool, bytes]  # whether the client speaks, and what it says

_MOST_TURNS = 30
_MOST_SEGMENTS = 60  # of one turn
_IP_STARTS = {ETHERNET: 14, 0: 4, 101: 0, 113: 16, 228: 0, 229: 0}  # by link type
_FIN, _SYN, _ACK = 1, 2, 16


class Script(NamedTuple):
    protocol: int
    ports: tuple[int, int]  # the client's, and the server's
    turns: list[Turn]
    is_ipv6: bool = False
    seal: Callable[[bytes], bytes] | None = None  # encrypts a turn, so that the damage lies inside


Scene = list[Script]  # between the same two hosts, one after another


def recorded(frames: Iterable[Frame]) -> list[Script]:
    """The start of each conversation over IP. Whoever sent the first packet is the client."""
    scripts: dict[object, Script] = {}
    for link, frame in frames:
        with suppress(dpkt.Error, KeyError, IndexError, AttributeError):  # dpkt cannot read it
            data = frame[_IP_STARTS[link] :]
            packet = dpkt.ip6.IP6(data) if data[0] >> 4 == 6 else dpkt.ip.IP(data)
            inner, has_ports = packet.data, packet.p in (TCP, UDP)
            ports = (inner.sport, inner.dport) if has_ports else (0, 0)
            back = packet.p, packet.dst, packet.src, ports[::-1]
            key = back if back in scripts else (packet.p, packet.src, packet.dst, ports)
            turns = scripts.setdefault(key, Script(packet.p, ports, [], packet.v == 6)).turns
            if (payload := bytes(inner.data if has_ports else inner)) and len(turns) < _MOST_TURNS:
                turns.append((key != back, payload))
    return [script for script in scripts.values() if script.turns]


def damaged_scene(dice: Random, scene: Scene) -> Scene:
    """Never the same as it was."""
    at = dice.randrange(len(scene))
    turns, changes = list(scene[at].turns), dice.choice((1, 1, 2, 3, 8))
    while changes > 0 or turns == scene[at].turns:
        index, kind = dice.randrange(len(turns)), dice.random()
        by_client, data = turns[index]
        if kind < 0.9:
            turns[index] = by_client, damaged(dice, data, dice.choice((24, 130, None, None)))
        elif kind < 0.96:
            turns.insert(dice.randrange(len(turns)), (by_client != (kind < 0.92), data))
        elif len(turns) > 1:
            del turns[index]
        changes -= 1
    return [*scene[:at], scene[at]._replace(turns=turns), *scene[at + 1 :]]


def client_address(number: int, is_ipv6: bool) -> bytes:
    return b"\xfd".ljust(12, b"\0") * is_ipv6 + (0x0A010000 + number).to_bytes(4)


def played(scene: Scene, number: int, dice: Random | None = None) -> Iterator[Frame]:
    """From the client with this number. With dice, TCP is now and then cut small, lost, repeated or reordered."""
    for script in scene:
        ends = client_address(-2 - number % 3, script.is_ipv6), client_address(number, script.is_ipv6)
        turns = [(side, script.seal(data)) for side, data in script.turns] if script.seal else script.turns
        if script.protocol == TCP:
            turns = _segments(script.ports, turns, dice)
        elif script.protocol == UDP:
            turns = [(side, datagram(script.ports[not side], script.ports[side], data)) for side, data in turns]
        for side, data in turns:
            yield Frame(ETHERNET, over_ip(ends[side], ends[not side], script.protocol, data))


def _segments(ports: tuple[int, int], turns: list[Turn], dice: Random | None) -> list[Turn]:
    sent, segments = [2**32 - 200, 1000], list[Turn]()

    def send(side: bool, flags: int, data: bytes = b"") -> None:
        places = sent[side] & 0xFFFFFFFF, sent[not side] & 0xFFFFFFFF
        segments.append(
            (side, struct.pack("!HHIIBBH4x", ports[not side], ports[side], *places, 80, flags, 9999) + data)
        )
        sent[side] += len(data) or 1

    send(True, _SYN)
    send(False, _SYN | _ACK)
    luck = dice.random() if dice else 1
    for side, data in turns:
        size = max(dice.choice((1, 7, 50)), len(data) // _MOST_SEGMENTS) if dice and luck < 0.04 else 9000
        for at in range(0, len(data), size):
            send(side, _ACK, data[at : at + size])
    send(True, _FIN | _ACK)
    send(False, _FIN | _ACK)
    if dice and 0.02 < luck < 0.2:
        moved = segments.pop(dice.randrange(len(segments)))
        for _ in range(dice.randrange(3)):
            segments.insert(dice.randrange(len(segments)), moved)
    return segments[2:] if 0.2 < luck < 0.25 else segments
