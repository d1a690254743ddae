"""What the user knows about each capture: from a manifest, or from lists of attackers."""

import csv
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
from forensic.scanning.settings import parse_time, read_typed_text
from forensic.triage.allowing import link_address

Kind = Literal["attack", "normal", "unlabelled"]

_KINDS: dict[str, Kind] = {
    **dict.fromkeys(("attack", "malicious"), "attack"),
    **dict.fromkeys(("benign", "normal", "clean"), "normal"),
    **dict.fromkeys(("", "unlabelled", "unlabeled", "unscored"), "unlabelled"),
}
_NOT_TRAFFIC = ("table", "format", "conformance")  # kinds of file that a corpus lists for other purposes
_HEADINGS = ("address", "attacker", "attackers", "ip")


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
        if earlier := listings.get(listing.path.resolve()):
            if earlier.kind != listing.kind:
                raise InputError(f"{origin}: {row['path']} is listed both as {earlier.kind} and as {listing.kind}")
            listing = replace(earlier, attackers=(*earlier.attackers, *listing.attackers))
        listings[listing.path.resolve()] = listing
    if not listings:
        raise InputError(f"{path}: the manifest lists no capture")
    return list(listings.values())


def manifest_rows(path: Path) -> Iterator[tuple[str, dict[str, str]]]:
    """Each row by its headings in lower case, and where it stands."""
    rows = _rows(path, r"\bpath\b.*\bkind\b|\bkind\b.*\bpath\b")
    _, cells = next(rows, ("", []))
    headings = [cell.lower() for cell in cells]
    if not {"path", "kind"} <= set(headings):
        raise InputError(f"{path}: a manifest needs a row of headings with the columns path and kind")
    if repeated := [name for name in headings if name and headings.count(name) > 1]:
        raise InputError(f"{path}: two columns are called {repeated[0]}")
    for origin, cells in rows:
        if any(cells[len(headings) :]):
            raise InputError(f"{origin}: more cells than headings; put a list of attackers in quotes")
        if [cell.lower() for cell in cells] != headings:
            yield origin, dict(zip(headings, [*cells, *[""] * len(headings)], strict=False))


def read_attackers(entries: Iterable[str], files: Iterable[Path], zone: tzinfo = UTC) -> tuple[Spell, ...]:
    """Each entry or line is an address, and then the start and the end of its attack if they are known."""
    lines = [("--attacker", [cell.strip() for cell in entry.split(",")]) for entry in entries]
    for file in files:
        listed = [line for line in _rows(file, r"\w") if line[1][0].lower() not in _HEADINGS]
        if not listed:
            raise InputError(f"{file} lists no attacker")
        lines += listed
    spells = []
    for origin, cells in lines:
        times = list(dropwhile(_address, cells[1:]))
        if any(times[2:]):
            raise InputError(f"{origin}: only a start and an end may follow the addresses")
        start, end, *_ = (*times, "", "")
        spells += _spells(" ".join(cells[: len(cells) - len(times)]), start, end, zone, origin)
    return tuple(spells)


def _rows(path: Path, beginning: str) -> Iterator[tuple[str, list[str]]]:
    """From the first line that matches, which passes over titles and shows what parts the cells."""
    lines = read_typed_text(path).splitlines(keepends=True)
    matching = (n for n, line in enumerate(lines) if re.search(beginning, line.partition("#")[0], re.IGNORECASE))
    skipped = next(matching, len(lines))
    delimiter = next((each for each in "\t;|" if each in "".join(lines[skipped : skipped + 1])), ",")
    reader = csv.reader(lines[skipped:], delimiter=delimiter, skipinitialspace=True)
    try:
        for row in reader:
            cells = [cell.strip() for cell in row]
            if any(cells) and not cells[0].startswith("#"):
                yield f"{path}, line {skipped + reader.line_num}", cells
    except csv.Error as failure:
        raise InputError(f"{path}, line {skipped + reader.line_num}: {failure}") from failure


def _listing(folder: Path, row: dict[str, str], zone: tzinfo, origin: str) -> Listing:
    kind = _KINDS.get(row["kind"].lower())
    if kind is None:
        raise InputError(f"{origin}: the kind {row['kind']!r} is not attack, benign or unlabelled")
    path = folder / Path(row["path"]).expanduser()
    if not row["path"] or not path.exists():
        raise InputError(f"{origin}: there is no file or folder {row['path']!r}")
    attackers = tuple(_spells(row.get("attackers", ""), row.get("start", ""), row.get("end", ""), zone, origin))
    if attackers and kind == "normal":
        raise InputError(f"{origin}: a benign capture cannot have attackers")
    source = row.get("source") or row.get("source_repo") or row["path"]
    return Listing(path, kind, attackers, source, row.get("behaviour", ""))


def _spells(addresses: str, start: str, end: str, zone: tzinfo, origin: str) -> list[Spell]:
    first, last = (parse_time(text, zone, origin) if text else None for text in (start, end))
    if first and last and first > last:
        raise InputError(f"{origin}: the attack ends before it starts")
    words = re.findall(r"[^,;\s]+", addresses.partition("#")[0])
    if wrong := [word for word in words if not _address(word)]:
        raise InputError(f"{origin}: {wrong[0]!r} is not an IP or link address")
    return [(address, first, last) for word in words if (address := _address(word))]


def _address(word: str) -> str | None:
    try:
        return link_address(word.lower()) or str(ip_address(word))
    except ValueError:
        return None
