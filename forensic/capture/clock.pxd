cimport cython

from forensic.capture.memory cimport Buffer
from forensic.capture.packet cimport SECOND, Packet
from forensic.capture.wire cimport Int

cdef inline bint are_near(Int one, Int other) noexcept nogil:
    return -300 * SECOND < one - other < 300 * SECOND

@cython.final
cdef class Clock:
    cdef Int earliest
    cdef Int latest  # -1 before the first packet
    cdef Int steps_back
    cdef Int wild
    cdef Int held
    cdef Int previous
    cdef Int _other  # the time on the far side of the last jump
    cdef Int _first
    cdef Packet _packets[3]
    cdef Buffer _copies[3]

    cdef void hold(self, Packet* packet) noexcept nogil
    cdef bint release(self, Packet* packet, bint is_end) noexcept nogil
    cdef Int _time(self, Int place) noexcept nogil
    cdef Int _believed(self) noexcept nogil

cdef inline bint is_expected(Clock clock, Int time) noexcept nogil:
    """Any other packet must go through `hold` and `release`."""
    return not clock.held and clock.latest >= 0 and are_near(time, clock.previous)

cdef inline void note_time(Clock clock, Int time) noexcept nogil:
    clock.earliest = time if clock.latest < 0 else min(clock.earliest, time)
    clock.latest = max(clock.latest, time)
    clock.steps_back += time < clock.previous - SECOND
    clock.previous = time
