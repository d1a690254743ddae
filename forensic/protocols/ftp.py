"""The FTP control channel.

https://www.rfc-editor.org/rfc/rfc959
"""

import cython
from cython.cimports.forensic.capture.flow import Flow, server_port
from cython.cimports.forensic.capture.memory import contents
from cython.cimports.forensic.capture.parser import (
    CLIENT,
    SERVER,
    STRANGER,
    Role,
    Session,
    add_row,
    await_only_latest,
    claim,
    expect,
)
from cython.cimports.forensic.capture.rows import Rows
from cython.cimports.forensic.capture.wire import Int, Octets, after, beyond, find, first, literal, nothing, same, u8
from cython.cimports.forensic.protocols.contents.ftp_data import FtpData
from cython.cimports.forensic.protocols.contents.tap import FIELD
from cython.cimports.forensic.protocols.ends import allow_long_silence
from cython.cimports.forensic.protocols.ftp import Control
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

from forensic.tables.schemas.dialogues import FTP

_PORT = cython.declare(Int, 21)
_GREETING = cython.declare(Int, 220)


@cython.cclass
class Ftp(LineParser):
    rows: Rows
    tap: FtpData

    def __init__(self, tap: FtpData | None = None) -> None:
        self.tap = tap
        self.rows = Rows(FTP)
        self.tables = [self.rows]

    @cython.cfunc
    @cython.nogil
    def line_role(self, flow: cython.pointer[Flow], opening: Octets) -> Role:
        if code := reply_code(opening):
            return SERVER if code in (_GREETING, 227, 229, 331) or server_port(flow) == _PORT else STRANGER
        if server_port(flow) == _PORT:
            return CLIENT if _is_known(first_word(opening)) else STRANGER
        return CLIENT if _is_telling(flow, opening) else STRANGER

    @cython.cfunc
    @cython.nogil
    def read_line(self, session: cython.pointer[Session], line: Octets) -> cython.bint:
        if not line.size:
            return True
        return self._read_command(session, line) if session.from_client else self._read_reply(session, line)

    @cython.cfunc
    @cython.nogil
    def interrupt(self, session: cython.pointer[Session], unread: Octets) -> cython.void:
        LineParser.interrupt(self, session, unread)
        if not session.from_client:
            await_only_latest(session)
            _control(session).open_reply = 0

    @cython.cfunc
    @cython.nogil
    def close(self, session: cython.pointer[Session]) -> cython.void:
        if self.tap is not None:
            self.tap.hang_up(session)

    @cython.cfunc
    @cython.nogil
    def _read_command(self, session: cython.pointer[Session], line: Octets) -> cython.bint:
        while u8(line, 0) >= 0xF0:  # Telnet's signals come before ABOR
            line = after(line, 1)
        control, verb, argument = _control(session), first_word(line), beyond(line, ord(" "))
        is_known = _is_known(verb)
        if not is_known and not is_confirmed(session):
            return False
        if server_port(session.flow) == _PORT:
            _confirm(session)
        if is_among(verb, "user"):
            keep(session.scratch, argument)
            control.has_user, control.has_password = True, False
        elif is_among(verb, "pass"):
            keep(session.scratch + 1, argument)
            control.has_password = True
        elif self.tap is not None and is_among(verb, "port|eprt"):
            self.tap.announce(session, argument)
        elif self.tap is not None:
            self.tap.send(session, FIELD, 0, verb, argument)
        control.awaits_greeting = is_among(verb, "rein|host")
        row = add_row(self.rows, session)
        expect(session, 0, row)
        # A line that is no command may be a password, typed at the wrong moment.
        name = capitals(self.blank(), verb)
        if not is_known and not (argument.size and 3 <= verb.size <= 4 and same(name, verb)):
            name = nothing()
        self.rows.text(row, "command", name if name.size else literal("unknown"))
        if name.size and argument.size and not is_among(verb, "pass|acct|adat"):
            self.rows.text(row, "arg", argument)
        if control.has_user:
            self.rows.text(row, "user", briefly(contents(session.scratch)))
        if control.has_password:
            password = contents(session.scratch + 1)
            self.rows.text(row, "password", password if is_among(verb, "pass") else briefly(password))
        return True

    @cython.cfunc
    @cython.nogil
    def _read_reply(self, session: cython.pointer[Session], line: Octets) -> cython.bint:
        control, code = _control(session), reply_code(line)
        if control.open_reply and code != control.open_reply:
            return True
        if not code:
            return False
        control.open_reply = code if u8(line, 3) == ord("-") else 0
        is_greeting: cython.bint = code in (120, _GREETING) and not control.awaits_greeting
        if server_port(session.flow) == _PORT or (
            mentions_any(line, "ftp|filezilla") and not mentions_any(line, "smtp")
            if is_greeting
            else session.awaited.size > 0
        ):
            _confirm(session)
        if not control.open_reply and not is_greeting:
            row = _answered_row(session, code)
            self.rows.number(row, "reply_code", code)
            self.rows.text(row, "reply_msg", first(after(line, 4), 256))
        if self.tap is not None and code in (227, 229):
            self.tap.announce(session, after(line, 4))
        elif self.tap is not None:
            self.tap.send(session, FIELD, code, line, nothing())
        return True


@cython.cfunc
@cython.nogil
@cython.inline
def _control(session: cython.pointer[Session]) -> cython.pointer[Control]:
    return cython.cast(cython.pointer[Control], session.state)


@cython.cfunc
@cython.nogil
def _confirm(session: cython.pointer[Session]) -> cython.void:
    confirm(session, "ftp")
    allow_long_silence(session.flow)


@cython.cfunc
@cython.nogil
def _answered_row(session: cython.pointer[Session], code: Int) -> Int:
    """Other commands may be answered while a transfer runs."""
    control = _control(session)
    if control.is_transferring and (code in (226, 250, 425, 426, 451, 551, 552) or not session.awaited.size):
        control.is_transferring = code < 200
        return control.transfer
    row = claim(session, 0)
    if code < 200:
        control.transfer, control.is_transferring = row, True
    return row


@cython.cfunc
@cython.nogil
def _is_known(verb: Octets) -> cython.bint:
    return is_among(
        verb,
        "user|pass|pasv|port|epsv|eprt|type|retr|stor|list|cwd|pwd|quit|size|mdtm|syst|feat|opts|noop|nlst|mlsd|mlst|"
        "auth|pbsz|prot|abor|acct|adat|allo|appe|ccc|cdup|clnt|dele|help|host|mkd|mode|rein|rest|rmd|rnfr|rnto|site|"
        "stat|stou|stru|xpwd|xcup",
    )


@cython.cfunc
@cython.nogil
def _is_telling(flow: cython.pointer[Flow], line: Octets) -> cython.bint:
    """Whether a command is unlikely to be POP3's, IRC's, or a person's at a shell."""
    verb, argument = first_word(line), other_words(line)
    if u8(verb, 1) > ord("Z"):
        return False
    if is_among(verb, "user"):
        return argument.size > 0 and find(argument, ord(" ")) < 0
    if is_among(line, "auth tls|auth ssl|feat|syst"):
        return True
    if flow.saw_syn:
        return False
    return is_among(line, "pasv|epsv|type i|type a|mlsd") or (
        argument.size > 0 and is_among(verb, "pass|eprt|stor|cwd|mdtm")
    )
