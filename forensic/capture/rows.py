"""A table under construction, laid out as Arrow lays out columns. Cells start null and may be filled in any order."""

from collections.abc import Callable, Mapping

import cython
from cython.cimports.forensic.capture.cells import (
    LABELS,
    NUMBER_LISTS,
    NUMBERS,
    RECENT_LABELS,
    TEXT_LISTS,
    TEXTS,
    Cells,
    RecentLabel,
    continue_numbers,
    continue_text,
    is_filled,
    label_number,
    load,
    release_cells,
    span_at,
    store,
)
from cython.cimports.forensic.capture.keys import key_at, number_of
from cython.cimports.forensic.capture.memory import allocate, append_int, contents
from cython.cimports.forensic.capture.pages import reserve
from cython.cimports.forensic.capture.rows import NAME_SLOTS
from cython.cimports.forensic.capture.wire import Int, Octets, as_bytes, le64, nothing, octets, part, view_of
from cython.cimports.libc.stdlib import free
from cython.cimports.libc.string import strcmp

from forensic.tables.columns import Column, Kind, Table
from forensic.tables.schemas.common import FROM_CONNECTION

Speller = Callable[[bytes], str]

FLOW = Column("flow", Kind.SMALL, "The connection's row")

_LAYOUTS = {
    Kind.TIME: (NUMBERS, 8),
    Kind.COUNT: (NUMBERS, 8),
    Kind.REAL: (NUMBERS, 8),
    Kind.SMALL: (NUMBERS, 4),
    Kind.FLAG: (NUMBERS, 1),
    Kind.LABEL: (LABELS, 4),
    Kind.ADDRESS: (LABELS, 4),
    Kind.TEXT: (TEXTS, 16),
    Kind.TEXTS: (TEXT_LISTS, 16),
    Kind.COUNTS: (NUMBER_LISTS, 16),
    Kind.REALS: (NUMBER_LISTS, 16),
}
_FIRST_ROOM = cython.declare(Int, 1 << 15)  # rows


def stored_columns(table: Table) -> list[Column]:
    """A message keeps only its connection's row; the connection's columns are copied in at the end."""
    if table.name == "conn" or "uid" not in table.by_name:
        return list(table.columns)
    return [FLOW, *(column for column in table.columns if column.name not in FROM_CONNECTION)]


def by_code(spell: Callable[[int], str]) -> Speller:
    """A speller for a column that is filled with `Rows.code`."""
    return lambda raw: spell(int.from_bytes(raw, "little"))


def by_name(names: Mapping[int, str], otherwise: str = "unknown-{}") -> Speller:
    return by_code(lambda code: names.get(code) or otherwise.format(code))


@cython.cclass
class Rows:
    """Column names must be string literals: they are looked up by their address. A row of -1 is ignored."""

    def __init__(self, table: Table, **spellers: Speller) -> None:
        """A speller turns a column's raw labels or deferred values into text, once for each distinct value."""
        columns = stored_columns(table)
        self.table = table
        self.spellers = spellers
        self._names = [column.name.encode() for column in columns]
        self._cells = cython.cast(cython.pointer[Cells], allocate(len(columns) * cython.sizeof(Cells)))
        self._column_count = len(columns)
        for index, column in enumerate(columns):
            self._cells[index].name = self._names[index]
            self._cells[index].storage, self._cells[index].width = _LAYOUTS[column.kind]
            if self._cells[index].storage == LABELS:
                recent = allocate(RECENT_LABELS * cython.sizeof(RecentLabel))
                self._cells[index].recent = cython.cast(cython.pointer[RecentLabel], recent)

    def __dealloc__(self) -> None:
        for index in range(self._column_count):
            release_cells(self._cells + index)
        free(self._cells)

    def add(self) -> Int:
        if self.count == self._room:
            self._room = max(2 * self._room, _FIRST_ROOM)
            for index in range(self._column_count):
                cells = self._cells + index
                reserve(cython.address(cells.values), self._room * cells.width)
                reserve(cython.address(cells.filled), self._room // 8)
        self.count += 1
        return self.count - 1

    def add_message(self, flow: Int, time: Int, frame: Int) -> Int:
        row = self.add()
        self.number(row, "flow", flow)
        self.number(row, "ts", time)
        self.number(row, "frame", frame)
        return row

    def number(self, row: Int, name: cython.p_const_char, value: Int) -> cython.void:
        """A time, count or flag; or one more for a list of numbers."""
        cells = self._cell(row, name)
        if cells and cells.storage == NUMBERS:
            store(cells, row, value)
        elif cells and cells.storage == NUMBER_LISTS:
            continue_numbers(cells, row, value)

    def real(self, row: Int, name: cython.p_const_char, value: cython.double) -> cython.void:
        self.number(row, name, _bits_of(value))

    def text(self, row: Int, name: cython.p_const_char, raw: Octets) -> cython.void:
        """Text, a label, or an address as its bytes. On a list, `nothing()` makes it empty rather than null."""
        cells = self._cell(row, name)
        if not cells or cells.storage in (NUMBERS, NUMBER_LISTS):
            return
        if cells.storage == LABELS:
            store(cells, row, label_number(cells, raw))
        else:
            span_at(cells, row).size = 0
            continue_text(cells, row, False, raw)

    def more_text(self, row: Int, name: cython.p_const_char, raw: Octets) -> cython.void:
        """Add to the end of a text, or of a list's last item."""
        cells = self._cell(row, name)
        if cells and cells.storage in (TEXTS, TEXT_LISTS):
            continue_text(cells, row, False, raw)

    def item(self, row: Int, name: cython.p_const_char, raw: Octets) -> cython.void:
        """Add to a list of text."""
        cells = self._cell(row, name)
        if cells and cells.storage == TEXT_LISTS:
            continue_text(cells, row, is_filled(cells, row), raw)

    def code(self, row: Int, name: cython.p_const_char, value: Int) -> cython.void:
        """A label given as a number, which the column's speller names."""
        little_endian = le64(octets(cython.address(value), 8), 0)
        self.text(row, name, octets(cython.address(little_endian), 8))

    def defer(self, row: Int, name: cython.p_const_char, raw: Octets) -> cython.void:
        """A text or list item that the column's speller will make of `raw`."""
        cells = self._cell(row, name)
        if cells and cells.storage in (TEXTS, TEXT_LISTS):
            append_int(cython.address(cells.deferred), row)
            append_int(cython.address(cells.deferred), number_of(cython.address(cells.distinct), raw))

    def intern(self, name: cython.p_const_char, raw: Octets) -> Int:
        """Keep a value among the column's `raw_values`, and give its number there."""
        cells = self._find(name)
        return number_of(cython.address(cells.distinct), raw) if cells else -1

    def has(self, row: Int, name: cython.p_const_char) -> cython.bint:
        cells = self._cell(row, name)
        return cells != cython.NULL and is_filled(cells, row)

    def number_at(self, row: Int, name: cython.p_const_char) -> Int:
        cells = self._cell(row, name)
        return load(cells, row) if cells and cells.storage == NUMBERS else 0

    def text_at(self, row: Int, name: cython.p_const_char) -> Octets:
        """Good until the column is next written, so copy it before writing it to the same column."""
        cells = self._cell(row, name)
        if not cells or cells.storage == NUMBERS or not is_filled(cells, row):
            return nothing()
        if cells.storage == LABELS:
            return key_at(cython.address(cells.distinct), load(cells, row))
        return part(contents(cython.address(cells.text)), span_at(cells, row).start, span_at(cells, row).size)

    def _cell(self, row: Int, name: cython.p_const_char) -> cython.pointer[Cells]:
        if not 0 <= row < self.count:
            return cython.NULL
        slot = cython.address(self._slots[cython.cast(cython.size_t, name) % NAME_SLOTS])
        if slot.name != name:
            slot.name, slot.cells = name, self._find(name)
        return slot.cells

    def _find(self, name: cython.p_const_char) -> cython.pointer[Cells]:
        for index in range(self._column_count):
            if name[0] == self._cells[index].name[0] and not strcmp(name, self._cells[index].name):
                return self._cells + index
        self._unknown_name = name
        return cython.NULL

    def cells_of(self, name: str) -> cython.pointer[Cells]:
        if self._unknown_name:
            raise KeyError(f"{self.table.name} has no column {self._unknown_name.decode()}")
        return self._cells + cython.cast(Int, self._names.index(name.encode()))

    def put(self, row: Int, values: dict) -> None:  # type: ignore[type-arg]
        """From Python: numbers, text as str or bytes, addresses as bytes, lists of text, or None to leave a cell be."""
        for name, value in values.items():
            if value is None:
                continue
            # The stored name has a lasting address, which the caller's has not.
            stored = self.cells_of(name).name
            if isinstance(value, list):
                if not value:
                    self.text(row, stored, nothing())
                for each in value:
                    raw = _encoded(each)
                    self.item(row, stored, view_of(raw))
            elif isinstance(value, (str, bytes)):
                raw = _encoded(value)
                self.text(row, stored, view_of(raw))
            elif self.table.by_name.get(name, FLOW).kind is Kind.REAL:
                self.real(row, stored, value)
            else:
                self.number(row, stored, value)

    def append(self, values: dict) -> int:  # type: ignore[type-arg]
        row = self.add()
        self.put(row, values)
        return row

    def raw_values(self, name: str) -> list[bytes]:
        """A column's distinct labels or deferred values, by number."""
        distinct = cython.address(self.cells_of(name).distinct)
        return [as_bytes(key_at(distinct, number)) for number in range(distinct.count)]

    def spelled(self, name: str, start: Int, end: Int) -> list[bytes]:
        """What the column's speller makes of some of those."""
        distinct, spell = cython.address(self.cells_of(name).distinct), self.spellers[name]
        return [_encoded(spell(as_bytes(key_at(distinct, number)))) for number in range(start, end)]


def _encoded(value: object) -> bytes:
    return value if isinstance(value, bytes) else str(value).encode(errors="backslashreplace")


@cython.cfunc
@cython.nogil
@cython.inline
def _bits_of(value: cython.double) -> Int:
    return cython.cast(cython.pointer[Int], cython.address(value))[0]
