"""What the protocols that talk in lines of text share.

They open alike (`220`, `USER`, `PASS`), so a parser holds a flow on trial until it calls `confirm`, and hands it
back at the first line that is not its own.
"""

import cython
from cython.cimports.forensic.capture.flow import Flow, add_service
from cython.cimports.forensic.capture.memory import Buffer, append, append_byte, contents
from cython.cimports.forensic.capture.parser import STRANGER, Parser, Role, Session
from cython.cimports.forensic.capture.wire import (
    Int,
    Octets,
    after,
    be16,
    before,
    find,
    first,
    leading_number,
    literal,
    lower,
    part,
    u8,
    upper,
)
from cython.cimports.forensic.protocols.lines import LineState, is_confirmed, is_control

_OPENING = cython.declare(Int, 32)
_LONGEST_LINE = cython.declare(Int, 4096)
_LONGEST_KEPT = cython.declare(Int, 256)
_LONGEST_REPEATED = cython.declare(Int, 80)
_TLS_HANDSHAKE = cython.declare(Int, 0x1603)


def is_readable(text: Octets) -> cython.bint:
    at: Int = 0
    while at < text.size and not is_control(u8(text, at)):
        at += 1
    return at == text.size


def is_among(word: Octets, choices: cython.p_const_char) -> cython.bint:
    """Here and below, the choices are in lower case and parted by `|`, and the text may be in either case."""
    return _stands_at(word, 0, choices, word.size)


def ends_with_any(text: Octets, choices: cython.p_const_char) -> cython.bint:
    rest = literal(choices)
    while rest.size:
        choice = before(rest, ord("|"))
        if _is_spelled(after(text, text.size - choice.size), choice):
            return True
        rest = after(rest, choice.size + 1)
    return False


def mentions_any(text: Octets, choices: cython.p_const_char) -> cython.bint:
    at: Int = 0
    while at < text.size and not _stands_at(text, at, choices, 0):
        at += 1
    return at < text.size


@cython.cfunc
@cython.nogil
def _stands_at(text: Octets, at: Int, choices: cython.p_const_char, least_size: Int) -> cython.bint:
    rest = literal(choices)
    while rest.size:
        choice = before(rest, ord("|"))
        if choice.size >= least_size and _is_spelled(part(text, at, choice.size), choice):
            return True
        rest = after(rest, choice.size + 1)
    return False


@cython.cfunc
@cython.nogil
def _is_spelled(text: Octets, lowered: Octets) -> cython.bint:
    at: Int = 0
    while at < text.size and lower(u8(text, at)) == u8(lowered, at):
        at += 1
    return at == text.size == lowered.size


def reply_code(line: Octets) -> Int:
    """The three digits that start a reply in FTP and SMTP, or 0."""
    code = leading_number(first(line, 4), 10)
    return code if 100 <= code < 700 and u8(line, 0) != ord("0") and u8(line, 3) in (0, ord(" "), ord("-")) else 0


def capitals(out: cython.pointer[Buffer], word: Octets) -> Octets:
    """The word in capitals; nothing, unless it is all letters."""
    for at in range(word.size):
        if not ord("A") <= upper(u8(word, at)) <= ord("Z"):
            return first(word, 0)
        append_byte(out, upper(u8(word, at)))
    return contents(out)


def keep(buffer: cython.pointer[Buffer], value: Octets) -> cython.void:
    buffer.size = 0
    append(buffer, first(value, _LONGEST_KEPT))


def briefly(value: Octets) -> Octets:
    """For a value that row after row repeats, and that would otherwise multiply the memory that its input takes."""
    size: Int = 0
    spelled: Int = 0
    while size < value.size and spelled < _LONGEST_REPEATED:
        spelled += 1 if ord(" ") <= u8(value, size) <= ord("~") else 4
        size += 1
    return first(value, size)


def confirm(session: cython.pointer[Session], service: cython.p_const_char) -> cython.void:
    cython.cast(cython.pointer[LineState], session.state).confirmed = True
    add_service(session.flow, service)


@cython.cclass
class LineParser(Parser):
    def line_role(self, flow: cython.pointer[Flow], opening: Octets) -> Role:
        """Recognise a stream by the start of its first line."""
        return STRANGER

    def read_line(self, session: cython.pointer[Session], line: Octets) -> cython.bint:
        """Read a line without its ending. Gives whether it is this protocol's."""
        return True

    @cython.cfunc
    @cython.nogil
    def stream_role(self, flow: cython.pointer[Flow], data: Octets) -> Role:
        if not ord("*") <= u8(data, 0) <= ord("z"):
            return STRANGER
        opening = before(first(data, _OPENING), ord("\n"))
        if opening.size == data.size < _OPENING or not is_readable(opening):
            return STRANGER
        return self.line_role(flow, _without_ending(opening))

    @cython.cfunc
    @cython.nogil
    def resumes(self, session: cython.pointer[Session], data: Octets) -> cython.bint:
        return True

    @cython.cfunc
    @cython.nogil
    def feed(self, session: cython.pointer[Session], data: Octets) -> Int:
        overlong = cython.cast(cython.pointer[LineState], session.state).overlong + session.from_client
        size = find(data, ord("\n")) + 1
        if overlong[0]:
            overlong[0] = not size
            return size or data.size
        line = first(data, min(size - 1 if size else data.size, _LONGEST_LINE))
        # Going by the hello itself, STARTTLS is followed even where its command or reply was not captured.
        if be16(data, 0) == _TLS_HANDSHAKE or not (is_confirmed(session) or is_readable(first(line, _OPENING))):
            session.switched = True
            return 0
        if not size and data.size < _LONGEST_LINE:
            return 0
        overlong[0] = not size
        self.overlong += (size - 1 if size else data.size) >= _LONGEST_LINE
        if not self.read_line(session, _without_ending(line)) and not is_confirmed(session):
            session.switched = True
            if self.stream_role(session.flow, data) == STRANGER:
                return 0  # for another parser to read
        return size or data.size

    @cython.cfunc
    @cython.nogil
    def interrupt(self, session: cython.pointer[Session], unread: Octets) -> cython.void:
        cython.cast(cython.pointer[LineState], session.state).overlong[session.from_client] = False
        if unread.size:
            self.read_line(session, _without_ending(unread))


@cython.cfunc
@cython.nogil
def _without_ending(line: Octets) -> Octets:
    return first(line, line.size - (u8(line, line.size - 1) == ord("\r")))
