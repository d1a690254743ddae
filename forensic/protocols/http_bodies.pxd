cimport cython
from libc.stdint cimport uint8_t

from forensic.capture.parser cimport Session
from forensic.capture.rows cimport Rows
from forensic.capture.wire cimport Int, Octets
from forensic.protocols.contents.tap cimport Tap

cdef enum:
    KEPT_BODY = 2048
    KEPT_FORM = 65536  # what the user typed may follow a long hidden field

cdef enum Phase:
    START, HEADERS, BODY, CHUNK_SIZE, CHUNK, TRAILERS

# One direction's message in progress.
ctypedef struct Message:
    Int row
    Int length  # of the body or chunk still to come; -1 if it lasts until the connection closes
    Int body_size
    const char* last_column  # where the last header went, if it has a column of its own
    Phase phase
    int header_count
    int searched  # bytes of an unfinished line that hold no line end
    uint8_t chunked
    uint8_t encoded
    uint8_t is_form
    uint8_t is_kept_longer
    uint8_t is_tapped  # the last header went to the tap
    uint8_t is_cut  # the rest of the current line is to be dropped
    uint8_t is_junk  # what came before has been counted as junk

# It must fit in `Session.state`.
ctypedef struct Exchange:
    Message request
    Message reply
    Int depth

cdef inline Message* message_of(Session* session) noexcept nogil:
    return &(<Exchange*>session.state).request if session.from_client else &(<Exchange*>session.state).reply

cdef inline Int kept_of(Message* request) noexcept nogil:
    return KEPT_FORM if request.is_kept_longer else KEPT_BODY

@cython.final
cdef class HttpBodies:
    cdef Rows rows
    cdef Tap tap
    cdef Int room_for_forms
    cdef Int* overlong  # the parser's count

    cdef void expect_request(self, Session* session) noexcept nogil
    cdef void announce(self, Session* session) noexcept nogil
    cdef Int pass_on(self, Session* session, Octets data) noexcept nogil
    cdef Int read(self, Session* session, Octets data) noexcept nogil
    cdef void keep(self, Session* session, Octets start, Int size) noexcept nogil
