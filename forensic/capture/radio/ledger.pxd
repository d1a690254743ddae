cimport cython

from forensic.capture.packet cimport Packet
from forensic.capture.radio.accounts cimport Accounts, Fate
from forensic.capture.radio.hop cimport Hop
from forensic.capture.radio.log cimport Log, Sent
from forensic.capture.radio.stations cimport Stations
from forensic.capture.wire cimport Int

cdef enum:
    BUCKETS = 1 << 16

@cython.final
cdef class Ledger:
    cdef Log log
    cdef Accounts accounts
    cdef bint hears_acknowledgements
    cdef Stations _stations
    cdef Int* _buckets

    cdef Sent* record(self, Packet* packet, Hop* hop, Int sender, Int skipped) noexcept nogil
    cdef void settle_all(self) noexcept nogil
    cdef void _follow_sender(self, Sent* sent, Hop* hop, Int skipped) noexcept nogil
    cdef void _await_relay(self, Sent* sent) noexcept nogil
    cdef void _match(self, Sent* sent) noexcept nogil
    cdef void _settle_oldest(self) noexcept nogil
    cdef Fate _fate(self, Sent* sent) noexcept nogil
