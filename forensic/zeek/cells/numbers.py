"""Read cells as counts, reals, flags or times."""

import cython
import numpy as np
from cython.cimports.forensic.capture.wire import (
    Int,
    Octets,
    after,
    digit,
    equals_nocase,
    find,
    part,
    starts_with,
    trimmed,
    u8,
)
from cython.cimports.forensic.zeek.cells.spans import Span, cell_in_turn, first_span, whole
from cython.cimports.libc.math import NAN, floor, isfinite, llround
from cython.cimports.libc.stdlib import strtod
from numpy.typing import NDArray

from forensic.tables.columns import Kind
from forensic.zeek.cells import Spans

NO_NUMBER = cython.declare(Int, -(2**62))
EXACT = cython.declare(Int, 2**53)  # a double holds every integer below this
LATEST_SECOND = cython.declare(Int, 7_258_118_399)  # the end of the year 2199
MOST_DIGITS = cython.declare(Int, 18)
TENS = cython.declare(Int[19])
for _power in range(19):
    TENS[_power] = 10 ** int(_power)


def numbers(
    block: memoryview, cells: Spans, kind: Kind, point: Int, possible: range
) -> tuple[NDArray[np.generic], NDArray[np.uint8], int]:
    """The values, which cells held one, and how many held anything. `point` may stand for the decimal point."""
    text, count = whole(block), cython.declare(Int, len(cells))
    spans: cython.pointer[Span] = first_span(cells)
    values, readable = np.empty(count, np.int64), np.empty(count, np.uint8)
    integers: Int[::1] = values
    reals: cython.double[::1] = values.view(np.float64)
    is_read: cython.uchar[::1] = readable
    is_real: cython.bint = kind is Kind.REAL
    is_time: cython.bint = kind is Kind.TIME
    is_flag: cython.bint = kind is Kind.FLAG
    least: Int = possible.start
    most: Int = possible.stop - 1
    given: Int = 0
    with cython.nogil, cython.boundscheck(False), cython.wraparound(False):
        for row in range(count):
            cell = cell_in_turn(text, spans, row, count)
            given += cell.size > 0
            if not cell.size:
                integers[row] = is_read[row] = 0
            elif is_real:
                reals[row] = _real(cell, point)
                is_read[row] = isfinite(reals[row]) != 0
            else:
                integers[row] = _time(cell, point) if is_time else _flag(cell) if is_flag else _integer(cell, point)
                is_read[row] = least <= integers[row] <= most
    return (
        values.astype(np.int32 if kind is Kind.SMALL else np.uint8 if is_flag else np.int64, copy=False),
        readable,
        given,
    )


@cython.cfunc
@cython.nogil
@cython.inline
def _digits(text: Octets, at: Int, value: cython.pointer[Int]) -> Int:
    """Add the digits that start here to the end of `value`. Gives where they end."""
    total: Int = value[0]
    while at < text.size and cython.cast(cython.uchar, text.data[at] - 48) < 10:
        total = total * 10 + text.data[at] - 48
        at += 1
    value[0] = total
    return at


@cython.cfunc
@cython.nogil
@cython.inline
def _real(text: Octets, point: Int) -> cython.double:
    value: Int = 0
    units = _digits(text, 0, cython.address(value))
    end = _digits(text, units + 1, cython.address(value)) if u8(text, units) == ord(".") else units
    if units and end == text.size <= MOST_DIGITS and value < EXACT:
        return cython.cast(cython.double, value) / TENS[max(end - units - 1, 0)]
    return _unusual_real(trimmed(text), point)


@cython.cfunc
@cython.nogil
def _unusual_real(text: Octets, point: Int) -> cython.double:
    """With a sign, an exponent or another decimal point, or in hexadecimal, as Argus writes ICMP's ports."""
    copy = cython.declare(cython.char[64])
    end = cython.declare(cython.p_char)
    if not 0 < text.size < 64:
        return NAN
    for at in range(text.size):
        copy[at] = ord(".") if text.data[at] == point else text.data[at]
    copy[text.size] = 0
    value: cython.double = strtod(copy, cython.address(end))
    return value if end == copy + text.size else 86_400 * value + _time_after_days(after(text, end - copy))


@cython.cfunc
@cython.nogil
def _time_after_days(text: Octets) -> cython.double:
    """The rest of an interval as pandas writes it: `0 days 00:00:01.5`."""
    hours, minutes, seconds = _two_digits(text, 6, 23), _two_digits(text, 9, 59), _two_digits(text, 12, 59)
    micros: Int = 0
    if not starts_with(text, " days ") or min(hours, minutes, seconds) < 0:
        return NAN
    is_all: cython.bint = _fraction(text, 14, ord("."), cython.address(micros)) == text.size
    return 3600 * hours + 60 * minutes + seconds + micros / 1e6 if is_all else NAN


@cython.cfunc
@cython.nogil
@cython.inline
def _integer(text: Octets, point: Int) -> Int:
    value: Int = 0
    if _digits(text, 0, cython.address(value)) == text.size < 16:
        return value
    # Data frames write a count as 80.0 once its column has a gap, but 80.000 may mean thousands.
    text = trimmed(text)
    real: cython.double = _unusual_real(text, point)
    if u8(text, text.size - 4) == ord(".") or u8(text, text.size - 4) == point:
        return NO_NUMBER
    return cython.cast(Int, real) if -EXACT < real < EXACT and real == floor(real) else NO_NUMBER


@cython.cfunc
@cython.nogil
@cython.inline
def _flag(text: Octets) -> Int:
    if text.size > 1:
        text = trimmed(text)
    if text.size == 1:
        return 1 if text.data[0] in b"Tt1" else 0 if text.data[0] in b"Ff0" else NO_NUMBER
    return 1 if equals_nocase(text, "true") else 0 if equals_nocase(text, "false") else NO_NUMBER


@cython.cfunc
@cython.nogil
def _time(text: Octets, point: Int) -> Int:
    """In microseconds. Twelve digits or more are milliseconds."""
    text = trimmed(text)
    seconds: Int = 0
    micros: Int = 0
    units = _digits(text, 0, cython.address(seconds))
    if units == 4 and (u8(text, 4) == ord("-") or u8(text, 4) == ord("/")):
        return _date_and_time(text)
    if 0 < units < 16 and _fraction(text, units, point, cython.address(micros)) == text.size:
        micros = seconds * 1_000_000 + micros if units < 12 else seconds * 1000 + (micros + 500) // 1000
        return micros if micros // 1_000_000 <= LATEST_SECOND else NO_NUMBER
    # A spreadsheet's 1.71455E+09 has lost the time of day.
    real: cython.double = _unusual_real(text, point) if text.size >= 14 or find(text, ord("+")) < 0 else NAN
    return llround(real * 1e6) if 0 <= real <= LATEST_SECOND else NO_NUMBER


@cython.cfunc
@cython.nogil
def _fraction(text: Octets, at: Int, point: Int, micros: cython.pointer[Int]) -> Int:
    """Read the fraction of a second that may start here. Gives where it ends."""
    if u8(text, at) != ord(".") and u8(text, at) != point:
        return at
    places = _digits(part(text, at + 1, 7), 0, micros)
    micros[0] = (micros[0] * TENS[7 - places] + 5) // 10
    at += 1 + places
    while digit(u8(text, at), 10) >= 0:
        at += 1
    return at


@cython.cfunc
@cython.nogil
def _two_digits(text: Octets, at: Int, most: Int) -> Int:
    """Negative if they are not there, or stand for more than `most`."""
    value: Int = 0
    return value if _digits(part(text, at, 2), 0, cython.address(value)) == 2 and value <= most else -1


@cython.cfunc
@cython.nogil
def _date_and_time(text: Octets) -> Int:
    """https://www.rfc-editor.org/rfc/rfc3339#section-5.6, also with slashes, and as UTC if it has no zone."""
    year = 100 * _two_digits(text, 0, 99) + _two_digits(text, 2, 99)
    month, day = _two_digits(text, 5, 12), _two_digits(text, 8, 31)
    hour, minute, second = _two_digits(text, 11, 23), _two_digits(text, 14, 59), _two_digits(text, 17, 60)
    if min(year - 1970, month - 1, day - 1, hour, minute, second) < 0 or u8(text, 7) != u8(text, 4):
        return NO_NUMBER
    days = _days_to(year, month) + day - 1
    if days >= _days_to(year, month + 1) or u8(text, 13) != ord(":") or u8(text, 16) != ord(":"):
        return NO_NUMBER
    micros: Int = 0
    ahead = _zone(trimmed(after(text, _fraction(text, 19, ord(","), cython.address(micros)))))
    if ahead == NO_NUMBER:
        return NO_NUMBER
    seconds: Int = ((days * 24 + hour) * 60 + minute - ahead) * 60 + second
    return seconds * 1_000_000 + micros if 0 <= seconds < LATEST_SECOND else NO_NUMBER


@cython.cfunc
@cython.nogil
def _days_to(year: Int, month: Int) -> Int:
    """From 1970 to the first of the month. Years are counted from March, so that a leap day comes last."""
    if month < 3:
        year, month = year - 1, month + 12
    return 365 * year + year // 4 - year // 100 + year // 400 + (153 * (month - 3) + 2) // 5 - 719_468


@cython.cfunc
@cython.nogil
def _zone(text: Octets) -> Int:
    """Minutes ahead of UTC."""
    if not text.size or equals_nocase(text, "z") or equals_nocase(text, "utc"):
        return 0
    hours, rest = _two_digits(text, 1, 23), after(text, 3 + (u8(text, 3) == ord(":")))
    minutes = _two_digits(rest, 0, 59) if rest.size else 0
    if text.data[0] not in b"+-" or min(hours, minutes) < 0 or rest.size > 2:
        return NO_NUMBER
    return (60 * hours + minutes) * (1 if text.data[0] == ord("+") else -1)
