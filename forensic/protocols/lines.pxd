from forensic.capture.flow cimport Flow
from forensic.capture.memory cimport Buffer
from forensic.capture.parser cimport Parser, Role, Session
from forensic.capture.wire cimport Int, Octets, before, beyond, trimmed

# The first member of every line parser's state.
ctypedef struct LineState:
    bint confirmed
    bint overlong[2]  # the rest of the current line is to be dropped

cdef inline Octets first_word(Octets line) noexcept nogil:
    return before(line, 32)

cdef inline Octets other_words(Octets line) noexcept nogil:
    return trimmed(beyond(line, 32))

cdef inline bint is_confirmed(Session* session) noexcept nogil:
    return (<LineState*>session.state).confirmed

cdef inline bint is_control(Int byte) noexcept nogil:
    """Other than those that a terminal's text has: bell, backspace, tab, line ends and escape."""
    return byte < 7 or (13 < byte < 32 and byte != 27)

cdef bint is_readable(Octets text) noexcept nogil
cdef bint is_among(Octets word, const char* choices) noexcept nogil
cdef bint ends_with_any(Octets text, const char* choices) noexcept nogil
cdef bint mentions_any(Octets text, const char* choices) noexcept nogil
cdef Int reply_code(Octets line) noexcept nogil
cdef Octets capitals(Buffer* out, Octets word) noexcept nogil
cdef void keep(Buffer* buffer, Octets value) noexcept nogil
cdef Octets briefly(Octets value) noexcept nogil
cdef void confirm(Session* session, const char* service) noexcept nogil

cdef class LineParser(Parser):
    cdef Role line_role(self, Flow* flow, Octets opening) noexcept nogil
    cdef bint read_line(self, Session* session, Octets line) noexcept nogil
