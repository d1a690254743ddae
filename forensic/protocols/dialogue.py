"""The last resort: text over TCP that no parser recognises, such as a shell."""

import cython
from cython.cimports.forensic.capture.memory import append, contents
from cython.cimports.forensic.capture.parser import Parser, Session
from cython.cimports.forensic.capture.rows import Rows
from cython.cimports.forensic.capture.wire import Int, Octets, first, u8
from cython.cimports.forensic.protocols.dialogue import Turns
from cython.cimports.forensic.protocols.lines import is_control

from forensic.tables.schemas.dialogues import DIALOGUE, DIALOGUE_BYTES

_KEPT = cython.declare(Int, DIALOGUE_BYTES)
_BYTES_A_CONTROL = cython.declare(Int, 32)  # random bytes have one in eleven
_MOST_VOLUME = cython.declare(Int, 1 << 20)


@cython.cclass
class Dialogue(Parser):
    rows: Rows

    def __init__(self) -> None:
        self.rows = Rows(DIALOGUE)
        self.tables = [self.rows]

    @cython.cfunc
    @cython.nogil
    def overhear(self, session: cython.pointer[Session], data: Octets) -> cython.bint:
        turns = cython.cast(cython.pointer[Turns], session.state)
        if not _may_be_text(turns, 2 * _KEPT):
            return False
        if not turns.count:
            turns.time, turns.frame, turns.client_began = session.time, session.frame, session.from_client
        turns.count += not turns.count or turns.client_spoke_last != session.from_client
        turns.client_spoke_last = session.from_client
        turns.volume += data.size
        kept = session.scratch + session.from_client
        fresh = first(data, _KEPT - kept.size)
        for at in range(fresh.size):
            turns.controls += is_control(u8(fresh, at))
            turns.foreign += u8(fresh, at) >> 7
            if not _may_be_text(turns, 2 * _KEPT):
                return False
        append(kept, fresh)
        return turns.volume < _MOST_VOLUME

    @cython.cfunc
    @cython.nogil
    def close(self, session: cython.pointer[Session]) -> cython.void:
        turns = cython.cast(cython.pointer[Turns], session.state)
        kept = session.scratch[0].size + session.scratch[1].size
        if kept < 2 or not _may_be_text(turns, kept):
            return
        row = self.rows.add_message(session.flow.row, turns.time, turns.frame)
        self.rows.text(row, "orig_text", contents(session.scratch + 1))
        self.rows.text(row, "resp_text", contents(session.scratch))
        self.rows.number(row, "orig_first", turns.client_began)
        self.rows.number(row, "turns", turns.count)


@cython.cfunc
@cython.nogil
@cython.inline
def _may_be_text(turns: cython.pointer[Turns], size: Int) -> cython.bint:
    return turns.controls * _BYTES_A_CONTROL <= size and 3 * turns.foreign <= size
