# The header of an SMB message in either dialect: ms-smb2, 2.2.1, and ms-cifs, 2.2.3.1.

from forensic.capture.wire cimport Int, Octets, be24, le16, le32, le64, u8

# A message's first byte.
cdef enum:
    COMPRESSED = 0xFC
    SEALED = 0xFD
    SMB2 = 0xFE
    SMB1 = 0xFF

cdef inline Int dialect_of(Octets message) noexcept nogil:
    """The first byte of an SMB message of any kind, else 0."""
    return u8(message, 0) if u8(message, 0) >= COMPRESSED and be24(message, 1) == 0x534D42 else 0

cdef inline Int command_of(Octets message) noexcept nogil:
    """As codes.py numbers them."""
    return u8(message, 12) if u8(message, 0) == SMB2 else 0x100 + u8(message, 4)

cdef inline bint is_response(Octets message) noexcept nogil:
    return u8(message, 16) & 1 if u8(message, 0) == SMB2 else u8(message, 9) >> 7

cdef inline bint is_interim(Octets message) noexcept nogil:
    """A response that only says that the real one is pending."""
    return u8(message, 0) == SMB2 and is_response(message) and le32(message, 8) == 0x103

cdef inline Int ticket_of(Octets message) noexcept nogil:
    return le64(message, 24) if u8(message, 0) == SMB2 else le16(message, 30)
