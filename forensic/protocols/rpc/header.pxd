from forensic.capture.wire cimport Int, Octets, be16, be32, le16, u8

cdef enum:
    RPC_HEADER_SIZE = 16

cdef inline Int fragment_size(Octets data) noexcept nogil:
    """Of the connection-oriented DCE-RPC packet that starts here, or -1."""
    cdef bint is_little = u8(data, 4) == 0x10
    cdef Int size = le16(data, 8) if is_little else be16(data, 8)
    cdef Int trailer = le16(data, 10) if is_little else be16(data, 10)
    if data.size < RPC_HEADER_SIZE or be16(data, 0) not in (0x0500, 0x0501) or be32(data, 4) not in (0, 0x10000000):
        return -1
    return size if (u8(data, 2) in (0, 2, 3) or 11 <= u8(data, 2) <= 19) and size >= RPC_HEADER_SIZE + trailer else -1
