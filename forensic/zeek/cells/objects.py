"""Find the cells in lines of JSON objects: https://www.rfc-editor.org/rfc/rfc8259"""

import cython
import numpy as np
from cython.cimports.forensic.capture.keys import KeyIndex, key_at, number_of, release_index
from cython.cimports.forensic.capture.memory import Buffer, append_int, contents, extend, int_at, int_count, release
from cython.cimports.forensic.capture.wire import (
    Int,
    Octets,
    after,
    as_bytes,
    before,
    find_nocase,
    le64,
    part,
    starts_with,
    trimmed,
    u8,
)
from cython.cimports.forensic.zeek.cells.spans import (
    UNSET,
    Span,
    add_span,
    cell_in_turn,
    first_span,
    matches,
    span_of,
    taken,
    whole,
)
from cython.cimports.libc.stdint import uint64_t

from forensic.zeek.cells import Spans, as_spans

# A key's text runs from the end of the value before it to the start of its own: `,"uid":`.
Key = cython.struct(text=Octets, follower=Int, is_tag=cython.bint)


@cython.final
@cython.cclass
class Objects:
    """Lines have the same shape if they have the same keys in the same order, and name the same log."""

    _block: Octets
    _kept: object
    _key_numbers: KeyIndex
    _keys: Buffer  # a Key for each number
    _opener: Int  # the key that the last line began with
    _shape: Buffer  # the current line's key numbers
    _shapes: KeyIndex
    _lines: Buffer  # each one's shape
    _values: Buffer  # a Span for each key of each line
    bad_lines = cython.declare(Int, visibility="readonly")

    def __init__(self, block: memoryview) -> None:
        self._kept, self._block, self._opener = block, whole(block), -1
        rest = self._block
        with cython.nogil:
            while rest.size:
                line = before(rest, ord("\n"))
                rest, line = after(rest, line.size + 1), trimmed(line)
                values_before: Int = self._values.size
                if self._read(line):
                    shape = number_of(cython.address(self._shapes), contents(cython.address(self._shape)))
                    append_int(cython.address(self._lines), shape)
                else:
                    self._values.size = values_before
                    self.bad_lines += line.size > 0

    def __dealloc__(self) -> None:
        release_index(cython.address(self._key_numbers))
        release_index(cython.address(self._shapes))
        release(cython.address(self._keys))
        release(cython.address(self._shape))
        release(cython.address(self._lines))
        release(cython.address(self._values))

    def keys(self) -> list[bytes]:
        """The text of each, by number. That of a key that names the log takes in its value."""
        return [as_bytes(self._key(number).text) for number in range(self._key_numbers.count)]

    def shapes(self) -> list[tuple[bytes, ...]]:
        """The keys of each."""
        keys = self.keys()
        packed = [as_bytes(key_at(cython.address(self._shapes), number)) for number in range(self._shapes.count)]
        return [tuple([keys[key] for key in memoryview(shape).cast("i")]) for shape in packed]

    def cells(self, shapes: list[int], columns: list[int], width: int) -> Spans:
        """Of the lines with these shapes, by column and then by row. Each key has a column, or -1."""
        chosen = np.zeros(self._shapes.count, np.uint8)
        chosen[shapes] = True
        is_chosen: cython.uchar[::1] = chosen
        column_of: cython.int[::1] = np.array(columns, np.int32)
        lines = cython.address(self._lines)
        room: Int = 0
        for line in range(int_count(lines)):
            room += is_chosen[int_at(lines, line)]
        found = np.full((width, room, 2), UNSET, np.int32)
        spans: cython.pointer[Span] = first_span(found.reshape(-1, 2))
        values = cython.cast(cython.pointer[Span], self._values.data)
        row: Int = 0
        with cython.nogil:
            for line in range(int_count(lines)):
                keys = key_at(cython.address(self._shapes), int_at(lines, line))
                count: Int = keys.size // cython.sizeof(cython.int)
                if is_chosen[int_at(lines, line)]:
                    for place in range(count):
                        column: Int = column_of[cython.cast(cython.p_int, keys.data)[place]]
                        if column >= 0:
                            spans[column * room + row] = values[place]
                    row += 1
                values += count
        return found

    @cython.cfunc
    @cython.nogil
    def _read(self, line: Octets) -> cython.bint:
        self._shape.size = 0
        at: Int = 0
        last: Int = -1
        while last < 0 or u8(line, _past_spaces(line, at)) != ord("}"):
            # Nearly every key is the one that came here in the line before.
            number: Int = self._opener if last < 0 else self._key(last).follower
            if number < 0 or not matches(part(line, at, self._key(number).text.size), self._key(number).text):
                size = _key_size(after(line, at), ord("{") if last < 0 else ord(","))
                if not size:
                    return False
                number = self._numbered(part(line, at, size))
                if last < 0:
                    self._opener = number
                else:
                    self._key(last).follower = number
            last = number
            start = _past_spaces(line, at + self._key(number).text.size)
            end = _value_end(line, start)
            if end <= start:
                return False
            if self._key(number).is_tag:
                number = self._numbered(part(line, at, end - at))
            cython.cast(cython.p_int, extend(cython.address(self._shape), cython.sizeof(cython.int)))[0] = number
            add_span(cython.address(self._values), _value_span(self._block, part(line, start, end - start)))
            at = end
        return _past_spaces(line, at) == line.size - 1

    @cython.cfunc
    @cython.nogil
    @cython.inline
    def _key(self, number: Int) -> cython.pointer[Key]:
        return cython.cast(cython.pointer[Key], self._keys.data) + number

    @cython.cfunc
    @cython.nogil
    def _numbered(self, text: Octets) -> Int:
        known: Int = self._key_numbers.count
        number = number_of(cython.address(self._key_numbers), text)
        if number == known:
            extend(cython.address(self._keys), cython.sizeof(Key))
            is_tag: cython.bint = find_nocase(text, '"_path"') >= 0 or find_nocase(text, '"@stream"') >= 0
            self._key(number)[0] = Key(text, -1, is_tag)
        return number


@cython.cfunc
@cython.nogil
@cython.inline
def _past_spaces(text: Octets, at: Int) -> Int:
    while at < text.size and text.data[at] <= ord(" "):
        at += 1
    return at


@cython.cfunc
@cython.nogil
def _key_size(text: Octets, lead: Int) -> Int:
    """With the `lead` before it and the colon after it; 0 if there is no key."""
    at = _past_spaces(text, 0)
    name = _past_spaces(text, at + 1)
    if u8(text, at) != lead or u8(text, name) != ord('"'):
        return 0
    end = _string_end(text, name)
    return _past_spaces(text, end) + 1 if end and u8(text, _past_spaces(text, end)) == ord(":") else 0


@cython.cfunc
@cython.nogil
@cython.inline
def _places_of(word: uint64_t, letter: uint64_t) -> uint64_t:
    """The lowest bit that is set lies in the first byte that is this letter."""
    ones: uint64_t = 0x0101010101010101
    word ^= letter * ones
    return (word - ones) & ~word & (128 * ones)


@cython.cfunc
@cython.nogil
@cython.inline
def _next_of(text: Octets, at: Int, one: Int, other: Int, third: Int) -> Int:
    """Where one of these letters next stands, or the end."""
    place_values: uint64_t = 0x0001020304050607
    while at + 8 <= text.size:
        word: uint64_t = le64(text, at)
        found: uint64_t = _places_of(word, one) | _places_of(word, other) | _places_of(word, third)
        if found:
            return at + cython.cast(Int, ((found & (~found + 1)) >> 7) * place_values >> 56)
        at += 8
    while at < text.size and text.data[at] != one and text.data[at] != other and text.data[at] != third:
        at += 1
    return at


@cython.cfunc
@cython.nogil
@cython.inline
def _string_end(text: Octets, at: Int) -> Int:
    """Just past the string that opens here; 0 if it is not closed."""
    at = _next_of(text, at + 1, ord('"'), ord("\\"), ord('"'))
    while u8(text, at) == ord("\\"):
        at = _next_of(text, at + 2, ord('"'), ord("\\"), ord('"'))
    return at + 1 if at < text.size else 0


@cython.cfunc
@cython.nogil
@cython.inline
def _value_end(text: Octets, at: Int) -> Int:
    """Just past the value that starts here; no further than its start if there is none."""
    if u8(text, at) == ord('"'):
        return _string_end(text, at)
    if u8(text, at) == ord("[") or u8(text, at) == ord("{"):
        return _nested_end(text, at)
    return _next_of(text, at, ord(","), ord("}"), ord('"'))


@cython.cfunc
@cython.nogil
def _nested_end(text: Octets, at: Int) -> Int:
    depth: Int = 0
    while at < text.size:
        letter = text.data[at]
        at = _string_end(text, at) if letter == ord('"') else at + 1
        depth += (letter in b"[{") - (letter in b"]}")
        if not (at and depth):
            return at
    return 0


@cython.cfunc
@cython.nogil
@cython.inline
def _value_span(block: Octets, value: Octets) -> Span:
    if value.data[0] == ord('"'):
        return span_of(block, part(value, 1, value.size - 2))
    return Span(0, UNSET) if starts_with(value, "null") else span_of(block, value)


def items(block: memoryview, lists: Spans, earlier: Int) -> tuple[bytes, Spans]:
    """Where each list ends, in 64 bits and after the `earlier` items, and the items. A lone value is one item."""
    text, count = whole(block), cython.declare(Int, len(lists))
    spans: cython.pointer[Span] = first_span(lists)
    ends: Buffer = Buffer(cython.NULL, 0, 0)
    found: Buffer = Buffer(cython.NULL, 0, 0)
    with cython.nogil:
        for row in range(count):
            cell = cell_in_turn(text, spans, row, count)
            if u8(cell, 0) == ord("[") and u8(text, spans[row].start - 1) != ord('"'):
                _add_elements(cython.address(found), text, part(cell, 1, cell.size - 2))
            elif cell.size:
                add_span(cython.address(found), spans[row])
            append_int(cython.address(ends), earlier + found.size // cython.sizeof(Span))
    return taken(cython.address(ends)), as_spans(taken(cython.address(found)))


@cython.cfunc
@cython.nogil
def _add_elements(found: cython.pointer[Buffer], block: Octets, elements: Octets) -> cython.void:
    start = _past_spaces(elements, 0)
    end = _value_end(elements, start)
    while end > start:
        add_span(found, _value_span(block, part(elements, start, end - start)))
        start = _past_spaces(elements, _past_spaces(elements, end) + 1)
        end = _value_end(elements, start)
