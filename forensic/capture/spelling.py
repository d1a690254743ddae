"""Numbers, addresses and untrusted bytes as text."""

import cython
from cython.cimports.forensic.capture.memory import Buffer, append, append_byte, extend
from cython.cimports.forensic.capture.wire import Int, Octets, after, be16, find, first, le64, literal, part, u8


def spell_decimal(out: cython.pointer[Buffer], value: Int) -> cython.void:
    """For values that are not negative."""
    rest: cython.ulonglong = value
    size: Int = 1 + (rest > 9) + (rest > 99) + (rest > 999) + (rest > 9999)
    high: cython.ulonglong = rest // 100_000
    while high:
        size, high = size + 1, high // 10
    spelled = extend(out, size)
    for place in range(size):
        spelled[size - 1 - place], rest = ord("0") + rest % 10, rest // 10


def spell_hex(out: cython.pointer[Buffer], value: Int, digits: Int) -> cython.void:
    spelled = extend(out, digits)
    for place in range(digits):
        spelled[digits - 1 - place] = u8(literal("0123456789abcdef"), (value >> (4 * place)) & 15)


def spell_address(out: cython.pointer[Buffer], address: Octets) -> cython.void:
    """IPv4, IPv6 or a link address, by its length."""
    if address.size == 16:
        _spell_ipv6(out, address)
        return
    for at in range(address.size):
        if at:
            append_byte(out, ord(".") if address.size == 4 else ord(":"))
        if address.size == 4:
            spell_decimal(out, u8(address, at))
        else:
            spell_hex(out, u8(address, at), 2)


@cython.cfunc
@cython.nogil
def _spell_ipv6(out: cython.pointer[Buffer], address: Octets) -> cython.void:
    """https://www.rfc-editor.org/rfc/rfc5952#section-4"""
    longest, longest_end, run = 1, -1, 0
    for index in range(8):
        run = 0 if be16(address, 2 * index) else run + 1
        if run > longest:
            longest, longest_end = run, index + 1
    for index in range(8):
        if index == longest_end - longest:
            append(out, literal("::"))
        elif not longest_end - longest < index < longest_end:
            if index and index != longest_end:
                append_byte(out, ord(":"))
            group = be16(address, 2 * index)
            spell_hex(out, group, 1 + (group > 0xF) + (group > 0xFF) + (group > 0xFFF))


def spell_text(out: cython.pointer[Buffer], raw: Octets) -> cython.void:
    """Printable UTF-8 as it is, and every other byte as \\xNN, so that nothing is lost."""
    while raw.size:
        plain = _printable_length(raw)
        append(out, first(raw, plain))
        if plain < raw.size:
            append(out, literal("\\x"))
            spell_hex(out, u8(raw, plain), 2)
        raw = after(raw, plain + 1)


@cython.cfunc
@cython.nogil
def _printable_length(raw: Octets) -> Int:
    at: Int = 0
    while _eight_printable(le64(raw, at)):
        at += 8
    while at < raw.size:
        size = 1 if 32 <= u8(raw, at) < 127 else _character_length(part(raw, at, 4))
        if not size:
            break
        at += size
    return at


@cython.cfunc
@cython.nogil
def _eight_printable(word: cython.ulonglong) -> cython.bint:
    ones: cython.ulonglong = 0x0101010101010101
    # A byte's top bit is set by taking 32 from one below 32, or adding 1 to one above 126.
    return not ((word - 32 * ones) | (word + ones) | word) & (128 * ones)


@cython.cfunc
@cython.nogil
def _character_length(raw: Octets) -> Int:
    """Of a well-formed UTF-8 character beyond the control codes; else 0."""
    lead = u8(raw, 0)
    if not 0xC2 <= lead <= 0xF4:
        return 0
    size: Int = 2 + (lead >= 0xE0) + (lead >= 0xF0)
    point = lead & (0xFF >> (size + 1))
    for at in range(1, size):
        if u8(raw, at) & 0xC0 != 0x80:
            return 0
        point = point << 6 | u8(raw, at) & 0x3F
    least = 0xA0 if size == 2 else 0x800 if size == 3 else 0x10000
    return size if least <= point <= 0x10FFFF and not 0xD800 <= point <= 0xDFFF else 0


def decode_base64(out: cython.pointer[Buffer], text: Octets) -> cython.void:
    """As far as it is base64."""
    bits: Int = 0
    for at in range(text.size):
        value = find(literal("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"), u8(text, at))
        if value < 0:
            return
        bits = (bits << 6 | value) & 0xFFFFFF
        if at % 4:
            append_byte(out, bits >> (6 - 2 * (at % 4)))
