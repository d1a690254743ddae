"""How one column of `Rows` keeps its labels, texts and lists."""

import cython
from cython.cimports.forensic.capture.cells import ITEM_SEPARATOR, RECENT_LABELS, Cells, Span, fill, span_at
from cython.cimports.forensic.capture.keys import number_of, release_index, stirred
from cython.cimports.forensic.capture.memory import append_byte, append_int, extend, release
from cython.cimports.forensic.capture.pages import unmap
from cython.cimports.forensic.capture.spelling import spell_text
from cython.cimports.forensic.capture.wire import Int, Octets, word_at
from cython.cimports.libc.stdlib import free
from cython.cimports.libc.string import memcpy


def label_number(cells: cython.pointer[Cells], raw: Octets) -> Int:
    if raw.size > 8:
        return number_of(cython.address(cells.distinct), raw)
    word: Int = word_at(raw, 0)
    recent = cells.recent + (stirred(word) >> 32) % RECENT_LABELS
    if recent.word != word or recent.size_plus_one != raw.size + 1:
        recent.word, recent.size_plus_one = word, raw.size + 1
        recent.number = number_of(cython.address(cells.distinct), raw)
    return recent.number


def continue_text(cells: cython.pointer[Cells], row: Int, new_item: cython.bint, raw: Octets) -> cython.void:
    span = _reopen(cells, row)
    if new_item:
        append_byte(cython.address(cells.text), ITEM_SEPARATOR)
    spell_text(cython.address(cells.text), raw)
    span.size = cells.text.size - span.start


def continue_numbers(cells: cython.pointer[Cells], row: Int, value: Int) -> cython.void:
    span = _reopen(cells, row)
    append_int(cython.address(cells.text), value)
    span.size = cells.text.size - span.start


@cython.cfunc
@cython.nogil
@cython.inline
def _reopen(cells: cython.pointer[Cells], row: Int) -> cython.pointer[Span]:
    text, span = cython.address(cells.text), span_at(cells, row)
    if span.start + span.size != text.size:
        # Another row has been written since, so this one moves to the end.
        moved = extend(text, span.size)
        if span.size:
            memcpy(moved, text.data + span.start, span.size)
        span.start = text.size - span.size
    fill(cells, row)
    return span


def release_cells(cells: cython.pointer[Cells]) -> cython.void:
    unmap(cython.address(cells.values))
    unmap(cython.address(cells.filled))
    release(cython.address(cells.text))
    release(cython.address(cells.deferred))
    release_index(cython.address(cells.distinct))
    free(cells.recent)
    cells.recent = cython.NULL
