"""What a scan can be told."""

from dataclasses import dataclass
from datetime import UTC, datetime, time, tzinfo
from enum import StrEnum
from ipaddress import IPv4Network, IPv6Network
from pathlib import Path

DEFAULT_THRESHOLD = 0.8


class Engine(StrEnum):
    HYBRID = "hybrid"
    MISUSE = "misuse"
    ANOMALY = "anomaly"


@dataclass(frozen=True)
class Entry:
    """A line of an allow-list, and where it was written."""

    text: str
    origin: str
    file: Path | None = None


@dataclass(frozen=True)
class ScanOptions:
    engine: Engine = Engine.HYBRID
    threshold: float = DEFAULT_THRESHOLD
    rules: tuple[Path, ...] = ()  # beside the bundled ones
    indicators: tuple[Path, ...] = ()
    model: Path | None = None  # in place of the bundled one
    baseline: Path | None = None
    allow: tuple[Entry, ...] = ()
    local_networks: tuple[IPv4Network | IPv6Network, ...] = ()  # in place of the private ranges
    use_zeek: bool = False
    zeek_scripts: tuple[Path, ...] = ()
    hash_inputs: bool = False
    since: datetime | time | None = None
    until: datetime | time | None = None  # a time of day is on the input's own date
    zone: tzinfo = UTC  # for the times that people read
    settings: Path | None = None  # the file that some of these came from

    @property
    def files(self) -> list[Path]:
        """Those that the user named, which no output may overwrite."""
        lists = dict.fromkeys(entry.file for entry in self.allow)
        rules = [file for path in self.rules for file in (path.rglob("*.[yY]*[lL]") if path.is_dir() else [path])]
        named = (*rules, *self.indicators, self.model, self.baseline, *self.zeek_scripts, self.settings, *lists)
        return [path for path in named if path]


@dataclass(frozen=True)
class Extras:
    """Parts of a report that take work, and so are made only for those who will show them."""

    nodes: tuple[str, ...] = ()  # addresses or names to look up
    provenance: bool = False
    topology: bool = False
    own_links: bool = False


NO_EXTRAS = Extras()
