from forensic.capture.parser cimport Session
from forensic.capture.relay cimport Framer
from forensic.capture.wire cimport Int, Octets

# In the order of `Listener.handlers`.
cdef enum Event:
    FIELD, BEGIN, CONTENT, GAP, END, HANG_UP

cdef Int sent_in_all(Session* session, Int side) noexcept nogil
cdef bint is_drained(Session* session) noexcept nogil

cdef class Tap(Framer):
    cdef object _listener
    cdef object _store

    cdef void send(self, Session* session, Int event, Int tag, Octets data, Octets extra) noexcept nogil
    cdef void signal(self, Session* session, Int event, Int tag) noexcept nogil
    cdef void hang_up(self, Session* session) noexcept nogil
