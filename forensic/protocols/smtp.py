"""SMTP: envelopes, the main headers, and logins.

RFC 5321, with RFC 4954 (AUTH), RFC 3207 (STARTTLS) and RFC 3030 (BDAT).
"""

import cython
from cython.cimports.forensic.capture.flow import Flow, server_port
from cython.cimports.forensic.capture.memory import contents
from cython.cimports.forensic.capture.parser import CLIENT, SERVER, STRANGER, Role, Session, add_row, claim, expect
from cython.cimports.forensic.capture.rows import Rows
from cython.cimports.forensic.capture.wire import (
    Int,
    Octets,
    after,
    equals_nocase,
    find,
    first,
    leading_number,
    nothing,
    starts_with,
    starts_with_nocase,
    u8,
)
from cython.cimports.forensic.protocols.contents.tap import CONTENT, END, GAP, Tap
from cython.cimports.forensic.protocols.lines import (
    LineParser,
    briefly,
    confirm,
    first_word,
    is_among,
    is_confirmed,
    keep,
    mentions_any,
    other_words,
    reply_code,
)
from cython.cimports.forensic.protocols.smtp import (
    AUTH,
    BODY,
    COMMANDS,
    DATA,
    ENVELOPE,
    HEADERS,
    OTHER,
    STARTTLS,
    STEPS,
    Mail,
    Step,
)
from cython.cimports.forensic.protocols.smtp_fields import LOGIN, mailbox, mechanism_of, note_credentials, note_header

from forensic.tables.schemas.dialogues import SMTP


@cython.cclass
class Smtp(LineParser):
    rows: Rows
    tap: Tap

    def __init__(self, tap: Tap | None = None) -> None:
        self.tap = tap
        self.rows = Rows(SMTP)
        self.tables = [self.rows]

    @cython.cfunc
    @cython.nogil
    def line_role(self, flow: cython.pointer[Flow], opening: Octets) -> Role:
        if code := reply_code(opening):
            is_ours: cython.bint = server_port(flow) in (25, 587) or (
                code == 220 and mentions_any(opening, " esmtp| smtp ")
            )
            return SERVER if is_ours else STRANGER
        return CLIENT if _is_telling(opening) else STRANGER

    @cython.cfunc
    @cython.nogil
    def feed(self, session: cython.pointer[Session], data: Octets) -> Int:
        mail = _mail(session)
        if not (session.from_client and mail.chunk):
            if self.tap is not None and session.from_client and mail.section != COMMANDS:
                return self._pass_line(session, data)
            return LineParser.feed(self, session, data)
        used: Int = mail.chunk if self.tap is None else min(mail.chunk, data.size)
        if mail.section == HEADERS and (data.size < mail.chunk or find(first(data, mail.chunk), ord("\n")) >= 0):
            used = LineParser.feed(self, session, first(data, mail.chunk))
        mail.chunk -= used
        if not mail.chunk:
            mail.section, mail.is_past_headers = COMMANDS, mail.section == BODY
        if self.tap is not None and used:
            self.tap.send(session, CONTENT, 0, first(data, used), nothing())
            if mail.is_last_chunk and not mail.chunk:
                self.tap.signal(session, END, True)
        return used

    @cython.cfunc
    @cython.nogil
    def _pass_line(self, session: cython.pointer[Session], data: Octets) -> Int:
        mail = _mail(session)
        is_stuffed: cython.bint = starts_with(data, ".") and not mail.lines.overlong[1]
        used = LineParser.feed(self, session, data)
        if mail.section == COMMANDS:
            self.tap.signal(session, END, True)
        elif used:
            self.tap.send(session, CONTENT, 0, after(first(data, used), is_stuffed), nothing())
        return used

    @cython.cfunc
    @cython.nogil
    def close(self, session: cython.pointer[Session]) -> cython.void:
        if self.tap is not None:
            self.tap.hang_up(session)

    @cython.cfunc
    @cython.nogil
    def interrupt(self, session: cython.pointer[Session], unread: Octets) -> cython.void:
        LineParser.interrupt(self, session, unread)
        if self.tap is not None and session.from_client:
            self.tap.signal(session, GAP, 0)
        _mail(session).chunk = session.awaited.size = 0

    @cython.cfunc
    @cython.nogil
    def read_line(self, session: cython.pointer[Session], line: Octets) -> cython.bint:
        mail = _mail(session)
        if not session.from_client:
            return self._read_reply(session, line)
        if mail.section != COMMANDS:
            self._read_content(session, line)
        elif mail.answers_due:
            self._read_credentials(session, line)
            _await(session, AUTH)
        elif is_confirmed(session) or _is_telling(line):
            confirm(session, "smtp")
            _await(session, self._read_command(session, first_word(line), other_words(line)))
        return is_confirmed(session)

    @cython.cfunc
    @cython.nogil
    def _read_command(self, session: cython.pointer[Session], verb: Octets, argument: Octets) -> Step:
        if is_among(verb, "helo|ehlo|lhlo"):
            keep(session.scratch, argument)
        elif is_among(verb, "auth"):
            self._begin_login(session, first_word(argument), other_words(argument))
            return AUTH
        elif is_among(verb, "starttls|x-anonymoustls"):
            self._begin_row(session)
            return STARTTLS
        elif is_among(verb, "mail|rcpt|data|bdat"):
            return self._read_envelope(session, verb, argument)
        return OTHER

    @cython.cfunc
    @cython.nogil
    def _read_envelope(self, session: cython.pointer[Session], verb: Octets, argument: Octets) -> Step:
        mail = _mail(session)
        if not mail.is_open or is_among(verb, "mail"):
            self._begin_row(session)
            mail.is_open, mail.is_past_headers = True, False
            if self.tap is not None:
                self.tap.signal(session, END, False)
        mail.is_last_chunk = is_among(verb, "bdat") and is_among(other_words(argument), "last")
        if is_among(verb, "mail"):
            self.rows.text(mail.row, "mailfrom", mailbox(argument))
        elif is_among(verb, "rcpt"):
            self.rows.item(mail.row, "rcptto", mailbox(argument))
        elif is_among(verb, "data"):
            mail.section, mail.is_chunked = HEADERS, False
            return DATA
        elif leading_number(argument, 10) > 0:
            mail.chunk, mail.is_chunked = leading_number(argument, 10), True
            mail.section = BODY if mail.is_past_headers else HEADERS
        elif self.tap is not None and mail.is_last_chunk:
            self.tap.signal(session, END, True)
        return ENVELOPE

    @cython.cfunc
    @cython.nogil
    def _read_content(self, session: cython.pointer[Session], line: Octets) -> cython.void:
        mail = _mail(session)
        if equals_nocase(line, ".") and not mail.is_chunked:
            mail.section, mail.is_open = COMMANDS, False
            _await(session, ENVELOPE)
        elif not line.size:
            mail.section = BODY
        elif mail.section == HEADERS:
            mail.header = note_header(self.rows, mail.row, mail.header, line)

    @cython.cfunc
    @cython.nogil
    def _begin_login(self, session: cython.pointer[Session], name: Octets, answer: Octets) -> cython.void:
        mail = _mail(session)
        self._begin_row(session)
        mail.mechanism = mechanism_of(name)
        mail.answers_due = 2 if mail.mechanism == LOGIN else 1
        if answer.size:
            self._read_credentials(session, answer)

    @cython.cfunc
    @cython.nogil
    def _read_credentials(self, session: cython.pointer[Session], answer: Octets) -> cython.void:
        mail = _mail(session)
        mail.answers_due -= 1
        note_credentials(self.rows, mail.row, mail.mechanism, mail.answers_due, answer, self.blank())

    @cython.cfunc
    @cython.nogil
    def _read_reply(self, session: cython.pointer[Session], line: Octets) -> cython.bint:
        mail, code = _mail(session), reply_code(line)
        if not code:
            return False
        confirm(session, "smtp")
        if u8(line, 3) == ord("-") or (code == 220 and not mail.depth):
            return True
        awaited = claim(session, 0)
        row, step = awaited // STEPS, awaited % STEPS
        if awaited < 0 or step == OTHER:
            return True
        if code != 334:
            self.rows.text(row, "last_reply", first(line, 256))
        if step == AUTH and code == 334:
            mail.answers_due = max(mail.answers_due, 0 if session.awaited.size else 1)
        elif step == AUTH:
            mail.answers_due = 0
            self.rows.number(row, "auth_success", code == 235)
        elif step == STARTTLS:
            self.rows.number(row, "tls", code == 220)
        elif step == DATA and code != 354:
            mail.section = COMMANDS
        return True

    @cython.cfunc
    @cython.nogil
    def _begin_row(self, session: cython.pointer[Session]) -> cython.void:
        mail = _mail(session)
        mail.row, mail.is_open = add_row(self.rows, session), False
        mail.depth += 1
        self.rows.number(mail.row, "trans_depth", mail.depth)
        self.rows.number(mail.row, "tls", False)
        if session.scratch[0].size:
            self.rows.text(mail.row, "helo", briefly(contents(session.scratch)))


@cython.cfunc
@cython.nogil
@cython.inline
def _mail(session: cython.pointer[Session]) -> cython.pointer[Mail]:
    return cython.cast(cython.pointer[Mail], session.state)


@cython.cfunc
@cython.nogil
def _await(session: cython.pointer[Session], step: Step) -> cython.void:
    expect(session, 0, _mail(session).row * STEPS + step)


@cython.cfunc
@cython.nogil
def _is_telling(line: Octets) -> cython.bint:
    return (
        is_among(first_word(line), "ehlo|helo|lhlo")
        or is_among(first(line, 10), "mail from:|auth login|auth plain")
        or starts_with_nocase(line, "rcpt to:")
    )
