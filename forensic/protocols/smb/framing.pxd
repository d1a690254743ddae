from forensic.capture.parser cimport Session
from forensic.capture.relay cimport Framer
from forensic.capture.wire cimport Int, Octets

# In the order of `Smb.handlers`.
cdef enum Kind:
    CREATE_REQUEST, CREATE_RESPONSE, NTLM_TOKEN, SMB2_MESSAGE, SMB1_MESSAGE, LOST_PLACE, HANG_UP

cdef class Smb(Framer):
    cdef void pass_on(self, Session* session, Octets message, Int tree) noexcept nogil
    cdef void _select_request(self, Session* session, Octets message, Int tree) noexcept nogil
    cdef void _select_response(self, Session* session, Octets message) noexcept nogil
    cdef void _select_token(self, Session* session, Octets message) noexcept nogil
    cdef void _select_write(self, Session* session, Octets message, Int tree) noexcept nogil
    cdef void _await_pipe(self, Session* session, Octets message, Int tree) noexcept nogil
