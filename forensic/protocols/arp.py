"""ARP for IPv4 over six-byte link addresses.

https://www.rfc-editor.org/rfc/rfc826
"""

import cython
from cython.cimports.forensic.capture.packet import ARP, Packet
from cython.cimports.forensic.capture.parser import Parser
from cython.cimports.forensic.capture.rows import Rows
from cython.cimports.forensic.capture.wire import be16, be32, part

from forensic.capture.rows import by_name
from forensic.tables.schemas import flows


@cython.cclass
class Arp(Parser):
    rows: Rows

    def __init__(self) -> None:
        self.rows = Rows(flows.ARP, operation=by_name({1: "request", 2: "reply"}))
        self.tables = [self.rows]

    @cython.cfunc
    @cython.nogil
    def frame(self, packet: cython.pointer[Packet]) -> cython.bint:
        data = packet.rest
        if packet.layer != ARP or data.size < 28 or be32(data, 2) != 0x08000604:
            return False
        row = self.rows.add()
        self.rows.number(row, "ts", packet.time)
        self.rows.number(row, "frame", packet.frame)
        if packet.vlan >= 0:
            self.rows.number(row, "vlan", packet.vlan)
        if packet.source_mac.size:
            self.rows.text(row, "src_mac", packet.source_mac)
        if packet.destination_mac.size:
            self.rows.text(row, "dst_mac", packet.destination_mac)
        self.rows.code(row, "operation", be16(data, 6))
        self.rows.text(row, "sender_mac", part(data, 8, 6))
        self.rows.text(row, "sender_ip", part(data, 14, 4))
        self.rows.text(row, "target_mac", part(data, 18, 6))
        self.rows.text(row, "target_ip", part(data, 24, 4))
        return True
