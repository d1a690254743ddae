"""Read captures for the files that they carry."""

from dataclasses import replace
from pathlib import Path

import polars as pl

from forensic.inputs.reading import Progress, parse_captures
from forensic.inputs.sources import Source
from forensic.protocols.contents.tapping import tapped_parsers
from forensic.tables.case import Case

_ENCRYPTED = "ssl|quic|ssh"


def read_files(captures: list[Source], progress: Progress, workplace: Path, *, keep: bool = False) -> Case:
    """A case with `conn` and `files`. With `keep`, each file is left in the workplace, under its SHA-256."""
    case = parse_captures(captures, progress, tapped_parsers(workplace, keep))

    def ends(flag: str, if_so: str, otherwise: str) -> pl.Expr:
        return pl.when(flag).then(if_so).otherwise(otherwise)

    files = (
        case.tables["files"]
        .with_columns(
            sender=ends("is_orig", "id.orig_h", "id.resp_h"), receiver=ends("is_orig", "id.resp_h", "id.orig_h")
        )
        .with_columns(client=ends("uploaded", "sender", "receiver"), server=ends("uploaded", "receiver", "sender"))
        .sort("frame", maintain_order=True)
    )
    return Case({"conn": case.tables["conn"], "files": files}, case.health)


def with_files(case: Case, found: Case) -> Case:
    """`case` with the files that `read_files` found, and notes on those that it could not."""
    files, services = found.tables["files"], found.tables["conn"]["service"].cast(pl.String)
    counts = {
        "Incomplete files, whose hashes are not those of the originals": (~files["complete"]).sum(),
        "Encrypted connections, in which no file can be seen": services.str.contains(_ENCRYPTED).sum(),
    }
    notes = (*case.health.notes, *(f"{what}: {count:,}." for what, count in counts.items() if count))
    if "conn" in case.tables and not case.tables["conn"]["uid"].equals(found.tables["conn"]["uid"]):
        files = files.drop("uid")  # the connections were named by another reading, such as Zeek's
    return Case(case.tables | {"files": files}, replace(case.health, notes=notes))
