"""Hashing, and numbering of distinct keys."""

import os

import cython
from cython.cimports.forensic.capture.keys import KeyIndex
from cython.cimports.forensic.capture.memory import allocate, append, append_int, contents, int_at, release
from cython.cimports.forensic.capture.wire import Int, Octets, holds, le32, le64, part, same, u8
from cython.cimports.libc.stdint import uint64_t
from cython.cimports.libc.stdlib import free

_SECRET_WORDS = cython.declare(Int, 64)
_SECRET = cython.declare(uint64_t[65])
_SECRET[:] = [int.from_bytes(os.urandom(8)) for _ in range(_SECRET_WORDS + 1)]


@cython.cfunc
@cython.nogil
@cython.inline
def _stirred(value: uint64_t) -> uint64_t:
    value = (value ^ value >> 32) * cython.cast(uint64_t, 0x51AFD7ED558CCD9B)
    return value ^ value >> 29


def secret_hash(key: Octets) -> uint64_t:
    """Multilinear in a secret of this run's, so that no capture can choose keys that collide."""
    total: uint64_t = _SECRET[_SECRET_WORDS] * (key.size + 1)
    at: Int = 0
    while holds(key, at, 4):
        total += _SECRET[(at >> 2) & (_SECRET_WORDS - 1)] * le32(key, at)
        at += 4
        if not at & (4 * _SECRET_WORDS - 1):
            total = _stirred(total)
    tail = u8(key, at) | u8(key, at + 1) << 8 | u8(key, at + 2) << 16
    return _stirred(total + _SECRET[(at >> 2) & (_SECRET_WORDS - 1)] * tail)


def fixed_hash(key: Octets, seed: uint64_t) -> uint64_t:
    """The same in every run, for where a result depends on it."""
    total = _stirred(seed + key.size)
    for word in range((key.size + 7) // 8):
        total = _stirred(total ^ le64(key, 8 * word))
    for at in range(key.size & ~3, key.size):
        total = _stirred(total ^ u8(key, at))
    return total


def number_of(index: cython.pointer[KeyIndex], key: Octets) -> Int:
    """A key not seen before gets the next number."""
    if 2 * index.count >= index.slot_count:
        _double(index)
    tag: uint64_t = secret_hash(key) >> 32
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
