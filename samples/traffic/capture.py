"""A capture being written: its clock, its frames, and everything up to the transport layer."""

import struct
from collections import Counter
from pathlib import Path
from random import Random
from typing import Self

import dpkt

from samples.traffic.host import BROADCAST, Host
from samples.traffic.tcp import Connection

START = 1_714_554_000  # 2024-05-01 09:00:00 UTC
TCP_FLAG_LETTERS = "FSRPAUEC"  # lowest bit first
EPHEMERAL_PORTS = range(49152, 65536)


class Capture:
    """Ethernet frames on a clock. Each frame is stamped with `clock`, which then moves on by some microseconds.

    `clock` and the times in `packets` are seconds after `start`. Edit `packets` to drop, repeat or damage frames,
    and set `vlan` at any time to tag those that follow.
    """

    def __init__(self, seed: int = 0, *, vlan: int | None = None, start: int = START) -> None:
        self.rng = Random(seed)
        self.vlan = vlan
        self.start = start
        self.clock = 0.0
        self.packets: list[tuple[float, bytes]] = []
        self._datagrams_sent: Counter[str] = Counter()
        self._ports_used: Counter[str] = Counter()

    def wait(self, seconds: float) -> Self:
        self.clock += seconds
        return self

    def at(self, seconds: float) -> Self:
        """Set the clock. Going back lets conversations overlap."""
        self.clock = seconds
        return self

    def wait_for(self, host: Host) -> Self:
        """Let the time pass that `host` takes to answer."""
        return self.wait(host.round_trip * self.rng.uniform(0.9, 1.3))

    def write(self, path: Path) -> Path:
        """Save as pcap, in time order."""
        with path.open("wb") as file:
            writer = dpkt.pcap.Writer(file, snaplen=262_144)
            for time, frame in sorted(self.packets, key=lambda packet: packet[0]):
                writer.writepkt(frame, round(self.start + time, 6))
        return path

    def ephemeral_port(self, host: Host) -> int:
        self._ports_used[host.ip] += 1
        return EPHEMERAL_PORTS[(97 * host.packed_ip[-1] + self._ports_used[host.ip]) % len(EPHEMERAL_PORTS)]

    def ethernet(self, source: Host, target: Host, ethertype: int, payload: bytes) -> None:
        if self.vlan is not None:
            ethertype, payload = dpkt.ethernet.ETH_TYPE_8021Q, struct.pack("!HH", self.vlan, ethertype) + payload
        header = struct.pack("!6s6sH", target.packed_mac, source.packed_mac, ethertype)
        self.packets.append((self.clock, header + payload))
        self.wait(self.rng.uniform(20e-6, 60e-6))

    def arp(self, asker: Host, wanted: Host, *, answered: bool = True) -> None:
        """A broadcast who-has, and its reply."""
        request = dpkt.arp.ARP(sha=asker.packed_mac, spa=asker.packed_ip, tha=bytes(6), tpa=wanted.packed_ip)
        self.ethernet(asker, BROADCAST, dpkt.ethernet.ETH_TYPE_ARP, bytes(request))
        if answered:
            self.wait_for(wanted).arp_reply(wanted, asker)

    def arp_reply(self, source: Host, target: Host) -> None:
        """An is-at. To forge one, give `Host(stolen.ip, forger.mac)` as the source."""
        reply = dpkt.arp.ARP(op=dpkt.arp.ARP_OP_REPLY, sha=source.packed_mac, spa=source.packed_ip)
        reply.tha, reply.tpa = target.packed_mac, target.packed_ip
        self.ethernet(source, target, dpkt.ethernet.ETH_TYPE_ARP, bytes(reply))

    def ip(self, source: Host, target: Host, protocol: int, payload: bytes | dpkt.Packet = b"") -> bytes:
        """Send any IP protocol; dpkt's transport classes get their checksum. Returns the datagram, to quote."""
        if source.is_ipv6 != target.is_ipv6:
            raise ValueError(f"{source.ip} and {target.ip} are of different IP versions")
        if source.is_ipv6:
            ethertype = dpkt.ethernet.ETH_TYPE_IP6
            packet = dpkt.ip6.IP6(nxt=protocol, p=protocol, hlim=source.ttl, plen=len(payload))
        else:
            self._datagrams_sent[source.ip] += 1
            identifier = (251 * source.packed_ip[-1] + self._datagrams_sent[source.ip]) % 65536
            ethertype, packet = dpkt.ethernet.ETH_TYPE_IP, dpkt.ip.IP(p=protocol, ttl=source.ttl, id=identifier)
        packet.src, packet.dst, packet.data = source.packed_ip, target.packed_ip, payload
        datagram = bytes(packet)
        self.ethernet(source, target, ethertype, datagram)
        return datagram

    def icmp(self, source: Host, target: Host, kind: int, code: int = 0, body: bytes = bytes(4)) -> bytes:
        """ICMP or ICMPv6, by the hosts' version. `body` is all that follows the checksum."""
        if source.is_ipv6:
            return self.ip(source, target, dpkt.ip.IP_PROTO_ICMP6, dpkt.icmp6.ICMP6(type=kind, code=code, data=body))
        return self.ip(source, target, dpkt.ip.IP_PROTO_ICMP, dpkt.icmp.ICMP(type=kind, code=code, data=body))

    def ping(
        self,
        source: Host,
        target: Host,
        payload: bytes = bytes(range(56)),
        *,
        answered: bool = True,
        reply: bytes | None = None,
        identifier: int = 1,
        sequence: int = 1,
    ) -> None:
        """An echo request and its reply, which repeats the payload unless `reply` is given."""
        request_kind, reply_kind = (128, 129) if source.is_ipv6 else (8, 0)
        header = struct.pack("!HH", identifier, sequence)
        self.icmp(source, target, request_kind, body=header + payload)
        if answered:
            self.wait_for(target).icmp(target, source, reply_kind, body=header + (payload if reply is None else reply))

    def port_unreachable(self, source: Host, target: Host, datagram: bytes) -> None:
        """Refuse a datagram that `udp` returned."""
        kind, code = (1, 4) if source.is_ipv6 else (3, 3)
        self.wait_for(source).icmp(source, target, kind, code, bytes(4) + datagram[:548])

    def udp(
        self, source: Host, target: Host, port: int, payload: bytes = b"", *, source_port: int | None = None
    ) -> bytes:
        source_port = self.ephemeral_port(source) if source_port is None else source_port
        datagram = dpkt.udp.UDP(sport=source_port, dport=port, ulen=8 + len(payload), data=payload)
        return self.ip(source, target, dpkt.ip.IP_PROTO_UDP, datagram)

    def exchange(
        self, client: Host, server: Host, port: int, request: bytes, response: bytes, *, source_port: int | None = None
    ) -> None:
        """A UDP request and its response."""
        source_port = self.ephemeral_port(client) if source_port is None else source_port
        self.udp(client, server, port, request, source_port=source_port)
        self.wait_for(server).udp(server, client, source_port, response, source_port=port)

    def segment(
        self,
        source: Host,
        target: Host,
        port: int,
        flags: str,
        payload: bytes = b"",
        *,
        source_port: int | None = None,
        seq: int = 0,
        ack: int = 0,
        window: int = 64240,
        options: bytes = b"",
    ) -> bytes:
        """One bare TCP segment. `flags` holds letters of FSRPAUEC: "S", "FPU", or "" for none."""
        segment = dpkt.tcp.TCP(dport=port, seq=seq % 2**32, ack=ack % 2**32, win=window, opts=options, data=payload)
        segment.sport = self.ephemeral_port(source) if source_port is None else source_port
        segment.flags = sum(1 << TCP_FLAG_LETTERS.index(letter) for letter in set(flags))
        segment.off = 5 + len(options) // 4
        return self.ip(source, target, dpkt.ip.IP_PROTO_TCP, segment)

    def connect(
        self,
        client: Host,
        server: Host,
        port: int,
        *,
        source_port: int | None = None,
        handshake: bool = True,
        segment_size: int = 1440,
    ) -> Connection:
        """Open a TCP connection. Without the handshake, the capture joins it midway."""
        connection = Connection(self, client, server, port, source_port, segment_size)
        if handshake:
            connection.syn().syn_ack().ack()
        return connection

    def refused(self, client: Host, server: Host, port: int, *, source_port: int | None = None) -> None:
        """A SYN to a closed port."""
        Connection(self, client, server, port, source_port).syn().refuse()

    def unanswered(self, client: Host, server: Host, port: int, *, source_port: int | None = None) -> None:
        """A SYN to a filtered port or an absent host."""
        Connection(self, client, server, port, source_port).syn()

    def half_open(self, client: Host, server: Host, port: int, *, source_port: int | None = None) -> None:
        """A SYN scanner finding an open port: SYN, SYN-ACK, RST."""
        Connection(self, client, server, port, source_port).syn().syn_ack().reset()
