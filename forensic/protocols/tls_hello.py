"""TLS hellos and their fingerprints. The fingerprints are spelled here, and hashed once for each distinct one.

RFC 8446 section 4.1, https://github.com/salesforce/ja3 and https://github.com/FoxIO-LLC/ja4 (JA4 alone).
"""

from hashlib import md5, sha256

import cython
from cython.cimports.forensic.capture.memory import Buffer, append, append_byte
from cython.cimports.forensic.capture.spelling import spell_decimal, spell_hex
from cython.cimports.forensic.capture.wire import Int, Octets, after, be16, literal, lower, part, u8
from cython.cimports.forensic.protocols.tls_hello import Hello
from cython.cimports.libc.string import memset

_MOST_SORTED = cython.declare(Int, 512)


def md5_fingerprint(spelled: bytes) -> str:
    return md5(spelled, usedforsecurity=False).hexdigest()


def ja4_fingerprint(spelled: bytes) -> str:
    plain, *lists = spelled.split(b" ")
    return "_".join([plain.decode(), *(sha256(codes).hexdigest()[:12] if codes else "0" * 12 for codes in lists)])


def read_hello(hello: cython.pointer[Hello], body: Octets, from_client: cython.bint) -> cython.void:
    """As far as the body goes."""
    memset(hello, 0, cython.sizeof(Hello))
    hello.version = hello.legacy_version = be16(body, 0)
    at = 35 + u8(body, 34)
    if from_client:
        if u8(body, 0) == 0xFE:  # DTLS has a cookie here
            at += 1 + u8(body, at)
        hello.ciphers = part(body, at + 2, be16(body, at))
        at += 2 + be16(body, at)
        at += 1 + u8(body, at)
    else:
        hello.ciphers = part(body, at, 2)
        at += 3
    hello.is_whole = at == body.size or at + 2 + be16(body, at) <= body.size
    hello.extensions = extensions = part(body, at + 2, be16(body, at))
    while extensions.size >= 4:
        _read_extension(hello, be16(extensions, 0), part(extensions, 4, be16(extensions, 2)), from_client)
        extensions = after(extensions, 4 + be16(extensions, 2))


@cython.cfunc
@cython.nogil
def _read_extension(hello: cython.pointer[Hello], kind: Int, data: Octets, from_client: cython.bint) -> cython.void:
    if kind == 0:
        hello.server_name = part(data, 5, be16(data, 3))
    elif kind == 10:
        hello.groups = after(data, 2)
    elif kind == 11:
        hello.point_formats = after(data, 1)
    elif kind == 13:
        hello.signatures = after(data, 2)
    elif kind == 16:
        hello.protocol = part(data, 3, u8(data, 2))
    elif kind == 41:
        hello.has_shared_key = True
    elif kind == 43:
        hello.version = 0
        for at in range(1 if from_client else 0, data.size - 1, 2):
            version = be16(data, at)
            # DTLS numbers its versions downwards.
            is_later: cython.bint = version < hello.version if version >> 8 == 0xFE else version > hello.version
            if not _is_grease(version) and (is_later or not hello.version):
                hello.version = version


@cython.cfunc
@cython.nogil
@cython.inline
def _is_grease(code: Int) -> cython.bint:
    return code & 0x0F0F == 0x0A0A and code >> 8 == code & 0xFF


@cython.cfunc
@cython.nogil
def _list_codes(codes: cython.pointer[Int], data: Octets, width: Int, are_extensions: cython.bint) -> Int:
    count: Int = 0
    while data.size >= width and count < _MOST_SORTED:
        codes[count] = be16(data, 0) if width == 2 else u8(data, 0)
        count += not _is_grease(codes[count])
        data = after(data, 4 + be16(data, 2) if are_extensions else width)
    return count


@cython.cfunc
@cython.nogil
def _spell_ja3_field(out: cython.pointer[Buffer], data: Octets, width: Int, are_extensions: cython.bint) -> cython.void:
    codes = cython.declare(Int[512])
    append_byte(out, ord(","))
    for index in range(_list_codes(codes, data, width, are_extensions)):
        if index:
            append_byte(out, ord("-"))
        spell_decimal(out, codes[index])


def spell_ja3(out: cython.pointer[Buffer], hello: cython.pointer[Hello], from_client: cython.bint) -> cython.void:
    spell_decimal(out, hello.legacy_version)
    _spell_ja3_field(out, hello.ciphers, 2, False)
    _spell_ja3_field(out, hello.extensions, 2, True)
    if from_client:
        _spell_ja3_field(out, hello.groups, 2, False)
        _spell_ja3_field(out, hello.point_formats, 1, False)


def spell_ja4(out: cython.pointer[Buffer], hello: cython.pointer[Hello], transport_letter: Int) -> cython.void:
    """The plain part, the ciphers and the extensions, parted by spaces. The letter is t, q or d."""
    ciphers, extensions = cython.declare(Int[512]), cython.declare(Int[512])
    cipher_count = _sorted(ciphers, _list_codes(ciphers, hello.ciphers, 2, False))
    extension_count = _sorted(extensions, _list_codes(extensions, hello.extensions, 2, True))
    append_byte(out, transport_letter)
    append(out, literal(_ja4_version(hello.version)))
    append_byte(out, ord("d") if extension_count and extensions[0] == 0 else ord("i"))
    _spell_two_digits(out, cipher_count)
    _spell_two_digits(out, extension_count)
    _spell_protocol(out, hello.protocol)
    append_byte(out, ord(" "))
    _spell_hex_list(out, ciphers, cipher_count, False)
    append_byte(out, ord(" "))
    _spell_hex_list(out, extensions, extension_count, True)
    if hello.signatures.size:
        append_byte(out, ord("_"))
        _spell_hex_list(out, ciphers, _list_codes(ciphers, hello.signatures, 2, False), False)


@cython.cfunc
@cython.nogil
def _sorted(codes: cython.pointer[Int], count: Int) -> Int:
    """Shell sort, which is quickest for lists this short."""
    gap: Int = 13 if count > 26 else 4
    while gap:
        for end in range(gap, count):
            at, code = end, codes[end]
            while at >= gap and codes[at - gap] > code:
                codes[at] = codes[at - gap]
                at -= gap
            codes[at] = code
        gap //= 3
    return count


@cython.cfunc
@cython.nogil
def _spell_hex_list(
    out: cython.pointer[Buffer], codes: cython.pointer[Int], count: Int, are_extensions: cython.bint
) -> cython.void:
    start = out.size
    for index in range(count):
        if not (are_extensions and codes[index] in (0, 16)):  # the name and ALPN are in the plain part
            if out.size > start:
                append_byte(out, ord(","))
            spell_hex(out, codes[index], 4)


@cython.cfunc
@cython.nogil
def _spell_two_digits(out: cython.pointer[Buffer], count: Int) -> cython.void:
    spell_decimal(out, min(count, 99) // 10)
    spell_decimal(out, min(count, 99) % 10)


@cython.cfunc
@cython.nogil
def _spell_protocol(out: cython.pointer[Buffer], protocol: Octets) -> cython.void:
    opening, closing = u8(protocol, 0), u8(protocol, protocol.size - 1)
    if _is_alphanumeric(opening) and _is_alphanumeric(closing):
        append_byte(out, opening)
        append_byte(out, closing)
    else:
        spell_hex(out, opening & 0xF0 | closing & 0x0F, 2)


@cython.cfunc
@cython.nogil
def _is_alphanumeric(letter: Int) -> cython.bint:
    return ord("a") <= lower(letter) <= ord("z") or ord("0") <= letter <= ord("9")


@cython.cfunc
@cython.nogil
def _ja4_version(version: Int) -> cython.p_const_char:
    if version >> 8 == 0xFE:
        return "d1" if version == 0xFEFF else "d2" if version == 0xFEFD else "d3" if version == 0xFEFC else "00"
    if version in (0x0303, 0x0304):
        return "12" if version == 0x0303 else "13"
    return "11" if version == 0x0302 else "10" if version == 0x0301 else "s3" if version == 0x0300 else "00"
