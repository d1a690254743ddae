"""How one column of `Rows` keeps its labels, texts and lists."""

import cython
from cython.cimports.forensic.capture.cells import ITEM_SEPARATOR, RECENT_LABELS, Cells, fill, is_filled, span_at
from cython.cimports.forensic.capture.keys import number_of, release_index, stirred
from cython.cimports.forensic.capture.memory import append_byte, append_int, extend, release
from cython.cimports.forensic.capture.pages import unmap
from cython.cimports.forensic.capture.spelling import spell_text
from cython.cimports.forensic.capture.wire import Int, Octets, word_at
from cython.cimports.libc.stdlib import free
from cython.cimports.libc.string import memcpy, memmove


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
    mark = cells.text.size
    if new_item:
        append_byte(cython.address(cells.text), ITEM_SEPARATOR)
    spell_text(cython.address(cells.text), raw)
    _join(cells, row, mark)


def continue_numbers(cells: cython.pointer[Cells], row: Int, value: Int) -> cython.void:
    mark = cells.text.size
    append_int(cython.address(cells.text), value)
    _join(cells, row, mark)


@cython.cfunc
@cython.nogil
@cython.inline
def _join(cells: cython.pointer[Cells], row: Int, mark: Int) -> cython.void:
    """Give the row what has been written since the mark."""
    text, span = cython.address(cells.text), span_at(cells, row)
    added: Int = text.size - mark
    if not is_filled(cells, row) or not span.size:  # reading a fresh page before writing it would fault twice
        span.start, span.size, span.spare = mark, 0, 0
    elif span.start + span.size != mark and added <= span.spare:
        memcpy(text.data + span.start + span.size, text.data + mark, added)
        span.spare -= added
        text.size = mark
    elif span.start + span.size != mark:
        # Another row has been written since, so this one moves, with room to spare: two may go on taking turns.
        span.spare = span.size + added
        extend(text, span.size + span.spare)
        memmove(text.data + mark + span.size, text.data + mark, added)
        memcpy(text.data + mark, text.data + span.start, span.size)
        span.start = mark
    span.size += added
    fill(cells, row)


def release_cells(cells: cython.pointer[Cells]) -> cython.void:
    unmap(cython.address(cells.values))
    unmap(cython.address(cells.filled))
    release(cython.address(cells.text))
    release(cython.address(cells.deferred))
    release_index(cython.address(cells.distinct))
    free(cells.recent)
    cells.recent = cython.NULL
