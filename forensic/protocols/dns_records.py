"""Names and records inside a DNS message. A reader gives the offset after what it read, or -1.

https://www.rfc-editor.org/rfc/rfc1035#section-4
"""

import cython
from cython.cimports.forensic.capture.memory import Buffer, append, append_byte, extend
from cython.cimports.forensic.capture.spelling import spell_address, spell_decimal
from cython.cimports.forensic.capture.wire import Int, Octets, after, be16, be32, holds, literal, lower, part, u8
from cython.cimports.forensic.protocols.dns_records import HEADER_SIZE, Record

_LONGEST_NAME = cython.declare(Int, 512)  # twice what is legal, so that a tunnel that cheats is still seen
_MOST_LABELS = cython.declare(Int, 256)


def skip_name(message: Octets, at: Int) -> Int:
    while 0 < u8(message, at) < 64:
        at += 1 + u8(message, at)
    end = at + 2 if u8(message, at) >= 0xC0 else at + 1
    return end if at >= 0 and end <= message.size and not 64 <= u8(message, at) < 0xC0 else -1


def skip_questions(message: Octets) -> Int:
    at: Int = HEADER_SIZE
    for _ in range(be16(message, 4)):
        at = skip_name(message, at)
        if not holds(message, at, 4):
            return -1
        at += 4
    return at


def read_record(message: Octets, at: Int, record: cython.pointer[Record]) -> Int:
    fields = skip_name(message, at)
    size = be16(message, fields + 8)
    if not holds(message, fields, 10 + size):
        return -1
    record.name_at, record.kind, record.ttl = at, be16(message, fields), be32(message, fields + 4)
    record.data_at, record.data = fields + 10, part(message, fields + 10, size)
    return fields + 10 + size


def spell_name(out: cython.pointer[Buffer], message: Octets, at: Int) -> cython.void:
    start = out.size
    for _ in range(_MOST_LABELS):
        size = u8(message, at)
        if size >= 0xC0:
            at = be16(message, at) & 0x3FFF
            continue
        if not 0 < size < 64 or out.size - start > _LONGEST_NAME:
            return
        if out.size > start:
            append_byte(out, ord("."))
        label = part(message, at + 1, size)
        letters = extend(out, label.size)
        for index in range(label.size):
            letters[index] = lower(u8(label, index))
        at += 1 + size


def spell_record(
    out: cython.pointer[Buffer], message: Octets, record: cython.pointer[Record], is_netbios: cython.bint
) -> cython.void:
    kind, data = record.kind, record.data
    if (kind == 1 and data.size == 4) or (kind == 28 and data.size == 16):
        spell_address(out, data)
    elif is_netbios and kind == 32 and data.size >= 6:
        spell_address(out, part(data, 2, 4))
    elif kind in (2, 5, 6, 12, 39):  # NS, CNAME, SOA, PTR, DNAME
        spell_name(out, message, record.data_at)
    elif kind == 15 or (kind == 33 and not is_netbios):  # MX, SRV
        spell_name(out, message, record.data_at + (2 if kind == 15 else 6))
    elif kind in (16, 99):
        _spell_strings(out, "TXT " if kind == 16 else "SPF ", data)
    elif kind == 46:
        append(out, literal("RRSIG "))
        spell_decimal(out, be16(data, 0))
        append_byte(out, ord(" "))
        spell_name(out, message, record.data_at + 18)
    elif kind == 48:
        append(out, literal("DNSKEY "))
        spell_decimal(out, u8(data, 3))
    elif kind == 257:
        append(out, literal("CAA "))
        append(out, part(data, 2, u8(data, 1)))
        append_byte(out, ord(" "))
        append(out, after(data, 2 + u8(data, 1)))
    elif kind in (64, 65):
        append(out, literal("HTTPS " if kind == 65 else "SVCB "))
        spell_decimal(out, be16(data, 0))
        append(out, literal(" " if u8(data, 2) else " ."))
        spell_name(out, message, record.data_at + 2)
    else:
        # The generic form of RFC 3597, without the data.
        append(out, literal("TYPE"))
        spell_decimal(out, kind)
        append(out, literal(" # "))
        spell_decimal(out, data.size)


@cython.cfunc
@cython.nogil
def _spell_strings(out: cython.pointer[Buffer], prefix: cython.p_const_char, data: Octets) -> cython.void:
    while data.size:
        text = part(data, 1, u8(data, 0))
        append(out, literal(prefix))
        spell_decimal(out, text.size)
        append_byte(out, ord(" "))
        append(out, text)
        data = after(data, 1 + text.size)
        append(out, literal(" " if data.size else ""))
