"""Damaged containers, headers and conversations."""

import bz2
import gzip
import lzma
import struct
from collections.abc import Callable
from functools import partial
from itertools import chain

import pyarrow as pa

from forensic.inputs import read_case
from forensic.inputs.contents import read_files
from forensic.inputs.sources import find_sources
from forensic.tables.case import Case
from samples.traffic import http

from .conversations import Scene, damaged_scene, played
from .frame_seeds import HEADERS, Seeds, ip
from .judging import WrongResultError, scan_and_render
from .mutation import damaged
from .packets import TCP, Frame, block, pcap, pcapng
from .protocol_seeds import PROTOCOLS, Protocol
from .scripting import exchanges
from .seeds import Named
from .target import Round, Target

_LAST_URI = "/after-the-damage"
_LAST_VISIT = list(played([exchanges(TCP, 80, http.request(_LAST_URI), http.response())], 0xABCDEF))
_COMPRESSORS: list[Callable[[bytes], bytes]] = [
    partial(gzip.compress, mtime=0),
    bz2.compress,
    partial(lzma.compress, preset=0),
    *(partial(pa.compress, codec=codec, asbytes=True) for codec in ("zstd", "lz4")),
]


def traffic_targets(named: Named) -> dict[str, Target]:
    containers = [_containers(), named.captures]
    targets = {
        "containers": Target(partial(_play_container, containers, False), 15_000, thorough_every=100),
        "compression": Target(partial(_play_container, containers, True), 10_000, thorough_every=200),
    }
    for name in dict.fromkeys([*HEADERS, *named.frames]):
        pools = [HEADERS[name]() if name in HEADERS else [], named.frames.get(name, [])]
        targets[name] = Target(partial(_play_frames, pools), 80_000, 4000)
    for name, protocol in PROTOCOLS.items():
        scenes = [
            protocol.scenes(),
            [scene for service in protocol.services for scene in named.scenes.get(service, [])],
        ]
        targets[name] = Target(partial(_play_scenes, protocol, scenes), 30_000, 1500)
    return targets


def _containers() -> list[bytes]:
    frames = [frame for seed in ip()[:2] for frame in seed]
    size = struct.pack("<I", len(frames[0].data))
    rare_blocks = block(3, size + frames[0].data) + block(2, bytes(12) + size * 2 + frames[0].data)
    rare_blocks += b"".join(block(kind, bytes(12)) for kind in (4, 5, 9, 10, 0xBAD))
    return [
        *(pcap(frames[:8], magic, order) for magic in (0xA1B2C3D4, 0xA1B23C4D, 0xA1B2CD34) for order in "<>"),
        *(pcapng(frames[:8], order=order) for order in "<>"),
        *[pcapng(frames[:2]) + rare_blocks + pcapng(frames[2:4], order=">") + pcap(frames[4:6])] * 3,
    ]


def _play_container(pools: list[list[bytes]], is_compressed: bool, game: Round) -> int:
    dice, path = game.dice, game.folder / "capture"
    data = dice.choice(dice.choice([pool for pool in pools if pool]))
    if is_compressed:
        compress, middle = dice.choice(_COMPRESSORS), dice.randrange(len(data))
        data = compress(data[:middle]) + compress(data[middle:])
    sound, changes = data, dice.choice((1, 2, 5, 30))
    while changes > 0 or data == sound:
        data, changes = damaged(dice, data, dice.choice((100, None, None))), changes - 1
    path.write_bytes(data)
    case = read_case([path])
    if game.is_thorough:
        scan_and_render(case)
    return case.health.packets > 0


def _play_frames(pools: list[Seeds], game: Round) -> int:
    """A case is a damaged frame. Some of its fellows stay sound, so that it meets flows and fragments under way."""
    dice, frames, left = game.dice, list[Frame](), game.cases
    pools = [pool for pool in pools if pool]
    while left:
        for link, sound in dice.choice(dice.choice(pools)):
            data = sound
            for _ in range(dice.choice((0, 1, 1, 2, 4)) if left else 0):
                data = damaged(dice, data, dice.choice((40, 110, None)))
            left -= data != sound
            frames.append(Frame(link, data))
    return _read(frames, game).tables["conn"].height


def _play_scenes(protocol: Protocol, pools: list[list[Scene]], game: Round) -> int:
    """A case is a damaged conversation, from a client of its own."""
    dice, pools = game.dice, [pool for pool in pools if pool]
    scenes = (damaged_scene(dice, dice.choice(dice.choice(pools))) for _ in range(game.cases))
    case = _read([frame for number, scene in enumerate(scenes) for frame in played(scene, number, dice)], game)
    if protocol.carries_files:
        read_files(find_sources([game.folder / "capture"]), lambda done, total: None, game.folder)
    return sum(case.tables[name].height for name in protocol.tables)


def _read(frames: list[Frame], game: Round) -> Case:
    path = game.folder / "capture"
    path.write_bytes(pcapng(chain(frames, _LAST_VISIT), game.dice.choice((10, 2000, 100_000))))
    case = read_case([path])
    if _LAST_URI not in case.tables["http"]["uri"]:
        raise WrongResultError("the damage hid the traffic after it")
    if game.is_thorough:
        scan_and_render(case)
    return case
