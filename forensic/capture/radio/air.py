"""Radio frames in; each packet out once, however many hops, retries and monitors repeated it."""

import cython
from cython.cimports.forensic.capture.keys import fixed_hash
from cython.cimports.forensic.capture.memory import allocate
from cython.cimports.forensic.capture.packet import LINK, LOWPAN, OTHER, SECOND, Packet
from cython.cimports.forensic.capture.radio.air import RECENT, Heard
from cython.cimports.forensic.capture.radio.cargo import identify_cargo
from cython.cimports.forensic.capture.radio.hop import (
    ACKNOWLEDGEMENT,
    DATA,
    NO_SIGNAL,
    NONE,
    UNRELATED,
    WIFI,
    Hop,
)
from cython.cimports.forensic.capture.radio.ledger import Ledger
from cython.cimports.forensic.capture.radio.lowpan import Lowpan
from cython.cimports.forensic.capture.radio.stations import Station, Stations
from cython.cimports.forensic.capture.radio.wifi import unwrap_wifi
from cython.cimports.forensic.capture.radio.wpan import is_wpan, unwrap_wpan
from cython.cimports.forensic.capture.wire import Int, first
from cython.cimports.libc.stdlib import free, llabs
from cython.cimports.libc.string import memset

_LONGEST_WIFI_FRAME = cython.declare(Int, SECOND // 70)  # 1,500 bytes at 1 Mb/s, and its acknowledgement
_PROMPT = cython.declare(Int, SECOND // 1000)
_MOST_FRAMES_BETWEEN = cython.declare(Int, 8)  # 802.15.4 sniffers' clocks are too coarse to go by
_MOST_MONITORS = cython.declare(Int, 16)


@cython.cclass
class Air:
    def __init__(self) -> None:
        self.lowpan, self._stations = Lowpan(), Stations()
        self._ledger = Ledger(self._stations)
        self._recent = cython.cast(cython.pointer[Heard], allocate(RECENT * cython.sizeof(Heard)))

    def __dealloc__(self) -> None:
        free(self._recent)

    def hear(self, packet: cython.pointer[Packet]) -> cython.bint:
        """Gives whether this was a radio frame. If so `packet` is now what it carried, or OTHER if nothing new."""
        if packet.layer not in (LINK + 105, LINK + 127) and not is_wpan(packet.layer):
            return False
        hop = cython.address(self._hop)
        memset(hop, 0, cython.sizeof(Hop))
        hop.signal, hop.sequence, hop.queue = NO_SIGNAL, NONE, NONE
        if is_wpan(packet.layer):
            unwrap_wpan(packet, hop, cython.address(self._trailers))
        else:
            unwrap_wifi(packet, hop)
        self._is_mesh |= hop.purpose == DATA
        if not self._is_mesh or hop.purpose == UNRELATED:
            return True
        if hop.purpose == ACKNOWLEDGEMENT:
            self._acknowledge(packet, hop)
        elif not (hop.transmitter.size and self._hear_station(packet, hop)):
            packet.layer = OTHER
        return True

    def finish(self) -> list:  # type: ignore[type-arg]
        self._ledger.settle_all()
        return [self._stations.rows, self._ledger.accounts.rows]

    def _hear_station(self, packet: cython.pointer[Packet], hop: cython.pointer[Hop]) -> cython.bint:
        """Gives whether the frame brings a packet that has not been heard before."""
        sender = self._stations.number(hop.transmitter)
        fingerprint = fixed_hash(first(packet.rest, 32 if hop.purpose == DATA else 0), sender << 16 | hop.sequence + 1)
        heard = self._recent + fingerprint % RECENT
        sent_so_far = self._stations.at(sender).sent
        if heard.fingerprint == fingerprint and _is_repeat(heard, hop, packet.time, sent_so_far):
            self.repeats += 1
            self._stations.count(sender, packet, hop, True, 0)
            if original := self._ledger.log.at(heard.number):
                original.repeated |= hop.retry or hop.medium != WIFI
                # The acknowledgement may have been for another frame; a true one will be repeated.
                original.acknowledged &= not hop.retry
            self._expect_acknowledgement(packet, hop, sender, heard.number)
            return False
        if packet.layer == LOWPAN:
            self.lowpan.unwrap(packet, hop)
        identify_cargo(packet, hop)
        skipped = self._stations.skipped(sender, hop)
        self._stations.count(sender, packet, hop, False, skipped)
        sent = self._ledger.record(packet, hop, sender, skipped)
        heard[0] = Heard(fingerprint, packet.time, self._ledger.log.newest, sent_so_far, 0)
        self._expect_acknowledgement(packet, hop, sender, heard.number)
        return sent.is_first

    def _expect_acknowledgement(
        self, packet: cython.pointer[Packet], hop: cython.pointer[Hop], sender: Int, number: Int
    ) -> cython.void:
        if not hop.receiver.size:
            return
        if hop.medium == WIFI:
            station = self._stations.at(sender)
            station.unanswered, station.unanswered_at = number, packet.time
        else:
            unanswered = cython.address(self._by_sequence[hop.sequence & 255])
            unanswered.number, unanswered.frame = number, packet.frame

    def _acknowledge(self, packet: cython.pointer[Packet], hop: cython.pointer[Hop]) -> cython.void:
        """In 802.11 an acknowledgement names only the station, and in 802.15.4 only the sequence number."""
        number: Int = 0
        if hop.medium == WIFI:
            station = self._stations.at(self._stations.number(hop.receiver))
            if _is_in_time(station, llabs(packet.time - station.unanswered_at)):
                number = station.unanswered
        elif packet.frame - self._by_sequence[hop.sequence & 255].frame <= _MOST_FRAMES_BETWEEN:
            number = self._by_sequence[hop.sequence & 255].number
        if sent := self._ledger.log.at(number):
            sent.acknowledged = self._ledger.hears_acknowledgements = True


@cython.cfunc
@cython.nogil
def _is_repeat(heard: cython.pointer[Heard], hop: cython.pointer[Hop], time: Int, sent: Int) -> cython.bint:
    """Within limits, so that a flood of one frame is still a flood, as is one that laps its sequence numbers."""
    if hop.medium == WIFI and not hop.retry:
        heard.copies += 1
    longest: Int = 20 * SECOND if hop.receiver.size else 2 * SECOND
    return llabs(time - heard.time) <= longest and heard.copies < _MOST_MONITORS and sent - heard.sent < 128


@cython.cfunc
@cython.nogil
def _is_in_time(station: cython.pointer[Station], delay: Int) -> cython.bint:
    """Where frames are stamped as they end, acknowledgements follow at once, and a late one is for another frame."""
    if delay > _LONGEST_WIFI_FRAME:
        return False
    station.promptness = min(station.promptness + 1, 64) if delay <= _PROMPT else max(station.promptness - 1, 0)
    return delay <= _PROMPT or station.promptness < 8
