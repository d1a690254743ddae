"""Community IDs for whole columns. SHA-1 is written out because a call to hashlib costs several times the hash.

https://github.com/corelight/community-id-spec and https://www.rfc-editor.org/rfc/rfc3174
"""

import cython
from cython.cimports.libc.string import memcmp, memcpy, memset

ID_SIZE = 30


def hash_flows(
    addresses: bytes,
    sources: cython.const[cython.uint][:],  # type: ignore[valid-type]
    targets: cython.const[cython.uint][:],  # type: ignore[valid-type]
    source_ports: cython.const[cython.int][:],  # type: ignore[valid-type]
    target_ports: cython.const[cython.int][:],  # type: ignore[valid-type]
    protocols: cython.const[cython.int][:],  # type: ignore[valid-type]
    one_way: cython.const[cython.uchar][:],  # type: ignore[valid-type]
) -> bytearray:
    """The ids, end to end. Sources and targets number the 16-byte addresses; a protocol without ports has -1."""
    ids = bytearray(ID_SIZE * len(sources))
    out: cython.p_char = ids
    table: cython.p_const_uchar = addresses
    block, digest = cython.declare(cython.uchar[64]), cython.declare(cython.uint[5])
    row: cython.Py_ssize_t
    for row in range(sources.shape[0]):
        source, target = (
            table + 16 * cython.cast(cython.size_t, sources[row]),
            table + 16 * cython.cast(cython.size_t, targets[row]),
        )
        source_port, target_port = source_ports[row], target_ports[row]
        if not one_way[row] and (memcmp(source, target, 16) or source_port - target_port) > 0:
            source, target, source_port, target_port = target, source, target_port, source_port
        _lay_out(block, source, target, protocols[row], source_port, target_port)
        _sha1(digest, block)
        _spell(out, digest)
        out += 30
    return ids


@cython.cfunc
def _lay_out(
    block: cython.p_uchar,
    source: cython.p_const_uchar,
    target: cython.p_const_uchar,
    protocol: cython.int,
    source_port: cython.int,
    target_port: cython.int,
) -> cython.void:
    """The seed of zero and the flow, padded as SHA-1's only block."""
    memset(block, 0, 64)
    width: cython.int = 16 if memcmp(source, block, 10) or source[10] & source[11] != 0xFF else 4
    memcpy(block + 2, source + 16 - width, width)
    memcpy(block + 2 + width, target + 16 - width, width)
    size: cython.int = 4 + 2 * width
    block[size - 2] = protocol
    if source_port >= 0:
        block[size], block[size + 1] = source_port >> 8, source_port
        block[size + 2], block[size + 3] = target_port >> 8, target_port
        size += 4
    block[size], block[62], block[63] = 0x80, size >> 5, size << 3


@cython.cfunc
@cython.inline
def _rotate(word: cython.uint, places: cython.int) -> cython.uint:
    return word << places | word >> (32 - places)


@cython.cfunc
def _sha1(digest: cython.pointer[cython.uint], block: cython.p_uchar) -> cython.void:
    words = cython.declare(cython.uint[16])
    step: cython.int
    for step in range(16):
        at = block + 4 * step
        words[step] = cython.cast(cython.uint, at[0]) << 24 | at[1] << 16 | at[2] << 8 | at[3]
    a: cython.uint = 0x67452301
    b: cython.uint = 0xEFCDAB89
    c: cython.uint = 0x98BADCFE
    d: cython.uint = 0x10325476
    e: cython.uint = 0xC3D2E1F0
    digest[0], digest[1], digest[2], digest[3], digest[4] = a, b, c, d, e
    mixed: cython.uint
    for step in range(80):
        if step >= 16:
            mixed = words[(step + 13) & 15] ^ words[(step + 8) & 15] ^ words[(step + 2) & 15] ^ words[step & 15]
            words[step & 15] = _rotate(mixed, 1)
        if step < 20:
            mixed = (d ^ b & (c ^ d)) + 0x5A827999
        elif step < 40:
            mixed = (b ^ c ^ d) + 0x6ED9EBA1
        elif step < 60:
            mixed = (b & c | d & (b | c)) + cython.cast(cython.uint, 0x8F1BBCDC)
        else:
            mixed = (b ^ c ^ d) + cython.cast(cython.uint, 0xCA62C1D6)
        a, b, c, d, e = _rotate(a, 5) + mixed + e + words[step & 15], a, _rotate(b, 30), c, d
    digest[0] += a
    digest[1] += b
    digest[2] += c
    digest[3] += d
    digest[4] += e


@cython.cfunc
def _spell(out: cython.p_char, digest: cython.pointer[cython.uint]) -> cython.void:
    alphabet: cython.p_const_char = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
    out[0], out[1], out[29] = ord("1"), ord(":"), ord("=")
    place: cython.int
    for place in range(27):
        index: cython.int = 6 * place >> 5
        pair: cython.ulonglong = cython.cast(cython.ulonglong, digest[index]) << 32 | (
            digest[index + 1] if index < 4 else 0
        )
        out[2 + place] = alphabet[pair >> (58 - (6 * place & 31)) & 63]
