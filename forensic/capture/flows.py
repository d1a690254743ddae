"""The open flows: which one a packet belongs to, and when one is over."""

import cython
from cython.cimports.forensic.capture.conn import ConnWriter
from cython.cimports.forensic.capture.flow import Flow, Side, add_history, flip, uses_port
from cython.cimports.forensic.capture.flow_keys import Place, differ
from cython.cimports.forensic.capture.flows import prefetch_flow
from cython.cimports.forensic.capture.memory import allocate, append, prefetch, release
from cython.cimports.forensic.capture.mirrors import MirrorFilter
from cython.cimports.forensic.capture.packet import SECOND, SYN, TCP, UDP, Packet, payload_size
from cython.cimports.forensic.capture.pages import Pages, reserve, unmap
from cython.cimports.forensic.capture.ports import comes_from_server
from cython.cimports.forensic.capture.reopening import may_survive, reuses_ports, survives_closing
from cython.cimports.forensic.capture.streams import Streams
from cython.cimports.forensic.capture.tcp import track_segment
from cython.cimports.forensic.capture.wire import Int, Octets, octets
from cython.cimports.libc.stdlib import free
from cython.cimports.libc.string import memcpy, memset

MOST_OPEN_FLOWS = 1 << 19  # beyond this, the oldest that have had only one packet are ended

_MOST_OPEN = cython.declare(Int, MOST_OPEN_FLOWS)
_IDLE_LIMIT = cython.declare(Int, 60 * SECOND)
_NAME_SERVICE_TIMER = cython.declare(Int, 10 * SECOND)
_SWEEP_PACKETS = cython.declare(Int, 32768)
_SWEEP_AHEAD = cython.declare(Int, 4)
_SLAB_FLOWS = cython.declare(Int, 8192)
_NEVER = cython.declare(Int, 1 << 62)


@cython.cclass
class Flows:
    def __init__(self, streams: Streams, mirrors: MirrorFilter) -> None:
        self.writer = ConnWriter()
        self._streams = streams
        self._mirrors = mirrors
        self._until_sweep = _SWEEP_PACKETS
        self._rehash(1024)

    def __dealloc__(self) -> None:
        for index in range(self._slabs.size // cython.sizeof(Pages)):
            unmap(cython.cast(cython.pointer[Pages], self._slabs.data) + index)
        release(cython.address(self._slabs))
        release(cython.address(self._open))
        free(self._buckets)

    def add(self, packet: cython.pointer[Packet], place: cython.pointer[Place]) -> cython.pointer[Flow]:
        """Count a packet and pass on its payload. Gives NULL for a mirror port's second copy."""
        self._tick(packet.time)
        sender = place.sender
        flow: cython.pointer[Flow] = self._buckets[place.hash & (self._bucket_count - 1)]
        while flow and differ(cython.address(flow.key), cython.address(place.key)):
            flow = flow.next
        if flow and _is_over(flow, sender, packet):
            self._end(flow)
            flow = cython.NULL
        if not flow:
            flow = self._begin(place, packet)
        if self._mirrors.is_copy_in_flow(flow.sides + sender, packet):
            return cython.NULL
        _count(flow, sender, packet)
        if packet.protocol == TCP:
            has_news: cython.bint = track_segment(flow, sender, packet)
        else:
            has_news = _track_datagram(flow, sender, packet)
        if has_news:
            self.writer.note_data(flow, sender, packet)
        if not flow.ignored:
            self._streams.deliver(flow, sender, packet)
        return flow

    def foresee(self, hashed: Int) -> cython.void:
        """Start loading the bucket that a packet will need."""
        prefetch(self._buckets + (hashed & (self._bucket_count - 1)))

    def fetch(self, hashed: Int) -> cython.void:
        """Start loading the first flow in that bucket."""
        prefetch_flow(self._buckets[hashed & (self._bucket_count - 1)])

    def end_all(self) -> cython.void:
        self._sweep(_NEVER, 0)

    def _begin(self, place: cython.pointer[Place], packet: cython.pointer[Packet]) -> cython.pointer[Flow]:
        if 2 * _open_count(self) >= self._bucket_count:
            self._rehash(4 * self._bucket_count)
        flow = self._blank_flow()
        append(cython.address(self._open), octets(cython.address(flow), cython.sizeof(cython.p_void)))
        bucket = self._buckets + (place.hash & (self._bucket_count - 1))
        flow.key, flow.hash, flow.next = place.key, place.hash, bucket[0]
        bucket[0] = flow
        flow.start = flow.end = flow.latest = packet.time
        flow.idle_limit, flow.deadline = _IDLE_LIMIT, packet.time + _IDLE_LIMIT
        flow.originator = place.sender
        _set_mac(flow.sides + 1 - place.sender, packet.destination_mac)
        if comes_from_server(packet):
            flip(flow)
        flow.row = self.writer.begin(packet)
        return flow

    def _blank_flow(self) -> cython.pointer[Flow]:
        flow = self._spare
        if flow:
            self._spare = flow.next
            prefetch_flow(self._spare)
            return cython.cast(cython.pointer[Flow], memset(flow, 0, cython.sizeof(Flow)))
        if not self._unused_count:
            slab: Pages = Pages(cython.NULL, 0)
            reserve(cython.address(slab), _SLAB_FLOWS * cython.sizeof(Flow))
            append(cython.address(self._slabs), octets(cython.address(slab), cython.sizeof(Pages)))
            self._unused, self._unused_count = cython.cast(cython.pointer[Flow], slab.data), _SLAB_FLOWS
        self._unused_count -= 1
        self._unused += 1
        return self._unused - 1

    def _end(self, flow: cython.pointer[Flow]) -> cython.void:
        """It stays in `_open`, marked by its row, until the next sweep."""
        self._streams.close(flow)
        self.writer.finish(flow)
        flow.row = -1
        link = self._buckets + (flow.hash & (self._bucket_count - 1))
        while link[0] != flow:
            link = cython.address(link[0].next)
        link[0] = flow.next

    def _tick(self, time: Int) -> cython.void:
        # Sweeps go by packet count, so that neither the size of a batch nor of a file changes a result.
        self._until_sweep -= 1
        if self._until_sweep == 256:
            self._recent_time = time
        elif not self._until_sweep:
            count = _open_count(self)
            # The earlier of two times, or one wild timestamp would end every flow.
            self._sweep(min(time, self._recent_time) - SECOND, count // 2 if count > _MOST_OPEN else 0)
            self._until_sweep = max(_SWEEP_PACKETS, _open_count(self))

    def _sweep(self, time: Int, evict_before: Int) -> cython.void:
        flows = _open_flows(self)
        kept: Int = 0
        for index in range(_open_count(self)):
            flow = flows[index]
            if index + _SWEEP_AHEAD < _open_count(self):
                prefetch_flow(flows[index + _SWEEP_AHEAD])
            if flow.row >= 0 and time >= flow.deadline and not may_survive(flow, time):
                self._end(flow)
            elif flow.row >= 0 and index < evict_before and flow.sides[0].packets + flow.sides[1].packets == 1:
                self.ended_early += 1
                self._end(flow)
            if flow.row < 0:
                flow.next, self._spare = self._spare, flow
            else:
                flows[kept] = flow
                kept += 1
        self._open.size = kept * cython.sizeof(cython.p_void)

    def _rehash(self, bucket_count: Int) -> cython.void:
        free(self._buckets)
        self._buckets = cython.cast(
            cython.pointer[cython.pointer[Flow]], allocate(bucket_count * cython.sizeof(cython.p_void))
        )
        self._bucket_count = bucket_count
        for index in range(_open_count(self)):
            flow = _open_flows(self)[index]
            if flow.row >= 0:
                bucket = self._buckets + (flow.hash & (bucket_count - 1))
                flow.next, bucket[0] = bucket[0], flow


@cython.cfunc
@cython.nogil
@cython.inline
def _open_flows(flows: Flows) -> cython.pointer[cython.pointer[Flow]]:
    return cython.cast(cython.pointer[cython.pointer[Flow]], flows._open.data)


@cython.cfunc
@cython.nogil
@cython.inline
def _open_count(flows: Flows) -> Int:
    return flows._open.size // cython.sizeof(cython.p_void)


@cython.cfunc
@cython.nogil
@cython.inline
def _is_over(flow: cython.pointer[Flow], sender: Int, packet: cython.pointer[Packet]) -> cython.bint:
    if packet.time >= flow.deadline:
        return not survives_closing(flow, sender, packet)
    if packet.time < flow.start - flow.idle_limit:
        return True
    return packet.flags & SYN != 0 and reuses_ports(flow, sender, packet)


@cython.cfunc
@cython.nogil
def _set_mac(side: cython.pointer[Side], mac: Octets) -> cython.void:
    if 0 < mac.size <= 8:
        memcpy(side.mac, mac.data, mac.size)
        side.mac_size = mac.size


@cython.cfunc
@cython.nogil
@cython.inline
def _count(flow: cython.pointer[Flow], sender: Int, packet: cython.pointer[Packet]) -> cython.void:
    side = flow.sides + sender
    if not side.packets:
        side.ttl = packet.ttl
        _set_mac(side, packet.source_mac)
    side.packets += 1
    side.ip_bytes += packet.ip_length
    side.data_packets += payload_size(packet) > 0
    side.payload_bytes += payload_size(packet)
    flow.size_squares += cython.cast(cython.double, packet.ip_length) * packet.ip_length
    flow.largest = max(flow.largest, min(packet.ip_length, 0x7FFFFFFF))
    gap: Int = max(0, packet.time - flow.latest)
    flow.gap_sum += gap
    flow.gap_squares += cython.cast(cython.double, gap) * gap
    flow.longest_gap = max(flow.longest_gap, gap)
    flow.latest, flow.last_frame = packet.time, max(flow.last_frame, packet.frame)


@cython.cfunc
@cython.nogil
def _track_datagram(flow: cython.pointer[Flow], sender: Int, packet: cython.pointer[Packet]) -> cython.bint:
    flow.end = max(flow.end, packet.time)
    flow.deadline = flow.end + flow.idle_limit
    if packet.protocol != UDP:
        return False
    if flow.sides[sender].packets == 1:
        add_history(flow, sender, ord("D"))
    if uses_port(flow, 53) or uses_port(flow, 137) or uses_port(flow, 5353) or uses_port(flow, 5355):
        # Zeek looks at name-service flows every ten seconds, and ends those that have been idle for nine.
        looks = (flow.end + _NAME_SERVICE_TIMER - SECOND - flow.start - 1) // _NAME_SERVICE_TIMER + 1
        flow.deadline = flow.start + looks * _NAME_SERVICE_TIMER
    return payload_size(packet) > 0
