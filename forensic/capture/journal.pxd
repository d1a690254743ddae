cimport cython

from forensic.capture.memory cimport Buffer
from forensic.capture.overlaps cimport Overlaps, Piece
from forensic.capture.sessions cimport Conversation, Reader, Segment
from forensic.capture.wire cimport Int, Octets

cdef enum:
    SPARES = 256

@cython.final
cdef class Rereader:
    cdef Reader _reader
    cdef Overlaps _overlaps
    cdef Buffer _versions
    cdef Buffer _spares[SPARES]
    cdef Int _spare_count

    cdef void note(self, Conversation* talk, Int sender, Segment* segment) noexcept nogil
    cdef bint settle(self, Conversation* talk) noexcept nogil
    cdef void close(self, Conversation* talk) noexcept nogil
    cdef void _review(self, Conversation* talk, Int sender, Int end) noexcept nogil
    cdef bint _reread(self, Conversation* talk) noexcept nogil
    cdef bint _reread_side(self, Conversation* talk, Int side) noexcept nogil
    cdef void _replay(self, Conversation* talk, Int side, bint without_urgent) noexcept nogil
    cdef Int _witness(self, Buffer* pieces, Int side) noexcept nogil
