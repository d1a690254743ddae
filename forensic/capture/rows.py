"""A table under construction, laid out as Arrow lays out columns. Cells start null and may be filled in any order."""

from collections.abc import Callable, Mapping

import cython
from cython.cimports.forensic.capture.keys import key_at, number_of, release_index, stirred
from cython.cimports.forensic.capture.memory import (
    Buffer,
    allocate,
    append_byte,
    append_int,
    contents,
    extend,
    grow,
    int_at,
    int_count,
    pad_to,
    release,
)
from cython.cimports.forensic.capture.rows import (
    ITEM_SEPARATOR,
    LABELS,
    LISTS,
    NAME_SLOTS,
    NUMBERS,
    RECENT_LABELS,
    TEXTS,
    Cells,
    RecentLabel,
    Span,
)
from cython.cimports.forensic.capture.spelling import spell_address, spell_text
from cython.cimports.forensic.capture.wire import (
    Int,
    Octets,
    as_bytes,
    before,
    le64,
    nothing,
    octets,
    part,
    view_of,
    word_at,
)
from cython.cimports.libc.stdlib import free
from cython.cimports.libc.string import memcpy, memset, strcmp

from forensic.tables.columns import Column, Kind, Table
from forensic.tables.schemas.common import FROM_CONNECTION

Speller = Callable[[bytes], str]
Region = tuple[int, int]  # address and size

FLOW = Column("flow", Kind.SMALL, "The connection's row")
TEXT_BLOCK = 1 << 30  # Arrow's string views reach into blocks of under 2 GiB

_LAYOUTS = {
    Kind.TIME: (NUMBERS, 8),
    Kind.COUNT: (NUMBERS, 8),
    Kind.REAL: (NUMBERS, 8),
    Kind.SMALL: (NUMBERS, 4),
    Kind.FLAG: (NUMBERS, 1),
    Kind.LABEL: (LABELS, 4),
    Kind.ADDRESS: (LABELS, 4),
    Kind.TEXT: (TEXTS, 16),
    Kind.TEXTS: (LISTS, 16),
    Kind.COUNTS: (LISTS, 16),
    Kind.REALS: (LISTS, 16),
}
_ROWS_A_STEP = cython.declare(Int, 256)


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
            cells = self._cells + index
            release(cython.address(cells.values))
            release(cython.address(cells.filled))
            release(cython.address(cells.text))
            release(cython.address(cells.deferred))
            release(cython.address(cells.offsets))
            release_index(cython.address(cells.distinct))
            free(cells.recent)
        free(self._cells)

    def add(self) -> Int:
        if self.count == self._room:
            self._room += _ROWS_A_STEP
            for index in range(self._column_count):
                cells = self._cells + index
                pad_to(cython.address(cells.values), self._room * cells.width)
                pad_to(cython.address(cells.filled), self._room // 8)
        self.count += 1
        return self.count - 1

    def add_message(self, flow: Int, time: Int, frame: Int) -> Int:
        row = self.add()
        self.number(row, "flow", flow)
        self.number(row, "ts", time)
        self.number(row, "frame", frame)
        return row

    def number(self, row: Int, name: cython.p_const_char, value: Int) -> cython.void:
        """A time, count or flag."""
        cells = self._cell(row, name)
        if cells and cells.storage == NUMBERS:
            _store(cells, row, value)

    def real(self, row: Int, name: cython.p_const_char, value: cython.double) -> cython.void:
        cells = self._cell(row, name)
        if cells and cells.width == 8:
            cython.cast(cython.p_double, cells.values.data)[row] = value
            _fill(cells, row)

    def text(self, row: Int, name: cython.p_const_char, raw: Octets) -> cython.void:
        """Text, a label, or an address as its bytes. On a list, `nothing()` makes it empty rather than null."""
        cells = self._cell(row, name)
        if not cells or cells.storage == NUMBERS:
            return
        if cells.storage == LABELS:
            _store(cells, row, _label_number(cells, raw))
        else:
            _span(cells, row).size = 0
            _continue_text(cells, row, False, raw)

    def more_text(self, row: Int, name: cython.p_const_char, raw: Octets) -> cython.void:
        """Add to the end of a text, or of a list's last item."""
        cells = self._cell(row, name)
        if cells and cells.storage in (TEXTS, LISTS):
            _continue_text(cells, row, False, raw)

    def item(self, row: Int, name: cython.p_const_char, raw: Octets) -> cython.void:
        """Add to a list. Numbers are given as text."""
        cells = self._cell(row, name)
        if cells and cells.storage == LISTS:
            _continue_text(cells, row, _is_filled(cells, row), raw)

    def code(self, row: Int, name: cython.p_const_char, value: Int) -> cython.void:
        """A label given as a number, which the column's speller names."""
        little_endian = le64(octets(cython.address(value), 8), 0)
        self.text(row, name, octets(cython.address(little_endian), 8))

    def defer(self, row: Int, name: cython.p_const_char, raw: Octets) -> cython.void:
        """A text or list item that the column's speller will make of `raw`."""
        cells = self._cell(row, name)
        if cells and cells.storage in (TEXTS, LISTS):
            append_int(cython.address(cells.deferred), row)
            append_int(cython.address(cells.deferred), number_of(cython.address(cells.distinct), raw))

    def intern(self, name: cython.p_const_char, raw: Octets) -> Int:
        """Keep a value among the column's `raw_values`, and give its number there."""
        cells = self._find(name)
        return number_of(cython.address(cells.distinct), raw) if cells else -1

    def has(self, row: Int, name: cython.p_const_char) -> cython.bint:
        cells = self._cell(row, name)
        return cells != cython.NULL and _is_filled(cells, row)

    def number_at(self, row: Int, name: cython.p_const_char) -> Int:
        cells = self._cell(row, name)
        return _load(cells, row) if cells and cells.storage == NUMBERS else 0

    def text_at(self, row: Int, name: cython.p_const_char) -> Octets:
        """Good until the column is next written, so copy it before writing it to the same column."""
        cells = self._cell(row, name)
        if not cells or cells.storage == NUMBERS or not _is_filled(cells, row):
            return nothing()
        if cells.storage == LABELS:
            return key_at(cython.address(cells.distinct), _load(cells, row))
        return part(contents(cython.address(cells.text)), _span(cells, row).start, _span(cells, row).size)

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

    def _named(self, name: str) -> cython.pointer[Cells]:
        if self._unknown_name:
            raise KeyError(f"{self.table.name} has no column {self._unknown_name.decode()}")
        return self._cells + cython.cast(Int, self._names.index(name.encode()))

    def put(self, row: Int, values: dict) -> None:  # type: ignore[type-arg]
        """Fill cells from Python: numbers, text as str or bytes, addresses as bytes, lists, or None to leave be."""
        for name, value in values.items():
            if value is None:
                continue
            # The stored name has a lasting address, which the caller's has not.
            stored = self._named(name).name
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
        distinct = cython.address(self._named(name).distinct)
        return [as_bytes(key_at(distinct, number)) for number in range(distinct.count)]

    def labels(self, name: str) -> tuple[bytes, bytes]:
        """The text of a label column's distinct values, as Arrow's 64-bit offsets and data."""
        distinct = cython.address(self._named(name).distinct)
        spelled = self._spelled(name) if name in self.spellers else None
        is_address: cython.bint = self.table.by_name[name].kind is Kind.ADDRESS
        offsets: Buffer = Buffer(cython.NULL, 0, 0)
        text: Buffer = Buffer(cython.NULL, 0, 0)
        append_int(cython.address(offsets), 0)
        for number in range(distinct.count):
            if is_address:
                spell_address(cython.address(text), key_at(distinct, number))
            else:
                spell_text(cython.address(text), view_of(spelled[number]) if spelled else key_at(distinct, number))
            append_int(cython.address(offsets), text.size)
        labels = as_bytes(contents(cython.address(offsets))), as_bytes(contents(cython.address(text)))
        release(cython.address(offsets))
        release(cython.address(text))
        return labels

    def seal(self, name: str) -> list[Region]:
        """Finish a column, once. Gives its Arrow buffers, which live as long as this object does."""
        cells = self._named(name)
        if cells.deferred.size:
            spelled = self._spelled(name)
            for at in range(0, int_count(cython.address(cells.deferred)), 2):
                row = int_at(cython.address(cells.deferred), at)
                text = view_of(spelled[int_at(cython.address(cells.deferred), at + 1)])
                _continue_text(cells, row, cells.storage == LISTS and _is_filled(cells, row), text)
        regions = [_region(cython.address(cells.filled), 0)]
        if cells.storage == LISTS:
            _split_items(cells, self.count)
            regions.append(_region(cython.address(cells.offsets), 0))
        regions.append(_region(cython.address(cells.values), 0))
        if cells.storage in (TEXTS, LISTS):
            _spans_to_views(cells, TEXT_BLOCK)
            regions += [_region(cython.address(cells.text), at) for at in range(0, cells.text.size, TEXT_BLOCK)]
        return regions

    def _spelled(self, name: str) -> list[bytes]:
        return [_encoded(text) for text in map(self.spellers[name], self.raw_values(name))]


def _encoded(value: object) -> bytes:
    return value if isinstance(value, bytes) else str(value).encode(errors="backslashreplace")


@cython.cfunc
def _region(buffer: cython.pointer[Buffer], start: Int) -> object:
    return cython.cast(cython.size_t, buffer.data + start), min(buffer.size - start, 2 * TEXT_BLOCK - 1)


@cython.cfunc
@cython.nogil
@cython.inline
def _fill(cells: cython.pointer[Cells], row: Int) -> cython.void:
    cells.filled.data[row >> 3] |= 1 << (row & 7)


@cython.cfunc
@cython.nogil
@cython.inline
def _is_filled(cells: cython.pointer[Cells], row: Int) -> cython.bint:
    return cells.filled.data[row >> 3] >> (row & 7) & 1


@cython.cfunc
@cython.nogil
@cython.inline
def _store(cells: cython.pointer[Cells], row: Int, value: Int) -> cython.void:
    if cells.width == 8:
        cython.cast(cython.pointer[Int], cells.values.data)[row] = value
    elif cells.width == 4:
        cython.cast(cython.p_int, cells.values.data)[row] = value
    else:
        cells.values.data[row] = value != 0
    _fill(cells, row)


@cython.cfunc
@cython.nogil
@cython.inline
def _label_number(cells: cython.pointer[Cells], raw: Octets) -> Int:
    if raw.size > 8:
        return number_of(cython.address(cells.distinct), raw)
    word: Int = word_at(raw, 0)
    recent = cells.recent + (stirred(word) >> 32) % RECENT_LABELS
    if recent.word != word or recent.size_plus_one != raw.size + 1:
        recent.word, recent.size_plus_one = word, raw.size + 1
        recent.number = number_of(cython.address(cells.distinct), raw)
    return recent.number


@cython.cfunc
@cython.nogil
def _load(cells: cython.pointer[Cells], row: Int) -> Int:
    if cells.width == 8:
        return cython.cast(cython.pointer[Int], cells.values.data)[row]
    return cython.cast(cython.p_int, cells.values.data)[row] if cells.width == 4 else cells.values.data[row]


@cython.cfunc
@cython.nogil
@cython.inline
def _span(cells: cython.pointer[Cells], row: Int) -> cython.pointer[Span]:
    return cython.cast(cython.pointer[Span], cells.values.data) + row


@cython.cfunc
@cython.nogil
def _continue_text(cells: cython.pointer[Cells], row: Int, new_item: cython.bint, raw: Octets) -> cython.void:
    text, span = cython.address(cells.text), _span(cells, row)
    if span.start + span.size != text.size:
        # Another row has been written since, so this one moves to the end.
        moved = extend(text, span.size)
        if span.size:
            memcpy(moved, text.data + span.start, span.size)
        span.start = text.size - span.size
    if new_item:
        append_byte(text, ITEM_SEPARATOR)
    spell_text(text, raw)
    span.size = text.size - span.start
    _fill(cells, row)


@cython.cfunc
@cython.nogil
def _split_items(cells: cython.pointer[Cells], count: Int) -> cython.void:
    """From a span for each row to a span for each item, with the offsets at which each row's items start."""
    items = cython.declare(Buffer)
    memset(cython.address(items), 0, cython.sizeof(Buffer))
    grow(cython.address(items), 1)
    append_int(cython.address(cells.offsets), 0)
    for row in range(count):
        start, end = _span(cells, row).start, _span(cells, row).start + _span(cells, row).size
        while start <= end and _span(cells, row).size:
            size = before(part(contents(cython.address(cells.text)), start, end - start), ITEM_SEPARATOR).size
            append_int(cython.address(items), start)
            append_int(cython.address(items), size)
            start += size + 1
        append_int(cython.address(cells.offsets), items.size // cython.sizeof(Span))
    release(cython.address(cells.values))
    cells.values = items


@cython.cfunc
@cython.nogil
def _spans_to_views(cells: cython.pointer[Cells], block: Int) -> cython.void:
    """https://arrow.apache.org/docs/format/Columnar.html#variable-size-binary-view-layout"""
    for row in range(cells.values.size // cython.cast(Int, cython.sizeof(Span))):
        start, size = _span(cells, row).start, _span(cells, row).size
        view = cython.cast(cython.p_int, _span(cells, row))
        memset(view, 0, 16)
        view[0] = size
        if size > 12:
            memcpy(view + 1, cells.text.data + start, 4)
            view[2], view[3] = start // block, start % block
        elif size:
            memcpy(view + 1, cells.text.data + start, size)
