"""What each frame belongs to: its connections, its fragmented datagram, and those of some addresses that it bears."""

import cython
from cython.cimports.forensic.capture.keys import number_of, release_index
from cython.cimports.forensic.capture.memory import append, append_int, contents, pad_to, release
from cython.cimports.forensic.capture.packet import ARP, SECOND, Packet
from cython.cimports.forensic.capture.radio.hop import DATA, Hop
from cython.cimports.forensic.capture.wire import Int, Octets, as_bytes, part, view_of

_LIFETIME = cython.declare(Int, 60 * SECOND)  # of a datagram's id


@cython.cclass
class Trace:
    """Its results are rows of 64-bit numbers."""

    def __init__(self, watched: list) -> None:  # type: ignore[type-arg]
        """Distinct addresses, as their bytes."""
        self._watched = len(watched)
        for address in watched:
            number_of(cython.address(self._addresses), view_of(address))

    def __dealloc__(self) -> None:
        release_index(cython.address(self._addresses))
        release_index(cython.address(self._datagrams))
        release(cython.address(self._beginnings))
        release(cython.address(self._key))
        release(cython.address(self._sightings))
        release(cython.address(self._flows))
        release(cython.address(self._fragments))

    def sightings(self) -> bytes:
        """Frame, time, and the place of a watched address that sent or received it."""
        return as_bytes(contents(cython.address(self._sightings)))

    def flows(self) -> bytes:
        """Frame and row of `conn`. A tunnel comes before what it carries."""
        return as_bytes(contents(cython.address(self._flows)))

    def fragments(self) -> bytes:
        """Frame, and the first frame of its datagram."""
        return as_bytes(contents(cython.address(self._fragments)))

    def note_link(self, packet: cython.pointer[Packet]) -> cython.void:
        self._sight(packet, packet.source_mac)
        self._sight(packet, packet.destination_mac)
        if packet.layer == ARP:
            self._sight(packet, part(packet.rest, 8, 6))
            self._sight(packet, part(packet.rest, 14, 4))
            self._sight(packet, part(packet.rest, 24, 4))

    def note_hop(self, packet: cython.pointer[Packet], hop: cython.pointer[Hop]) -> cython.void:
        self._sight(packet, hop.transmitter)
        self._sight(packet, hop.receiver)
        if hop.purpose == DATA:
            beginning: cython.pointer[Int] = self._beginning(hop.transmitter, hop.receiver, -1)
            if not hop.continues:
                beginning[0] = packet.frame
            elif beginning[0]:
                self._join(packet, beginning)

    def note_ip(self, packet: cython.pointer[Packet]) -> cython.void:
        self._sight(packet, packet.source)
        self._sight(packet, packet.destination)
        if packet.more_fragments or packet.fragment_offset:
            serial: Int = packet.ip_id << 8 | (packet.protocol if packet.source.size == 4 else 0)
            beginning: cython.pointer[Int] = self._beginning(packet.source, packet.destination, serial)
            if not beginning[0] or not -_LIFETIME < packet.time - beginning[1] < _LIFETIME:
                beginning[0], beginning[1] = packet.frame, packet.time
            self._join(packet, beginning)

    def note_flow(self, packet: cython.pointer[Packet], row: Int) -> cython.void:
        append_int(cython.address(self._flows), packet.frame)
        append_int(cython.address(self._flows), row)

    def _sight(self, packet: cython.pointer[Packet], address: Octets) -> cython.void:
        if not self._watched or not address.size:
            return
        number = number_of(cython.address(self._addresses), address)
        if number < self._watched:
            append_int(cython.address(self._sightings), packet.frame)
            append_int(cython.address(self._sightings), packet.time)
            append_int(cython.address(self._sightings), number)

    def _beginning(self, source: Octets, destination: Octets, serial: Int) -> cython.pointer[Int]:
        key = cython.address(self._key)
        key.size = 0
        append_int(key, serial)
        append(key, source)
        append(key, destination)
        number = number_of(cython.address(self._datagrams), contents(key))
        pad_to(cython.address(self._beginnings), (number + 1) * 2 * cython.sizeof(Int))
        return cython.cast(cython.pointer[Int], self._beginnings.data) + 2 * number

    def _join(self, packet: cython.pointer[Packet], beginning: cython.pointer[Int]) -> cython.void:
        append_int(cython.address(self._fragments), packet.frame)
        append_int(cython.address(self._fragments), beginning[0])
