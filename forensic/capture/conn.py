"""Flows as rows of `conn`, and the exchanges inside them as rows of `burst`."""

import cython
from cython.cimports.forensic.capture.flow import MOST_SERVICES, Flow, address_of
from cython.cimports.forensic.capture.memory import append, append_byte, contents, release
from cython.cimports.forensic.capture.packet import ICMP, ICMPV6, SECOND, TCP, UDP, Packet, payload_size
from cython.cimports.forensic.capture.rows import Rows
from cython.cimports.forensic.capture.spelling import spell_decimal
from cython.cimports.forensic.capture.tcp import settle_gaps, stream_size, tcp_state
from cython.cimports.forensic.capture.wire import Int, literal, octets
from cython.cimports.libc.math import sqrt

from forensic.capture.rows import by_code, by_name
from forensic.tables.schemas.flows import BURST, CONN

_SILENCE = cython.declare(Int, SECOND // 2)  # what parts two bursts
_TRANSPORTS = {TCP: "tcp", UDP: "udp", ICMP: "icmp", ICMPV6: "icmp"}


def _flag_letters(flags: int) -> str:
    return "".join(letter for bit, letter in enumerate("FSRPAU") if flags >> bit & 1) or "none"


@cython.cclass
class ConnWriter:
    def __init__(self) -> None:
        self.conn = Rows(CONN, proto=by_name(_TRANSPORTS, "unknown_transport"), first_flags=by_code(_flag_letters))
        self.burst = Rows(BURST)

    def __dealloc__(self) -> None:
        release(cython.address(self._text))

    def begin(self, packet: cython.pointer[Packet]) -> Int:
        row = self.conn.add()
        self._text.size = 0
        append_byte(cython.address(self._text), ord("C"))
        spell_decimal(cython.address(self._text), row + 1)
        self.conn.text(row, "uid", contents(cython.address(self._text)))
        self.conn.number(row, "ts", packet.time)
        self.conn.number(row, "first_frame", packet.frame)
        self.conn.number(row, "ip_proto", packet.protocol)
        self.conn.code(row, "proto", packet.protocol)
        if packet.vlan >= 0:
            self.conn.number(row, "vlan", packet.vlan)
        if packet.protocol == TCP:
            self.conn.code(row, "first_flags", packet.flags)
        return row

    def note_data(self, flow: cython.pointer[Flow], sender: Int, packet: cython.pointer[Packet]) -> cython.void:
        if flow.sides[0].data_packets + flow.sides[1].data_packets == 1:
            flow.burst_start = packet.time
        elif packet.time - flow.latest_data >= _SILENCE:
            row = self.burst.add_message(flow.row, packet.time, packet.frame)
            self.burst.real(row, "interval", _seconds(packet.time - flow.burst_start))
            self.burst.number(row, "is_orig", sender == flow.originator)
            self.burst.number(row, "size", payload_size(packet))
            flow.burst_start = packet.time
        flow.latest_data = packet.time

    def finish(self, flow: cython.pointer[Flow]) -> cython.void:
        if flow.key.protocol == TCP:
            settle_gaps(flow)
            talker = flow.sides + (0 if flow.sides[0].packets else 1)
            is_alone: cython.bint = not (flow.sides[0].packets and flow.sides[1].packets)
            self.one_sided += is_alone and talker.data_packets > 0
        self._write_sides(flow)
        self._write_statistics(flow)
        self._write_story(flow)

    def _write_sides(self, flow: cython.pointer[Flow]) -> cython.void:
        row, first, second = flow.row, flow.originator, 1 - flow.originator
        orig, resp = flow.sides + first, flow.sides + second
        is_tcp: cython.bint = flow.key.protocol == TCP
        self.conn.text(row, "id.orig_h", address_of(flow, first))
        self.conn.text(row, "id.resp_h", address_of(flow, second))
        self.conn.number(row, "id.orig_p", flow.key.ports[first])
        self.conn.number(row, "id.resp_p", flow.key.ports[second])
        self.conn.number(row, "orig_bytes", stream_size(orig) if is_tcp else orig.payload_bytes)
        self.conn.number(row, "resp_bytes", stream_size(resp) if is_tcp else resp.payload_bytes)
        self.conn.number(row, "orig_pkts", orig.packets)
        self.conn.number(row, "resp_pkts", resp.packets)
        self.conn.number(row, "orig_ip_bytes", orig.ip_bytes)
        self.conn.number(row, "resp_ip_bytes", resp.ip_bytes)
        self.conn.number(row, "orig_data_pkts", orig.data_packets)
        self.conn.number(row, "resp_data_pkts", resp.data_packets)
        if orig.mac_size:
            self.conn.text(row, "orig_l2_addr", octets(orig.mac, orig.mac_size))
        if resp.mac_size:
            self.conn.text(row, "resp_l2_addr", octets(resp.mac, resp.mac_size))
        if orig.packets:
            self.conn.number(row, "orig_ttl", orig.ttl)
        if resp.packets:
            self.conn.number(row, "resp_ttl", resp.ttl)

    def _write_statistics(self, flow: cython.pointer[Flow]) -> cython.void:
        row, packets = flow.row, flow.sides[0].packets + flow.sides[1].packets
        size_mean = cython.cast(cython.double, flow.sides[0].ip_bytes + flow.sides[1].ip_bytes) / packets
        self.conn.real(row, "duration", _seconds(max(0, flow.end - flow.start)))
        self.conn.number(row, "last_frame", flow.last_frame)
        self.conn.number(row, "missed_bytes", flow.missed_bytes)
        self.conn.real(row, "size_mean", size_mean)
        self.conn.real(row, "size_std", _deviation(size_mean, flow.size_squares / packets))
        self.conn.number(row, "size_max", flow.largest)
        if packets > 1:
            gap_mean = flow.gap_sum / (packets - 1)
            self.conn.real(row, "gap_mean", _seconds(gap_mean))
            self.conn.real(row, "gap_std", _seconds(_deviation(gap_mean, flow.gap_squares / (packets - 1))))
            self.conn.real(row, "gap_max", _seconds(flow.longest_gap))

    def _write_story(self, flow: cython.pointer[Flow]) -> cython.void:
        text = cython.address(self._text)
        self.conn.text(flow.row, "conn_state", literal(_state(flow)))
        text.size = 0
        for at in range(flow.history_size):
            letter = flow.history[at]
            append_byte(text, letter if letter == ord("^") else letter ^ 32 * flow.originator)
        if text.size:
            self.conn.text(flow.row, "history", contents(text))
        text.size = 0
        for at in range(cython.cast(Int, MOST_SERVICES)):
            if flow.services[at]:
                append(text, literal("," if at else ""))
                append(text, literal(flow.services[at]))
        if text.size:
            self.conn.text(flow.row, "service", contents(text))


@cython.cfunc
@cython.nogil
def _state(flow: cython.pointer[Flow]) -> cython.p_const_char:
    if flow.key.protocol == TCP:
        return tcp_state(flow)
    if flow.key.protocol != UDP:
        return "OTH"
    if not flow.sides[flow.originator].packets:
        return "SHR"
    return "SF" if flow.sides[1 - flow.originator].packets else "S0"


@cython.cfunc
@cython.nogil
def _seconds(microseconds: cython.double) -> cython.double:
    return microseconds / 1e6


@cython.cfunc
@cython.nogil
def _deviation(mean: cython.double, mean_square: cython.double) -> cython.double:
    return sqrt(max(0.0, mean_square - mean * mean))
