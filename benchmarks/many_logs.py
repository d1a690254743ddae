"""Repeat small Zeek logs into one large day, for speed.py: `python benchmarks/many_logs.py small-logs/ large-logs/`.

Each copy has its own uids, local addresses and start. Names, URIs and remote addresses repeat, as they do at a site.
"""

import argparse
import gzip
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import polars as pl

KINDS = ("conn", "dns", "http", "ssl")
START, HALF_A_DAY = 1_700_000_000, 43_200
LOCAL = r"^(?:10\.\d+|192\.168|172\.(?:1[6-9]|2\d|3[01]))\.\d+\."
NUMBERS = {"count": pl.Int64, "port": pl.Int64, "int": pl.Int64, "time": pl.Float64, "interval": pl.Float64}


class Log(NamedTuple):
    header: str
    types: dict[str, str]
    rows: pl.DataFrame


def read(path: Path, sample: int) -> Log:
    """Times count from the first row's."""
    with gzip.open(path, "rt") if path.suffix == ".gz" else path.open() as file:
        lines = file.read().splitlines()
    header = [line for line in lines if line.startswith("#") and not line.startswith("#close")]
    names, types = (line.split("\t")[1:] for line in header if line.startswith(("#fields", "#types")))
    cells = [line.split("\t") for line in lines if not line.startswith("#")]
    rows = pl.DataFrame(cells, dict.fromkeys(names, pl.String), orient="row")
    stamp = pl.col("ts").cast(pl.Float64)
    rows = rows.with_columns((stamp - stamp.min()) % HALF_A_DAY, sample=sample)
    return Log("\n".join(header) + "\n", dict(zip(names, types, strict=True)), rows)


def gather(folder: Path) -> dict[str, Log]:
    """Of each kind, the logs that have its commonest columns, joined."""
    layouts: defaultdict[tuple[str, ...], list[Log]] = defaultdict(list)
    for sample, conn in enumerate(sorted(folder.rglob("conn.log*"))):
        for kind in KINDS:
            if (path := conn.with_name(conn.name.replace("conn", kind))).exists():
                log = read(path, sample)
                layouts[kind, *log.types].append(log)
    return {
        layout[0]: logs[0]._replace(rows=pl.concat(log.rows for log in logs))
        for layout, logs in sorted(layouts.items(), key=lambda item: len(item[1]))
    }


def repeated(rows: pl.DataFrame, copies: int, samples: int) -> pl.DataFrame:
    site = pl.col("copy") * samples + pl.col("sample")
    subnet = pl.format("10.{}.{}.", site // 256 % 256, site % 256)
    return (
        rows.join(pl.select(copy=pl.int_range(copies)), how="cross")
        .with_columns(
            pl.col("ts") + START + site * 7919 % HALF_A_DAY,
            pl.col("uid").str.head(12) + site.cast(pl.String).str.zfill(6),
            *(pl.col(end).str.replace(LOCAL, subnet) for end in ("id.orig_h", "id.resp_h")),
        )
        .drop("copy", "sample")
        .sort("ts")
    )


def as_in_json(name: str, kind: str) -> pl.Expr:
    cell = pl.when(pl.col(name) != "-").then(pl.col(name).replace("(empty)", ""))
    if kind in NUMBERS:
        return cell.cast(NUMBERS[kind])
    if kind.endswith("[interval]"):
        return cell.str.split(",").cast(pl.List(pl.Float64))
    if "[" in kind:
        return cell.str.split(",").list.filter(pl.element() != "")
    return cell == "T" if kind == "bool" else cell


def write(log: Log, rows: pl.DataFrame, path: Path, *, as_json: bool) -> None:
    with path.open("wb") as file:
        if as_json:
            typed = rows.with_columns(as_in_json(name, kind) for name, kind in log.types.items() if name != "ts")
            # Zeek leaves unset fields out.
            line = pl.struct(pl.all()).struct.json_encode().str.replace_all(r',"[\w.]+":null', "")
            rows = typed.select(line)
        else:
            file.write(log.header.encode())
        rows.write_csv(file, separator="\t", include_header=False, quote_style="never", float_precision=6)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("source", type=Path, help="a folder with Zeek's tab-separated logs at any depth")
    parser.add_argument("out", type=Path)
    parser.add_argument("--rows", type=int, default=5_000_000, help="at least, in all (default: %(default)s)")
    parser.add_argument("--json", action="store_true", help="write JSON lines")
    options = parser.parse_args()
    if not (logs := gather(options.source)):
        parser.error(f"{options.source} has no conn.log")
    copies = -(-options.rows // sum(log.rows.height for log in logs.values()))
    samples = max(log.rows["sample"][-1] for log in logs.values()) + 1
    options.out.mkdir(parents=True, exist_ok=True)
    for kind, log in logs.items():
        write(log, repeated(log.rows, copies, samples), options.out / f"{kind}.log", as_json=options.json)


if __name__ == "__main__":
    main()
