"""SSH logins, inferred from the sizes of encrypted packets.

The cipher and MAC fix how large each message is on the wire. USERAUTH_SUCCESS is a single byte, and so smaller than
anything else that a server says before it; a server's USERAUTH_FAILURE is the same each time.

https://www.rfc-editor.org/rfc/rfc4253#section-6 and https://www.rfc-editor.org/rfc/rfc4252
"""

import cython
from cython.cimports.forensic.capture.wire import Int, Octets, starts_with
from cython.cimports.forensic.protocols.lines import mentions_any
from cython.cimports.forensic.protocols.ssh_logins import Logins, Wrapping

# Payload bytes.
_IGNORE = cython.declare(Int, 5)
_SERVICE = cython.declare(Int, 17)
_SHORTEST_FAILURE = cython.declare(Int, 14)  # offering "password" alone
_USUAL_FAILURE = cython.declare(Int, 60)
_LONGEST_FAILURE = cython.declare(Int, 100)
_PROBE = cython.declare(Int, 31)  # a request with the method "none", less the user name

_MOST_UNEXPLAINED = cython.declare(Int, 3)  # a key's acceptance, a prompt, and an empty prompt
# More than any login takes, with its banner, or with many keys on offer.
_SERVER_VOLUME = cython.declare(Int, 16 << 10)
_CLIENT_VOLUME = cython.declare(Int, 64 << 10)


def wrapping_of(cipher: Octets, mac: Octets) -> Wrapping:
    if starts_with(cipher, "chacha20-poly1305"):
        return Wrapping(8, 16, False, False)
    if mentions_any(cipher, "gcm"):
        return Wrapping(16, 16, False, True)
    tag, macs_last = _tag_size(mac), mentions_any(mac, "-etm")
    block: Int = 0
    if mentions_any(cipher, "aes|rijndael|twofish|serpent|camellia"):
        block = 16
    elif mentions_any(cipher, "des|blowfish|cast|arcfour|idea"):
        block = 8
    return Wrapping(block if tag else 0, tag, not macs_last, macs_last and tag > 0)


@cython.cfunc
@cython.nogil
def _tag_size(mac: Octets) -> Int:
    if mentions_any(mac, "-96"):
        return 12
    if mentions_any(mac, "umac-64"):
        return 8
    if mentions_any(mac, "md5|umac-128"):
        return 16
    if mentions_any(mac, "sha1|ripemd160"):
        return 20
    return 32 if mentions_any(mac, "256") else 64 if mentions_any(mac, "512") else 0


@cython.cfunc
@cython.nogil
def _wire_size(logins: cython.pointer[Logins], payload: Int) -> Int:
    """With the least padding allowed."""
    block: Int = logins.wrapping.block
    inside: Int = 4 * logins.wrapping.pads_length
    return (inside + 1 + payload + 4 + block - 1) // block * block + 4 - inside + logins.wrapping.tag


def note_packet(logins: cython.pointer[Logins], from_client: cython.bint, size: Int) -> cython.void:
    """Where lengths are hidden, a segment stands for a packet, unless it is of no size that a packet can have."""
    logins.volume[from_client] += size
    if logins.volume[0] > _SERVER_VOLUME or logins.volume[1] > _CLIENT_VOLUME:
        logins.granted = True
    elif not logins.wrapping.block or (not from_client and size < _wire_size(logins, 1)):
        logins.obscure = True
    elif not (size := _without_chaff(logins, from_client, size)):
        return
    elif from_client:
        if logins.replies:
            logins.turn, logins.is_cut = 0, False
        logins.turn += size
        excess: Int = size - _wire_size(logins, 1)
        logins.is_cut = logins.is_cut or excess < 0 or excess % logins.wrapping.block != 0
        logins.request, logins.replies, logins.learning = logins.turn if logins.is_cut else size, 0, False
    elif logins.request and not logins.obscure:
        logins.requests += not logins.replies and 0 < logins.acceptance < logins.request
        _reconsider_grant(logins, size)
        if not logins.granted:
            _note_reply(logins, size)
        logins.replies += 1


@cython.cfunc
@cython.nogil
def _without_chaff(logins: cython.pointer[Logins], from_client: cython.bint, size: Int) -> Int:
    """Some implementations send an empty IGNORE before each login message, in its segment or in one of its own."""
    if not logins.chaffs[from_client] or not logins.acceptance:
        return size
    chaff, follows_chaff = _wire_size(logins, _IGNORE), logins.sent_chaff[from_client]
    logins.sent_chaff[from_client] = size == chaff and not follows_chaff
    is_answer: cython.bint = not logins.replies and logins.request != logins.acceptance
    if follows_chaff or (size != chaff and not (from_client or is_answer)):
        return size
    return size - chaff if size == chaff or size >= chaff + _wire_size(logins, 1) else size


@cython.cfunc
@cython.nogil
def _reconsider_grant(logins: cython.pointer[Logins], size: Int) -> cython.void:
    """A small packet that a refusal follows at once was an IGNORE."""
    is_refusal: cython.bint = size == logins.refusal or (
        not logins.refusal and _wire_size(logins, _SHORTEST_FAILURE) <= size <= _wire_size(logins, _USUAL_FAILURE)
    )
    if logins.granted and logins.replies == 1 and is_refusal and not logins.chaffs[0]:
        logins.granted, logins.chaffs[0] = False, True


@cython.cfunc
@cython.nogil
def _note_reply(logins: cython.pointer[Logins], size: Int) -> cython.void:
    least = _wire_size(logins, _SERVICE)
    if not logins.acceptance:
        # Some servers add a block of padding. Anything larger came together with EXT_INFO.
        logins.acceptance = size if least <= size <= least + logins.wrapping.block else least
    elif size <= logins.acceptance - 16 or size < _wire_size(logins, _SHORTEST_FAILURE):
        logins.granted = True
    elif not logins.requests or (logins.request <= logins.acceptance == size):
        return  # some clients ask for the service again before each attempt
    elif size <= _wire_size(logins, _LONGEST_FAILURE) and (logins.learning or logins.refusal in (0, size)):
        logins.refused += not logins.learning and not _is_probe(logins)
        # A short banner may come first, and then the refusal is the packet after it.
        logins.learning = logins.learning or not logins.refusal
        logins.refusal, logins.unexplained = size, 0
    elif not logins.replies:
        logins.unexplained += 1
        logins.obscure = logins.unexplained > _MOST_UNEXPLAINED


@cython.cfunc
@cython.nogil
def _is_probe(logins: cython.pointer[Logins]) -> cython.bint:
    """Most clients first ask which methods there are, which is no attempt."""
    longest_name: Int = 32 if logins.always_probes else 8
    return logins.requests == 1 and logins.request <= _wire_size(logins, _PROBE + longest_name)
