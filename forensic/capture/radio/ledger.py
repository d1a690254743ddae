"""What became of each packet that a station was handed. Only the frames of the last few minutes are kept."""

import cython
from cython.cimports.forensic.capture.memory import allocate
from cython.cimports.forensic.capture.packet import SECOND, Packet
from cython.cimports.forensic.capture.radio.accounts import (
    ENDED,
    FORWARDED,
    MISSING,
    SILENT,
    UNCONFIRMED,
    UNHEARD,
    Accounts,
    Fate,
)
from cython.cimports.forensic.capture.radio.hop import DATA, NONE, WIFI, Hop
from cython.cimports.forensic.capture.radio.ledger import BUCKETS
from cython.cimports.forensic.capture.radio.log import Log, Sent
from cython.cimports.forensic.capture.radio.stations import Stations
from cython.cimports.forensic.capture.wire import Int, same
from cython.cimports.libc.stdlib import free

_WINDOW = cython.declare(Int, 300 * SECOND)  # a sensor may be this long in sending its next frame
_MOST_FRAMES = cython.declare(Int, 1 << 18)
_LONGEST_JOURNEY = cython.declare(Int, 30 * SECOND)
_CLOCK_SKEW = cython.declare(Int, SECOND // 20)  # between monitors
_WIFI_PATIENCE = cython.declare(Int, SECOND // 4)  # how long an idle relay may take
_WPAN_PATIENCE = cython.declare(Int, 2 * SECOND)
_MOST_STEPS = cython.declare(Int, 64)


@cython.cclass
class Ledger:
    def __init__(self, stations: Stations) -> None:
        self.log, self.accounts, self._stations = Log(), Accounts(), stations
        self._buckets = cython.cast(cython.pointer[Int], allocate(BUCKETS * cython.sizeof(Int)))

    def __dealloc__(self) -> None:
        free(self._buckets)

    def record(
        self, packet: cython.pointer[Packet], hop: cython.pointer[Hop], sender: Int, skipped: Int
    ) -> cython.pointer[Sent]:
        """Log a frame that is no repeat."""
        while self.log.oldest <= self.log.newest and (
            packet.time - self.log.at(self.log.oldest).time > _WINDOW
            or self.log.newest - self.log.oldest >= _MOST_FRAMES
        ):
            self._settle_oldest()
        sent = self.log.add()
        sent.time, sent.frame, sent.medium, sent.sender = packet.time, packet.frame, hop.medium, sender
        sent.fingerprint, sent.hops_left = hop.cargo.fingerprint, hop.cargo.hops_left
        sent.is_first, sent.repeated, sent.is_queued = True, hop.retry, hop.queue != NONE and hop.receiver.size > 0
        sent.receiver = sent.account = NONE
        self._follow_sender(sent, hop, skipped)
        if hop.purpose == DATA and hop.receiver.size:
            sent.receiver, sent.account = self._stations.number(hop.receiver), self.accounts.number(hop)
            if same(hop.cargo.destination, hop.receiver):
                sent.has_arrived = True
            self._await_relay(sent)
        if sent.fingerprint:
            self._match(sent)
        return sent

    def settle_all(self) -> cython.void:
        while self.log.oldest <= self.log.newest:
            self._settle_oldest()

    def _follow_sender(self, sent: cython.pointer[Sent], hop: cython.pointer[Hop], skipped: Int) -> cython.void:
        station = self._stations.at(sent.sender)
        if previous := self.log.at(station.last_sent):
            previous.next_sent = self.log.newest
            sent.incomplete = hop.continues and (previous.incomplete or not previous.acknowledged)
        station.last_sent = self.log.newest
        if skipped > 0:
            sent.gap, station.last_gap = skipped, self.log.newest
        elif skipped < 0 and self.log.at(station.last_gap):
            self.log.at(station.last_gap).gap -= 1
        waiting = self.log.at(station.waiting)
        while waiting:
            waiting.witness = self.log.newest
            waiting = self.log.at(waiting.next_waiting)
        station.waiting = 0

    def _await_relay(self, sent: cython.pointer[Sent]) -> cython.void:
        relay = self._stations.at(sent.receiver)
        sent.next_waiting, relay.waiting = relay.waiting, self.log.newest
        # By another monitor's clock, the frame that shows the gap may seem to come first.
        gap = self.log.at(relay.last_gap)
        sent.near_gap = gap != cython.NULL and gap.gap > 0 and sent.time - gap.time < _CLOCK_SKEW

    def _match(self, sent: cython.pointer[Sent]) -> cython.void:
        """Find the same packet on other hops."""
        bucket = self._buckets + sent.fingerprint % BUCKETS
        number = sent.same_bucket = bucket[0]
        bucket[0] = self.log.newest
        for _ in range(_MOST_STEPS):
            other = self.log.at(number)
            if not other or sent.time - other.time > _LONGEST_JOURNEY:
                return
            if other.fingerprint == sent.fingerprint:
                if other.receiver == sent.sender or other.hops_left > sent.hops_left:
                    sent.is_first = False
                    if other.receiver == sent.sender and not sent.relays and not other.delay:
                        other.forwarded, other.delay, sent.relays = True, max(sent.time - other.time, 1), number
                    elif not sent.relays and other.hops_left > sent.hops_left + 1:  # it got further, unheard
                        other.forwarded = True
                elif other.hops_left < sent.hops_left and not other.relays and sent.time - other.time < _CLOCK_SKEW:
                    sent.is_first, sent.forwarded = False, True
                if other.hops_left >= sent.hops_left and other.is_first and (sent.relays or sent.is_first):
                    return  # anything older is another packet with the same content
            number = other.same_bucket

    def _settle_oldest(self) -> cython.void:
        sent = self.log.at(self.log.oldest)
        if sent.account != NONE:
            self.accounts.enter(sent, self._fate(sent))
        self.log.forget_oldest()

    def _fate(self, sent: cython.pointer[Sent]) -> Fate:
        if sent.forwarded:
            return FORWARDED
        # In a capture without acknowledgements, a frame that was not repeated had one.
        if sent.incomplete or not (sent.acknowledged or not (self.hears_acknowledgements or sent.repeated)):
            return UNCONFIRMED
        if not sent.fingerprint or sent.has_arrived or sent.hops_left <= 1:
            return ENDED
        if sent.near_gap:
            return UNHEARD
        deadline = sent.time + (_WIFI_PATIENCE if sent.medium == WIFI else _WPAN_PATIENCE)
        later = self.log.at(sent.witness)
        for _ in range(16 * _MOST_STEPS):
            if not later:
                break
            if later.gap > 0:
                # One frame excuses one packet, but not one of a flow that may simply end here.
                later.gap -= self.accounts.at(sent.account).is_relayed
                return UNHEARD
            # Queues keep their order, so a later packet going first settles it too.
            if later.is_queued >= sent.is_queued and (later.time > deadline or later.relays > self.log.oldest):
                return MISSING
            later = self.log.at(later.next_sent)
        return SILENT
