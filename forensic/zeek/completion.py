"""Bring a log's rows to the meaning that the schemas give them, and fill the columns that follow from stock ones."""

from collections.abc import Callable

import polars as pl

from forensic.tables.addresses import GROUP_ADDRESS
from forensic.tables.schemas import TABLES
from forensic.tables.schemas.common import ENDPOINTS
from forensic.tables.texts import holds_for
from forensic.zeek.modbus import transactions

_ENDPOINTS = [column.name for column in ENDPOINTS]


def completed(logs: dict[str, pl.DataFrame]) -> dict[str, pl.DataFrame]:
    """Rows must be in order of time, and stay so."""
    tables = {name: _STEPS[name](rows) if name in _STEPS else rows for name, rows in logs.items()}
    if "x509" in tables:
        tables["x509"] = _certificates(tables["x509"], tables.get("ssl"))
    if _has(conn := tables.get("conn", pl.DataFrame()), "uid", "vlan"):
        for name, rows in tables.items():
            if "uid" in rows and "vlan" not in rows and "vlan" in TABLES[name].by_name:
                tagged = conn.select("uid", "vlan").drop_nulls().unique("uid", keep="first")
                tables[name] = rows.join(tagged, on="uid", how="left", maintain_order="left")
    return {
        name: tables[name].select(column for column in table.by_name if column in tables[name])
        for name, table in TABLES.items()
        if name in tables
    }


def holding(labels: pl.Series, pattern: str) -> pl.Expr:
    return pl.lit(pl.Series(holds_for(labels, lambda texts: texts.str.contains(pattern))))


def _has(rows: pl.DataFrame, *columns: str) -> bool:
    return all(column in rows for column in columns)


def _filled(rows: pl.DataFrame, **columns: pl.Expr) -> pl.DataFrame:
    """Each column where the log does not give it, if the log has what it follows from."""
    return rows.with_columns(
        (pl.coalesce(name, values) if name in rows else values).alias(name)
        for name, values in columns.items()
        if _has(rows, *values.meta.root_names())
    )


def _conn(rows: pl.DataFrame) -> pl.DataFrame:
    if "uid" not in rows:
        rows = rows.with_columns(uid=pl.format("C{}", pl.int_range(1, pl.len() + 1)))
    proto, ipv6 = pl.col("proto"), holding(rows["id.orig_h"], ":")
    number = pl.when(proto == "tcp").then(6).when(proto == "udp").then(17).when(proto == "icmp")
    rows = _filled(rows, ip_proto=number.then(pl.when(ipv6).then(58).otherwise(1)).cast(pl.Int32))
    if "duration" not in rows or not rows["duration"].has_nulls():
        return rows

    # Zeek leaves the duration and sizes unset when no time passed.
    def payload(side: str, data_letter: str) -> pl.Expr:
        datagrams = pl.col(f"{side}_ip_bytes") - pl.col(f"{side}_pkts") * pl.when(ipv6).then(48).otherwise(28)
        bare = holding(rows["history"], f"^[^{data_letter}]*$") if "history" in rows else pl.lit(value=False)
        return pl.when(proto.is_in(["udp", "icmp"])).then(datagrams.clip(0)).when(bare).then(0)

    return _filled(rows, duration=pl.lit(0.0), orig_bytes=payload("orig", "D"), resp_bytes=payload("resp", "d"))


def _dns(rows: pl.DataFrame) -> pl.DataFrame:
    # Zeek takes the query's type from the query alone, and a reply to many comes from the originator.
    sender = pl.when(holding(rows["id.resp_h"], GROUP_ADDRESS)).then("id.orig_h").otherwise("id.resp_h")
    if _has(rows, "id.resp_p", "qtype_name"):
        # NetBIOS has its own meaning for type 32.
        netbios = (pl.col("id.resp_p") == 137) & (pl.col("qtype_name") == "NIMLOC")
        rows = rows.with_columns(qtype_name=pl.when(netbios).then(pl.lit("NB", pl.Categorical)).otherwise("qtype_name"))
    return _filled(rows, asked=pl.col("qtype").is_not_null(), answered_by=pl.when(pl.col("rcode") >= 0).then(sender))


def _ftp(rows: pl.DataFrame) -> pl.DataFrame:
    stand_ins = {"user": "<unknown>", "password": "<hidden>"}
    rows = rows.with_columns(pl.col(name).replace(text, None) for name, text in stand_ins.items() if name in rows)
    if not _has(rows, "command", "arg"):
        return rows
    # Zeek makes a URL of a file's name.
    argument = pl.col("arg").str.replace(r"^ftp://[^/]*(/\./)?", "").replace("", None)
    return rows.with_columns(arg=pl.when(pl.col("command") != "PASS").then(argument))


def _ssh(rows: pl.DataFrame) -> pl.DataFrame:
    outcome = pl.col("status").cast(pl.String).replace_strict({"success": True, "failure": False}, default=None)
    return _filled(rows, auth_success=outcome)


def _ssl(rows: pl.DataFrame) -> pl.DataFrame:
    too_old = _has(rows, "cert_chain_fuids", "cert_chain_fps") and rows["cert_chain_fps"].is_null().all()
    chains = [name for name in ("cert_chain_fps", "client_cert_chain_fps") if name in rows]
    if too_old:
        return rows.drop(chains)
    return rows.with_columns(pl.when(pl.col(name).list.len() > 0).then(name) for name in chains)


def _irc(rows: pl.DataFrame) -> pl.DataFrame:
    return _filled(rows, is_orig=pl.lit(True))  # stock Zeek logs only what clients send


def _certificates(rows: pl.DataFrame, ssl: pl.DataFrame | None) -> pl.DataFrame:
    """Each once, with the first connection that carried it. Older Zeeks log one each time, under a file id."""
    key, chain = ("fingerprint", "cert_chain_fps") if "fingerprint" in rows else ("id", "cert_chain_fuids")
    if ssl is not None and "uid" not in rows and key in rows and _has(ssl, chain, *_ENDPOINTS):
        chains = [name for name in (chain, f"client_{chain}") if name in ssl]
        carriers = pl.concat(ssl.select(*_ENDPOINTS, pl.col(name).alias(key)) for name in chains)
        carriers = carriers.with_columns(leaf=pl.col(key).list.first()).explode(key).unique(key, keep="first")
        rows = rows.join(carriers, on=key, how="left", maintain_order="left")
        rows = _filled(rows, host_cert=pl.col("leaf") == pl.col(key))
    identity = [name for name in rows.columns if name == "fingerprint" or name.startswith("certificate.")]
    return rows.unique(identity, keep="first", maintain_order=True) if identity else rows


_STEPS: dict[str, Callable[[pl.DataFrame], pl.DataFrame]] = {
    "conn": _conn,
    "dns": _dns,
    "ftp": _ftp,
    "irc": _irc,
    "modbus": transactions,
    "ssh": _ssh,
    "ssl": _ssl,
}
