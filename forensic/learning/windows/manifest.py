"""What the user knows about each capture: from a manifest, or from lists of attackers."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import UTC, tzinfo
from ipaddress import ip_address
from itertools import dropwhile
from pathlib import Path
from typing import Literal

from forensic.behaviour.windows.gathering import Spell
from forensic.errors import InputError
from forensic.paths import real_path, typed_path
from forensic.triage.allowing import link_address
from forensic.typed import heading_key, parse_time, read_typed_text, table_rows

Kind = Literal["attack", "normal", "unlabelled"]

_KINDS: dict[str, Kind] = {
    **dict.fromkeys(("attack", "malicious"), "attack"),
    **dict.fromkeys(("benign", "normal", "clean"), "normal"),
    **dict.fromkeys(("", "unlabelled", "unlabeled", "unscored"), "unlabelled"),
}
_NOT_TRAFFIC = ("table", "format", "conformance")  # kinds of file that a corpus lists for other purposes
_HEADINGS = {
    **dict.fromkeys(("attackers", "attacker", "attacker ip", "address", "ip", "ip address"), "attackers"),
    **dict.fromkeys(("start", "start time", "from", "since"), "start"),
    **dict.fromkeys(("end", "end time", "to", "until"), "end"),
    "behavior": "behaviour",
}


@dataclass(frozen=True)
class Listing:
    path: Path
    kind: Kind
    attackers: tuple[Spell, ...] = ()
    source: str = ""  # captures of one source resemble each other, and validation keeps them together
    behaviour: str = ""

    @property
    def needs_signatures(self) -> bool:
        return self.kind != "normal" and not self.attackers


def read_manifest(path: Path, zone: tzinfo = UTC) -> list[Listing]:
    """Rows that name the same capture add up, so that each attacker can have times of its own."""
    listings: dict[Path, Listing] = {}
    for origin, row in manifest_rows(path):
        if row["kind"].lower() in _NOT_TRAFFIC:
            continue
        listing = _listing(path.parent, row, zone, origin)
        if earlier := listings.get(real_path(listing.path)):
            if earlier.kind != listing.kind:
                raise InputError(f"{origin}: {row['path']} is listed both as {earlier.kind} and as {listing.kind}")
            listing = replace(earlier, attackers=(*earlier.attackers, *listing.attackers))
        listings[real_path(listing.path)] = listing
    if not listings:
        raise InputError(f"{path}: the manifest lists no capture")
    return list(listings.values())


def manifest_rows(path: Path) -> Iterator[tuple[str, dict[str, str]]]:
    """Each row by its headings in lower case, and where it stands."""
    rows = _headed_rows(path, read_typed_text(path).split("\n"), {"path", "kind"})
    if rows is None:
        raise InputError(f"{path}: a manifest needs a row of headings with the columns path and kind")
    return iter(rows)


def read_attackers(entries: Iterable[str], files: Iterable[Path], zone: tzinfo = UTC) -> tuple[Spell, ...]:
    """Each entry or line is an address, and then the start and the end of its attack if they are known."""
    rows = [_unheaded("--attacker", [cell.strip() for cell in entry.split(",")]) for entry in entries]
    for file in files:
        lines = read_typed_text(file).split("\n")
        if (listed := _headed_rows(file, lines, {"attackers"})) is None:
            first = next((place for place, line in enumerate(lines) if re.match(r"[^#]*\w", line)), 0)
            listed = [_unheaded(f"{file}, line {number}", cells) for number, cells in table_rows(lines, first, file)]
        if not listed:
            raise InputError(f"{file} lists no attacker")
        rows += listed
    return tuple(spell for origin, row in rows for spell in _spells(row, zone, origin))


def _unheaded(origin: str, cells: list[str]) -> tuple[str, dict[str, str]]:
    times = list(dropwhile(_address, cells[1:]))
    if any(times[2:]):
        raise InputError(f"{origin}: only a start and an end may follow the addresses")
    addresses = " ".join(cells[: len(cells) - len(times)])
    return origin, dict(zip(("attackers", "start", "end"), (addresses, *times), strict=False))


def _headed_rows(path: Path, lines: list[str], needed: set[str]) -> list[tuple[str, dict[str, str]]] | None:
    """From the first line that has these headings, which passes over titles."""
    named = (_columns(re.split(r'[,;\t|"]', line.partition("#")[0])) for line in lines)
    if (first := next((place for place, names in enumerate(named) if needed <= set(names)), None)) is None:
        return None
    (_, cells), *rows = table_rows(lines, first, path)
    headings = _columns(cells)
    if repeated := [name for name in headings if name and headings.count(name) > 1]:
        raise InputError(f"{path}: two columns are called {repeated[0]}")
    if not needed <= set(headings):
        return None
    if long := next((number for number, cells in rows if any(cells[len(headings) :])), None):
        raise InputError(f"{path}, line {long}: more cells than headings; put a list of attackers in quotes")
    return [
        (f"{path}, line {number}", dict(zip(headings, [*cells, *[""] * len(headings)], strict=False)))
        for number, cells in rows
        if _columns(cells) != headings
    ]


def _columns(cells: list[str]) -> list[str]:
    return [_HEADINGS.get(heading_key(name), name) for name in (cell.strip().lower() for cell in cells)]


def _listing(folder: Path, row: dict[str, str], zone: tzinfo, origin: str) -> Listing:
    kind = _KINDS.get(row["kind"].lower())
    if kind is None:
        raise InputError(f"{origin}: the kind {row['kind']!r} is not attack, benign or unlabelled")
    path = folder / typed_path(row["path"])
    if not row["path"] or not path.exists():
        raise InputError(f"{origin}: there is no file or folder {row['path']!r}")
    attackers = tuple(_spells(row, zone, origin))
    if attackers and kind == "normal":
        raise InputError(f"{origin}: a benign capture cannot have attackers")
    source = row.get("source") or row.get("source_repo") or row["path"]
    return Listing(path, kind, attackers, source, row.get("behaviour", ""))


def _spells(row: dict[str, str], zone: tzinfo, origin: str) -> list[Spell]:
    first, last = (parse_time(row[end], zone, origin) if row.get(end) else None for end in ("start", "end"))
    if first and last and first > last:
        raise InputError(f"{origin}: the attack ends before it starts")
    words = re.findall(r"[^,;\s]+", row.get("attackers", "").partition("#")[0])
    if wrong := [word for word in words if not _address(word)]:
        raise InputError(f"{origin}: {wrong[0]!r} is not an IP or link address")
    return [(address, first, last) for word in words if (address := _address(word))]


def _address(word: str) -> str | None:
    try:
        return link_address(word.lower()) or str(ip_address(word))
    except ValueError:
        return None
