from forensic.capture.flow cimport Flow
from forensic.capture.memory cimport Buffer
from forensic.capture.packet cimport Packet
from forensic.capture.rows cimport Rows
from forensic.capture.wire cimport Int, Octets

# Who would send these bytes, if they are the parser's protocol.
cdef enum Role:
    STRANGER, CLIENT, SERVER, EITHER

cdef enum:
    LONGEST_MESSAGE = 1 << 17  # that a parser can wait for; it skips what is longer
    STATE_WORDS = 16

# One parser's view of one flow.
ctypedef struct Session:
    Flow* flow
    Packet* packet  # for a datagram; NULL in a stream
    Int time  # of the bytes at hand
    Int frame
    bint from_client
    bint finished  # set by the parser: it wants no more
    bint switched  # set by the parser: another protocol follows, as after STARTTLS
    bint midway  # set by the parser: it has read a part of a message from the client
    bint answered  # set by the parser: the client may break its last message off, and begin one that `resumes`
    Buffer awaited  # see `expect`
    Buffer scratch[2]  # the parser's own, freed for it
    Int state[STATE_WORDS]  # the parser's own struct; zeros at first

cdef inline Int add_row(Rows rows, Session* session) noexcept nogil:
    return rows.add_message(session.flow.row, session.time, session.frame)

cdef inline double seconds_since(Rows rows, Int row, Session* session) noexcept nogil:
    return (session.time - rows.number_at(row, "ts")) / 1e6

cdef void expect(Session* session, Int ticket, Int row) noexcept nogil
cdef void await_only_latest(Session* session) noexcept nogil
cdef Int claim(Session* session, Int ticket) noexcept nogil

cdef class Parser:
    cdef readonly list tables
    cdef readonly Int overlong  # messages or lines that it read only in part
    cdef readonly Int misframed  # stretches that it skipped, or whose declared length it did not believe
    cdef Buffer work

    cdef Role stream_role(self, Flow* flow, Octets data) noexcept nogil
    cdef Int junk_before(self, Flow* flow, Octets data) noexcept nogil
    cdef Int feed(self, Session* session, Octets data) noexcept nogil
    cdef void interrupt(self, Session* session, Octets unread) noexcept nogil
    cdef bint resumes(self, Session* session, Octets data) noexcept nogil
    cdef bint overhear(self, Session* session, Octets data) noexcept nogil
    cdef Role datagram_role(self, Flow* flow, Octets data) noexcept nogil
    cdef void datagram(self, Session* session, Octets data) noexcept nogil
    cdef void close(self, Session* session) noexcept nogil
    cdef bint frame(self, Packet* packet) noexcept nogil
    cdef Buffer* blank(self) noexcept nogil
