cimport cython

from forensic.capture.flow cimport Flow
from forensic.capture.journal cimport Rereader
from forensic.capture.memory cimport Buffer
from forensic.capture.packet cimport Packet
from forensic.capture.sessions cimport Conversation, Reader, Segment
from forensic.capture.wire cimport Int

@cython.final
cdef class Streams:
    cdef readonly Reader reader
    cdef Rereader _rereader
    cdef Buffer _talks  # every TCP conversation
    cdef Int _kept_bytes  # in their held segments and journals

    cdef void deliver(self, Flow* flow, Int sender, Packet* packet) noexcept nogil
    cdef void close(self, Flow* flow) noexcept nogil
    cdef inline Conversation* _open(self, Flow* flow) noexcept nogil
    cdef inline void _follow_up(self, Conversation* talk) noexcept nogil
    cdef void _take(self, Conversation* talk, Int sender, Packet* packet) noexcept nogil
    cdef void _hold(self, Conversation* talk, Int sender, Segment* segment) noexcept nogil
    cdef void _release_ready(self, Conversation* talk) noexcept nogil
    cdef void _release_first(self, Conversation* talk, Int sender) noexcept nogil
    cdef void _force(self, Conversation* talk, Int sender) noexcept nogil
    cdef void _empty(self, Conversation* talk) noexcept nogil
    cdef void _close_journal(self, Conversation* talk) noexcept nogil
    cdef void _make_room(self) noexcept nogil
    cdef void _pass_on(self, Conversation* talk, Int sender, Segment* segment) noexcept nogil
    cdef void _miss(self, Conversation* talk, Int sender, Int start, Int end) noexcept nogil
