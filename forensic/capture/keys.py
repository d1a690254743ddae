"""Hashing, and numbering of distinct keys."""

import os

import cython
from cython.cimports.forensic.capture.keys import SECRET, SECRET_WORDS, KeyIndex, secret_product, stirred
from cython.cimports.forensic.capture.memory import allocate, append, append_int, contents, int_at, release
from cython.cimports.forensic.capture.wire import Int, Octets, part, same, word_at
from cython.cimports.libc.stdint import uint64_t
from cython.cimports.libc.stdlib import free

for _place in range(SECRET_WORDS + 1):
    SECRET[_place] = int.from_bytes(os.urandom(8))


@cython.cfunc
@cython.nogil
@cython.inline
def _secret_hash(key: Octets) -> uint64_t:
    total: uint64_t = SECRET[SECRET_WORDS] * (key.size + 1)
    for word in range((key.size + 7) >> 3):
        place = word & (SECRET_WORDS // 2 - 1)
        total = (total if place else stirred(total)) + secret_product(word_at(key, 8 * word), place)
    return stirred(total)


def fixed_hash(key: Octets, seed: uint64_t) -> uint64_t:
    """The same in every run, for where a result depends on it."""
    total = stirred(seed + key.size)
    for word in range((key.size + 7) >> 3):
        total = stirred(total ^ word_at(key, 8 * word))
    return total


def number_of(index: cython.pointer[KeyIndex], key: Octets) -> Int:
    """A key not seen before gets the next number."""
    if 2 * index.count >= index.slot_count:
        _double(index)
    tag: uint64_t = _secret_hash(key) >> 32
    place: Int = tag & (index.slot_count - 1)
    while index.slots[place]:
        if index.slots[place] >> 32 == tag:
            number: Int = cython.cast(cython.uint, index.slots[place]) - 1
            if same(key_at(index, number), key):
                return number
        place = (place + 1) & (index.slot_count - 1)
    append(cython.address(index.keys), key)
    append_int(cython.address(index.ends), index.keys.size)
    index.count += 1
    index.slots[place] = tag << 32 | index.count
    return index.count - 1


def key_at(index: cython.pointer[KeyIndex], number: Int) -> Octets:
    start = int_at(cython.address(index.ends), number - 1)
    return part(contents(cython.address(index.keys)), start, int_at(cython.address(index.ends), number) - start)


@cython.cfunc
@cython.nogil
def _double(index: cython.pointer[KeyIndex]) -> cython.void:
    count: Int = max(2 * index.slot_count, 16)
    slots = cython.cast(cython.pointer[uint64_t], allocate(8 * count))
    for old in range(index.slot_count):
        if index.slots[old]:
            place: Int = (index.slots[old] >> 32) & (count - 1)
            while slots[place]:
                place = (place + 1) & (count - 1)
            slots[place] = index.slots[old]
    free(index.slots)
    index.slots, index.slot_count = slots, count


def release_index(index: cython.pointer[KeyIndex]) -> cython.void:
    """It is then empty, and can be used again."""
    release(cython.address(index.keys))
    release(cython.address(index.ends))
    free(index.slots)
    index.slots = cython.NULL
    index.slot_count = index.count = 0
