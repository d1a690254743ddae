"""What the fuzzer starts from: what it generates, and the captures, logs and rules that the user names."""

import struct
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from ipaddress import ip_address
from itertools import islice
from pathlib import Path

import dpkt

from forensic.errors import InputError
from forensic.inputs.sources import Content, Source, examine

from .conversations import Scene, Script, client_address, played, recorded
from .judging import case_in
from .packets import Frame, pcapng

_MOST_FRAMES = 1000  # of a capture
_MOST_SCRIPTS = 8  # of a capture, for each port
_HEAD_SIZE = 6000  # of a file that is damaged as a whole
_RUN = 8  # frames that stay together
_RADIOS = dict.fromkeys((105, 119, 127, 163, 192), "wifi") | dict.fromkeys((195, 215, 230, 283), "wpan")


@dataclass
class Named:
    """Seeds from the user's files."""

    scenes: dict[str, list[Scene]] = field(default_factory=lambda: defaultdict(list))  # by service
    frames: dict[str, list[list[Frame]]] = field(default_factory=lambda: defaultdict(list))  # by target
    captures: list[bytes] = field(default_factory=list)
    logs: list[bytes] = field(default_factory=list)
    rules: list[Path] = field(default_factory=list)


def named_seeds(paths: Iterable[Path]) -> Named:
    named, scripts = Named(), list[Script]()
    for file in (file for path in paths for file in (sorted(path.rglob("*")) if path.is_dir() else [path])):
        source = examine(file)
        if file.suffix == ".yml":
            named.rules.append(file)
        elif source.content is Content.LOG:
            if _yields_rows(head := _head(source).rpartition(b"\n")[0] + b"\n"):
                named.logs.append(head)
        elif source.content is Content.CAPTURE:
            named.captures.append(_head(source))
            frames, by_port = _frames(source), defaultdict(list)
            for at in range(0, len(frames), 10 * _RUN):
                named.frames[_RADIOS.get(frames[at].link, "captured-frames")].append(frames[at : at + _RUN])
            for script in recorded(frames):
                by_port[script.protocol, min(script.ports)].append(script)
            scripts += [script for some in islice(by_port.values(), 40) for script in some[:_MOST_SCRIPTS]]
    for script, services in zip(scripts, _services(scripts), strict=True):
        for service in services:
            named.scenes[service].append([script])
    return named


def _head(source: Source) -> bytes:
    with suppress(EOFError), source.open() as stream:
        return stream.read(_HEAD_SIZE)
    return b""


def _yields_rows(log: bytes) -> bool:
    with suppress(InputError):
        return any(table.height for table in case_in(log).tables.values())
    return False


def _frames(source: Source) -> list[Frame]:
    """As many as dpkt can read."""
    frames: list[Frame] = []
    with suppress(dpkt.Error, ValueError, EOFError, OSError, struct.error), source.open() as stream:
        reader = dpkt.pcap.UniversalReader(stream)
        frames.extend(Frame(reader.datalink() & 0xFFFF, frame) for _, frame in islice(reader, _MOST_FRAMES))
    return frames


def _services(scripts: list[Script]) -> list[set[str]]:
    """What sshids takes each for."""
    if not scripts:
        return []
    capture = pcapng(frame for number, script in enumerate(scripts) for frame in played([script], number))
    conn = case_in(capture).tables["conn"]
    found = defaultdict(set)
    for *ends, service, proto in conn.select("id.orig_h", "id.resp_h", "service", "proto").iter_rows():
        for end in ends:
            found[ip_address(end).packed].update((service or proto).split(","))
    return [found[client_address(number, script.is_ipv6)] for number, script in enumerate(scripts)]
