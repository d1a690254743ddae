from forensic.capture.memory cimport Buffer
from forensic.capture.wire cimport Int, Octets

ctypedef struct Hello:
    Int legacy_version
    Int version  # the highest offered, or the one chosen
    Octets ciphers
    Octets extensions
    Octets server_name
    Octets protocol  # the first in ALPN
    Octets groups
    Octets point_formats
    Octets signatures
    bint has_shared_key
    bint is_whole

cdef void read_hello(Hello* hello, Octets body, bint from_client) noexcept nogil
cdef void spell_ja3(Buffer* out, Hello* hello, bint from_client) noexcept nogil
cdef void spell_ja4(Buffer* out, Hello* hello, Int transport_letter) noexcept nogil
