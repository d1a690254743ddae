"""HTTP's first lines and headers, as columns."""

import cython
from cython.cimports.forensic.capture.memory import append_byte, contents, extend, release
from cython.cimports.forensic.capture.rows import Rows
from cython.cimports.forensic.capture.spelling import decode_base64
from cython.cimports.forensic.capture.wire import (
    Int,
    Octets,
    after,
    before,
    beyond,
    digit,
    equals_nocase,
    find,
    first,
    literal,
    part,
    starts_with,
    starts_with_nocase,
    trimmed,
    u8,
    upper,
)
from cython.cimports.forensic.protocols.lines import is_among

from forensic.tables.schemas.web import HTTP

_LONGEST_METHOD = cython.declare(Int, 24)
_COMMON_METHODS = cython.declare(cython.p_const_char, "get|post|head|put|delete|options|patch|propfind|trace")


def is_status_line(start: Octets) -> cython.bint:
    return starts_with(start, "HTTP/") and u8(start, 8) == ord(" ") and digit(u8(start, 11), 10) >= 0


def is_request_line(start: Octets) -> cython.bint:
    """Any method if the line ends in HTTP's version; before the line has ended, a likely method and target."""
    size: Int = 0
    while size < _LONGEST_METHOD and (ord("A") <= upper(u8(start, size)) <= ord("Z") or u8(start, size) in b"-_"):
        size += 1
    if size < 3 or u8(start, size) not in b" \t":
        return False
    line = trimmed(before(start, ord("\n")))
    if _version_at(line) > 0:
        return not starts_with(line, "PRI *")  # HTTP/2 greets like this
    target = trimmed(after(line, size))
    if find(start, ord("\n")) >= 0:
        return starts_with(line, "GET /")  # HTTP/0.9
    if start.size > _LONGEST_METHOD + 4 and is_among(first(start, size), _COMMON_METHODS):
        return True  # the last moment to tell, however oddly the line goes on
    if not target.size:  # some servers take any number of spaces
        return start.size > _LONGEST_METHOD + 4 and u8(line, 0) <= ord("Z") and size == line.size
    is_url: cython.bint = starts_with_nocase(target, "http://") or starts_with_nocase(target, "https://")
    is_path: cython.bint = is_url or starts_with(target, "/")
    return starts_with(line, "CONNECT ") or (is_path and u8(line, 0) <= ord("Z"))


def ends_in_version(line: Octets) -> cython.bint:
    return _version_at(line) > 0


def find_request(data: Octets) -> Int:
    """Where a request line with a common method starts, after some junk; or 0."""
    start: Int = 0
    while start < data.size:
        line = before(after(data, start), ord("\n"))
        if start + line.size == data.size or ends_in_version(trimmed(line)):
            for at in range(0 if start else 1, line.size):
                if _has_common_method(after(line, at)):
                    return start + at
        start += line.size + 1
    return 0


@cython.cfunc
@cython.nogil
def _has_common_method(line: Octets) -> cython.bint:
    if not ord("D") <= u8(line, 0) <= ord("T"):
        return False
    method = before(first(line, _LONGEST_METHOD), ord(" "))
    has_target: cython.bint = u8(line, method.size + 1) == ord("/") or starts_with(after(line, method.size), " http")
    return has_target and is_among(method, _COMMON_METHODS)


@cython.cfunc
@cython.nogil
def _version_at(line: Octets) -> Int:
    at = line.size - 8
    return at if u8(line, at - 1) in b" \t" and starts_with_nocase(after(line, at), "http/") else -1


@cython.cclass
class HttpFields:
    def __init__(self) -> None:
        self.rows = Rows(HTTP)

    def __dealloc__(self) -> None:
        release(cython.address(self._work))

    def request_line(self, row: Int, line: Octets) -> cython.void:
        method, version_at = before(before(line, ord(" ")), ord("\t")), _version_at(line)
        # The target is all that lies between, spaces too.
        target = trimmed(after(line if version_at < 0 else first(line, version_at), method.size))
        self.rows.text(row, "method", method)
        self.rows.text(row, "raw_uri", target)
        if version_at > 0:
            self.rows.text(row, "request_version", after(line, version_at + 5))
        if find(target, ord("%")) < 0:
            self.rows.text(row, "uri", target)
            return
        self._work.size = 0
        at: Int = 0
        while at < target.size:
            high, low = digit(u8(target, at + 1), 16), digit(u8(target, at + 2), 16)
            is_escape: cython.bint = u8(target, at) == ord("%") and high >= 0 and low >= 0
            append_byte(cython.address(self._work), high << 4 | low if is_escape else u8(target, at))
            at += 3 if is_escape else 1
        self.rows.text(row, "uri", contents(cython.address(self._work)))

    def request_header(
        self, row: Int, line: Octets, name: Octets, value: Octets, listed: cython.bint
    ) -> cython.p_const_char:
        """Gives the text column that the header went to, or NULL for `other_headers`."""
        column = self._column_for(row, name)
        if column:
            self.rows.text(row, column, value)
        else:
            self.rows.more_text(row, "other_headers", literal(" | " if self.rows.has(row, "other_headers") else ""))
            self.rows.more_text(row, "other_headers", line)
        if equals_nocase(name, "authorization") or equals_nocase(name, "proxy-authorization"):
            self._read_credentials(row, value)
        if listed:
            self._work.size = 0
            capitals = extend(cython.address(self._work), name.size)
            for at in range(name.size):
                capitals[at] = upper(u8(name, at))
            self.rows.item(row, "client_header_names", contents(cython.address(self._work)))
        return cython.NULL if equals_nocase(name, "content-type") else column

    def folded_line(self, row: Int, column: cython.p_const_char, line: Octets) -> cython.void:
        """It goes on with the header before it, and so is masked with it."""
        continued: cython.p_const_char = "other_headers"
        if column:
            continued = column
        self.rows.more_text(row, continued, literal(" "))
        self.rows.more_text(row, continued, line)

    def reply_header(self, row: Int, name: Octets, value: Octets) -> cython.void:
        if equals_nocase(name, "server"):
            self.rows.text(row, "server", first(value, 128))
        elif equals_nocase(name, "content-type"):
            self.rows.text(row, "resp_content_type", first(before(value, ord(";")), 128))

    def _column_for(self, row: Int, name: Octets) -> cython.p_const_char:
        column: cython.p_const_char
        if equals_nocase(name, "host"):
            column = "host"
        elif equals_nocase(name, "user-agent"):
            column = "user_agent"
        elif equals_nocase(name, "referer"):
            column = "referrer"
        elif equals_nocase(name, "origin"):
            column = "origin"
        elif equals_nocase(name, "cookie"):
            column = "cookie"
        elif equals_nocase(name, "authorization"):
            column = "authorization"
        elif equals_nocase(name, "content-type"):
            column = "content_type"
        else:
            return cython.NULL
        # A repeat goes with the other headers, so that neither copy hides the other.
        return cython.NULL if self.rows.has(row, column) else column

    def _read_credentials(self, row: Int, authorization: Octets) -> cython.void:
        if not starts_with_nocase(authorization, "basic "):
            return
        self._work.size = 0
        decode_base64(cython.address(self._work), trimmed(part(authorization, 6, 1024)))
        pair = contents(cython.address(self._work))
        # A token is often sent as the user name, alone or with an empty password.
        if beyond(pair, ord(":")).size:
            self.rows.text(row, "username", before(pair, ord(":")))
            self.rows.text(row, "password", beyond(pair, ord(":")))
        else:
            self.rows.text(row, "password", pair)
