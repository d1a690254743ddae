"""The per-packet loop: a batch of a file's bytes in, rows out."""

from collections.abc import Callable

import cython
from cython.cimports.cpython.exc import PyErr_CheckSignals, PyErr_SetFromErrno
from cython.cimports.forensic.capture.clock import Clock, is_expected, note_time
from cython.cimports.forensic.capture.containers import Records
from cython.cimports.forensic.capture.flow import add_service
from cython.cimports.forensic.capture.flow_keys import Place, locate
from cython.cimports.forensic.capture.flows import Flows
from cython.cimports.forensic.capture.fragments import Fragments
from cython.cimports.forensic.capture.keys import fixed_hash
from cython.cimports.forensic.capture.links import unwrap_links
from cython.cimports.forensic.capture.memory import Buffer, contents, drop_front, extend, release
from cython.cimports.forensic.capture.mirrors import MirrorFilter
from cython.cimports.forensic.capture.network import read_ip, read_transport, skip_extensions
from cython.cimports.forensic.capture.overlaps import Overlaps
from cython.cimports.forensic.capture.packet import (
    ARP,
    ENCRYPTED_RADIO,
    IPV4,
    IPV6,
    LINK,
    LLC,
    MALFORMED,
    OTHER,
    TCP,
    UDP,
    Packet,
)
from cython.cimports.forensic.capture.radio.air import Air
from cython.cimports.forensic.capture.sessions import Reader
from cython.cimports.forensic.capture.streams import Streams
from cython.cimports.forensic.capture.trace import Trace
from cython.cimports.forensic.capture.tunnels import enter_ip_tunnel, enter_udp_tunnel
from cython.cimports.forensic.capture.wire import Int, Octets, first, octets
from cython.cimports.posix.unistd import read

from forensic.capture.tally import Tally

DEEPEST_TUNNEL = 8

_AT_A_TIME = cython.declare(Int, 16)
_FILE_BATCH = cython.declare(Int, 192 << 10)
_BATCHES_A_STRETCH = cython.declare(Int, 64)  # between two moments with the GIL
_DEEPEST = cython.declare(Int, DEEPEST_TUNNEL)
_LINK_TYPES = cython.declare(Int, 512)  # counted one by one; any higher type counts as the last


@cython.final
@cython.cclass
class Pipeline:
    _records: Records
    _overlaps: Overlaps
    _fragments: Fragments
    _mirrors: MirrorFilter
    _air: Air
    _reader: Reader
    _flows: Flows
    _trace: Trace
    _clock: Clock
    _malformed: Int
    _snapped: Int
    _encrypted: Int
    _too_deep: Int
    _unknown_links: Int[512]

    def __init__(self, parsers: list, trace: Trace | None = None) -> None:  # type: ignore[type-arg]
        self._trace = trace
        self._records = Records()
        self._overlaps = Overlaps()
        self._fragments = Fragments(self._overlaps)
        self._mirrors = MirrorFilter()
        self._air = Air()
        self._reader = Reader(parsers)
        self._flows = Flows(Streams(self._reader, self._overlaps), self._mirrors)
        self._clock = Clock()

    @property
    def frames(self) -> int:
        return self._records.frames

    def feed(self, batch: cython.const[cython.uchar][::1]) -> int:  # type: ignore[valid-type]
        """Gives how many bytes were used. The rest, a part of a record, must start the next batch."""
        with cython.nogil:
            self._read_batch(octets(cython.address(batch[0]), batch.shape[0]))
        return batch.shape[0] - self._records.unread.size

    def feed_file(self, descriptor: cython.int, after_stretch: Callable[[], None]) -> bool:
        """Read a plain file to its end, and give whether that is where a record ends.

        Small batches are parsed while they are still in the processor's cache, which is a fifth quicker.
        """
        held = cython.declare(Buffer, Buffer(cython.NULL, 0, 0))
        size: Int = 1
        try:
            while size > 0:
                with cython.nogil:
                    for _ in range(_BATCHES_A_STRETCH):
                        size = read(descriptor, extend(cython.address(held), _FILE_BATCH), _FILE_BATCH)
                        held.size -= _FILE_BATCH - max(size, 0)
                        if size <= 0:
                            break
                        self._read_batch(contents(cython.address(held)))
                        drop_front(cython.address(held), held.size - self._records.unread.size)
                if size < 0:
                    PyErr_SetFromErrno(OSError)
                PyErr_CheckSignals()
                after_stretch()
            return not held.size
        finally:
            release(cython.address(held))

    @cython.cfunc
    @cython.nogil
    def _read_batch(self, batch: Octets) -> cython.void:
        """A few packets at a time: their headers first, so that their flows load from memory all at once."""
        packets, places = cython.declare(Packet[16]), cython.declare(Place[16])
        self._records.unread = batch
        has_more: cython.bint = True
        while has_more:
            count: Int = 0
            while count < _AT_A_TIME and (has_more := self._records.next(packets + count)):
                if packets[count].layer == OTHER:
                    continue
                if not is_expected(self._clock, packets[count].time):
                    self._clock.hold(packets + count)
                    break
                self._look_ahead(packets + count, places + count)
                count += 1
            for index in range(count):
                if places[index].hash >= 0:
                    self._flows.fetch(places[index].hash)
            for index in range(count):
                self._read_frame(packets + index, places + index)
            if self._clock.held:
                self._read_held(False)

    @cython.cfunc
    @cython.nogil
    def _read_held(self, is_end: cython.bint) -> cython.void:
        packet, place = cython.declare(Packet), cython.declare(Place)
        while self._clock.release(cython.address(packet), is_end):
            self._look_ahead(cython.address(packet), cython.address(place))
            self._read_frame(cython.address(packet), cython.address(place))

    @cython.cfunc
    @cython.nogil
    @cython.inline
    def _read_frame(self, packet: cython.pointer[Packet], place: cython.pointer[Place]) -> cython.void:
        if place.hash >= 0:
            self._follow(packet, place, 0)
        else:
            self._dissect(packet, 0)
        if self._fragments.ready:
            self._read_reassembled()

    @cython.cfunc
    @cython.nogil
    @cython.inline
    def _look_ahead(self, packet: cython.pointer[Packet], place: cython.pointer[Place]) -> cython.void:
        """Read the headers of plain TCP or UDP, and locate its flow. Anything else gets hash -1, for `_dissect`."""
        place.hash = -1
        note_time(self._clock, packet.time)
        self._snapped += packet.uncaptured > 4  # a stripped frame check sequence is no loss
        if self._trace is not None:
            return
        unwrap_links(packet)
        rest, uncaptured = packet.rest, packet.uncaptured
        is_whole: cython.bint = (
            packet.layer in (IPV4, IPV6) and read_ip(packet) and not (packet.more_fragments or packet.fragment_offset)
        )
        if is_whole and packet.protocol in (TCP, UDP) and read_transport(packet):
            locate(packet, place)
            self._flows.foresee(place.hash)
        else:
            packet.rest, packet.uncaptured = rest, uncaptured

    def finish(self) -> list:  # type: ignore[type-arg]
        """Gives the rows of every table, `conn` first."""
        with cython.nogil:
            self._read_held(True)
            self._flows.end_all()
            while self._fragments.give_up_all():
                self._read_reassembled()
            self._flows.end_all()
        tables = [self._flows.writer.conn, self._flows.writer.burst, self._overlaps.rows, *self._air.finish()]
        for parser in self._reader.parsers:
            parser.finish()
            tables += parser.tables
        return tables

    def tally(self) -> Tally:
        return Tally(
            packets=self._records.frames - self._records.non_packets,
            span=(self._clock.earliest, self._clock.latest) if self._clock.latest >= 0 else None,
            damaged_bytes=self._records.damaged_bytes,
            unknown_links={link: self._unknown_links[link] for link in range(_LINK_TYPES) if self._unknown_links[link]},
            malformed=self._malformed + self._records.undeclared,
            snapped=self._snapped,
            encrypted=self._encrypted,
            too_deep=self._too_deep,
            steps_back=self._clock.steps_back,
            wild_times=self._clock.wild,
            copies=self._mirrors.copies,
            incomplete=self._fragments.incomplete + self._air.lowpan.begun - self._air.lowpan.completed,
            repeats=self._air.repeats,
            unread_lowpan=self._air.lowpan.unread,
            conflicts=self._overlaps.rows.count,
            misframed=self._reader.misframed,
            overlong=self._reader.overlong,
            one_sided=self._flows.writer.one_sided,
            ended_early=self._flows.ended_early,
        )

    @cython.cfunc
    @cython.nogil
    def _dissect(self, packet: cython.pointer[Packet], depth: Int) -> cython.void:
        unwrap_links(packet)
        if self._trace is not None:
            self._trace.note_link(packet)
        if packet.layer not in (IPV4, IPV6):
            self._read_other(packet, depth)
            return
        if not read_ip(packet):
            self._malformed += 1
            return
        if self._trace is not None:
            self._trace.note_ip(packet)
        if not (packet.more_fragments or packet.fragment_offset):
            self._read_datagram(packet, depth)
        elif not self._is_copy(packet.rest, packet, packet.ip_id << 16 | packet.fragment_offset):
            self._fragments.add(packet, depth)

    @cython.cfunc
    @cython.nogil
    def _read_reassembled(self) -> cython.void:
        whole, place = cython.declare(Packet), cython.declare(Place)
        packet: cython.pointer[Packet] = cython.address(whole)
        while self._fragments.take(packet):
            if packet.fragment_offset:
                if packet.protocol == UDP:
                    # Its ports are lost, and read as 0. It still counts, since floods are made of these.
                    read_transport(packet)
                    locate(packet, cython.address(place))
                    self._flows.add(packet, cython.address(place))
            elif packet.source.size != 4 and not skip_extensions(packet):
                self._malformed += 1
            elif not (packet.more_fragments or packet.fragment_offset):
                self._read_datagram(packet, self._fragments.depth)
            elif self._fragments.depth < _DEEPEST:  # IPv6 fragments within fragments
                self._fragments.add(packet, self._fragments.depth + 1)
            else:
                self._too_deep += 1

    @cython.cfunc
    @cython.nogil
    def _read_datagram(self, packet: cython.pointer[Packet], depth: Int) -> cython.void:
        place = cython.declare(Place)
        if enter_ip_tunnel(packet):
            self._descend(packet, depth)
        elif read_transport(packet):
            locate(packet, cython.address(place))
            self._follow(packet, cython.address(place), depth)
        else:
            self._malformed += 1

    @cython.cfunc
    @cython.nogil
    def _follow(self, packet: cython.pointer[Packet], place: cython.pointer[Place], depth: Int) -> cython.void:
        flow = self._flows.add(packet, place)
        if self._trace is not None and flow:
            self._trace.note_flow(packet, flow.row)
        tunnel = enter_udp_tunnel(packet) if flow and packet.protocol == UDP else cython.NULL
        if tunnel:
            add_service(flow, tunnel)
            self._descend(packet, depth)

    @cython.cfunc
    @cython.nogil
    def _descend(self, packet: cython.pointer[Packet], depth: Int) -> cython.void:
        if depth < _DEEPEST:
            self._dissect(packet, depth + 1)
        else:
            self._too_deep += 1

    @cython.cfunc
    @cython.nogil
    def _read_other(self, packet: cython.pointer[Packet], depth: Int) -> cython.void:
        if depth <= _DEEPEST and self._air.hear(packet):
            if self._trace is not None:
                self._trace.note_hop(packet, cython.address(self._air._hop))
            self._dissect(packet, depth + 1)
        elif packet.layer == MALFORMED:
            self._malformed += 1
        elif packet.layer == ENCRYPTED_RADIO:
            self._encrypted += 1
        elif packet.layer == ARP and self._is_copy(first(packet.rest, 28), packet, 0):
            return
        elif not self._reader.read_frame(packet) and LINK <= packet.layer < LLC:
            self._unknown_links[min(packet.layer - LINK, _LINK_TYPES - 1)] += 1

    @cython.cfunc
    @cython.nogil
    def _is_copy(self, data: Octets, packet: cython.pointer[Packet], seed: Int) -> cython.bint:
        """For what belongs to no flow."""
        return self._mirrors.is_copy(fixed_hash(data, seed), packet.time)
