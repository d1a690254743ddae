cimport cython

from forensic.capture.memory cimport Buffer
from forensic.capture.parser cimport Parser, Session
from forensic.capture.rows cimport Rows
from forensic.capture.wire cimport Int, Octets

cdef enum:
    CLOSING = -1  # the kind of a flow's last envelope

# In the queue, `data` and then `extra` follow it.
ctypedef struct Envelope:
    Int flow
    Int time
    Int frame
    Int tag
    int parser
    int kind
    int from_client
    int data_size
    int extra_size

@cython.final
@cython.no_gc
@cython.freelist(4)
cdef class Message:
    cdef readonly Int flow
    cdef readonly Int time
    cdef readonly Int frame
    cdef readonly Int tag
    cdef readonly bint from_client
    cdef readonly bytes data
    cdef readonly bytes extra

@cython.final
cdef class Relay:
    cdef readonly dict tables
    cdef readonly Int unparsed  # counted by the thread that drains
    cdef readonly Int unframed  # counted by the packet loop, as is the next
    cdef readonly Int sealed
    cdef Buffer _queue
    cdef list _parsers
    cdef dict _handlers
    cdef dict _shared

    cdef void _deliver(self, Envelope* envelope, Octets rest) except *

cdef class Framer(Parser):
    cdef Relay relay
    cdef Int number

    cdef Int measure(self, Session* session, Octets data) noexcept nogil
    cdef Int wanted(self, Session* session, Octets data) noexcept nogil
    cdef void select(self, Session* session, Octets message, Int size) noexcept nogil
    cdef void forward(self, Session* session, Int kind, Int tag, Octets data, Octets extra) noexcept nogil
    cdef void break_off(self, Session* session) noexcept nogil

cdef inline void* framing_state(Session* session) noexcept nogil:
    """A framer's own struct. The word before it says whether anything was forwarded."""
    return session.state + 1
