from forensic.capture.flow cimport Flow
from forensic.capture.parser cimport Session
from forensic.capture.wire cimport Int, Octets
from forensic.protocols.contents.tap cimport Tap

cdef class FtpData(Tap):
    cdef dict _announced
    cdef unsigned char _ports[65536]  # whether each was ever announced

    cdef void announce(self, Session* session, Octets text) noexcept nogil
    cdef Int _announcement(self, Flow* flow, bint take) noexcept nogil
    cdef void _note(self, Session* session, bytes text) except *
    cdef Int _look_up(self, Flow* flow, Int side, bint take) except -1
