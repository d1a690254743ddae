"""Logs, written in memory."""

import json
from datetime import UTC, datetime

ENDS = {"uid": "C1", "id.orig_h": "10.0.0.1", "id.orig_p": 4000, "id.resp_h": "10.0.0.2", "id.resp_p": 80}
SIZES = {"orig_pkts": 2, "orig_ip_bytes": 120, "resp_pkts": 1, "resp_ip_bytes": 60}
CONN = {"proto": "tcp", "service": "ssl,http", "duration": 1.5, "orig_bytes": 9, "resp_bytes": 0, "conn_state": "SF"}
CONN |= {"history": "ShD"} | SIZES


def row(second=0, **fields):
    return {"ts": 1714554000.000001 + second, **ENDS} | fields


def conns(count=3):
    return [row(-n, **CONN) | {"uid": f"C{n}"} for n in range(count)]


def cell(value):
    if isinstance(value, list):
        return ",".join(map(str, value)) or "(empty)"
    return "-" if value is None else "TF"[not value] if isinstance(value, bool) else str(value)


def table(rows, separator="\t", quote=""):
    lines = [rows[0], *(map(cell, row.values()) for row in rows)]
    return "".join(separator.join(quote + text + quote for text in line) + "\n" for line in lines)


def tsv(path, rows):
    return f"#separator \\x09\n#set_separator\t,\n#path\t{path}\n#fields\t{table(rows)}#close\t2024\n"


def lines(rows, **more):
    return "".join(json.dumps(more | {k: v for k, v in row.items() if v is not None}) + "\n" for row in rows)


def iso(rows):
    return [row | {"ts": datetime.fromtimestamp(row["ts"], UTC).strftime("%Y-%m-%dT%H:%M:%S.%fZ")} for row in rows]
