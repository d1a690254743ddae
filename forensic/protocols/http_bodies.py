"""HTTP's bodies: their size, type and start as columns, or all of them to a tap."""

import cython
from cython.cimports.forensic.capture.parser import Session
from cython.cimports.forensic.capture.rows import Rows
from cython.cimports.forensic.capture.wire import Int, Octets, first, literal, nothing, starts_with_nocase
from cython.cimports.forensic.protocols.contents.tap import BEGIN, CONTENT, END, Tap
from cython.cimports.forensic.protocols.file_types import mime_type
from cython.cimports.forensic.protocols.http_bodies import CHUNK, CHUNK_SIZE, KEPT_BODY, START, kept_of, message_of

_SNIFFED_BODY = cython.declare(Int, 16)
_ALL_LONG_FORMS = 32 << 20


@cython.cclass
class HttpBodies:
    def __init__(self, rows: Rows, tap: Tap | None) -> None:
        self.rows = rows
        self.tap = cython.cast(Tap, tap)
        self.room_for_forms = _ALL_LONG_FORMS

    def expect_request(self, session: cython.pointer[Session]) -> cython.void:
        message = message_of(session)
        if (message.chunked or message.length > KEPT_BODY) and not message.encoded:
            kind = self.rows.text_at(message.row, "content_type")
            message.is_form = starts_with_nocase(kind, "application/x-www-form-urlencoded")
            message.is_kept_longer = message.is_form and self.room_for_forms > 0

    def announce(self, session: cython.pointer[Session]) -> cython.void:
        message = message_of(session)
        if message.phase == START:
            self.tap.signal(session, END, True)
            return
        status: Int = 0 if session.from_client else self.rows.number_at(message.row, "status_code")
        host, target = self.rows.text_at(message.row, "host"), self.rows.text_at(message.row, "raw_uri")
        self.tap.send(session, BEGIN, status, host, target)

    def pass_on(self, session: cython.pointer[Session], data: Octets) -> Int:
        message = message_of(session)
        if message.length >= 0:
            data = first(data, message.length)
            message.length -= data.size
        self.tap.send(session, CONTENT, 0, data, nothing())
        if not message.length:
            message.phase = CHUNK_SIZE if message.phase == CHUNK else START
        if message.phase == START:
            self.tap.signal(session, END, True)
        return data.size

    def read(self, session: cython.pointer[Session], data: Octets) -> Int:
        message = message_of(session)
        size = message.length if message.length >= 0 else data.size
        wanted = (kept_of(message) if session.from_client else _SNIFFED_BODY) - message.body_size
        if data.size < min(size, wanted):
            return 0
        self.keep(session, first(data, size), size)
        if message.length >= 0:
            message.phase = CHUNK_SIZE if message.phase == CHUNK else START
        return size

    def keep(self, session: cython.pointer[Session], start: Octets, size: Int) -> cython.void:
        message = message_of(session)
        kind = cython.NULL if message.body_size or message.encoded else mime_type(start)
        if kind:
            self.rows.item(message.row, "orig_mime_types" if session.from_client else "resp_mime_types", literal(kind))
        left: Int = kept_of(message) - message.body_size
        if session.from_client and left > 0:
            self.rows.more_text(message.row, "request_body", first(start, left))
            self.room_for_forms -= min(start.size, left) * message.is_kept_longer
        if message.is_form and 0 <= left < size:
            self.overlong[0] += 1
        message.body_size = min(message.body_size + size, cython.cast(Int, 1) << 52)
        self.rows.number(
            message.row, "request_body_len" if session.from_client else "response_body_len", message.body_size
        )
