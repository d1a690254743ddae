"""The options that every command which scans has in common."""

import os
import re
from dataclasses import replace
from datetime import UTC, datetime, tzinfo
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from forensic.cli.option_groups import with_options
from forensic.errors import InputError
from forensic.scanning.allow_lists import allow_entries
from forensic.scanning.options import Engine, ScanOptions
from forensic.scanning.settings import load_settings, parse_networks
from forensic.typed import parse_bound

Inputs = Annotated[
    list[Path],
    typer.Argument(
        metavar="INPUT...",
        help="Captures, `-` for standard input, a folder of rotated captures, Zeek logs, or a saved case.",
        show_default=False,
        readable=False,
    ),
]


class ParserChoice(StrEnum):
    BUILTIN = "builtin"
    ZEEK = "zeek"


def _option(name: str, metavar: str | None, text: str, panel: str = "Detection", **more: Any) -> Any:  # noqa: ANN401
    return typer.Option(name, metavar=metavar, help=text, rich_help_panel=panel, **more)


def scan_options(
    engine: Annotated[
        Engine,
        _option(
            "--engine", "ENGINE", "misuse (signatures), anomaly (the model) or hybrid (both).", case_sensitive=False
        ),
    ] = Engine.HYBRID,
    threshold: Annotated[
        float | None, _option("--threshold", "SCORE", "Flag nodes from this score; 0.8 unless set.", min=0, max=1)
    ] = None,
    rules: Annotated[list[Path] | None, _option("--rules", "PATH", "More Sigma rules: a file or a folder.")] = None,
    ioc: Annotated[
        list[Path] | None, _option("--ioc", "FILE", "Indicators: addresses, domains, URLs, JA3, JA4, file hashes.")
    ] = None,
    model: Annotated[Path | None, _option("--model", "FILE", "Another model, from `sshids train`.")] = None,
    baseline: Annotated[
        Path | None, _option("--baseline", "FILE", "The site's normal, from `sshids baseline`.")
    ] = None,
    allow: Annotated[
        list[str] | None, _option("--allow", "ENTRY", "Hide findings by this node or network, domain or rule.")
    ] = None,
    allow_list: Annotated[list[Path] | None, _option("--allow-list", "FILE", "A file of such entries.")] = None,
    local_net: Annotated[
        list[str] | None, _option("--local-net", "CIDR", "The site's networks, in place of the private ranges.")
    ] = None,
    settings: Annotated[
        Path | None, _option("--settings", "FILE", "All of these in one file, in place of ./sshids.toml.")
    ] = None,
    parser: Annotated[
        ParserChoice, _option("--parser", "PARSER", "builtin, or zeek to run Zeek.", "Input", case_sensitive=False)
    ] = ParserChoice.BUILTIN,
    zeek_script: Annotated[
        list[Path] | None, _option("--zeek-script", "FILE", "Your own Zeek script.", "Input")
    ] = None,
    since: Annotated[
        str | None, _option("--since", "TIME", "Judge from here on: 09:30, or 2024-05-01T09:30.", "Input")
    ] = None,
    until: Annotated[str | None, _option("--until", "TIME", "Judge up to here.", "Input")] = None,
    tz: Annotated[
        str, _option("--tz", "ZONE", "For times shown and typed: Europe/Paris, +02:00, local.", "Input")
    ] = "UTC",
) -> ScanOptions:
    """The settings file, with the command line's lists added to it and its single values in place of the file's."""
    base, zone = load_settings(settings), parse_zone(tz)
    if zeek_script and parser is not ParserChoice.ZEEK:
        raise InputError("--zeek-script needs --parser zeek")
    if threshold is not None and not 0 <= threshold <= 1:
        raise InputError("--threshold must be a number from 0 to 1")
    return replace(
        base,
        engine=engine,
        threshold=base.threshold if threshold is None else threshold,
        rules=(*base.rules, *(rules or ())),
        indicators=(*base.indicators, *(ioc or ())),
        model=model or base.model,
        baseline=baseline or base.baseline,
        allow=(*base.allow, *allow_entries(allow or (), "--allow", allow_list or ())),
        local_networks=(*base.local_networks, *parse_networks(local_net or (), "--local-net")),
        use_zeek=parser is ParserChoice.ZEEK,
        zeek_scripts=tuple(zeek_script or ()),
        since=parse_bound(since, zone, "--since"),
        until=parse_bound(until, zone, "--until"),
        zone=zone,
    )


with_scan_options = with_options("options", scan_options)


def parse_zone(name: str) -> tzinfo:
    if name.upper() in ("UTC", "Z"):
        return UTC
    from zoneinfo import ZoneInfo, available_timezones

    if name.lower() == "local":
        # By name where it has one, since a capture may lie on the other side of a change of the clocks.
        own = (os.environ.get("TZ") or str(Path("/etc/localtime").resolve())).lstrip(":").rpartition("zoneinfo/")[2]
        return ZoneInfo(own) if own in available_timezones() else datetime.now(UTC).astimezone().tzinfo or UTC
    if known := next((zone for zone in available_timezones() if zone.lower() == name.lower()), None):
        return ZoneInfo(known)
    offset = re.sub(r"^([+-])(\d)(?!\d)", r"\g<1>0\2", name.upper().removeprefix("UTC"))
    try:
        return datetime.fromisoformat(f"2000-01-01T00:00{offset if offset[:1] in '+-' else '?'}").tzinfo or UTC
    except ValueError:
        raise InputError(
            f"--tz: {name!r} is not a zone such as Europe/Paris, an offset such as +02:00, or local"
        ) from None
