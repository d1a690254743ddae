"""Logs with a JSON object on each line, of one type or of many.

https://docs.zeek.org/en/current/log-formats.html#zeek-json-format-logs
"""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial

import polars as pl

from forensic.tables.cells import ELEMENTS
from forensic.zeek.names import TAGS, Field, Log, fields_of, identify, marks_of, match_fields, optional_columns
from forensic.zeek.pieces import Piece, reading_dtype, typed_piece
from forensic.zeek.sniffing import json_record

_TAG = rf'"(?:{"|".join(TAGS)})"\s*:\s*"([^"]{{1,100}})"'
_KEY = r'"[\w.@]+"\s*:'
_SAMPLES = 16
_SIP_ONLY = "call_id"  # a SIP row has all that marks an HTTP one


def json_jobs(blocks: Iterable[bytes]) -> Iterator[Callable[[], list[Piece]]]:
    return (partial(_read, block) for block in blocks)


def _read(data: bytes) -> list[Piece]:
    return _read_if_uniform(data) or _read_mixed(data)


def _read_if_uniform(data: bytes) -> list[Piece] | None:
    """The quick way, for sound lines of one log."""
    starts = sorted({data.rfind(b"\n", 0, len(data) * n // _SAMPLES) + 1 for n in range(_SAMPLES)})
    records = [json_record(data[start : data.find(b"\n", start) + 1 or None]) for start in starts]
    logs = {identify(_tag_of(record), record) for record in records}
    if len(logs) > 1 or not (log := logs.pop()).is_used:
        return None
    first = records[0]
    fields = _fields(log, first)
    tag = next((key for key in TAGS if key in first), None)
    proofs = [tag] if tag else [*marks_of(log.name, first), _SIP_ONLY]
    try:
        raw = pl.read_ndjson(data, schema=dict.fromkeys(proofs, pl.String()) | _schema(fields, first))
    except pl.exceptions.PolarsError:
        return None
    if tag:
        uniform = raw[tag].eq_missing(_tag_of(first)).all()
    else:
        uniform = raw[_SIP_ONLY].is_null().all() and not any(raw[mark].has_nulls() for mark in proofs[:-1])
    return [_piece(log, raw, fields, 0)] if uniform else None


def _read_mixed(data: bytes) -> list[Piece]:
    lines = pl.read_lines(data if data.isascii() else _valid_utf8(data)).select(pl.col("line").str.strip_chars())
    lines = lines.filter(pl.col("line") != "")
    line = pl.col("line")
    objects = lines.filter(line.str.starts_with("{") & line.str.ends_with("}")).with_columns(tag=line.str.extract(_TAG))
    pieces = [Piece(Log("unnamed"), bad_lines=lines.height - objects.height)] if objects.height < lines.height else []
    for (tag,), group in objects.partition_by("tag", as_dict=True).items():
        parts = (
            {identify(tag, json_record(group[0, "line"].encode())): group["line"]} if tag else _by_keys(group["line"])
        )
        pieces += [_read_lines(log, part) for log, part in parts.items()]
    return pieces


def _valid_utf8(data: bytes) -> bytes:
    text = data.decode(errors="surrogateescape")
    return re.sub("[\udc80-\udcff]", lambda byte: f"\\\\x{ord(byte[0]) & 0xFF:02x}", text).encode()


def _by_keys(lines: pl.Series) -> dict[Log, pl.Series]:
    """Sort lines that do not name their log."""
    shapes = lines.str.extract_all(_KEY).list.join("")
    keys = {shape: set(shape.split('"')[1::2]) for shape in shapes.unique(maintain_order=True)}
    logs = {shape: identify(None, names) for shape, names in keys.items()}
    if len(named := {log for log in logs.values() if log.is_used}) == 1:
        # A row with next to nothing set belongs with the rest of its file.
        log = named.pop()
        usual = set().union(*(keys[shape] for shape in keys if logs[shape] == log))
        logs |= {shape: log for shape in keys if all(match_fields(log.name, [key]) for key in keys[shape] - usual)}
    return {
        log: lines.filter(shapes.is_in([shape for shape in logs if logs[shape] == log]))
        for log in dict.fromkeys(logs.values())
    }


def _read_lines(log: Log, lines: pl.Series) -> Piece:
    if not log.is_used:
        return Piece(log)
    first = next(filter(None, (json_record(line.encode()) for line in lines.head(_SAMPLES))), {})
    fields = _fields(log, first)
    try:
        return _piece(log, pl.read_ndjson(_joined(lines), schema=_schema(fields, first)), fields, 0)
    except pl.exceptions.PolarsError:
        sound = lines.filter(lines.str.json_path_match("$.ts").is_not_null())
    # As text, a value of the wrong type costs that value alone.
    texts = {name: pl.List(pl.String) if field.kind in ELEMENTS else pl.String() for name, field in fields.items()}
    data = _joined(sound.str.replace_all(r'([^\\]":\s*)(\d{19,})', '$1"$2"'))  # too large to be read as numbers
    raw = pl.read_ndjson(data, schema=texts, ignore_errors=True) if data else pl.DataFrame(schema=texts)
    return _piece(log, raw, fields, len(lines) - len(sound))


def _joined(lines: pl.Series) -> bytes:
    return lines.str.join("\n").cast(pl.Binary).item()


def _tag_of(record: dict[str, object]) -> str | None:
    return next((str(record[key])[:100] for key in TAGS if key in record), None)


def _fields(log: Log, record: dict[str, object]) -> dict[str, Field]:
    """Every field that the log may have, spelt as this record suggests."""
    known = fields_of(log.name)
    dotted = any("." in key for key in record)
    return match_fields(log.name, [*record, *(name if dotted else name.replace(".", "_") for name in known)])


def _schema(fields: dict[str, Field], record: dict[str, object]) -> dict[str, pl.DataType]:
    schema = {name: reading_dtype(field.kind) for name, field in fields.items()}
    return schema | {"ts": pl.Float64()} if isinstance(record.get("ts"), float | int) else schema


def _piece(log: Log, raw: pl.DataFrame, fields: dict[str, Field], bad_lines: int) -> Piece:
    expected = {"ts", *optional_columns(log.name)}
    supplied = {
        name: field for name, field in fields.items() if field.column in expected or raw[name].null_count() < raw.height
    }
    return typed_piece(log, raw, supplied, escaped=False, bad_lines=bad_lines)
