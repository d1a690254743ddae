"""Drop the second copy that a mirror port makes of each packet, even where its TTL, MACs or VLAN differ."""

import cython
from cython.cimports.forensic.capture.flow import Side
from cython.cimports.forensic.capture.keys import fixed_hash, stirred
from cython.cimports.forensic.capture.mirrors import REMEMBERED
from cython.cimports.forensic.capture.packet import SYN, TCP, Packet
from cython.cimports.forensic.capture.wire import Int, first, word_at
from cython.cimports.libc.stdint import uint64_t

_MOST_MICROSECONDS_APART = cython.declare(Int, 1000)


@cython.cclass
class MirrorFilter:
    def _is_doubled(self, side: cython.pointer[Side], packet: cython.pointer[Packet]) -> cython.bint:
        is_request: cython.bint = packet.destination_port <= packet.source_port
        fingerprint = _fingerprint(packet, (side.mirrored and is_request) or packet.flags & SYN)
        if not side.packets:
            side.opening = fingerprint
        repeats_opening: cython.bint = side.opening == cython.cast(cython.uint, fingerprint)
        if side.mirrored and repeats_opening and packet.protocol != TCP:
            # A mirror makes one copy. More are a flood of identical packets, and all of them count.
            side.mirrored, side.opening = False, 0
            return False
        if not side.packets or not (side.mirrored or repeats_opening):
            self._remember(fingerprint, packet.time)
            return False
        is_copy: cython.bint = self.is_copy(fingerprint, packet.time)
        side.mirrored |= is_copy
        return is_copy

    def is_copy(self, fingerprint: uint64_t, time: Int) -> cython.bint:
        sighting = cython.address(self._sightings[fingerprint % REMEMBERED])
        if sighting.fingerprint == fingerprint and 0 <= time - sighting.time <= _MOST_MICROSECONDS_APART:
            # One copy for each original, so that a flood of identical packets is still a flood.
            sighting.fingerprint = 0
            self.copies += 1
            return True
        self._remember(fingerprint, time)
        return False

    def _remember(self, fingerprint: uint64_t, time: Int) -> cython.void:
        sighting = cython.address(self._sightings[fingerprint % REMEMBERED])
        sighting.fingerprint, sighting.time = fingerprint, time


@cython.cfunc
@cython.nogil
def _fingerprint(packet: cython.pointer[Packet], is_thorough: cython.bint) -> uint64_t:
    """Of what a router leaves alone. The start of the segment is long enough to reach the headers inside a tunnel.

    In a mirrored TCP request every byte matters, or a decoy could pass for the original of another segment.
    """
    source, destination = packet.source, packet.destination
    ends = word_at(source, source.size - 4) << 32 | word_at(destination, destination.size - 4)
    ending = word_at(packet.segment, max(0, packet.segment.size - 8))
    seed = stirred(stirred(ends) ^ ending) ^ (packet.ip_id << 32 | packet.ip_length)
    size: Int = 160 if packet.protocol != TCP else packet.segment.size if is_thorough else 20
    return fixed_hash(first(packet.segment, size), seed)
