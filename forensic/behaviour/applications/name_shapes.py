"""How a DNS name is built: its registered domain, and how little its labels look like words."""

# mypy: disable-error-code=valid-type
import cython
import numpy as np
import polars as pl
from cython.cimports.libc.string import memcmp

from forensic.tables.texts import bytes_of

NO_DOMAIN = "(no real domain)"

# Under a country's code, these are registries and not names. The full list is at https://publicsuffix.org/.
_REGISTRIES = cython.declare(cython.p_const_char, "ac. co. com.edu.go. gob.gov.mil.ne. net.or. org.")  # four bytes each
_LONGEST_TOP_LEVEL = cython.declare(cython.int, 18)
_LONGEST_NUMBER = cython.declare(cython.int, 4)  # digits, as in a year or a part of an address
# The letters that commonly follow each letter in words and brand names.
_FOLLOWERS = (
    "a:bcdfgiklmnprstuvwxyz b:abeilorsuy c:acdehiklorstuy d:adeginorsuy e:abcdefgiklmnoprstvwxy f:aefilortu "
    "g:aeghilnorsu h:aeiortuy i:abcdefgklmnoprstvxz j:aeiosu k:aeilosuy l:adeilostuy m:abeimopsuy "
    "n:acdefgiklnostuvy o:abcdfgiklmnoprstuvwxy p:aehiloprstu q:u r:acdegiklmnorstuvy s:acehiklmopstuwy "
    "t:acehilmorstuwy u:abcdegilmnprst v:aeio w:aehinosw x:eipt y:aelmnopst z:aeio"
)
_COMMON_PAIRS = cython.declare(cython.uchar[16384])
for _entry in _FOLLOWERS.split():
    for _follower in _entry[2:]:
        _COMMON_PAIRS[ord(_entry[0]) * 128 + ord(_follower)] = 1


def shapes_of(names: pl.Series) -> pl.DataFrame:
    """For each name: its domain in lower case, the length of what stands before that, and the randomness of both."""
    names = names.str.to_lowercase()
    joined, sizes = bytes_of(names)
    text: cython.p_const_uchar = joined
    size: cython.const[cython.uint][:] = sizes
    counts, shares = np.zeros((2, len(names)), np.int64), np.zeros((2, len(names)))
    count: cython.longlong[:, ::1] = counts
    share: cython.double[:, ::1] = shares
    row: cython.Py_ssize_t
    with cython.nogil:
        for row in range(size.shape[0]):
            start = _domain_start(text, size[row])
            end = start
            while end < size[row] and text[end] != ord("."):
                end += 1
            count[0, row] = _characters(text, start)
            count[1, row] = count[0, row] - (0 < start < size[row])
            share[0, row], share[1, row] = _randomness(text, start), _randomness(text + start, end - start)
            text += size[row]
    domains = _endings(names, pl.Series(counts[0]))
    domains = domains.set(domains == "", NO_DOMAIN)
    return pl.DataFrame(
        {"domain": domains, "length": counts[1], "randomness": shares[0], "domain_randomness": shares[1]}
    )


def last_labels(names: pl.Series) -> pl.Series:
    """The last two."""
    joined, sizes = bytes_of(names)
    text: cython.p_const_uchar = joined
    size: cython.const[cython.uint][:] = sizes
    starts = np.zeros(len(names), np.int64)
    start: cython.longlong[::1] = starts
    row: cython.Py_ssize_t
    with cython.nogil:
        for row in range(size.shape[0]):
            start[row] = _characters(text, _dot_before(text, _dot_before(text, size[row])) + 1)
            text += size[row]
    return _endings(names, pl.Series(starts))


def _endings(names: pl.Series, starts: pl.Series) -> pl.Series:
    return pl.select(pl.lit(names).str.slice(pl.lit(starts)), eager=False).collect(engine="in-memory").to_series()


@cython.cfunc
@cython.nogil
def _dot_before(text: cython.p_const_uchar, end: cython.Py_ssize_t) -> cython.Py_ssize_t:
    end -= 1
    while end >= 0 and text[end] != ord("."):
        end -= 1
    return max(end, -1)


@cython.cfunc
@cython.nogil
def _characters(text: cython.p_const_uchar, size: cython.Py_ssize_t) -> cython.Py_ssize_t:
    count: cython.Py_ssize_t = 0
    for at in range(size):
        count += not _continues_character(text[at])
    return count


@cython.cfunc
@cython.nogil
def _domain_start(name: cython.p_const_uchar, size: cython.Py_ssize_t) -> cython.Py_ssize_t:
    last = _dot_before(name, size)
    if last < 0 or not _is_top_level(name + last + 1, size - last - 1):
        return size
    second = _dot_before(name, last)
    if second > 0 and size - last == 3 and 3 <= last - second <= 4:
        entry = _REGISTRIES
        while entry[0] and memcmp(entry, name + second + 1, last - second):
            entry += 4
        if entry[0]:
            second = _dot_before(name, second)
    return second + 1


@cython.cfunc
@cython.nogil
def _is_top_level(label: cython.p_const_uchar, size: cython.Py_ssize_t) -> cython.bint:
    letters: cython.Py_ssize_t = 0
    while letters < size and (ord("a") <= label[letters] <= ord("z") or label[letters] > 127):
        letters += 1
    return 0 < letters == size <= _LONGEST_TOP_LEVEL or (size >= 4 and not memcmp(label, b"xn--", 4))


@cython.cfunc
@cython.nogil
def _randomness(text: cython.p_const_uchar, size: cython.Py_ssize_t) -> cython.double:
    """The share of neighbouring characters that words seldom put together. Separators and short numbers are usual."""
    rare: cython.int = 0
    pairs: cython.int = 0
    digits: cython.int = 0
    for at in range(1, size):
        one, other = text[at - 1], text[at]
        if _continues_character(other):
            continue
        pairs += 1
        digits = digits + 1 if _is_digit(one) else 0
        if digits and _is_digit(other):
            rare += digits >= _LONGEST_NUMBER
        elif not (_is_separator(one) or _is_separator(other)):
            rare += one > 127 or other > 127 or not _COMMON_PAIRS[one * 128 + other]
    return rare / cython.cast(cython.double, pairs) if pairs else 0


@cython.cfunc
@cython.nogil
def _continues_character(octet: cython.int) -> cython.bint:
    return octet & 0xC0 == 0x80


@cython.cfunc
@cython.nogil
def _is_separator(character: cython.int) -> cython.bint:
    return character == ord(".") or character == ord("-")


@cython.cfunc
@cython.nogil
def _is_digit(character: cython.int) -> cython.bint:
    return ord("0") <= character <= ord("9")
