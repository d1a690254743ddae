"""The fates of relayed packets, summed for each link, flow and second."""

import cython
from cython.cimports.forensic.capture.keys import key_at
from cython.cimports.forensic.capture.packet import SECOND
from cython.cimports.forensic.capture.radio.accounts import (
    ENDED,
    FORWARDED,
    MISSING,
    SILENT,
    UNCONFIRMED,
    UNHEARD,
    Account,
    Fate,
)
from cython.cimports.forensic.capture.radio.hop import Hop
from cython.cimports.forensic.capture.radio.log import Sent
from cython.cimports.forensic.capture.radio.register import enrol, release_register
from cython.cimports.forensic.capture.radio.stations import increase
from cython.cimports.forensic.capture.rows import Rows
from cython.cimports.forensic.capture.wire import Int, Octets, after, first, octets, part, u8
from cython.cimports.libc.string import memcpy

from forensic.tables.schemas import mesh


@cython.cclass
class Accounts:
    def __init__(self) -> None:
        self.rows = Rows(mesh.FORWARDING)

    def __dealloc__(self) -> None:
        release_register(cython.address(self._accounts))

    def number(self, hop: cython.pointer[Hop]) -> Int:
        key = cython.declare(cython.uchar[68])
        size = _pack(key, 0, hop.transmitter)
        size = _pack(key, size, hop.receiver)
        size = _pack(key, size, hop.cargo.source)
        size = _pack(key, size, hop.cargo.destination)
        return enrol(cython.address(self._accounts), octets(key, size), cython.sizeof(Account))

    def enter(self, sent: cython.pointer[Sent], fate: Fate) -> cython.void:
        account = self.at(sent.account)
        if not account.row or account.second != sent.time // SECOND:
            self._open_row(sent)
        row = account.row - 1
        increase(self.rows, row, "handed", 1)
        increase(self.rows, row, "first_seen", sent.is_first)
        increase(self.rows, row, "accepted", fate != UNCONFIRMED)
        increase(self.rows, row, "forwarded", fate == FORWARDED)
        increase(self.rows, row, "ended", fate == ENDED)
        increase(self.rows, row, "unheard", fate == UNHEARD)
        increase(self.rows, row, "silent", fate == SILENT)
        increase(self.rows, row, "missing", fate == MISSING)
        increase(self.rows, row, "runs", fate == MISSING and not account.losing)
        if fate == MISSING and not self.rows.has(row, "missing_frame"):
            self.rows.number(row, "missing_frame", sent.frame)
        if sent.delay > self.rows.number_at(row, "delay_us"):
            self.rows.number(row, "delay_us", sent.delay)
        if fate in (FORWARDED, MISSING):
            account.losing = fate == MISSING
            account.is_relayed |= fate == FORWARDED

    def at(self, number: Int) -> cython.pointer[Account]:
        return cython.cast(cython.pointer[Account], self._accounts.entries.data) + number

    def _open_row(self, sent: cython.pointer[Sent]) -> cython.void:
        account, row = self.at(sent.account), self.rows.add()
        account.row, account.second = row + 1, sent.time // SECOND
        self.rows.number(row, "ts", account.second * SECOND)
        self.rows.number(row, "frame", sent.frame)
        key = key_at(cython.address(self._accounts.keys), sent.account)
        key = _unpack(key, self.rows, row, "sender")
        key = _unpack(key, self.rows, row, "relay")
        key = _unpack(key, self.rows, row, "source")
        _unpack(key, self.rows, row, "destination")


@cython.cfunc
@cython.nogil
def _pack(key: cython.p_uchar, at: Int, address: Octets) -> Int:
    address = first(address, 16)
    key[at] = address.size
    if address.size:
        memcpy(key + at + 1, address.data, address.size)
    return at + 1 + address.size


@cython.cfunc
@cython.nogil
def _unpack(key: Octets, rows: Rows, row: Int, name: cython.p_const_char) -> Octets:
    if u8(key, 0):
        rows.text(row, name, part(key, 1, u8(key, 0)))
    return after(key, 1 + u8(key, 0))
