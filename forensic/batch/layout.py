"""What a batch keeps in its output folder, and under which names."""

import hashlib
import os
import re
from pathlib import Path

from forensic.phrasing import path_text

VERSION = 1  # of the ledger and the tables
STATE = ".sshids-batch"
REPORTS = "reports"
TABLES = ("captures", "nodes", "findings", "recurring", "skipped")

_OUTPUT = re.compile(rf"{re.escape(STATE)}|({'|'.join(TABLES)})\.parquet|{REPORTS}/[\w.-]+-[0-9a-f]{{16}}\.[a-z]+")


def table_name(table: str) -> str:
    return f"{table}.parquet"


def report_name(path: Path, suffix: str) -> str:
    """Safe to type and short enough for any file system. The digest tells apart paths that then look alike."""
    readable = re.sub(r"[^A-Za-z0-9.-]+", "_", path_text(path))[-120:].lstrip(".-") or "_"
    return f"{REPORTS}/{readable}-{hashlib.sha256(os.fsencode(path)).hexdigest()[:16]}{suffix}"


def is_output(out: Path, path: Path) -> bool:
    """The output folder may lie in the archive, and hold captures of its own."""
    return path.is_relative_to(out) and bool(_OUTPUT.fullmatch(path.relative_to(out).as_posix()))
