from forensic.capture.flow cimport add_service
from forensic.capture.parser cimport Session
from forensic.capture.wire cimport Octets, after, find, le64, nothing, u8

cdef inline Octets ntlm_token(Session* session, Octets carrier) noexcept nogil:
    """From the start of the NTLM challenge or answer that the carrier wraps, in whatever way; else empty."""
    while carrier.size and le64(carrier, 0) != 0x005053534D4C544ELL:  # NTLMSSP
        carrier = after(after(carrier, 1), find(after(carrier, 1), 78))
    if carrier.size:
        add_service(session.flow, "ntlm")
    return carrier if u8(carrier, 8) in (2, 3) else nothing()
