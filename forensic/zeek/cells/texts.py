"""Read cells as text, spelt as our parser spells it: characters as they are, and other bytes as \\xNN."""

import cython
import numpy as np
from cython.cimports.forensic.capture.keys import KeyIndex, number_of, release_index
from cython.cimports.forensic.capture.memory import Buffer, append, append_byte, append_int, contents, release
from cython.cimports.forensic.capture.spelling import spell_text
from cython.cimports.forensic.capture.wire import Int, Octets, after, before, digit, find, literal, u8
from cython.cimports.forensic.zeek.cells.spans import (
    UNSET,
    Span,
    add_span,
    cell_at,
    cell_in_turn,
    first_span,
    matches,
    taken,
    whole,
)
from numpy.typing import NDArray

from forensic.zeek.cells import Spans, as_spans


def texts(block: memoryview, cells: Spans, earlier: Int, *, is_json: cython.bint) -> tuple[bytes, bytes]:
    """Where each ends, in 64 bits and after the `earlier` bytes, and the texts."""
    text, count = whole(block), cython.declare(Int, len(cells))
    spans: cython.pointer[Span] = first_span(cells)
    ends: Buffer = Buffer(cython.NULL, 0, 0)
    spelt: Buffer = Buffer(cython.NULL, 0, 0)
    from_json: Buffer = Buffer(cython.NULL, 0, 0)
    from_zeek: Buffer = Buffer(cython.NULL, 0, 0)
    with cython.nogil:
        for row in range(count):
            cell = cell_in_turn(text, spans, row, count)
            if find(cell, ord("\\")) >= 0:
                if is_json:
                    cell = _without_json_escapes(cell, cython.address(from_json))
                cell = _without_zeek_escapes(cell, cython.address(from_zeek), is_json)
            spell_text(cython.address(spelt), cell)
            append_int(cython.address(ends), earlier + spelt.size)
    release(cython.address(from_json))
    release(cython.address(from_zeek))
    return taken(cython.address(ends)), taken(cython.address(spelt))


@cython.final
@cython.cclass
class Distinct:
    """Numbers a column's values from 1, in order of first sight. An unset cell is 0."""

    _index: KeyIndex

    def __dealloc__(self) -> None:
        release_index(cython.address(self._index))

    def numbers(self, block: memoryview, cells: Spans) -> tuple[NDArray[np.uint32], Spans]:
        """Each cell's number, and the cells that were the first with theirs."""
        text, count = whole(block), cython.declare(Int, len(cells))
        spans: cython.pointer[Span] = first_span(cells)
        found = np.empty(count, np.uint32)
        number: cython.uint[::1] = found
        firsts: Buffer = Buffer(cython.NULL, 0, 0)
        with cython.nogil, cython.boundscheck(False), cython.wraparound(False):
            for row in range(count):
                cell = cell_in_turn(text, spans, row, count)
                if spans[row].size == UNSET:
                    number[row] = 0
                elif row and number[row - 1] and matches(cell, cell_at(text, spans[row - 1])):
                    number[row] = number[row - 1]
                else:
                    known: Int = self._index.count
                    number[row] = number_of(cython.address(self._index), cell) + 1
                    if self._index.count > known:
                        add_span(cython.address(firsts), spans[row])
        return found, as_spans(taken(cython.address(firsts)))


@cython.cfunc
@cython.nogil
def _hexadecimal(text: Octets, at: Int, digits: Int) -> Int:
    """Negative if there are not so many."""
    value: Int = 0
    for place in range(at, at + digits):
        value = value << 4 | digit(u8(text, place), 16)
    return value


@cython.cfunc
@cython.nogil
def _up_to_escape(text: Octets, out: cython.pointer[Buffer]) -> Octets:
    """Copy what precedes the first backslash, and give the rest."""
    plain = before(text, ord("\\"))
    append(out, plain)
    return after(text, plain.size)


@cython.cfunc
@cython.nogil
def _without_zeek_escapes(text: Octets, out: cython.pointer[Buffer], is_json: cython.bint) -> Octets:
    """In JSON, Zeek leaves a backslash as it is, so there only the bytes of a character are taken for escapes."""
    out.size = 0
    text = _up_to_escape(text, out)
    while text.size:
        byte = _hexadecimal(text, 2, 2) if u8(text, 1) == ord("x") else -1
        is_byte: cython.bint = byte >= (128 if is_json else 0)
        append_byte(out, byte if is_byte else ord("\\"))
        text = _up_to_escape(after(text, 4 if is_byte else 1 + (u8(text, 1) == ord("\\") and not is_json)), out)
    return contents(out)


@cython.cfunc
@cython.nogil
def _without_json_escapes(text: Octets, out: cython.pointer[Buffer]) -> Octets:
    """https://www.rfc-editor.org/rfc/rfc8259#section-7"""
    out.size = 0
    text = _up_to_escape(text, out)
    while text.size:
        point = _code_unit(text)
        low = _code_unit(after(text, 6))
        named = find(literal('"\\/bfnrt'), u8(text, 1))
        size: Int = 6
        if 0xD800 <= point < 0xDC00 <= low < 0xE000:
            point, size = 0x10000 + ((point & 0x3FF) << 10 | low & 0x3FF), 12
        elif named >= 0:
            point, size = u8(literal('"\\/\b\f\n\r\t'), named), 2
        elif point < 0:
            point, size = ord("\\"), 1
        _add_utf8(out, point)
        text = _up_to_escape(after(text, size), out)
    return contents(out)


@cython.cfunc
@cython.nogil
def _code_unit(text: Octets) -> Int:
    return _hexadecimal(text, 2, 4) if u8(text, 0) == ord("\\") and u8(text, 1) == ord("u") else -1


@cython.cfunc
@cython.nogil
def _add_utf8(out: cython.pointer[Buffer], point: Int) -> cython.void:
    more: Int = (point >= 0x80) + (point >= 0x800) + (point >= 0x10000)
    append_byte(out, (0xFF80 >> more if more else 0) | point >> (6 * more))
    while more:
        more -= 1
        append_byte(out, 0x80 | (point >> (6 * more)) & 0x3F)
