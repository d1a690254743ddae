"""Damaged Zeek and Argus logs, and saved cases."""

import json
import tempfile
from functools import cache, partial
from pathlib import Path
from random import Random

import polars as pl

from forensic.inputs import read_case
from forensic.tables.case import Case
from forensic.tables.manifest import NAME, SUFFIXES, Format, digest
from forensic.tables.storage import save_case

from .judging import scan_and_render, sound_case
from .mutation import damaged, damaged_text, damaged_tree, parts_of
from .seeds import Named
from .target import Round, Target

_ARGUS = b"""StartTime,Dur,Proto,SrcAddr,Sport,Dir,DstAddr,Dport,State,sTos,dTos,TotPkts,TotBytes,SrcBytes
2024/05/01 09:00:00.000001,1.5,tcp,10.0.0.5,50000,   ->,10.0.0.9,80,FSPA_FSPA,0,0,10,2000,700
2024/05/01 09:00:01.000001,0.0,udp,10.0.0.5,50001,  <->,10.0.0.1,53,CON,0,0,2,200,80
2024/05/01 09:00:02.000001,3.0,tcp,10.0.0.9,443,  <?>,10.0.0.5,50002,PA_A,0,0,4,900,800
2024/05/01 09:00:03.000001,0.0,icmp,10.0.0.5,0x0008,   ->,10.0.0.9,0x0001,ECO,0,,1,98,98
"""


def log_targets(named: Named) -> dict[str, Target]:
    targets = {}
    for name in ("zeek-tsv", "zeek-json", "argus"):
        own = [log for log in named.logs if _layout(log) == name]
        targets[f"{name}-rows"] = Target(partial(_play_rows, name, own), 40_000, 200, thorough_every=2)
        targets[f"{name}-files"] = Target(partial(_play_log, name, own), 2000, thorough_every=10)
    return targets | {"saved-cases": Target(_play_saved, 4000, thorough_every=4)}


def _layout(log: bytes) -> str:
    return {b"#": "zeek-tsv", b"{": "zeek-json"}.get(log[:1], "argus")


@cache
def _saved(form: Format) -> dict[str, dict[str, bytes]]:
    """The files of a small case for each table."""
    whole, cases = sound_case(), {}
    for name in (name for name, table in whole.tables.items() if table.height):
        with tempfile.TemporaryDirectory() as folder:
            save_case(
                Case({each: whole.tables[each].head(12) for each in (name, "conn")}, whole.health), Path(folder), form
            )
            cases[name] = {file.name: file.read_bytes() for file in sorted(Path(folder).iterdir())}
    return cases


@cache
def _generated(layout: str) -> list[bytes]:
    if layout == "zeek-tsv":
        return [files[f"{name}.log"] for name, files in _saved("zeek").items()]
    if layout == "zeek-json":
        tables = {name: table.head(12) for name, table in sound_case().tables.items() if table.height}
        seconds = pl.col(pl.Datetime).dt.epoch("us") / 1e6
        return [rows.with_columns(seconds, _path=pl.lit(name)).write_ndjson().encode() for name, rows in tables.items()]
    return [_ARGUS, _ARGUS.replace(b",", b"\t")]


def _seed(dice: Random, layout: str, own: list[bytes]) -> bytes:
    return dice.choice(dice.choice([pool for pool in (_generated(layout), own) if pool]))


def _play_rows(layout: str, own: list[bytes], game: Round) -> int:
    """A case is a damaged row, under a sound header and among sound rows."""
    dice, lines = game.dice, _seed(game.dice, layout, own).splitlines()
    rows = [line for line in lines[layout == "argus" :] if not line.startswith(b"#")] or lines
    for _ in range(game.cases):
        row = sound = dice.choice(rows)
        while row == sound or dice.random() < 0.3:
            row = damaged_text(dice, row)
        lines.append(row)
    return sum(table.height for table in _read_log(b"\n".join(lines) + b"\n", game).tables.values())


def _play_log(layout: str, own: list[bytes], game: Round) -> int:
    """A case is a whole file, damaged mostly in its header."""
    text = _seed(game.dice, layout, own)
    for _ in range(game.dice.choice((1, 2, 6))):
        size = game.dice.choice((150, 700, len(text)))
        text = damaged_text(game.dice, text[:size]) + text[size:]
    _read_log(text, game)
    return 1


def _read_log(text: bytes, game: Round) -> Case:
    path = game.folder / "input.log"
    path.write_bytes(text)
    case = read_case([path])
    if game.is_thorough:
        scan_and_render(case)
    return case


def _play_saved(game: Round) -> int:
    """A damaged table gets its new digest, as it would from someone who meant harm."""
    dice, folder = game.dice, game.folder / "case"
    form = dice.choice(list(SUFFIXES))
    name, files = dice.choice(list(_saved(form).items()))
    folder.mkdir()
    for each, content in files.items():
        (folder / each).write_bytes(content)
    manifest, table = json.loads(files[NAME]), folder / (name + SUFFIXES[form])
    if dice.random() < 0.5:
        manifest = damaged_tree(dice, manifest, parts_of(manifest))
    else:
        table.write_bytes((damaged if form == "parquet" else damaged_text)(dice, files[table.name]))
        manifest["tables"][name]["sha256"] = digest(table)
    (folder / NAME).write_text(json.dumps(manifest))
    case = read_case([folder])
    if game.is_thorough:
        scan_and_render(case)
    return 1
