cimport cython

from forensic.capture.radio.hop cimport Hop
from forensic.capture.radio.log cimport Sent
from forensic.capture.radio.register cimport Register
from forensic.capture.rows cimport Rows
from forensic.capture.wire cimport Int

cdef enum Fate:
    UNCONFIRMED, FORWARDED, ENDED, UNHEARD, SILENT, MISSING

ctypedef struct Account:
    Int row  # plus one
    Int second
    bint is_relayed  # some packet of it has been forwarded
    bint losing  # its last packet of known fate went missing

@cython.final
cdef class Accounts:
    cdef Rows rows
    cdef Register _accounts

    cdef Int number(self, Hop* hop) noexcept nogil
    cdef void enter(self, Sent* sent, Fate fate) noexcept nogil
    cdef Account* at(self, Int number) noexcept nogil
    cdef void _open_row(self, Sent* sent) noexcept nogil
