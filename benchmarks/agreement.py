"""How far the built-in parser agrees with Zeek.

    python benchmarks/agreement.py ZEEK_LOGS CAPTURES...

ZEEK_LOGS has a folder for each capture, under the capture's file name, with what `zeek -C -r` wrote for it.
CAPTURES are folders in which to find the captures. Each of Zeek's rows must be matched by a row of its own.
"""

import argparse
from collections import Counter
from pathlib import Path

import polars as pl

from forensic.inputs import read_case

ENDPOINTS = ["id.orig_h", "id.orig_p", "id.resp_h", "id.resp_p"]
COUNTS = [*ENDPOINTS, "proto", "orig_pkts", "resp_pkts", "conn_state"]
# A measure's table, the column that a row must have, and the columns that must be equal.
MEASURES = {
    "endpoints and direction": ("conn", "proto", [*ENDPOINTS, "proto"]),
    "packet counts and state": ("conn", "proto", COUNTS),
    "byte counts": ("conn", "proto", [*COUNTS, "orig_bytes", "resp_bytes", "orig_ip_bytes", "resp_ip_bytes"]),
    "history": ("conn", "proto", [*COUNTS, "history"]),
    "DNS queries": ("dns", "query", [*ENDPOINTS, "query"]),
    "HTTP requests": ("http", "method", [*ENDPOINTS, "method", "host", "uri"]),
    "TLS server names": ("ssl", "server_name", [*ENDPOINTS, "server_name"]),
}
Row = tuple[object, ...]


def rows_of(tables: dict[str, pl.DataFrame], measure: str) -> Counter[Row]:
    table, required, columns = MEASURES[measure]
    if table not in tables:
        return Counter()
    frame = tables[table].drop_nulls(required)
    if table == "conn":
        # Zeek leaves the sizes of a connection that took no time unset.
        frame = frame.filter(pl.col("proto").is_in(["tcp", "udp"])).with_columns(
            pl.when(pl.col("duration") > 0).then(pl.col("orig_bytes", "resp_bytes"))
        )
    if table == "ssl" and "quic" in tables:  # Zeek logs QUIC's handshakes under ssl as well
        frame = pl.concat([frame.select(columns), tables["quic"].select(columns)])
    return Counter(frame.select(columns).iter_rows())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("zeek_logs", type=Path)
    parser.add_argument("captures", type=Path, nargs="+")
    parser.add_argument("--rows", choices=MEASURES, help="print the rows that differ in this measure")
    options = parser.parse_args()
    matched, wanted = Counter[str](), Counter[str]()
    for capture in sorted(path for folder in options.captures for path in folder.rglob("*") if path.is_file()):
        logs = options.zeek_logs / capture.name
        if not any(logs.glob("conn.*")):
            continue
        theirs, ours = read_case([logs]).tables, read_case([capture]).tables
        shortfalls = []
        for measure in MEASURES:
            expected, found = rows_of(theirs, measure), rows_of(ours, measure)
            matched[measure] += (expected & found).total()
            wanted[measure] += expected.total()
            if missing := expected - found:
                shortfalls.append(f"{measure} {missing.total()} of {expected.total()}")
            if missing and measure == options.rows:
                for side, rows in (("zeek", missing), ("ours", found - expected)):
                    print(*(f"  {side} {row}" for row in sorted(rows, key=str)[:3]), sep="\n")
        if shortfalls:
            print(f"{capture.name} differs: {'; '.join(shortfalls)}")
    for measure in MEASURES:
        share = matched[measure] / max(wanted[measure], 1)
        print(f"{measure:25} {matched[measure]:7,} of {wanted[measure]:7,}  {share:.2%}")


if __name__ == "__main__":
    main()
