"""Find the cells in lines of values: https://www.rfc-editor.org/rfc/rfc4180, but with each row on one line."""

from dataclasses import dataclass

import cython
import numpy as np
from cython.cimports.forensic.capture.memory import Buffer, append_int, pad_to, release
from cython.cimports.forensic.capture.wire import (
    Int,
    Octets,
    after,
    before,
    find_nocase,
    first,
    octets,
    part,
    same,
    trimmed,
    u8,
    view_of,
)
from cython.cimports.forensic.zeek.cells.spans import (
    UNSET,
    Span,
    add_span,
    cell_in_turn,
    first_span,
    taken,
    whole,
    zeek_span,
)

from forensic.tables import cells
from forensic.zeek.cells import Spans, as_spans


@dataclass(frozen=True)
class Layout:
    separator: str = "\t"
    unset: str = cells.UNSET
    empty: str = cells.EMPTY
    set_separator: str = ","
    path: str | None = None
    fields: tuple[str, ...] = ()
    heading: bytes = b""  # the row of names, which may come again
    quoted: bool = False
    labelled: bool = False  # labels follow the last field, after spaces

    @property
    def from_spreadsheet(self) -> bool:
        return self.separator in ",;"


@cython.final
@cython.cclass
class Lines:
    _block: Octets
    _kept: object
    _unset: Octets
    _empty: Octets
    _heading: Octets
    _separator: cython.uchar
    _fields: Int
    _quoted: cython.bint
    _padded: cython.bint
    _labelled: cython.bint
    _ends: Buffer  # of each cell in the current line, after a -1
    bad_lines = cython.declare(Int, visibility="readonly")

    def __init__(self, block: memoryview, layout: Layout) -> None:
        """Quoted cells are rewritten where they lie, so the block must be writable."""
        unset, empty = layout.unset.encode(), layout.empty.encode()
        self._kept = block, layout, unset, empty
        self._block, self._heading = whole(block), view_of(layout.heading)
        self._unset, self._empty = view_of(unset), view_of(empty)
        self._separator, self._fields = ord(layout.separator), len(layout.fields)
        self._quoted, self._padded, self._labelled = layout.quoted, layout.from_spreadsheet, layout.labelled
        if block.readonly:
            raise TypeError("the block is read-only")

    def __dealloc__(self) -> None:
        release(cython.address(self._ends))

    def cells(self, fields: list[int]) -> Spans:
        """Of these fields, by field and then by row. A line with too few cells or too many is counted and left out."""
        places: cython.int[::1] = np.array(fields, np.int32)
        rest = self._block
        room: Int = 1
        with cython.nogil:
            while rest.size:
                line = before(rest, ord("\n"))
                rest, room = after(rest, line.size + 1), room + (line.size >= self._fields)
        found = np.empty((len(fields), room, 2), np.int32)
        spans: cython.pointer[Span] = first_span(found.reshape(-1, 2))
        rest = self._block
        rows: Int = 0
        with cython.nogil:
            while rest.size:
                line = before(rest, ord("\n"))
                rest = after(rest, line.size + 1)
                while u8(line, line.size - 1) == ord("\r"):
                    line.size -= 1
                if self._is_row(line):
                    self._place_cells(line, cython.address(places[0]), places.shape[0], spans + rows, room)
                    rows += 1
        return found[:, :rows]

    @cython.cfunc
    @cython.nogil
    def _is_row(self, line: Octets) -> cython.bint:
        if u8(line, 0) == ord("#") or self._is_blank(line) or same(line, self._heading):
            return False
        pad_to(cython.address(self._ends), (line.size + 2) * cython.sizeof(cython.int))
        ends = cython.cast(cython.p_int, self._ends.data)
        ends[0] = -1
        separator: cython.uchar = self._separator
        count: Int = 1
        if self._quoted and before(line, ord('"')).size < line.size:
            count = _end_quoted_cells(line, separator, ends)
        else:
            for at in range(line.size):  # with no branch to mispredict
                ends[count] = at
                count += line.data[at] == separator
            ends[count] = line.size
        if count == self._fields or (count > self._fields and self._is_blank(after(line, ends[self._fields]))):
            return True
        self.bad_lines += 1
        return False

    @cython.cfunc
    @cython.nogil
    def _is_blank(self, text: Octets) -> cython.bint:
        at: Int = 0
        while at < text.size and (text.data[at] == self._separator or text.data[at] in b' \t"'):
            at += 1
        return at == text.size

    @cython.cfunc
    @cython.nogil
    def _place_cells(
        self, line: Octets, fields: cython.p_int, count: Int, row: cython.pointer[Span], room: Int
    ) -> cython.void:
        ends = cython.cast(cython.p_int, self._ends.data)
        block, unset, empty = self._block, self._unset, self._empty
        is_plain: cython.bint = not (self._padded or self._labelled or self._quoted)
        for column in range(count):
            field: Int = fields[column]
            cell = octets(line.data + ends[field] + 1, ends[field + 1] - ends[field] - 1)
            if not is_plain:
                cell = self._without_padding(cell, field)
            if not cell.size:
                row[column * room] = Span(0, UNSET)
            elif not is_plain and self._quoted and cell.data[0] == ord('"'):
                row[column * room] = zeek_span(block, _unquoted(cell), unset, empty)
            else:
                row[column * room] = zeek_span(block, cell, unset, empty)

    @cython.cfunc
    @cython.nogil
    def _without_padding(self, cell: Octets, field: Int) -> Octets:
        if self._labelled and field == self._fields - 1 and find_nocase(cell, "   ") >= 0:
            return first(cell, find_nocase(cell, "   "))
        return trimmed(cell) if self._padded else cell


@cython.cfunc
@cython.nogil
def _end_quoted_cells(line: Octets, separator: Int, ends: cython.p_int) -> Int:
    """Gives how many cells there are, or 0 if a quotation is left open."""
    at: Int = 0
    count: Int = 0
    while at <= line.size:
        while u8(line, at) == ord(" ") and separator != ord(" "):
            at += 1
        while u8(line, at) == ord('"'):  # a doubled mark ends one quotation and begins another
            at += before(after(line, at + 1), ord('"')).size + 2
            if at > line.size:
                return 0
        at += before(after(line, at), separator).size
        count += 1
        ends[count] = at
        at += 1
    return count


@cython.cfunc
@cython.nogil
def _unquoted(cell: Octets) -> Octets:
    inner = part(cell, 1, cell.size - 1 - (u8(cell, cell.size - 1) == ord('"')))
    at: Int = 0
    size: Int = 0
    while at < inner.size:
        letter = inner.data[at]
        cython.cast(cython.p_uchar, inner.data)[size] = letter
        size += 1
        at += 1 + (letter == ord('"') and u8(inner, at + 1) == ord('"'))
    return first(inner, size)


@cython.cfunc
@cython.nogil
def _is_bracketed(cell: Octets) -> cython.bint:
    """A list as a data frame or JSON writes it."""
    return u8(cell, 0) == ord("[") and u8(cell, cell.size - 1) == ord("]") and u8(cell, 1) in b"]'\"0123456789"


@cython.cfunc
@cython.nogil
def _bare(item: Octets) -> Octets:
    item = trimmed(item)
    item = after(item, u8(item, 0) in b"'\"")
    return first(item, item.size - (u8(item, item.size - 1) in b"'\""))


def items(block: memoryview, lists: Spans, earlier: Int, layout: Layout) -> tuple[bytes, Spans]:
    """Where each list ends, in 64 bits and after the `earlier` items, and the items."""
    text, count = whole(block), cython.declare(Int, len(lists))
    spans: cython.pointer[Span] = first_span(lists)
    kept = layout.unset.encode(), layout.empty.encode(), layout.set_separator.encode()
    unset, empty, separator = view_of(kept[0]), view_of(kept[1]), view_of(kept[2])
    is_export: cython.bint = bool(layout.heading)
    ends: Buffer = Buffer(cython.NULL, 0, 0)
    found: Buffer = Buffer(cython.NULL, 0, 0)
    with cython.nogil:
        for row in range(count):
            rest = cell_in_turn(text, spans, row, count)
            is_bracketed: cython.bint = is_export and _is_bracketed(rest)
            if is_bracketed:
                rest = part(rest, 1, rest.size - 2)
            more: cython.bint = rest.size > 0
            while more:
                item = before(rest, u8(separator, 0))
                add_span(cython.address(found), zeek_span(text, _bare(item) if is_bracketed else item, unset, empty))
                more, rest = item.size < rest.size, after(rest, item.size + separator.size)
            append_int(cython.address(ends), earlier + found.size // cython.sizeof(Span))
    return taken(cython.address(ends)), as_spans(taken(cython.address(found)))
