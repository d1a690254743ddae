cimport cython

from forensic.capture.memory cimport Buffer
from forensic.capture.overlaps cimport Overlaps, Piece
from forensic.capture.sessions cimport Conversation, Reader, Segment
from forensic.capture.wire cimport Int, Octets

cdef enum:
    SPARES = 256
    GLIMPSE = 256  # bytes kept of a responder's segment: enough for a status, and a tenth of the copying

cdef inline bint is_bulk(Conversation* talk, Int sender, Segment* segment) noexcept nogil:
    """New bytes that need no `note`: the rest of a long reply, or more of a stream joined midway that no parser knows."""
    if segment.start < talk.directions[sender].next or talk.journal.has_repeats[sender]:
        return False
    if talk.session.flow.misses and not talk.session.flow.saw_syn and not talk.parser:
        return True
    cdef bint goes_on = talk.journal.last_sender == sender and talk.journal.begins[sender]
    return goes_on and sender != talk.session.flow.originator and segment.size > GLIMPSE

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
