"""Tell a log, and how it is laid out, from its first bytes. Loads no Polars."""

import codecs
import json
import re
from dataclasses import dataclass

from forensic.zeek.names import ARGUS, identify, plain

HEAD_SIZE = 64 << 10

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
    return tuple(name.strip().strip('"') for name in line.split(separator))


def _first_lines(head: bytes) -> list[bytes]:
    return head[:HEAD_SIZE].split(b"\n", _MOST_TITLE_LINES)[:_MOST_TITLE_LINES]
