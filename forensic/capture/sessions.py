"""Find the parser for a flow by its content, and feed it."""

import cython
from cython.cimports.cpython.object import PyObject
from cython.cimports.forensic.capture.flow import Flow, flip, server_port
from cython.cimports.forensic.capture.memory import allocate, append, contents, drop_front, release
from cython.cimports.forensic.capture.packet import TCP, Packet
from cython.cimports.forensic.capture.parser import CLIENT, EITHER, LONGEST_MESSAGE, STRANGER, Parser
from cython.cimports.forensic.capture.ports import is_tcp_service
from cython.cimports.forensic.capture.sessions import MOST_PARSERS, Conversation
from cython.cimports.forensic.capture.wire import Int, Octets, after, u8
from cython.cimports.libc.stdlib import free
from cython.cimports.libc.string import memset

_ENOUGH_TO_TELL = cython.declare(Int, 32)
_MOST_MISSES = cython.declare(Int, 8)
# Where the capture may begin deep inside a message, or a known service has not yet been spoken to in its own words.
_MOST_MISSES_HOPEFUL = cython.declare(Int, 250)
_KEPT_OF_JUNK = cython.declare(Int, 12)  # its end may be the start of a message


def conversation_of(flow: cython.pointer[Flow]) -> cython.pointer[Conversation]:
    if not flow.session:
        talk = cython.cast(cython.pointer[Conversation], allocate(cython.sizeof(Conversation)))
        talk.session.flow = flow
        talk.directions[0].next = talk.directions[1].next = 1
        flow.session = talk
    return cython.cast(cython.pointer[Conversation], flow.session)


@cython.cclass
class Reader:
    def __init__(self, parsers: list) -> None:  # type: ignore[type-arg]
        """Parsers are asked in this order."""
        if len(parsers) > MOST_PARSERS:
            raise ValueError("too many parsers")
        self.parsers = parsers
        self._parser_count = len(parsers)
        for index in range(self._parser_count):
            parser: Parser = parsers[index]
            self._parsers[index] = cython.cast(cython.pointer[PyObject], parser)

    @property
    def overlong(self) -> int:
        return self._overlong + sum(parser.overlong for parser in self.parsers)

    @property
    def misframed(self) -> int:
        return self._misframed + sum(parser.misframed for parser in self.parsers)

    def read_frame(self, packet: cython.pointer[Packet]) -> cython.bint:
        index: Int = 0
        while index < self._parser_count and not cython.cast(Parser, self._parsers[index]).frame(packet):
            index += 1
        return index < self._parser_count

    def read_datagram(self, flow: cython.pointer[Flow], sender: Int, packet: cython.pointer[Packet]) -> cython.void:
        if not flow.session and not self._recognise(flow, sender, packet.rest):
            _count_miss(flow)
            return
        talk = conversation_of(flow)
        session = cython.address(talk.session)
        session.packet, session.time, session.frame = packet, packet.time, packet.frame
        session.from_client = sender == talk.client
        cython.cast(Parser, talk.parser).datagram(session, packet.rest)
        session.packet = cython.NULL
        flow.ignored = session.finished

    def read_stream(self, talk: cython.pointer[Conversation], sender: Int, data: Octets) -> cython.void:
        direction = talk.directions + sender
        if talk.session.answered and sender == talk.client and (talk.session.midway or direction.to_skip):
            talk.session.from_client = True
            if cython.cast(Parser, talk.parser).resumes(cython.address(talk.session), data):
                self._interrupt(talk, sender)
        skipped: Int = min(direction.to_skip, data.size)
        direction.to_skip -= skipped
        data = after(data, skipped)
        if not data.size or talk.session.flow.ignored or talk.deaf_until:
            return
        unread = cython.address(direction.unread)
        earlier = unread.size
        if talk.given_up:
            unread.size = 0
        elif earlier:
            append(unread, data)
            drop_front(unread, self._consume(talk, sender, contents(unread), earlier))
        else:
            append(unread, after(data, self._consume(talk, sender, data, 0)))
        if unread.size > LONGEST_MESSAGE:
            self._overlong += 1
            self._interrupt(talk, sender)
        if not talk.parser and not talk.session.flow.services[0]:
            self._overhear(talk, sender, data)

    def miss(self, talk: cython.pointer[Conversation], sender: Int, size: Int) -> cython.void:
        """So many bytes are not in the capture."""
        direction = talk.directions + sender
        if size <= direction.to_skip:
            direction.to_skip -= size
        else:
            self._interrupt(talk, sender)

    def rewind(self, talk: cython.pointer[Conversation], to_start: cython.bint) -> cython.void:
        """What follows does not go on from what was read. Unless it is the start, the parser keeps what it knows."""
        flow = talk.session.flow
        for sender in range(2):
            if flow.key.protocol == TCP:
                self._interrupt(talk, sender ^ talk.client)
        if to_start or talk.session.finished:
            if talk.overheard:
                talk.parser = self._parsers[self._parser_count - 1]
            self._dismiss_parser(talk)
        talk.session.finished = talk.given_up = flow.ignored = False
        talk.deaf_until = flow.misses = 0

    def close(self, talk: cython.pointer[Conversation]) -> cython.void:
        self.rewind(talk, True)
        talk.session.flow.ignored = True
        release(cython.address(talk.directions[0].unread))
        release(cython.address(talk.directions[1].unread))
        talk.session.flow.session = cython.NULL
        free(talk)

    def _recognise(self, flow: cython.pointer[Flow], sender: Int, data: Octets) -> cython.bint:
        for index in range(self._parser_count):
            if flow.key.protocol == TCP:
                role = cython.cast(Parser, self._parsers[index]).stream_role(flow, data)
            else:
                role = cython.cast(Parser, self._parsers[index]).datagram_role(flow, data)
            if role != STRANGER:
                talk = conversation_of(flow)
                if talk.overheard:
                    self._dismiss_parser(talk)
                talk.parser = self._parsers[index]
                self._misframed += flow.misses > 0 and _awaits_request(flow)
                talk.client = flow.originator if role == EITHER else sender if role == CLIENT else 1 - sender
                if talk.client != flow.originator and not flow.saw_syn:
                    flip(flow)
                return True
        return False

    def _pass_over(self, flow: cython.pointer[Flow], sender: Int, data: Octets) -> Int:
        """How much to skip of bytes that no parser recognises, to reach some that one may; or 0."""
        size: Int = 0
        while u8(data, size) in b"\r\n":  # servers pass over any number of blank lines
            size += 1
        index: Int = 0
        while not size and index < self._parser_count and sender == flow.originator and _awaits_request(flow):
            size = cython.cast(Parser, self._parsers[index]).junk_before(flow, data)
            index += 1
        return size

    def _consume(self, talk: cython.pointer[Conversation], sender: Int, data: Octets, earlier: Int) -> Int:
        """Gives how much of the data need not be kept. So many bytes at its start came in earlier segments."""
        session, direction = cython.address(talk.session), talk.directions + sender
        done: Int = 0
        switched_at: Int = -1
        while done < data.size:
            if not talk.parser and not self._recognise(session.flow, sender, after(data, done)):
                # An earlier scrap, such as a keep-alive byte, must not hide a message that starts this segment.
                if earlier > done and self._recognise(session.flow, sender, after(data, earlier)):
                    self._misframed += earlier - done > 1 and not session.flow.misses and _awaits_request(session.flow)
                    done = earlier
                elif data.size - done < _ENOUGH_TO_TELL:
                    return done
                elif junk := self._pass_over(session.flow, sender, after(data, done)):
                    done += junk
                    continue
                else:
                    _count_miss(session.flow)
                    return data.size - (_KEPT_OF_JUNK if _awaits_request(session.flow) else 0)
            session.from_client = sender == talk.client
            if direction.adrift and not cython.cast(Parser, talk.parser).resumes(session, after(data, done)):
                if earlier <= done or not cython.cast(Parser, talk.parser).resumes(session, after(data, earlier)):
                    return done if data.size - done < _ENOUGH_TO_TELL else data.size
                done = earlier
            used = cython.cast(Parser, talk.parser).feed(session, after(data, done))
            direction.adrift = used < 0
            if session.finished or used < 0:
                session.flow.ignored = session.finished
                return data.size
            done += used
            if session.switched:
                self._dismiss_parser(talk)
                if done == switched_at:  # a parser that knows these bytes but gives them back would do so for ever
                    self._misframed += 1
                    return data.size
                switched_at = done
            elif not used:
                break
        direction.to_skip = max(0, done - data.size)
        return min(done, data.size)

    def _overhear(self, talk: cython.pointer[Conversation], sender: Int, data: Octets) -> cython.void:
        session, flow = cython.address(talk.session), talk.session.flow
        session.from_client, talk.overheard = sender == flow.originator, self._parser_count > 0
        if talk.overheard and cython.cast(Parser, self._parsers[self._parser_count - 1]).overhear(session, data):
            talk.given_up, flow.ignored = talk.given_up or flow.ignored, False
        else:
            flow.ignored |= talk.given_up

    def _interrupt(self, talk: cython.pointer[Conversation], sender: Int) -> cython.void:
        direction = talk.directions + sender
        if talk.parser and not talk.session.finished and not direction.adrift:
            talk.session.from_client = sender == talk.client
            cython.cast(Parser, talk.parser).interrupt(
                cython.address(talk.session), contents(cython.address(direction.unread))
            )
            direction.adrift = True
        direction.unread.size = direction.to_skip = 0
        if sender == talk.client:
            talk.session.midway = talk.session.answered = False

    def _dismiss_parser(self, talk: cython.pointer[Conversation]) -> cython.void:
        session = cython.address(talk.session)
        if talk.parser:
            cython.cast(Parser, talk.parser).close(session)
        talk.parser, talk.overheard = cython.NULL, False
        talk.directions[0].adrift = talk.directions[1].adrift = session.switched = False
        session.midway = session.answered = False
        release(cython.address(session.awaited))
        release(session.scratch)
        release(session.scratch + 1)
        memset(session.state, 0, cython.sizeof(session.state))


@cython.cfunc
@cython.nogil
def _awaits_request(flow: cython.pointer[Flow]) -> cython.bint:
    return flow.saw_syn and not flow.sides[1 - flow.originator].data_packets and is_tcp_service(server_port(flow))


@cython.cfunc
@cython.nogil
def _count_miss(flow: cython.pointer[Flow]) -> cython.void:
    flow.misses += 1
    is_midstream: cython.bint = flow.key.protocol == TCP and not flow.saw_syn
    flow.ignored = flow.misses >= (_MOST_MISSES_HOPEFUL if is_midstream or _awaits_request(flow) else _MOST_MISSES)
