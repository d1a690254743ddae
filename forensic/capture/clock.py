"""The capture's time. A lone record that is far from both its neighbours is given the time of one of them.

Believed, it would cut its connection in two and stretch the capture over years. So a packet that jumps is held until
the next one shows whether the clock went with it.
"""

import cython
from cython.cimports.forensic.capture.clock import are_near
from cython.cimports.forensic.capture.memory import append, contents, release
from cython.cimports.forensic.capture.packet import SECOND, Packet
from cython.cimports.forensic.capture.wire import Int, first

_YEAR = cython.declare(Int, 365 * 86400 * SECOND)


@cython.cclass
class Clock:
    def __init__(self) -> None:
        self.latest = -1
        self._other = -_YEAR

    def __dealloc__(self) -> None:
        for index in range(3):
            release(self._copies + index)

    def hold(self, packet: cython.pointer[Packet]) -> cython.void:
        """A record, as its container gave it."""
        slot: Int = (self._first + self.held) % 3
        copy, kept = self._copies + slot, self._packets + slot
        copy.size = 0
        append(copy, packet.rest)
        kept[0] = packet[0]
        kept.rest = contents(copy)
        kept.source_mac = kept.destination_mac = first(kept.rest, 0)
        self.held += 1

    def release(self, packet: cython.pointer[Packet], is_end: cython.bint) -> cython.bint:
        """The packet becomes the oldest that is held, if its time can be judged yet. Good until the next `hold`."""
        needed: Int = 3 if self.latest < 0 else 1 if are_near(self._time(0), self.previous) else 2
        if self.held < (1 if is_end else needed):
            return False
        packet[0] = self._packets[self._first]
        packet.time = self._believed()
        if packet.time != self._time(0):
            self.wild += 1
            self._other = self._time(0)
        elif self.latest >= 0 and not are_near(packet.time, self.previous):
            self._other = self.previous
        self._first, self.held = (self._first + 1) % 3, self.held - 1
        return True

    def _time(self, place: Int) -> Int:
        return self._packets[(self._first + place) % 3].time

    def _believed(self) -> Int:
        time, following = self._time(0), self._time(1)
        # At either end a jump may be a long silence, so it takes a greater one.
        if self.latest < 0:
            is_alone: cython.bint = self.held == 3 and are_near(following, self._time(2))
            return following if is_alone and not -_YEAR < time - following < _YEAR else time
        # A time near the last jump's shows two clocks that take turns, as two interfaces may have.
        if are_near(time, self.previous) or are_near(time, self._other):
            return time
        if self.held == 1:
            return time if -_YEAR < time - self.previous < _YEAR else self.previous
        return self.previous if are_near(following, self.previous) and not are_near(following, time) else time
