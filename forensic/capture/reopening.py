"""Whether a SYN, an RST or a FIN really ends a TCP connection. A forged one must not cut a message in two."""

import cython
from cython.cimports.forensic.capture.flow import CLOSED, ESTABLISHED, INACTIVE, RESET, SYN_SENT, Flow, Side
from cython.cimports.forensic.capture.packet import ACK, RST, SYN, Packet, payload_size
from cython.cimports.forensic.capture.sessions import Conversation, is_midway
from cython.cimports.forensic.capture.tcp import WILD_JUMP, position
from cython.cimports.forensic.capture.wire import Int


def reuses_ports(flow: cython.pointer[Flow], sender: Int, packet: cython.pointer[Packet]) -> cython.bint:
    """Whether this SYN opens a new connection between the same ports."""
    own, peer = flow.sides + sender, flow.sides + 1 - sender
    talk: cython.pointer[Conversation] = cython.cast(cython.pointer[Conversation], flow.session)
    if packet.flags & ACK and flow.sides[flow.originator].state != INACTIVE:
        return talk != cython.NULL and talk.has_stray_syn and sender != flow.originator and packet.seq != own.first_seq
    if peer.state == ESTABLISHED and own.acknowledged and _has_more_to_say(flow, sender):
        talk.has_stray_syn = True  # it is believed once the peer answers it
        return False
    if own.state == INACTIVE:  # it was captured late, or both ends open at once
        return packet.seq != own.first_seq and peer.state != SYN_SENT
    return packet.seq != own.first_seq or own.did_close or peer.did_close


def may_survive(flow: cython.pointer[Flow], time: Int) -> cython.bint:
    """A connection that was reset while it was being read, or closed within a request, is kept a while."""
    if not flow.session or not flow.closing or time >= flow.end + flow.idle_limit:
        return False
    talk: cython.pointer[Conversation] = cython.cast(cython.pointer[Conversation], flow.session)
    return RESET in (flow.sides[0].state, flow.sides[1].state) or is_midway(talk, flow.originator)


def survives_closing(flow: cython.pointer[Flow], sender: Int, packet: cython.pointer[Packet]) -> cython.bint:
    """A side that talks on, long after its RST or FIN, did not mean or did not send it. The flow is reopened."""
    own = flow.sides + sender
    if packet.flags & (SYN | RST | ACK) != ACK or not may_survive(flow, packet.time):
        return False
    is_reset: cython.bint = RESET in (own.state, flow.sides[1 - sender].state)
    goes_on: cython.bint = is_reset or (payload_size(packet) > 0 and position(own, packet.seq) >= own.sent - 1)
    was_cut: cython.bint = goes_on and is_midway(
        cython.cast(cython.pointer[Conversation], flow.session), flow.originator
    )
    if not (was_cut or (own.state == RESET and own.previous_state == ESTABLISHED)):
        return False
    if not -WILD_JUMP <= position(own, packet.seq) - own.sent <= WILD_JUMP:
        return False
    for index in range(2):
        side: cython.pointer[Side] = flow.sides + index
        if (side.state == RESET and (index == sender or was_cut)) or (side.state == CLOSED and not is_reset):
            side.state, side.did_close = ESTABLISHED, False
    flow.closing = False
    return True


@cython.cfunc
@cython.nogil
def _has_more_to_say(flow: cython.pointer[Flow], sender: Int) -> cython.bint:
    """Whether this side is in the middle of a message, or may have to send some bytes again."""
    talk: cython.pointer[Conversation] = cython.cast(cython.pointer[Conversation], flow.session)
    own = flow.sides + sender
    return talk != cython.NULL and (
        is_midway(talk, sender) or (not own.did_close and own.acknowledged < talk.directions[sender].next)
    )
