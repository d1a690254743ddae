"""A TCP connection's state, history and sizes, with the meaning that Zeek gives them.

https://docs.zeek.org/en/current/scripts/base/protocols/conn/main.zeek.html
"""

import cython
from cython.cimports.forensic.capture.flow import (
    CLOSED,
    ESTABLISHED,
    INACTIVE,
    PARTIAL,
    RESET,
    SYN_ACK_SENT,
    SYN_SENT,
    Flow,
    Side,
    add_history,
    flip,
    server_port,
)
from cython.cimports.forensic.capture.packet import ACK, FIN, RST, SECOND, SYN, Packet, payload_size
from cython.cimports.forensic.capture.tcp import WILD_JUMP, position
from cython.cimports.forensic.capture.wire import Int, find, literal

_IDLE_LIMIT = cython.declare(Int, 300 * SECOND)
_INTERACTIVE_IDLE_LIMIT = cython.declare(Int, 3600 * SECOND)
_LINGER = cython.declare(Int, 5 * SECOND)  # for an answer to a SYN, and for stragglers after a close
_SYN_LETTERS = cython.declare(Int, 4 | 8)  # S and H, in `Side.letters`


def track_segment(flow: cython.pointer[Flow], sender: Int, packet: cython.pointer[Packet]) -> cython.bint:
    """Gives whether the segment brought data beyond all that was sent before."""
    own, peer = flow.sides + sender, flow.sides + 1 - sender
    flags, size = packet.flags, payload_size(packet)
    if own.state == INACTIVE or (flags & SYN and _is_renumbering(own, packet)):
        # Without its SYN, a side counts as if the SYN had come just before.
        own.sent, own.acknowledged = not flags & SYN, 0
        own.first_seq = packet.seq - own.sent
    start = position(own, packet.seq)
    if start < 1 and _belies_syn(own, start, packet):
        start = own.sent
        own.first_seq = packet.seq - start
    end: Int = start + (0 if flags & RST else size) + (flags & SYN != 0) + (flags & FIN != 0)
    _note_flags(flow, sender, flags, size, end)
    if not packet.window and not flags & RST and peer.state != CLOSED and own.state != RESET:
        _count_event(flow, sender, cython.address(own.zero_windows), ord("W"))
    if not (own.did_close and peer.did_close):
        flow.end = packet.time
    if flags & ACK:
        _acknowledge(flow, 1 - sender, packet)
    is_new: cython.bint = size > 0 and end > own.sent
    _advance(flow, sender, flags, start, end, size)
    if own.state != ESTABLISHED or flags & (SYN | FIN | RST):
        _change_state(flow, sender, packet)
    is_attempt: cython.bint = peer.state == INACTIVE and own.state in (SYN_SENT, SYN_ACK_SENT)
    if not flow.closing and (not is_attempt or (is_new and not flags & SYN)):
        flow.deadline = flow.end + flow.idle_limit
    return is_new


@cython.cfunc
@cython.nogil
def _is_renumbering(own: cython.pointer[Side], packet: cython.pointer[Packet]) -> cython.bint:
    """A second SYN counts only until the peer has accepted the first."""
    return own.state < CLOSED and packet.seq != own.first_seq and not own.acknowledged


@cython.cfunc
@cython.nogil
def _belies_syn(own: cython.pointer[Side], start: Int, packet: cython.pointer[Packet]) -> cython.bint:
    """Data from before a SYN that nobody accepted: the SYN was forged, and would make all that follows look old."""
    is_data: cython.bint = payload_size(packet) > (start == 0) and not packet.flags & (SYN | RST)  # no keep-alive
    return is_data and own.letters & _SYN_LETTERS != 0 and not own.acknowledged


@cython.cfunc
@cython.nogil
def _note_flags(flow: cython.pointer[Flow], sender: Int, flags: Int, size: Int, end: Int) -> cython.void:
    own = flow.sides + sender
    control = flags & (SYN | FIN | RST)
    letter: Int
    if not control:
        if not size and not flags & ACK:
            return
        letter = ord("D") if size else ord("A")
    elif control & (control - 1):
        letter = ord("I") if control & FIN and control & RST else ord("Q")
    else:
        letter = ord("F") if control == FIN else ord("R") if control == RST else ord("H") if flags & ACK else ord("S")
    bit = 1 if letter == ord("D") else 2 if letter == ord("A") else 4 << find(literal("SHFRIQ"), letter)
    is_single_control: cython.bint = control and not control & (control - 1)
    if not own.letters & bit or (is_single_control and own.last_control != cython.cast(cython.uint, end)):
        add_history(flow, sender, letter)
    own.letters |= bit
    if is_single_control:
        own.last_control = end


@cython.cfunc
@cython.nogil
def _count_event(flow: cython.pointer[Flow], side: Int, counter: cython.p_uint, letter: Int) -> cython.void:
    """The letter is added on the 1st, 10th, 100th, ... time."""
    counter[0] += 1
    count: Int = counter[0]
    while count and not count % 10:
        count //= 10
    if count == 1:
        add_history(flow, side, letter)


@cython.cfunc
@cython.nogil
def _acknowledge(flow: cython.pointer[Flow], side: Int, packet: cython.pointer[Packet]) -> cython.void:
    acknowledged = flow.sides + side
    if acknowledged.state == INACTIVE:
        # What a SYN-ACK says of the SYN holds, in case the other direction is only late.
        if packet.flags & SYN or not flow.saw_syn:
            acknowledged.first_seq = packet.ack - 1
        return
    reached = position(acknowledged, packet.ack)
    if packet.flags & RST or reached <= acknowledged.acknowledged or (not packet.ack and reached > WILD_JUMP):
        return
    acknowledged.acknowledged = reached
    if acknowledged.hole_bytes and cython.cast(cython.int, reached - acknowledged.hole_end) >= 0:
        _count_gap(flow, side, acknowledged.hole_bytes)
        acknowledged.hole_bytes = 0


@cython.cfunc
@cython.nogil
def _advance(flow: cython.pointer[Flow], sender: Int, flags: Int, start: Int, end: Int, size: Int) -> cython.void:
    own = flow.sides + sender
    own.sent_fin |= flags & FIN
    if own.state == RESET or (flags & (SYN | RST) and not -WILD_JUMP <= end - own.sent <= WILD_JUMP):
        return
    if end > own.sent:
        if start > own.sent and not flags & RST:
            if not own.hole_bytes:
                own.hole_start = own.sent
            own.hole_bytes, own.hole_end = min(own.hole_bytes + start - own.sent, 0x7FFFFFFF), start
        own.sent = end
    elif size:
        _count_event(flow, sender, cython.address(own.retransmissions), ord("T"))
        if cython.cast(cython.int, start - own.hole_start) >= 0 > cython.cast(cython.int, start - own.hole_end):
            own.hole_bytes = max(0, own.hole_bytes - size)


@cython.cfunc
@cython.nogil
def _count_gap(flow: cython.pointer[Flow], side: Int, size: Int) -> cython.void:
    if size > 0 and PARTIAL not in (flow.sides[0].state, flow.sides[1].state) and flow.saw_syn:
        flow.missed_bytes += size
        _count_event(flow, side, cython.address(flow.sides[side].gaps), ord("G"))


def settle_gaps(flow: cython.pointer[Flow]) -> cython.void:
    """At the end, count what was acknowledged but never seen."""
    for index in range(2):
        side = flow.sides + index
        if side.state >= ESTABLISHED and side.acknowledged > side.sent + 1:
            _count_gap(flow, index, side.acknowledged - side.sent + side.hole_bytes)


@cython.cfunc
@cython.nogil
def _become(flow: cython.pointer[Flow], side: cython.pointer[Side], state: Int) -> cython.void:
    if state != side.state:
        side.previous_state, side.state = side.state, state
        if state >= PARTIAL:
            flow.idle_limit = max(flow.idle_limit, _IDLE_LIMIT)


@cython.cfunc
@cython.nogil
def _change_state(flow: cython.pointer[Flow], sender: Int, packet: cython.pointer[Packet]) -> cython.void:
    own, peer = flow.sides + sender, flow.sides + 1 - sender
    flags, before = packet.flags, own.state
    if flags & SYN:
        if before == INACTIVE:
            _open(flow, sender, packet)
        elif before == PARTIAL and peer.state == INACTIVE and not flags & ACK:
            _become(flow, own, SYN_SENT)
    if flags & FIN and before < CLOSED and not (flags & RST and before >= PARTIAL):
        _become(flow, own, CLOSED)
        if before >= PARTIAL and peer.state == RESET and peer.previous_state == CLOSED:
            _become(flow, peer, CLOSED)
    if flags & RST and not (before == CLOSED and peer.state == CLOSED):
        _become(flow, own, RESET)
    if own.state == INACTIVE and (sender == flow.originator or payload_size(packet) or peer.state != SYN_SENT):
        _become(flow, own, ESTABLISHED if flags & ACK and peer.state == ESTABLISHED else PARTIAL)
    if own.state >= CLOSED and own.state != before:
        is_over: cython.bint = own.state == RESET or peer.did_close or peer.state == INACTIVE
        own.did_close = True
        if is_over and not flow.closing:
            flow.closing, flow.deadline = True, flow.end + _LINGER


@cython.cfunc
@cython.nogil
def _open(flow: cython.pointer[Flow], sender: Int, packet: cython.pointer[Packet]) -> cython.void:
    own, peer = flow.sides + sender, flow.sides + 1 - sender
    flow.saw_syn = True
    if sender == flow.originator:
        if peer.state == ESTABLISHED and not packet.flags & ACK:  # the answer was captured before the SYN
            _become(flow, own, ESTABLISHED)
        else:
            _become(flow, own, SYN_ACK_SENT if packet.flags & ACK else SYN_SENT)
            flow.deadline = packet.time + _LINGER
        return
    if peer.state == SYN_ACK_SENT and not packet.flags & ACK:
        flip(flow)
        _become(flow, peer, ESTABLISHED)
    elif peer.state == SYN_SENT:
        _become(flow, peer, ESTABLISHED)
    _become(flow, own, ESTABLISHED)
    if server_port(flow) in (21, 22, 23, 513):
        flow.idle_limit = _INTERACTIVE_IDLE_LIMIT


def stream_size(side: cython.pointer[Side]) -> Int:
    """Payload bytes by sequence numbers, so that lost packets count and retransmissions do not."""
    return max(0, max(side.sent, side.acknowledged) - 1 - side.sent_fin)


def tcp_state(flow: cython.pointer[Flow]) -> cython.p_const_char:
    orig, resp = flow.sides + flow.originator, flow.sides + 1 - flow.originator
    orig_unopened, resp_unopened = orig.state in (INACTIVE, PARTIAL), resp.state in (INACTIVE, PARTIAL)
    if resp.state == RESET:
        no_data: cython.bint = not stream_size(orig) and not stream_size(resp)
        if orig.state in (SYN_SENT, SYN_ACK_SENT) or (orig.state == RESET and no_data):
            return "REJ"
        return "RSTRH" if orig_unopened else "RSTR"
    if orig.state == RESET:
        if not resp_unopened:
            return "RSTO"
        return "RSTOS0" if _reset_own_syn(flow) else "OTH"
    if orig.state == CLOSED:
        return "SF" if resp.state == CLOSED else "SH" if resp_unopened else "S2"
    if resp.state == CLOSED:
        return "SHR" if orig_unopened else "S3"
    if orig.state == SYN_SENT and resp.state == INACTIVE:
        return "S0"
    return "S1" if orig.state == ESTABLISHED and resp.state == ESTABLISHED else "OTH"


@cython.cfunc
@cython.nogil
def _reset_own_syn(flow: cython.pointer[Flow]) -> cython.bint:
    """Whether the originator went from its SYN straight to a reset."""
    for at in range(flow.history_size):
        letter = flow.history[at] - 32 * flow.originator
        if letter == ord("R") or letter in b"HAFGIQ":
            return letter == ord("R") and flow.sides[flow.originator].previous_state == SYN_SENT
    return False
