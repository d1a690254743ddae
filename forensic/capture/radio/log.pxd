cimport cython
from libc.stdint cimport uint64_t

from forensic.capture.memory cimport Buffer
from forensic.capture.wire cimport Int

# One distinct frame. Frames are numbered from 1 as they are logged, and 0 is no frame.
ctypedef struct Sent:
    Int time
    Int frame
    uint64_t fingerprint
    Int same_bucket  # the frame before it whose fingerprint hashes alike
    Int next_sent  # by the same station
    Int next_waiting  # another that awaits the receiver's next frame
    Int witness  # the receiver's first frame after this one
    Int relays  # the frame whose packet this one passes on
    Int delay  # until the receiver was heard passing it on
    int sender  # stations
    int receiver
    int account
    int hops_left
    int gap  # the sender's frames just before this one that were not heard, and have not yet excused a loss
    char medium
    char is_first  # sighting of its packet
    char is_queued  # in a QoS queue
    char repeated
    char acknowledged
    char incomplete  # the receiver lacks an earlier fragment
    char forwarded
    char has_arrived
    char near_gap  # in the receiver's sequence numbers

@cython.final
cdef class Log:
    cdef Int oldest
    cdef Int newest
    cdef Int _base
    cdef Buffer _frames

    cdef Sent* add(self) noexcept nogil
    cdef Sent* at(self, Int number) noexcept nogil
    cdef void forget_oldest(self) noexcept nogil
