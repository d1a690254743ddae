"""IRC: what a client says, and the messages and topics that it is sent, which is how bots get their orders.

https://www.rfc-editor.org/rfc/rfc2812
"""

import cython
from cython.cimports.forensic.capture.flow import Flow, server_port
from cython.cimports.forensic.capture.memory import append, append_byte, contents
from cython.cimports.forensic.capture.parser import CLIENT, SERVER, STRANGER, Role, Session, add_row
from cython.cimports.forensic.capture.rows import Rows
from cython.cimports.forensic.capture.wire import Int, Octets, after, find, first, literal, starts_with, u8
from cython.cimports.forensic.protocols.ends import lower_port_serves
from cython.cimports.forensic.protocols.lines import (
    LineParser,
    briefly,
    capitals,
    confirm,
    first_word,
    is_among,
    is_confirmed,
    keep,
    mentions_any,
    other_words,
    reply_code,
)

from forensic.tables.schemas.dialogues import IRC

_LONGEST_VERB = cython.declare(Int, 12)


@cython.cclass
class Irc(LineParser):
    rows: Rows

    def __init__(self) -> None:
        self.rows = Rows(IRC)
        self.tables = [self.rows]

    @cython.cfunc
    @cython.nogil
    def line_role(self, flow: cython.pointer[Flow], opening: Octets) -> Role:
        is_usual_port: cython.bint = 6660 <= server_port(flow) <= 6669
        if u8(opening, 0) == ord(":"):
            return SERVER if _is_from_server(opening) or (is_usual_port and opening.size > 2) else STRANGER
        if starts_with(opening, "NOTICE AUTH ") or starts_with(opening, "PING :"):
            return SERVER
        if is_usual_port and is_among(first_word(opening), "ping|pong"):
            return lower_port_serves(flow)
        is_password: cython.bint = starts_with(opening, "PASS ") and (is_usual_port or flow.saw_syn)
        return CLIENT if _is_from_client(opening) or (is_password and server_port(flow) != 21) else STRANGER

    @cython.cfunc
    @cython.nogil
    def read_line(self, session: cython.pointer[Session], line: Octets) -> cython.bint:
        if u8(line, 0) == ord("@"):  # message tags
            line = other_words(line)
        if not is_confirmed(session):
            if _is_from_client(line) if session.from_client else _is_from_server(line):
                confirm(session, "irc")
            elif not is_among(first_word(line), "pass|ping|pong|notice"):
                return False
        if u8(line, 0) == ord(":"):
            line = other_words(line)
        verb, arguments = first_word(line), other_words(line)
        if session.from_client:
            if is_confirmed(session) and line.size:
                self._read_command(session, verb, arguments)
        elif is_among(verb, "privmsg|topic"):
            self._add_row(session, verb, arguments)
        elif is_among(verb, "332"):  # the topic, as told on joining
            self._add_row(session, literal("TOPIC"), other_words(arguments))
        return True

    @cython.cfunc
    @cython.nogil
    def _read_command(self, session: cython.pointer[Session], verb: Octets, arguments: Octets) -> cython.void:
        if is_among(verb, "ping|pong"):
            return
        if is_among(verb, "pass|oper|authenticate|nickserv|ns|chanserv|cs|identify"):
            arguments = first(arguments, 0)
        elif is_among(verb, "join") or mentions_any(first_word(arguments), "nickserv|chanserv"):
            arguments = first_word(arguments)  # a key or a password follows
        self._add_row(session, verb, arguments)
        if is_among(verb, "nick|user"):
            keep(session.scratch + is_among(verb, "user"), _without_colon(first_word(arguments)))

    @cython.cfunc
    @cython.nogil
    def _add_row(self, session: cython.pointer[Session], verb: Octets, arguments: Octets) -> cython.void:
        row = add_row(self.rows, session)
        name = capitals(self.blank(), verb if verb.size <= _LONGEST_VERB else first(verb, 0))
        self.rows.text(row, "command", name if name.size else literal("unknown"))
        self.rows.number(row, "is_orig", session.from_client)
        if session.scratch[0].size:
            self.rows.text(row, "nick", briefly(contents(session.scratch)))
        if session.scratch[1].size:
            self.rows.text(row, "user", briefly(contents(session.scratch + 1)))
        if not name.size or not arguments.size:
            return
        if u8(arguments, 0) == ord(":"):
            self.rows.text(row, "value", after(arguments, 1))
            return
        self.rows.text(row, "value", first_word(arguments))
        if other_words(arguments).size:
            self.rows.text(row, "addl", self._plain_arguments(other_words(arguments)))

    @cython.cfunc
    @cython.nogil
    def _plain_arguments(self, arguments: Octets) -> Octets:
        """Without the colon that marks the last one."""
        plain = self.blank()
        while other_words(arguments).size and u8(arguments, 0) != ord(":"):
            append(plain, first_word(arguments))
            append_byte(plain, ord(" "))
            arguments = other_words(arguments)
        append(plain, _without_colon(arguments))
        return contents(plain)


@cython.cfunc
@cython.nogil
def _without_colon(text: Octets) -> Octets:
    return after(text, u8(text, 0) == ord(":"))


@cython.cfunc
@cython.nogil
def _is_from_client(line: Octets) -> cython.bint:
    verb, arguments = first_word(line), other_words(line)
    if is_among(verb, "nick"):
        return arguments.size > 0 and find(arguments, ord(" ")) < 0
    if is_among(verb, "user"):  # FTP's and POP3's have one argument
        return other_words(other_words(arguments)).size > 0
    if is_among(verb, "privmsg"):
        return arguments.size > 0
    return starts_with(line, "CAP LS") or starts_with(line, "JOIN #") or starts_with(line, "PONG :")


@cython.cfunc
@cython.nogil
def _is_from_server(line: Octets) -> cython.bint:
    if u8(line, 0) != ord(":"):
        return starts_with(line, "NOTICE AUTH ") or starts_with(line, "PING :")
    verb = first_word(other_words(line))
    is_numeric: cython.bint = verb.size == 3 and (reply_code(verb) > 0 or starts_with(verb, "00"))
    return is_numeric or is_among(verb, "notice|privmsg|join|part|quit|mode|topic|pong|cap")
