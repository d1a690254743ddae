"""`case.json`, which says what a saved case holds. Loads no Polars."""

import hashlib
import json
import re
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Literal

from forensic.errors import InputError, cause_of
from forensic.tables.case import Health, InputFile
from forensic.tables.columns import Kind

NAME = "case.json"
VERSION = 1
MARK = "sshids_case"  # the key of the format's version

Format = Literal["parquet", "csv", "zeek"]
SUFFIXES: dict[Format, str] = {"parquet": ".parquet", "csv": ".csv", "zeek": ".log"}


@dataclass(frozen=True)
class SavedTable:
    rows: int
    sha256: str
    columns: dict[str, Kind]


@dataclass(frozen=True)
class Manifest:
    format: Format
    tables: dict[str, SavedTable]
    health: Health

    @property
    def files(self) -> dict[str, str]:
        """Each table's digest, by the name of its file."""
        return {name + SUFFIXES[self.format]: table.sha256 for name, table in self.tables.items()}


def digest(file: Path) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def write_manifest(manifest: Manifest, folder: Path) -> None:
    text = json.dumps({MARK: VERSION, **asdict(manifest)}, indent=2, default=_as_text)
    (folder / NAME).write_bytes(text.encode() + b"\n")


def _as_text(value: Kind | datetime) -> str:
    return value.value if isinstance(value, Kind) else value.isoformat(timespec="microseconds")


def read_manifest(folder: Path) -> Manifest:
    path = folder / NAME
    try:
        document = json.loads(path.read_text(encoding="utf-8-sig"))
        if (version := document[MARK]) > VERSION:
            raise InputError(f"{folder} was saved by a newer sshids (case format {version}); upgrade to read it")
        return _manifest(document)
    except OSError as failure:
        raise InputError(f"{path}: {cause_of(failure)}") from failure
    except KeyError as failure:
        raise InputError(f"{path} is damaged: {failure} is missing or unknown") from failure
    except (ValueError, TypeError, AttributeError, OverflowError, RecursionError) as failure:
        raise InputError(f"{path} is damaged: {failure}") from failure


def _count(value: object) -> int:
    if type(value) is not int or not 0 <= value < 1 << 63:
        raise ValueError("a count is not a whole number in range")
    return value


def _time(text: str) -> datetime:
    if not (time := datetime.fromisoformat(text)).tzinfo:
        raise ValueError("a time has no zone")
    return time.astimezone(UTC)


def _input_file(file: dict[str, Any]) -> InputFile:
    if (sha256 := file["sha256"]) is not None and not re.fullmatch("[0-9a-f]{64}", sha256):
        raise ValueError("an input's digest is not SHA-256")
    return InputFile(str(file["path"]), _count(file["frames"]), sha256)


def _manifest(document: dict[str, Any]) -> Manifest:
    if document["format"] not in SUFFIXES or not all(re.fullmatch(r"\w+", name) for name in document["tables"]):
        raise ValueError("it names a format or table that cannot be")
    tables = {
        name: SavedTable(
            _count(saved["rows"]), saved["sha256"], {c: Kind(kind) for c, kind in saved["columns"].items()}
        )
        for name, saved in document["tables"].items()
    }
    if any(column.startswith(("^", "*")) for table in tables.values() for column in table.columns):
        raise ValueError("a column's name is a pattern")  # as Polars would take it
    health = document["health"]
    start, end = (None if health[key] is None else _time(health[key]) for key in ("start", "end"))
    if not (files := tuple(map(_input_file, health["files"]))):
        raise ValueError("it names no input")
    notes = tuple(map(str, health["notes"]))
    return Manifest(document["format"], tables, Health(files, _count(health["packets"]), start, end, notes))
