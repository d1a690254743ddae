"""Telnet logins: what the client types at the server's prompts, and what follows.

https://www.rfc-editor.org/rfc/rfc854
"""

import cython
from cython.cimports.forensic.capture.flow import Flow, add_service, server_port
from cython.cimports.forensic.capture.memory import Buffer, append, append_byte, contents, drop_front
from cython.cimports.forensic.capture.parser import EITHER, SERVER, STRANGER, Parser, Role, Session, add_row
from cython.cimports.forensic.capture.rows import Rows
from cython.cimports.forensic.capture.wire import Int, Octets, after, before, first, lower, trimmed, u8
from cython.cimports.forensic.protocols.ends import allow_long_silence, client_is_silent, lower_port_serves
from cython.cimports.forensic.protocols.lines import briefly, ends_with_any, is_control, is_readable, mentions_any
from cython.cimports.forensic.protocols.telnet import (
    COMMAND,
    NO_PROMPT,
    OPTION,
    PASSWORD,
    PLAIN,
    SUBNEGOTIATION,
    SUBNEGOTIATION_COMMAND,
    TERMINAL,
    USER,
    Login,
    Prompt,
)

from forensic.tables.schemas.dialogues import TELNET

_IAC = cython.declare(Int, 255)
_WILL = cython.declare(Int, 251)
_BEGIN_SUBNEGOTIATION = cython.declare(Int, 250)
_END_SUBNEGOTIATION = cython.declare(Int, 240)
_LONGEST_LINE = cython.declare(Int, 256)
_MOST_UNPROMPTED = cython.declare(Int, 1 << 15)


@cython.cclass
class Telnet(Parser):
    """The session's scratch buffers hold the server's current line, and what the client has typed ahead."""

    rows: Rows

    def __init__(self) -> None:
        self.rows = Rows(TELNET)
        self.tables = [self.rows]

    @cython.cfunc
    @cython.nogil
    def stream_role(self, flow: cython.pointer[Flow], data: Octets) -> Role:
        is_usual_port: cython.bint = server_port(flow) in (23, 2323)
        if _is_negotiation(data):
            is_opening: cython.bint = flow.saw_syn and not flow.misses
            if is_usual_port or is_opening or _is_negotiation(after(data, 3)):
                return EITHER if is_usual_port else lower_port_serves(flow)
        elif is_usual_port and not flow.saw_syn:
            return EITHER if is_readable(first(data, 32)) else STRANGER
        elif is_usual_port or client_is_silent(flow):
            # Small devices and honeypots prompt without negotiating.
            ending = trimmed(after(data, max(0, data.size - 32)))
            return SERVER if _prompt_of(ending) != NO_PROMPT and is_readable(ending) else STRANGER
        return STRANGER

    @cython.cfunc
    @cython.nogil
    def resumes(self, session: cython.pointer[Session], data: Octets) -> cython.bint:
        return True

    @cython.cfunc
    @cython.nogil
    def feed(self, session: cython.pointer[Session], data: Octets) -> Int:
        login = _login(session)
        add_service(session.flow, "telnet")
        allow_long_silence(session.flow)
        for at in range(data.size):
            byte = u8(data, at)
            if _is_text_byte(login.escapes + session.from_client, byte):
                if session.from_client:
                    self._type(session, byte)
                else:
                    self._show(session, byte)
            login.unprompted += not session.from_client
            if session.finished or login.unprompted > _MOST_UNPROMPTED:
                session.finished = True
                break
        return data.size

    @cython.cfunc
    @cython.nogil
    def close(self, session: cython.pointer[Session]) -> cython.void:
        self._look_for_shell(session)

    @cython.cfunc
    @cython.nogil
    def _type(self, session: cython.pointer[Session], byte: Int) -> cython.void:
        login, typed = _login(session), session.scratch + 1
        self._look_for_shell(session)
        if byte in (8, 127):
            typed.size -= typed.size > 0 and u8(contents(typed), typed.size - 1) != ord("\n")
        elif byte == ord("\r") or (byte == ord("\n") and not login.after_return):
            if typed.size > _LONGEST_LINE:  # so much typed ahead is junk, and would stand in for later answers
                typed.size = 0
            append_byte(typed, ord("\n"))
            self._answer_prompt(session)
        elif byte >= ord(" ") and typed.size < _LONGEST_LINE:
            append_byte(typed, byte)
        login.after_return = byte == ord("\r")

    @cython.cfunc
    @cython.nogil
    def _show(self, session: cython.pointer[Session], byte: Int) -> cython.void:
        login, shown = _login(session), session.scratch
        if byte == ord("\n"):
            self._judge_line(session, trimmed(contents(shown)))
            shown.size, login.prompt = 0, NO_PROMPT
            login.lines += 1
        elif not is_control(byte):
            _append_to_line(shown, byte)
        if byte == ord(":") and (prompt := _prompt_of(contents(shown))) != NO_PROMPT:
            if login.has_row and (login.has_password or prompt == USER):
                self.rows.number(login.row, "success", False)
            login.prompt, login.unprompted, shown.size = prompt, 0, 0
            self._answer_prompt(session)

    @cython.cfunc
    @cython.nogil
    def _answer_prompt(self, session: cython.pointer[Session]) -> cython.void:
        """A bot may send its lines before it is asked for them."""
        login, typed = _login(session), session.scratch + 1
        answer = before(contents(typed), ord("\n"))
        if login.prompt == NO_PROMPT or answer.size == typed.size:
            return
        if login.prompt == PASSWORD:
            if not login.has_row or self.rows.has(login.row, "success"):
                self._begin_attempt(session, self.rows.text_at(login.row if login.has_row else -1, "user"))
            self.rows.text(login.row, "password", answer)
            login.has_password = True
        elif answer.size:
            self._begin_attempt(session, answer)
        drop_front(typed, answer.size + 1)
        login.prompt, login.lines, login.has_spoken, session.scratch[0].size = NO_PROMPT, 0, False, 0

    @cython.cfunc
    @cython.nogil
    def _begin_attempt(self, session: cython.pointer[Session], user: Octets) -> cython.void:
        login, copy = _login(session), self.blank()
        append(copy, briefly(user))
        login.row, login.has_row, login.has_password = add_row(self.rows, session), True, False
        if copy.size:
            self.rows.text(login.row, "user", contents(copy))

    @cython.cfunc
    @cython.nogil
    def _judge_line(self, session: cython.pointer[Session], line: Octets) -> cython.void:
        """These verdicts stand unless a prompt, of either kind, overrules them."""
        login = _login(session)
        if not login.has_password or not line.size or self.rows.has(login.row, "success"):
            return
        if mentions_any(line, "last login|last failed login|built-in shell|# |$ "):
            self.rows.number(login.row, "success", True)
        elif not login.has_spoken and mentions_any(line, "incorrect|invalid|fail|denied|bad pass|wrong"):
            self.rows.number(login.row, "success", False)
        login.has_spoken = login.lines > 0  # the first line may be an echo

    @cython.cfunc
    @cython.nogil
    def _look_for_shell(self, session: cython.pointer[Session]) -> cython.void:
        """Called when the server has fallen silent, since a banner's lines may pass through any ending."""
        login = _login(session)
        if login.has_row and login.prompt == NO_PROMPT and (login.lines or login.has_password):
            line = trimmed(contents(session.scratch))
            if u8(line, line.size - 1) in b"#$>%" and (line.size > 1 or u8(line, 0) != ord("%")):
                self.rows.number(login.row, "success", True)
                session.finished = True


@cython.cfunc
@cython.nogil
@cython.inline
def _login(session: cython.pointer[Session]) -> cython.pointer[Login]:
    return cython.cast(cython.pointer[Login], session.state)


@cython.cfunc
@cython.nogil
@cython.inline
def _is_negotiation(data: Octets) -> cython.bint:
    return u8(data, 0) == _IAC and data.size >= 3 and _WILL <= u8(data, 1) < _IAC and u8(data, 2) < 50


@cython.cfunc
@cython.nogil
def _append_to_line(line: cython.pointer[Buffer], byte: Int) -> cython.void:
    if line.size == _LONGEST_LINE:
        drop_front(line, _LONGEST_LINE // 2)
    append_byte(line, byte)


@cython.cfunc
@cython.nogil
def _prompt_of(line: Octets) -> Prompt:
    if u8(line, line.size - 1) != ord(":"):
        return NO_PROMPT
    words = trimmed(first(line, line.size - 1))
    if ends_with_any(words, "last login|failed login|successful login|new password"):
        return NO_PROMPT
    if ends_with_any(words, "password|passwd|passcode"):
        return PASSWORD
    return USER if ends_with_any(words, "login|login as|login name|username|user name|user|account") else NO_PROMPT


@cython.cfunc
@cython.nogil
def _is_text_byte(escape: cython.p_uchar, byte: Int) -> cython.bint:
    """Steps over Telnet's commands and the terminal's escape sequences."""
    state = escape[0]
    if state == COMMAND:
        escape[0] = SUBNEGOTIATION if byte == _BEGIN_SUBNEGOTIATION else OPTION if _WILL <= byte < _IAC else PLAIN
    elif state == OPTION:
        escape[0] = PLAIN
    elif state == SUBNEGOTIATION:
        escape[0] = SUBNEGOTIATION_COMMAND if byte == _IAC else SUBNEGOTIATION
    elif state == SUBNEGOTIATION_COMMAND:
        escape[0] = PLAIN if byte == _END_SUBNEGOTIATION else SUBNEGOTIATION
    elif byte == _IAC:
        escape[0] = COMMAND
    elif byte == 27:
        escape[0] = TERMINAL
    elif state == PLAIN:
        return True
    elif ord("a") <= lower(byte) <= ord("z") or byte < ord(" "):
        escape[0] = PLAIN
    return False
