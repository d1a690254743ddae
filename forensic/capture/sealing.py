"""Turn a finished column of `Rows` into Arrow's buffers, which take over its memory."""

import cython
from cython.cimports.forensic.capture.cells import (
    ITEM_SEPARATOR,
    LABELS,
    NUMBER_LISTS,
    NUMBERS,
    TEXT_LISTS,
    TEXTS,
    Cells,
    Span,
    continue_text,
    is_filled,
    release_cells,
    span_at,
)
from cython.cimports.forensic.capture.keys import key_at
from cython.cimports.forensic.capture.memory import Buffer, append, append_int, contents, int_at, int_count, release
from cython.cimports.forensic.capture.pages import Pages, reserve, unmap
from cython.cimports.forensic.capture.rows import Rows
from cython.cimports.forensic.capture.spelling import spell_address, spell_text
from cython.cimports.forensic.capture.wire import Int, Octets, before, octets, part, view_of
from cython.cimports.libc.string import memcpy, memset

from forensic.tables.columns import Kind

_TEXT_BLOCK = cython.declare(Int, 1 << 30)  # Arrow's string views reach into blocks of under 2 GiB
_LONGEST_INLINE = cython.declare(Int, 12)

Region = tuple[int, int, object]  # address, size and owner


@cython.final
@cython.cclass
class _Owner:
    pages: Pages
    buffer: Buffer

    def __dealloc__(self) -> None:
        unmap(cython.address(self.pages))
        release(cython.address(self.buffer))


def label_count(rows: Rows, name: str) -> int:
    return rows.cells_of(name).distinct.count


def labels(rows: Rows, name: str, start: Int, end: Int) -> list[Region]:
    """The text of some of a label column's distinct values, as Arrow's 64-bit offsets and data."""
    distinct = cython.address(rows.cells_of(name).distinct)
    is_address: cython.bint = rows.table.by_name[name].kind is Kind.ADDRESS
    spelled = rows.spelled(name, start, end) if name in rows.spellers else None
    offsets: Buffer = Buffer(cython.NULL, 0, 0)
    text: Buffer = Buffer(cython.NULL, 0, 0)
    append_int(cython.address(offsets), 0)
    for number in range(start, end):
        if is_address:
            spell_address(cython.address(text), key_at(distinct, number))
        else:
            spell_text(cython.address(text), view_of(spelled[number - start]) if spelled else key_at(distinct, number))
        append_int(cython.address(offsets), text.size)
    return [_given_buffer(cython.address(offsets)), _given_buffer(cython.address(text))]


def seal(rows: Rows, name: str) -> list[Region]:
    """Validity, offsets for a list, values, and any blocks of text. The column is then gone from the rows."""
    cells = rows.cells_of(name)
    if cells.deferred.size:
        _spell_deferred(cells, rows.spelled(name, 0, cells.distinct.count))
    if cells.storage in (NUMBERS, LABELS):
        regions = [_given_pages(cython.address(cells.values), rows.count * cells.width)]
    elif cells.storage == TEXTS:
        regions = _seal_texts(cells, rows.count)
    else:
        regions = _seal_lists(cells, rows.count)
    regions.insert(0, _given_pages(cython.address(cells.filled), (rows.count + 7) // 8))
    release_cells(cells)
    return regions


@cython.cfunc
def _spell_deferred(cells: cython.pointer[Cells], spelled: list) -> None:  # type: ignore[type-arg]
    deferred = cython.address(cells.deferred)
    for at in range(0, int_count(deferred), 2):
        row = int_at(deferred, at)
        is_further: cython.bint = cells.storage == TEXT_LISTS and is_filled(cells, row)
        continue_text(cells, row, is_further, view_of(spelled[int_at(deferred, at + 1)]))


@cython.cfunc
def _seal_texts(cells: cython.pointer[Cells], count: Int) -> list:  # type: ignore[type-arg]
    longest: Int = 0
    with cython.nogil:
        for row in range(count):
            if is_filled(cells, row):
                longest = max(longest, _to_view(span_at(cells, row), cells.text.data))
    return [_given_pages(cython.address(cells.values), count * cells.width), *_blocks(cells, longest)]


@cython.cfunc
def _seal_lists(cells: cython.pointer[Cells], count: Int) -> list:  # type: ignore[type-arg]
    offsets: Pages = Pages(cython.NULL, 0)
    items: Buffer = Buffer(cython.NULL, 0, 0)
    item_size: Int = cython.sizeof(Int) if cells.storage == NUMBER_LISTS else cython.sizeof(Span)
    longest: Int = 0
    with cython.nogil:
        reserve(cython.address(offsets), (count + 1) * cython.sizeof(Int))
        for row in range(count):
            if is_filled(cells, row):
                own = part(contents(cython.address(cells.text)), span_at(cells, row).start, span_at(cells, row).size)
                if cells.storage == NUMBER_LISTS:
                    append(cython.address(items), own)
                elif own.size:
                    longest = max(longest, _append_views(cython.address(items), own, cells.text.data))
            if items.size:
                cython.cast(cython.pointer[Int], offsets.data)[row + 1] = items.size // item_size
    regions = [_given_pages(cython.address(offsets), offsets.size), _given_buffer(cython.address(items))]
    return regions + _blocks(cells, longest)


@cython.cfunc
@cython.nogil
def _append_views(views: cython.pointer[Buffer], joined: Octets, text: cython.p_uchar) -> Int:
    """Gives the size of the longest item."""
    span = cython.declare(Span)
    longest: Int = 0
    at: Int = 0
    while at <= joined.size:
        span.start = joined.data - text + at
        span.size = before(part(joined, at, joined.size - at), ITEM_SEPARATOR).size
        at += span.size + 1
        longest = max(longest, _to_view(cython.address(span), text))
        append(views, octets(cython.address(span), cython.sizeof(Span)))
    return longest


@cython.cfunc
@cython.nogil
@cython.inline
def _to_view(span: cython.pointer[Span], text: cython.p_uchar) -> Int:
    """Gives its size. https://arrow.apache.org/docs/format/Columnar.html#variable-size-binary-view-layout"""
    start, size = span.start, span.size
    view = cython.cast(cython.p_int, span)
    memset(view, 0, 16)
    view[0] = size
    if size > _LONGEST_INLINE:
        memcpy(view + 1, text + start, 4)
        view[2], view[3] = start // _TEXT_BLOCK, start % _TEXT_BLOCK
    elif size:
        memcpy(view + 1, text + start, size)
    return size


@cython.cfunc
def _blocks(cells: cython.pointer[Cells], longest: Int) -> list:  # type: ignore[type-arg]
    if longest <= _LONGEST_INLINE:
        return []
    address, size, owner = _given_buffer(cython.address(cells.text))
    return [(address + at, min(size - at, 2 * _TEXT_BLOCK - 1), owner) for at in range(0, size, _TEXT_BLOCK)]


@cython.cfunc
def _given_pages(pages: cython.pointer[Pages], size: Int) -> tuple:  # type: ignore[type-arg]
    owner: _Owner = _Owner()
    owner.pages, pages[0] = pages[0], Pages(cython.NULL, 0)
    return cython.cast(cython.size_t, owner.pages.data), size, owner


@cython.cfunc
def _given_buffer(buffer: cython.pointer[Buffer]) -> tuple:  # type: ignore[type-arg]
    owner: _Owner = _Owner()
    owner.buffer, buffer[0] = buffer[0], Buffer(cython.NULL, 0, 0)
    return cython.cast(cython.size_t, owner.buffer.data), owner.buffer.size, owner
