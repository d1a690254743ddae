"""IP datagrams put together from their fragments. Where fragments overlap, the first to come counts."""

import cython
from cython.cimports.forensic.capture.fragments import LONGEST_DATAGRAM, Datagram
from cython.cimports.forensic.capture.keys import number_of, release_index
from cython.cimports.forensic.capture.memory import allocate, append, append_int, contents, pad_to, release
from cython.cimports.forensic.capture.packet import SECOND, Packet, payload_size
from cython.cimports.forensic.capture.wire import Int, Octets, first, octets, part
from cython.cimports.libc.stdlib import free
from cython.cimports.libc.string import memcpy

_MOST_DATAGRAMS = cython.declare(Int, 1 << 18)
_MOST_BYTES = cython.declare(Int, 64 << 20)
_LIFETIME = cython.declare(Int, 60 * SECOND)


@cython.cclass
class Fragments:
    def __dealloc__(self) -> None:
        packet = cython.declare(Packet)
        while self.give_up_next(cython.address(packet)):
            pass
        self._lend(cython.NULL)
        release(cython.address(self._datagrams))
        release(cython.address(self._key))

    def add(self, packet: cython.pointer[Packet]) -> cython.bint:
        """If this fragment completes its datagram, the packet becomes that datagram until the next one does."""
        start, size = packet.fragment_offset, payload_size(packet)
        if start + size > LONGEST_DATAGRAM:
            self.incomplete += 1
            return False
        slot = self._slot(packet)
        datagram = slot[0]
        self._held_bytes -= datagram.data.size
        _copy_new_blocks(datagram, start, size, packet.rest)
        self._held_bytes += datagram.data.size
        if packet.uncaptured:
            datagram.captured = min(datagram.captured, start + packet.rest.size)
        if not packet.more_fragments:
            datagram.size = start + size
        if not datagram.head.frame or (not start and datagram.head.fragment_offset):
            _keep_head(datagram, packet)
        if not datagram.size or 8 * datagram.blocks_seen < datagram.size or _unbroken_size(datagram) < datagram.size:
            return False
        time, frame = packet.time, packet.frame
        _become(packet, datagram, datagram.size)
        packet.time, packet.frame = time, frame
        self._lend(slot)
        return True

    def is_full(self) -> cython.bint:
        return self._keys.count >= _MOST_DATAGRAMS or self._held_bytes >= _MOST_BYTES

    def give_up_next(self, packet: cython.pointer[Packet]) -> cython.bint:
        """Give each unfinished datagram as if cut short, or as a fragment if its start is lost; then False."""
        while self._swept < self._keys.count:
            slot = cython.cast(cython.pointer[cython.pointer[Datagram]], self._datagrams.data) + self._swept
            self._swept += 1
            datagram = slot[0]
            if datagram:
                self.incomplete += 1
                self._lend(slot)
                _become(packet, datagram, _unbroken_size(datagram))
                return True
        release_index(cython.address(self._keys))
        self._datagrams.size = self._swept = 0
        return False

    def _slot(self, packet: cython.pointer[Packet]) -> cython.pointer[cython.pointer[Datagram]]:
        key = cython.address(self._key)
        key.size = 0
        append_int(key, packet.ip_id << 8 | (packet.protocol if packet.source.size == 4 else 0))
        append(key, packet.source)
        append(key, packet.destination)
        slot = self._slot_for_key()
        stale = slot[0]
        if stale and not -_LIFETIME < packet.time - stale.began < _LIFETIME:
            # Ids come round again. The old datagram stays to be given up, under a key that no packet has.
            slot[0] = cython.NULL
            append_int(key, self._keys.count)
            self._slot_for_key()[0] = stale
            key.size -= cython.sizeof(Int)
            slot = self._slot_for_key()
        if not slot[0]:
            slot[0] = cython.cast(cython.pointer[Datagram], allocate(cython.sizeof(Datagram)))
            slot[0].began, slot[0].captured = packet.time, LONGEST_DATAGRAM
            self._held_bytes += cython.sizeof(Datagram)
        return slot

    def _slot_for_key(self) -> cython.pointer[cython.pointer[Datagram]]:
        """Good until the next call."""
        number = number_of(cython.address(self._keys), contents(cython.address(self._key)))
        pad_to(cython.address(self._datagrams), (number + 1) * cython.sizeof(cython.p_void))
        return cython.cast(cython.pointer[cython.pointer[Datagram]], self._datagrams.data) + number

    def _lend(self, slot: cython.pointer[cython.pointer[Datagram]]) -> cython.void:
        """Take a datagram out, and keep it alive for the caller until the next one is taken."""
        if self._lent:
            release(cython.address(self._lent.data))
            free(self._lent)
        self._lent = slot[0] if slot else cython.NULL
        if slot:
            self._held_bytes -= self._lent.data.size + cython.sizeof(Datagram)
            slot[0] = cython.NULL


@cython.cfunc
@cython.nogil
def _copy_new_blocks(datagram: cython.pointer[Datagram], start: Int, size: Int, data: Octets) -> cython.void:
    pad_to(cython.address(datagram.data), start + size)
    for block in range(start // 8, (start + size + 7) // 8):
        if not datagram.seen[block >> 3] >> (block & 7) & 1:
            datagram.seen[block >> 3] |= 1 << (block & 7)
            datagram.blocks_seen += 1
            piece = part(data, 8 * block - start, 8)
            memcpy(datagram.data.data + 8 * block, piece.data, piece.size)


@cython.cfunc
@cython.nogil
def _unbroken_size(datagram: cython.pointer[Datagram]) -> Int:
    block: Int = 0
    while 8 * block < datagram.data.size and datagram.seen[block >> 3] >> (block & 7) & 1:
        block += 1
    return min(8 * block, datagram.data.size)


@cython.cfunc
@cython.nogil
def _keep_head(datagram: cython.pointer[Datagram], packet: cython.pointer[Packet]) -> cython.void:
    head = cython.address(datagram.head)
    head[0] = packet[0]
    head.ip_length -= payload_size(packet)
    head.source = _copied(datagram.addresses, first(packet.source, 16))
    head.destination = _copied(datagram.addresses + 16, first(packet.destination, 16))
    head.source_mac = _copied(datagram.addresses + 32, first(packet.source_mac, 8))
    head.destination_mac = _copied(datagram.addresses + 40, first(packet.destination_mac, 8))


@cython.cfunc
@cython.nogil
def _copied(home: cython.p_uchar, address: Octets) -> Octets:
    memcpy(home, address.data, address.size)
    return octets(home, address.size)


@cython.cfunc
@cython.nogil
def _become(packet: cython.pointer[Packet], datagram: cython.pointer[Datagram], size: Int) -> cython.void:
    packet[0] = datagram.head
    packet.rest = first(contents(cython.address(datagram.data)), min(size, datagram.captured))
    packet.uncaptured = (datagram.size or datagram.data.size) - packet.rest.size
    packet.ip_length += payload_size(packet)
    packet.more_fragments = False
