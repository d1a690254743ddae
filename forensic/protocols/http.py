"""HTTP/1, read leniently: what a server might accept must not be lost to a rule.

https://www.rfc-editor.org/rfc/rfc9112
"""

import cython
from cython.cimports.forensic.capture.flow import Flow, add_service, server_port
from cython.cimports.forensic.capture.parser import (
    CLIENT,
    LONGEST_MESSAGE,
    SERVER,
    STRANGER,
    Parser,
    Role,
    Session,
    add_row,
    await_only_latest,
    claim,
    expect,
)
from cython.cimports.forensic.capture.rows import Rows
from cython.cimports.forensic.capture.wire import (
    Int,
    Octets,
    after,
    before,
    beyond,
    equals_nocase,
    find,
    find_nocase,
    first,
    leading_number,
    lower,
    nothing,
    part,
    starts_with,
    trimmed,
    u8,
)
from cython.cimports.forensic.protocols.contents.tap import END, FIELD, Tap, is_drained
from cython.cimports.forensic.protocols.http_bodies import (
    BODY,
    CHUNK,
    CHUNK_SIZE,
    HEADERS,
    KEPT_BODY,
    START,
    TRAILERS,
    Exchange,
    HttpBodies,
    Message,
    message_of,
)
from cython.cimports.forensic.protocols.http_fields import (
    HttpFields,
    ends_in_version,
    find_request,
    is_request_line,
    is_status_line,
)
from cython.cimports.forensic.protocols.lines import is_among
from cython.cimports.libc.string import memset

_MOST_HEADERS = cython.declare(Int, 256)
_LONGEST_BODY = cython.declare(Int, 1 << 40)


@cython.final
@cython.cclass
class Http(Parser):
    fields: HttpFields
    bodies: HttpBodies
    rows: Rows
    tap: Tap

    def __init__(self, tap: Tap | None = None) -> None:
        """Bodies go to the tap, if there is one, in place of the table."""
        self.tap = tap
        self.fields = HttpFields()
        self.rows = self.fields.rows
        self.bodies = HttpBodies(self.rows, tap)
        self.bodies.overlong = cython.address(self.overlong)
        self.tables = [self.rows]

    @cython.cfunc
    @cython.nogil
    def stream_role(self, flow: cython.pointer[Flow], data: Octets) -> Role:
        while starts_with(data, "\r") or starts_with(data, "\n"):
            data = after(data, 1)
        return SERVER if is_status_line(data) else CLIENT if is_request_line(data) else STRANGER

    @cython.cfunc
    @cython.nogil
    def junk_before(self, flow: cython.pointer[Flow], data: Octets) -> Int:
        size: Int = find_request(data) if _is_usual_port(flow) else 0
        self.misframed += size > 0 and not flow.misses  # after a miss it is counted anyway
        return size

    @cython.cfunc
    @cython.nogil
    def feed(self, session: cython.pointer[Session], data: Octets) -> Int:
        message = message_of(session)
        if message.phase not in (BODY, CHUNK):
            used = self._cut_line(session, data)
        else:
            used = self.bodies.read(session, data) if self.tap is None else self.bodies.pass_on(session, data)
        if session.from_client:
            session.midway = message.phase != START
        return used

    @cython.cfunc
    @cython.nogil
    def interrupt(self, session: cython.pointer[Session], unread: Octets) -> cython.void:
        message = message_of(session)
        if message.phase in (BODY, CHUNK):
            self.bodies.keep(session, unread, unread.size)
            if session.from_client:
                self._read_swallowed(session, unread)
        elif message.phase == START and not message.is_cut:
            self._begin(session, trimmed(unread))
        elif message.phase == HEADERS and unread.size and not message.is_cut:
            self._read_header(session, trimmed(unread))
        if self.tap is not None:
            self.tap.signal(session, END, message.phase == BODY and message.length < 0 and is_drained(session))
        message.phase, message.searched, message.is_cut = START, 0, False

    @cython.cfunc
    @cython.nogil
    def resumes(self, session: cython.pointer[Session], data: Octets) -> cython.bint:
        if self.stream_role(session.flow, data) == STRANGER:
            return False
        if not session.from_client:
            await_only_latest(session)
        return True

    @cython.cfunc
    @cython.nogil
    def close(self, session: cython.pointer[Session]) -> cython.void:
        if self.tap is not None:
            self.tap.hang_up(session)

    @cython.cfunc
    @cython.nogil
    def _read_swallowed(self, session: cython.pointer[Session], body: Octets) -> cython.void:
        """The requests in the start of a body whose rest never came: its length may have been a lie."""
        if self.tap is not None or not (is_request_line(body) or find_request(body)):
            return
        self._break_off(session)
        while body.size and (used := self.feed(session, body)) > 0:
            body = after(body, used)

    @cython.cfunc
    @cython.nogil
    @cython.inline
    def _cut_line(self, session: cython.pointer[Session], data: Octets) -> Int:
        message = message_of(session)
        end = find(after(data, message.searched), ord("\n"))
        size: Int = data.size if end < 0 else message.searched + end + 1
        message.searched = 0
        if message.is_cut:
            message.is_cut = end < 0
            return size
        if end < 0 and size < LONGEST_MESSAGE:
            message.searched = size
            return 0
        used = self._read_line(session, first(data, size))
        message.is_cut = end < 0 and used == size
        self.overlong += message.is_cut
        return used

    @cython.cfunc
    @cython.nogil
    @cython.inline
    def _read_line(self, session: cython.pointer[Session], data: Octets) -> Int:
        message, line = message_of(session), trimmed(data)
        if message.phase == START:
            if line.size and not self._begin(session, line):
                return self._pass_junk(session, data)
        elif session.from_client and ends_in_version(line) and not _is_folded(data, line) and is_request_line(line):
            self._break_off(session)
            self._begin(session, line)
        elif message.phase == HEADERS and message.is_tapped and _is_folded(data, line):
            self.tap.send(session, FIELD, 0, first(data, KEPT_BODY), nothing())
        elif message.phase == HEADERS and session.from_client and message.header_count and _is_folded(data, line):
            self.fields.folded_line(message.row, message.last_column, line)
        elif message.phase == HEADERS:
            self._read_header(session, line)
        elif message.phase == TRAILERS:
            message.phase = TRAILERS if line.size else START
        elif line.size:
            message.length = leading_number(line, 16)
            if not 0 <= message.length < _LONGEST_BODY:
                self._break_off(session)
                return self._pass_junk(session, data)
            message.phase = CHUNK if message.length else TRAILERS
            if self.tap is not None and not message.length:
                self.tap.signal(session, END, True)
        return data.size

    @cython.cfunc
    @cython.nogil
    def _break_off(self, session: cython.pointer[Session]) -> cython.void:
        self.misframed += 1
        message_of(session).phase, message_of(session).is_junk = START, True
        if self.tap is not None:
            self.tap.signal(session, END, False)

    @cython.cfunc
    @cython.nogil
    def _pass_junk(self, session: cython.pointer[Session], line: Octets) -> Int:
        """A client's next request is looked for line by line; a server's next reply, where a segment starts."""
        if not (cython.cast(cython.pointer[Exchange], session.state).depth or _is_usual_port(session.flow)):
            return -1
        message = message_of(session)
        self.misframed += not message.is_junk
        message.is_junk = True
        return (find_request(line) or line.size) if session.from_client else -1

    @cython.cfunc
    @cython.nogil
    def _begin(self, session: cython.pointer[Session], line: Octets) -> cython.bint:
        if not (is_request_line(line) if session.from_client else is_status_line(line)):
            return False
        add_service(session.flow, "http")
        message = message_of(session)
        memset(message, 0, cython.sizeof(Message))
        message.phase, message.length = HEADERS, -1
        if session.from_client:
            message.row, session.answered = self._add_row(session), False
            self.fields.request_line(message.row, line)
            expect(session, 0, message.row)
            return True
        code = leading_number(trimmed(beyond(line, ord(" "))), 10)
        if code < 200 and code != 101:
            message.row, message.length = -1, 0  # an interim reply; the real one follows
            return True
        message.row = claim(session, 0)
        session.answered = not session.awaited.size
        if message.row < 0:
            message.row = self._add_row(session)
        self.rows.text(message.row, "version", part(line, 5, 3))
        self.rows.number(message.row, "status_code", min(code, 999))
        self.rows.text(message.row, "status_msg", first(beyond(beyond(line, ord(" ")), ord(" ")), 128))
        return True

    @cython.cfunc
    @cython.nogil
    def _add_row(self, session: cython.pointer[Session]) -> Int:
        exchange = cython.cast(cython.pointer[Exchange], session.state)
        exchange.depth += 1
        row = add_row(self.rows, session)
        self.rows.number(row, "trans_depth", exchange.depth)
        self.rows.number(row, "request_body_len", 0)
        self.rows.number(row, "response_body_len", 0)
        return row

    @cython.cfunc
    @cython.nogil
    def _read_header(self, session: cython.pointer[Session], line: Octets) -> cython.void:
        if not line.size:
            self._end_headers(session)
            return
        message = message_of(session)
        message.is_tapped = self.tap is not None and _describes_body(line)
        if message.is_tapped:
            self.tap.send(session, FIELD, 0, first(line, KEPT_BODY), nothing())
        if not session.from_client and lower(u8(line, 0)) not in b"cst":  # none that is read of a reply
            return
        name, value = trimmed(before(line, ord(":"))), trimmed(beyond(line, ord(":")))
        if equals_nocase(name, "content-length"):
            message.length = leading_number(after(value, starts_with(value, "+")), 10)
            if not 0 <= message.length < _LONGEST_BODY:
                self.misframed += 1
                message.length, message.is_junk = 0, True
        elif equals_nocase(name, "transfer-encoding"):
            message.chunked = find_nocase(value, "chunked") >= 0
        elif equals_nocase(name, "content-encoding"):
            message.encoded = not equals_nocase(value, "identity")
        message.header_count += 1
        if not session.from_client:
            self.fields.reply_header(message.row, name, value)
        else:
            listed: cython.bint = message.header_count <= _MOST_HEADERS
            message.last_column = self.fields.request_header(message.row, line, name, value, listed)

    @cython.cfunc
    @cython.nogil
    def _end_headers(self, session: cython.pointer[Session]) -> cython.void:
        message = message_of(session)
        if session.from_client:
            message.length = max(message.length, 0)
            self.bodies.expect_request(session)
        else:
            code, method = self.rows.number_at(message.row, "status_code"), self.rows.text_at(message.row, "method")
            session.switched = code == 101 or (code // 100 == 2 and equals_nocase(method, "connect"))
            if code < 200 or code in (204, 304) or equals_nocase(method, "head"):
                message.length, message.chunked = 0, False
        message.phase = CHUNK_SIZE if message.chunked else BODY if message.length else START
        if self.tap is not None:
            self.bodies.announce(session)


@cython.cfunc
@cython.nogil
def _is_usual_port(flow: cython.pointer[Flow]) -> cython.bint:
    return server_port(flow) in (80, 81, 3128, 8000, 8080, 8888)


@cython.cfunc
@cython.nogil
def _describes_body(header: Octets) -> cython.bint:
    names: cython.p_const_char = (
        "content-type|content-length|content-range|content-disposition|content-encoding|transfer-encoding"
    )
    return find(header, ord(":")) > 0 and is_among(trimmed(before(header, ord(":"))), names)


@cython.cfunc
@cython.nogil
def _is_folded(data: Octets, line: Octets) -> cython.bint:
    return line.size > 0 and (starts_with(data, " ") or starts_with(data, "\t"))
