"""Each radio: how much it sends, how loudly, and how much of that the capture misses."""

import cython
from cython.cimports.forensic.capture.keys import key_at
from cython.cimports.forensic.capture.packet import SECOND, Packet
from cython.cimports.forensic.capture.radio.hop import NO_SIGNAL, NONE, WIFI, Hop
from cython.cimports.forensic.capture.radio.register import enrol, release_register
from cython.cimports.forensic.capture.radio.stations import Counter, Station, increase
from cython.cimports.forensic.capture.rows import Rows
from cython.cimports.forensic.capture.wire import Int, Octets, be24, literal, octets

from forensic.tables.schemas import mesh

_MOST_OUT_OF_ORDER = cython.declare(Int, 32)


@cython.cclass
class Stations:
    def __init__(self) -> None:
        self.rows = Rows(mesh.RADIO)

    def __dealloc__(self) -> None:
        release_register(cython.address(self._stations))
        release_register(cython.address(self._counters))

    def number(self, address: Octets) -> Int:
        return enrol(cython.address(self._stations), address, cython.sizeof(Station))

    def at(self, number: Int) -> cython.pointer[Station]:
        return cython.cast(cython.pointer[Station], self._stations.entries.data) + number

    def address(self, number: Int) -> Octets:
        return key_at(cython.address(self._stations.keys), number)

    def skipped(self, number: Int, hop: cython.pointer[Hop]) -> Int:
        """How many sequence numbers went unheard before this new frame; -1 if it is one of those, come late."""
        if hop.sequence == NONE:
            return 0
        key = cython.declare(Int[2])
        key[0], key[1] = number, 0
        if hop.queue != NONE and hop.receiver.size:
            key[1] = (hop.queue + 1) << 48 | be24(hop.receiver, 0) << 24 | be24(hop.receiver, 3)
        index = enrol(cython.address(self._counters), octets(key, 16), cython.sizeof(Counter))
        counter = cython.cast(cython.pointer[Counter], self._counters.entries.data) + index
        highest: Int = 4095 if hop.medium == WIFI else 255
        step: Int = (hop.sequence - counter.sequence) & highest if counter.started else 1
        if step > highest - _MOST_OUT_OF_ORDER:
            return -1
        counter.started, counter.sequence = True, hop.sequence
        return max(step - 1, 0)

    def count(
        self,
        number: Int,
        packet: cython.pointer[Packet],
        hop: cython.pointer[Hop],
        is_repeat: cython.bint,
        skipped: Int,
    ) -> cython.void:
        station = self.at(number)
        station.sent += not is_repeat
        if not station.row or station.second != packet.time // SECOND:
            station.row, station.second = self.rows.add() + 1, packet.time // SECOND
            self.rows.number(station.row - 1, "ts", station.second * SECOND)
            self.rows.number(station.row - 1, "frame", packet.frame)
            self.rows.text(station.row - 1, "station", hop.transmitter)
            self.rows.text(station.row - 1, "medium", literal("802.11") if hop.medium == WIFI else literal("802.15.4"))
        row = station.row - 1
        increase(self.rows, row, "sent", not is_repeat)
        increase(self.rows, row, "repeats", is_repeat)
        increase(self.rows, row, "missed", skipped)
        if hop.signal != NO_SIGNAL and (
            not self.rows.has(row, "signal") or hop.signal > self.rows.number_at(row, "signal")
        ):
            self.rows.number(row, "signal", hop.signal)
