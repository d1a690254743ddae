from libc.stdint cimport uint64_t

from forensic.capture.wire cimport Int, Octets

cdef enum Medium:
    WIFI, WPAN

cdef enum Purpose:
    UNRELATED  # to any mesh: an access point's traffic, or a frame that could not be read
    ACKNOWLEDGEMENT
    MANAGEMENT
    DATA

cdef enum:
    NO_SIGNAL = -1000
    NONE = -1

# What a frame carries from end to end, and so is the same on every hop.
ctypedef struct Cargo:
    uint64_t fingerprint  # 0 if nothing is to be relayed
    Octets source
    Octets destination
    Int hops_left

# One frame on the air. All zeros, but for `signal`, `sequence` and `queue`, before it is read.
ctypedef struct Hop:
    Medium medium
    Purpose purpose
    Octets transmitter
    Octets receiver  # empty for a broadcast
    Int sequence  # or NONE
    Int queue  # a QoS traffic class, in which each receiver has its own sequence numbers; or NONE
    Int signal  # dBm
    bint retry
    bint continues  # a later fragment of the packet in the frame before
    Cargo cargo
    unsigned char spelled[32]  # room for addresses that do not stand in the frame as they are written
