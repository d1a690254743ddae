"""Small radio networks, written frame by frame, and scanned with the mesh rules."""

import random
import struct
from collections import Counter
from functools import cache
from ipaddress import ip_address
from itertools import pairwise

from forensic.behaviour.facts import Facts
from forensic.scanning.detectors import Detectors
from forensic.scanning.options import Engine, ScanOptions
from tests.capture.files import START, read

SNAP = bytes.fromhex("aaaa03000000")
EVERYONE = 0


@cache
def detectors():
    return Detectors(ScanOptions(engine=Engine.MISUSE))


class Network:
    link = 0

    def __init__(self, seed=0):
        self.frames, self.sequence, self.dice = [], Counter(), random.Random(seed)

    def add(self, time, frame):
        self.frames.append((START + round(time * 1e6), frame))

    def case(self, folder):
        return read(folder, self.numbered(), self.link)

    def numbered(self):
        """Each station numbers its frames in order of time. A frame is a function of its number."""
        frames = []
        for time, (sender, build) in sorted(self.frames, key=lambda each: each[0]):
            self.sequence[sender] += 1
            frames += [(time + delay, frame) for delay, frame in build(self.sequence[sender])]
        self.sequence.clear()
        return sorted(frames, key=lambda each: each[0])

    def facts(self, folder):
        return Facts(self.case(folder))

    def report(self, folder):
        return detectors().report_on(self.case(folder))

    def accused(self, folder):
        """The behaviours of each flagged node."""
        nodes = [node for node in self.report(folder).nodes if node.flagged]
        return {node.id: {each.finding.behaviour for each in node.evidence if each.role == "actor"} for node in nodes}


def mac(node):
    return b"\xff" * 6 if node == EVERYONE else bytes([2, 0, 0, 0, 0, node])


def ip(node):
    return bytes([10, 1, 0, node or 255]) if isinstance(node, int) else ip_address(node).packed


def udp(port, payload):
    return struct.pack("!4H", port, port, 8 + len(payload), 0) + payload


def ipv4(source, destination, payload, protocol=17, ttl=1, identifier=0):
    header = struct.pack("!BBHHHBBH", 0x45, 0, 20 + len(payload), identifier, 0, ttl, protocol, 0)
    return b"\x08\x00" + header + ip(source) + ip(destination) + payload


def radiotap(signal):
    return struct.pack("<HHIBb", 0, 10, 0x22, 0, signal)


class AdHoc(Network):
    """802.11 with AODV."""

    link = 127

    def send(self, time, sender, receiver, packet, *, acknowledged=True, heard=True, retries=0, signal=-70):
        def build(number):
            addresses = mac(receiver) + mac(sender) + bytes(6) + struct.pack("<H", number % 4096 << 4)
            for attempt in range(retries + 1 if heard else 0):
                yield 100 * attempt, radiotap(signal) + bytes([8, 8 * bool(attempt), 0, 0]) + addresses + SNAP + packet
            if receiver and acknowledged and heard:
                yield 100 * retries + 50, radiotap(-70) + b"\xd4\0\0\0" + mac(sender)

        self.add(time, (sender, build))

    def aodv(self, time, sender, receiver, message, **options):
        self.send(time, sender, receiver, ipv4(sender, receiver, udp(654, message)), **options)

    def reply(self, time, sender, receiver, target, origin, sequence=0, hops=0, **options):
        message = struct.pack("!BHB4sI4sI", 2, 0, hops, ip(target), sequence, ip(origin), 2000)
        self.aodv(time, sender, receiver, message, **options)

    def request(self, time, sender, target, serial):
        self.aodv(time, sender, EVERYONE, struct.pack("!BHBI4sI4sI", 1, 0x800, 0, serial, ip(target), 0, ip(sender), 0))

    def error(self, time, sender, target):
        self.aodv(time, sender, EVERYONE, b"\3\0\0\1" + ip(target) + bytes(4))

    def arp(self, time, sender, target):
        self.send(
            time,
            sender,
            EVERYONE,
            bytes.fromhex("0806 0001 0800 0604 0001") + mac(sender) + ip(sender) + bytes(6) + ip(target),
        )

    def hellos(self, nodes=range(1, 7), start=0, stop=60, every=1.0, signal=lambda time: -70):
        for node in nodes:
            for step in range(round((stop - start) / every)):
                time = start + step * every + node / 1000
                self.reply(time, node, EVERYONE, node, node, signal=round(signal(time)))
        return self

    def flow(self, path, destination=None, drops=lambda time: False, delay=0.001, **relaying):
        """Five packets a second for a minute. The second node of the path drops some, and sends with these options."""
        for number in range(290):
            time = 0.5 + number / 5 + path[0] / 100
            for hop, (sender, receiver) in enumerate(pairwise(path)):
                if hop == 1 and drops(time):
                    break
                packet = ipv4(path[0], destination or path[-1], udp(9000, b"data"), ttl=64 - hop, identifier=number)
                options = {name: chance(time) for name, chance in relaying.items()} if hop == 1 else {}
                self.send(time + hop * delay, sender, receiver, packet, **options)
        return self


def eui(node):
    return bytes([0, 0x12, 0x4B, 0, 0, 0, 0, node])


def interface_id(node):
    return b"\2" + eui(node)[1:]


def address(node, prefix="fd00::"):
    return ip_address(ip_address(prefix).packed[:8] + interface_id(node))


def wpan(number, sender, receiver, payload):
    if receiver == EVERYONE:
        return struct.pack("<HBHH", 0xC841, number % 256, 0xABCD, 0xFFFF) + eui(sender)[::-1] + payload
    return struct.pack("<HBH", 0xCC61, number % 256, 0xABCD) + eui(receiver)[::-1] + eui(sender)[::-1] + payload


class Sensors(Network):
    """802.15.4 with 6LoWPAN and RPL. Node 1 is the root."""

    link = 230
    parents = {2: 1, 3: 1, 4: 2, 5: 4, 6: 3}  # noqa: RUF012
    ranks = {1: 256, 2: 512, 3: 512, 4: 768, 5: 1024, 6: 768}  # noqa: RUF012

    def send(self, time, sender, receiver, payload, strobes=3):
        def build(number):
            yield from ((100 * strobe, wpan(number, sender, receiver, payload)) for strobe in range(strobes))
            if receiver:
                yield 100 * strobes, bytes([2, 0, number % 256])

        self.add(time, (sender, build))

    def rpl(self, time, sender, receiver, code, body):
        compressed = b"\x7a\x33\x3a" if receiver else b"\x7a\x3b\x3a\x1a"
        self.send(time, sender, receiver, compressed + bytes([155, code, 0, 0]) + body)

    def dis(self, time, sender):
        self.rpl(time, sender, EVERYONE, 0, bytes(2))

    def dio(self, time, sender, rank=None, version=240):
        base = struct.pack("!BBHBBH", 30, version, rank or self.ranks[sender], 16, 0, 0) + ip("fd00::1")
        settings = struct.pack("!BB4xHHH4x", 4, 14, 1792, 256, 1)
        self.rpl(time, sender, EVERYONE, 1, base + settings + b"\x08\x1e\x40\x40" + bytes(12) + ip("fd00::"))

    def dao(self, time, sender):
        options = b"\5\x12\0\x80" + address(sender).packed + b"\6\4\0\0\0\x1e"
        self.rpl(time, sender, self.parents[sender], 2, b"\x1e\0\0\1" + options)

    def reading(self, time, source, dropper=None):
        data, node, hop = self.dice.randbytes(6), source, 0
        while node in self.parents and (node != dropper or not hop):
            header = b"\x7c\x55" + bytes([64 - hop]) + interface_id(source) + ip("fd00::1")[8:]
            self.send(time + hop / 10, node, self.parents[node], header + b"\xf0\x22\x3d\x16\x2e" + data)
            node, hop = self.parents[node], hop + 1

    def life(self, rank=lambda node, time: None, version=lambda node, time: 240, dropper=None):
        """Ten minutes, in which each node advertises, registers and reports three times a minute."""
        for start in range(0, 600, 20):
            for node in self.ranks:
                time = start + node
                self.dio(time, node, rank(node, time), version(node, time))
                if node in self.parents:
                    self.dao(time + 0.3, node)
                    self.reading(time + 8, node, dropper)
        return self
