"""POP3 and IMAP, named as services and followed to STARTTLS. Nothing that they say is kept.

https://www.rfc-editor.org/rfc/rfc1939 and https://www.rfc-editor.org/rfc/rfc9051
"""

import cython
from cython.cimports.forensic.capture.flow import Flow, server_port
from cython.cimports.forensic.capture.parser import CLIENT, SERVER, STRANGER, Role, Session
from cython.cimports.forensic.capture.wire import Octets, starts_with
from cython.cimports.forensic.protocols.ends import client_is_silent
from cython.cimports.forensic.protocols.lines import LineParser, confirm, first_word, is_among, other_words


@cython.cclass
class Pop3(LineParser):
    def __init__(self) -> None:
        self.tables = []  # type: ignore[var-annotated]

    @cython.cfunc
    @cython.nogil
    def line_role(self, flow: cython.pointer[Flow], opening: Octets) -> Role:
        is_usual_port: cython.bint = server_port(flow) == 110
        if starts_with(opening, "+OK") or starts_with(opening, "-ERR"):
            # Redis answers in the same words, but never greets.
            return SERVER if is_usual_port or client_is_silent(flow) else STRANGER
        is_command = is_usual_port and is_among(first_word(opening), "user|pass|apop|auth|capa|stls|stat|uidl|retr")
        return CLIENT if is_command else STRANGER

    @cython.cfunc
    @cython.nogil
    def read_line(self, session: cython.pointer[Session], line: Octets) -> cython.bint:
        confirm(session, "pop3")
        return True


@cython.cclass
class Imap(LineParser):
    def __init__(self) -> None:
        self.tables = []  # type: ignore[var-annotated]

    @cython.cfunc
    @cython.nogil
    def line_role(self, flow: cython.pointer[Flow], opening: Octets) -> Role:
        is_usual_port: cython.bint = server_port(flow) == 143
        word = first_word(other_words(opening))
        if starts_with(opening, "* "):
            return SERVER if is_usual_port or is_among(word, "ok|preauth|capability") else STRANGER
        is_command = is_usual_port and is_among(word, "login|authenticate|capability|starttls|select|uid|noop|idle")
        return CLIENT if is_command else STRANGER

    @cython.cfunc
    @cython.nogil
    def read_line(self, session: cython.pointer[Session], line: Octets) -> cython.bint:
        confirm(session, "imap")
        return True
