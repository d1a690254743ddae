"""Tell a log, and how it is laid out, from its first bytes. Loads no Polars."""

import codecs
import json
import re
from dataclasses import dataclass

from forensic.zeek.names import ARGUS, identify, plain

HEAD_SIZE = 64 << 10
MOST_COLUMNS = 1000  # the rows of a wider log have too many cells, and are counted

_SEPARATORS = "\t,|; "
_MOST_TITLE_LINES = 20
_ZEEK_HEADER = re.compile(rb"^#(separator |fields\W)", re.MULTILINE)


@dataclass(frozen=True)
class Heading:
    """The row of column names of a log that was exported without Zeek's header."""

    line: bytes
    separator: str
    fields: tuple[str, ...]


def is_log(head: bytes) -> bool:
    """Whether a file that begins so, once decompressed, is a Zeek or Argus log."""
    head = head.removeprefix(codecs.BOM_UTF8)
    return has_zeek_header(head) or is_json(head) or find_heading(head) is not None


def why_unreadable(head: bytes) -> str | None:
    """For a log that was saved in a form which we do not read."""
    if b"\n" not in head and b"\r" in head.rstrip() and is_log(head.replace(b"\r", b"\n")):
        return "a log whose lines end in a lone carriage return; convert it with `tr '\\r' '\\n'`"
    if re.match(rb"(\xef\xbb\xbf)?\s*\[\s*\{", head) and b'"ts"' in head:
        return "a JSON array; write an object on each line, with `jq -c '.[]'`"
    if re.match(rb"(\xef\xbb\xbf)?\s*\{\r?\n", head) and b'"ts"' in head:
        return "JSON with objects spread over lines; write one on each line, with `jq -c .`"
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "UTF-16 text; save it as UTF-8"
    return None


def has_zeek_header(head: bytes) -> bool:
    return any(_ZEEK_HEADER.match(line) for line in _first_lines(head))


def is_json(head: bytes) -> bool:
    return any("ts" in json_record(line) for line in _first_lines(head))


def json_record(line: bytes) -> dict[str, object]:
    """Empty unless the line is one JSON object."""
    try:
        record = json.loads(line.decode(errors="replace"))
    except (ValueError, RecursionError):
        return {}
    return record if isinstance(record, dict) else {}


def find_heading(head: bytes) -> Heading | None:
    for line in _first_lines(head):
        for separator in _SEPARATORS:
            fields = split_names(line.decode(errors="replace"), separator)
            names = set(map(plain, fields))
            log = identify(None, fields)
            if log.name == ARGUS or ("ts" in names and (log.is_used or "uid" in names)):
                return Heading(line, separator, fields)
    return None


def split_names(line: str, separator: str) -> tuple[str, ...]:
    return tuple(name.strip().strip('"') for name in line.split(separator, MOST_COLUMNS)[:MOST_COLUMNS])


def _first_lines(head: bytes) -> list[bytes]:
    return head[:HEAD_SIZE].split(b"\n", _MOST_TITLE_LINES)[:_MOST_TITLE_LINES]
