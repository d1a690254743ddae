from libc.stdint cimport uint8_t

from forensic.capture.wire cimport Int
from forensic.protocols.ssh_logins cimport Logins

cdef enum Phase:
    BANNER, CLEAR, ENCRYPTED, LOST

# The name lists of a KEXINIT. Those that are for one direction have the server's right after the client's.
cdef enum:
    KEY_EXCHANGES = 0
    HOST_KEYS = 1
    CIPHERS = 2
    MACS = 4
    COMPRESSIONS = 6

ctypedef struct Transport:
    Int row
    Logins logins
    uint8_t phases[2]
    uint8_t has_row
    uint8_t is_version_1
