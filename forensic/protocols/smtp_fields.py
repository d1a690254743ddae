"""SMTP's mailboxes, message headers and credentials, as columns.

RFC 5322 (headers), RFC 4616 (PLAIN) and RFC 2195 (CRAM-MD5).
"""

import cython
from cython.cimports.forensic.capture.memory import Buffer, contents
from cython.cimports.forensic.capture.rows import Rows
from cython.cimports.forensic.capture.spelling import decode_base64
from cython.cimports.forensic.capture.wire import (
    Int,
    Octets,
    after,
    before,
    beyond,
    equals_nocase,
    find,
    first,
    literal,
    starts_with,
    trimmed,
    u8,
)
from cython.cimports.forensic.protocols.lines import first_word, is_among
from cython.cimports.forensic.protocols.smtp_fields import CRAM, LOGIN, OPAQUE, PLAIN, Mechanism


def mailbox(argument: Octets) -> Octets:
    path = trimmed(beyond(argument, ord(":")))
    return before(beyond(path, ord("<")), ord(">")) if find(path, ord("<")) >= 0 else first_word(path)


def note_header(rows: Rows, row: Int, column: cython.p_const_char, line: Octets) -> cython.p_const_char:
    """Takes the column that the line before went to, and gives this line's. Either may be NULL."""
    is_folded: cython.bint = u8(line, 0) in b" \t"
    if not is_folded:
        column, line = _header_column(before(line, ord(":"))), trimmed(beyond(line, ord(":")))
    if column and equals_nocase(literal(column), "to"):
        _list_recipients(rows, row, line)
    elif column and is_folded:
        rows.more_text(row, column, line)
    elif column:
        rows.text(row, column, line)
    return column


@cython.cfunc
@cython.nogil
def _header_column(name: Octets) -> cython.p_const_char:
    if is_among(name, "user-agent|x-mailer"):
        return "user_agent"
    if equals_nocase(name, "subject"):
        return "subject"
    if equals_nocase(name, "from"):
        return "from"
    if equals_nocase(name, "to"):
        return "to"
    return cython.NULL


@cython.cfunc
@cython.nogil
def _list_recipients(rows: Rows, row: Int, line: Octets) -> cython.void:
    start: Int = 0
    is_quoted: cython.bint = False
    for at in range(line.size + 1):
        is_quoted ^= u8(line, at) == ord('"')
        if at == line.size or (u8(line, at) == ord(",") and not is_quoted):
            recipient, start = trimmed(after(first(line, at), start)), at + 1
            if recipient.size:
                rows.item(row, "to", recipient)


def mechanism_of(name: Octets) -> Mechanism:
    if is_among(name, "login"):
        return LOGIN
    return PLAIN if is_among(name, "plain") else CRAM if is_among(name, "cram-md5") else OPAQUE


def note_credentials(
    rows: Rows, row: Int, mechanism: Mechanism, answers_due: Int, answer: Octets, work: cython.pointer[Buffer]
) -> cython.void:
    if starts_with(answer, "*"):  # the client gives up
        return
    decode_base64(work, answer)
    decoded = contents(work)
    if mechanism == PLAIN:
        rows.text(row, "username", before(beyond(decoded, 0), 0))
        rows.text(row, "password", beyond(beyond(decoded, 0), 0))
    elif mechanism == LOGIN:
        rows.text(row, "username" if answers_due else "password", decoded)
    elif mechanism == CRAM:
        rows.text(row, "username", first_word(decoded))
