cimport cython
from cpython.object cimport PyObject

from forensic.capture.flow cimport Flow
from forensic.capture.memory cimport Buffer
from forensic.capture.packet cimport Packet
from forensic.capture.parser cimport Session
from forensic.capture.wire cimport Int, Octets

cdef enum:
    MOST_PARSERS = 64

ctypedef struct Segment:
    Segment* below[2]  # in the heap of held segments
    Int start
    Int size  # on the wire; `data` may be shorter
    Int follows  # how far the other direction had come when this was sent
    Int time
    Int frame
    Int ttl
    Octets header
    Octets data

ctypedef struct Direction:
    Int next  # the position of the first byte not yet passed on
    Int excused  # bytes before this are no longer waited for by the other direction
    Int missed_start  # bytes that were passed over unseen, and that the receiver may still be waiting for
    Int missed_end
    Segment* held
    Int held_bytes
    Int held_count
    Buffer unread
    Int to_skip
    bint adrift

ctypedef struct Journal:
    Buffer pieces
    Int begins[2]  # the position of each side's first piece, or 0
    Int unreviewed  # bytes passed on since old pieces were last looked for
    Int last_sender
    bint has_repeats[2]
    bint has_urgent[2]

ctypedef struct Conversation:
    Session session
    PyObject* parser
    Int client  # the side that the parser takes for the client
    bint overheard  # the session holds the last parser's state, though the flow is not its own
    bint given_up  # no other parser is asked any more
    bint has_stray_syn  # one that came in mid-message, and was not believed
    Int deaf_until  # the originator's position when the parsers wanted no more; 0 before that
    Int place  # among the open TCP conversations
    Direction directions[2]
    Journal journal

cdef inline bint is_midway(Conversation* talk, Int sender) noexcept nogil:
    """Whether this side has sent a part of a message."""
    cdef Direction* direction = talk.directions + sender
    return direction.held != NULL or direction.unread.size > 0 or (talk.session.midway and sender == talk.client)

cdef Conversation* conversation_of(Flow* flow) noexcept nogil

@cython.final
cdef class Reader:
    cdef readonly list parsers
    cdef Int _overlong
    cdef Int _misframed
    cdef PyObject* _parsers[MOST_PARSERS]
    cdef Int _parser_count

    cdef bint read_frame(self, Packet* packet) noexcept nogil
    cdef void read_datagram(self, Flow* flow, Int sender, Packet* packet) noexcept nogil
    cdef void read_stream(self, Conversation* talk, Int sender, Octets data) noexcept nogil
    cdef void miss(self, Conversation* talk, Int sender, Int size) noexcept nogil
    cdef void rewind(self, Conversation* talk, bint to_start) noexcept nogil
    cdef void close(self, Conversation* talk) noexcept nogil
    cdef bint _recognise(self, Flow* flow, Int sender, Octets data) noexcept nogil
    cdef Int _pass_over(self, Flow* flow, Int sender, Octets data) noexcept nogil
    cdef Int _consume(self, Conversation* talk, Int sender, Octets data, Int earlier) noexcept nogil
    cdef void _overhear(self, Conversation* talk, Int sender, Octets data) noexcept nogil
    cdef void _interrupt(self, Conversation* talk, Int sender) noexcept nogil
    cdef void _dismiss_parser(self, Conversation* talk) noexcept nogil
