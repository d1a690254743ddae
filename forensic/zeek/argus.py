"""Argus flow records (binetflow) as connections.

The fields are those of the `ra(1)` manual: https://openargus.org
"""

from collections.abc import Callable
from functools import reduce
from operator import or_

import polars as pl

from forensic.zeek.completion import holding

_IP_PROTOCOLS = {"icmp": 1, "igmp": 2, "tcp": 6, "udp": 17, "rtp": 17, "rtcp": 17, "udt": 17, "ipv6": 41, "rsvp": 46}
_IP_PROTOCOLS |= {"gre": 47, "esp": 50, "ah": 51, "ipv6-icmp": 58, "ospf": 89, "pim": 103, "sctp": 132}
_TRANSPORTS = {1: "icmp", 58: "icmp", 6: "tcp", 17: "udp"}
# Without `ra -Z`, a word stands in place of each side's flags.
_WORDS_AS_FLAGS = {"REQ": "S_", "INT": "S_", "TIM": "S_", "ACC": "S_SA", "CON": "SPA_SPA", "EST": "SPA_SPA"}
_WORDS_AS_FLAGS |= {"FIN": "FSPA_FSPA", "CLO": "FSPA_FSPA", "RST": "SPA_SRPA"}
_FLAGS = {letter: 1 << place for place, letter in enumerate("FSRPA")}
_ICMP_REPLIES = {8: 0, 13: 14, 128: 129, 133: 134, 135: 136}
_ETHERNET_HEADER, _LARGEST_FRAME, _SMALLEST_FRAME = 14, 1514, 54
_ENDS = ("id.orig_h", "id.orig_p", "id.resp_h", "id.resp_p", "ip_proto")
_AMOUNTS = ("orig_pkts", "resp_pkts", "orig_ip_bytes", "resp_ip_bytes", "orig_bytes", "resp_bytes")
_NEEDED = ("dur", "sport", "dport", "state", "totpkts", "totbytes", "srcbytes")


def connections(records: pl.DataFrame) -> tuple[pl.DataFrame | None, list[str]]:
    """The connections, and notes on what they lack."""
    if missing := [name for name in _NEEDED if name not in records]:
        return None, [f"Argus records were not read, as they lack the fields {', '.join(missing)}."]
    flows = records.with_columns(ip_proto=_for_each(records["proto"], _protocol_number))
    flows = flows.drop_nulls(["ip_proto", "srcaddr", "dstaddr"])
    notes = ["Argus times have no zone and are taken as UTC; counts that Argus does not give are estimated."]
    if flows.height < records.height:
        notes.append(f"Argus records that are not IP flows were left out: {records.height - flows.height:,}.")
    return _described(_joined(_from_client(_sides(flows)))), notes


def _for_each(labels: pl.Series, meaning: Callable[[str], int | None]) -> pl.Series:
    """Worked out once for each distinct label."""
    distinct = labels.drop_nulls().unique()
    meanings = pl.Series([meaning(label.strip()) for label in distinct], dtype=pl.Int32)
    return labels.to_physical().replace_strict(distinct.to_physical(), meanings, default=None, return_dtype=pl.Int32)


def _protocol_number(name: str) -> int | None:
    return int(name) if name.isdecimal() and len(name) <= 3 else _IP_PROTOCOLS.get(name)


def _bits(letters: str) -> int:
    return reduce(or_, (_FLAGS.get(letter, 0) for letter in letters), 0)


def _flags(flows: pl.DataFrame, side: int, if_refused: str) -> pl.Expr:
    def of_side(state: str) -> int:
        sides = _WORDS_AS_FLAGS.get(state.upper(), state.upper()).split("_")
        return _bits(sides[side]) if len(sides) == 2 else 0

    refused = (pl.col("totpkts") <= 2) & (_for_each(flows["state"], lambda state: int(state.upper() == "RST")) == 1)
    return pl.when(refused).then(_bits(if_refused)).otherwise(_for_each(flows["state"], of_side)).fill_null(0)


def _sent(side: str, letters: str) -> pl.Expr:
    """Whether the side set any of these flags."""
    return pl.col(f"{side}_flags") & _bits(letters) != 0


def _sides(flows: pl.DataFrame) -> pl.DataFrame:
    total, sent, received = pl.col("totpkts"), pl.col("srcbytes"), pl.col("totbytes") - pl.col("srcbytes")
    # Sides send about as many packets as each other, as far as their bytes allow.
    most = pl.min_horizontal(sent // _SMALLEST_FRAME, total - (received / _LARGEST_FRAME).ceil().cast(pl.Int64))
    least = pl.max_horizontal((sent / _LARGEST_FRAME).ceil().cast(pl.Int64), total - received // _SMALLEST_FRAME)
    even = pl.max_horizontal(pl.min_horizontal((total + 1) // 2, most), least).clip(0, total - 1)
    packets = pl.col("srcpkts") if "srcpkts" in flows else pl.when(received == 0).then(total).otherwise(even)
    icmp = pl.col("ip_proto").is_in([1, 58])
    # For ICMP, the source port holds code and type. For ESP, a larger number stands in a port's place.
    source, destination = (pl.when(pl.col(name) < 65536).then(name).otherwise(0) for name in ("sport", "dport"))
    reply_type = (source % 256).replace_strict(_ICMP_REPLIES, default=source // 256)
    return flows.select(
        "ip_proto",
        pl.col("srcaddr").alias("id.orig_h"),
        pl.col("dstaddr").alias("id.resp_h"),
        pl.when(icmp).then(source % 256).otherwise(source).cast(pl.Int32).alias("id.orig_p"),
        pl.when(icmp).then(reply_type).otherwise(destination).cast(pl.Int32).alias("id.resp_p"),
        ts="starttime",
        end=pl.col("starttime") + pl.duration(microseconds=(pl.col("dur").fill_null(0) * 1e6).round()),
        orig_pkts=packets,
        resp_pkts=total - packets,
        orig_ip_bytes=(sent - _ETHERNET_HEADER * packets).clip(0),
        resp_ip_bytes=(received - _ETHERNET_HEADER * (total - packets)).clip(0),
        orig_flags=_flags(flows, 0, "S"),
        resp_flags=_flags(flows, 1, "RA"),
        orig_bytes=pl.col("sappbytes") if "sappbytes" in flows else pl.lit(None, pl.Int64),
        resp_bytes=pl.col("dappbytes") if "dappbytes" in flows else pl.lit(None, pl.Int64),
    )


def _from_client(flows: pl.DataFrame) -> pl.DataFrame:
    """Where Argus missed the handshake, the side with a well-known port is the server."""
    backwards = (pl.col("ip_proto") == 6) & ~_sent("orig", "S") & (pl.col("resp_pkts") > 0)
    backwards &= (pl.col("id.orig_p") < 1024) & (pl.col("id.resp_p") >= 1024)
    other = {name: name.replace("orig", "resp") for name in flows.columns if "orig" in name}
    other |= {theirs: ours for ours, theirs in other.items()}
    return flows.with_columns(pl.when(backwards).then(other[name]).otherwise(name).alias(name) for name in other)


def _joined(flows: pl.DataFrame) -> pl.DataFrame:
    """Argus reports a long flow at intervals, which would pass for a beacon. Zeek's time-outs end a connection."""
    tcp = pl.col("ip_proto") == 6
    established = tcp & _sent("orig", "A")
    silence = (pl.col("ts") - pl.col("end").shift()).dt.total_seconds()
    closed = tcp & (_sent("orig", "FR") | _sent("resp", "FR"))
    same_ends = pl.all_horizontal(pl.col(name) == pl.col(name).shift() for name in _ENDS)
    timeout = pl.when(established.shift()).then(300).when(tcp).then(5).otherwise(60)
    goes_on = (same_ends & ~closed.shift() & (silence < timeout)).fill_null(False)
    # Each record, with the first of its connection.
    firsts = (
        flows.select(*_ENDS, "ts", "end", "orig_flags", "resp_flags")
        .with_row_index("row")
        .sort(pl.struct(_ENDS).hash(), "ts", maintain_order=True)
        .select("row", first=pl.when(~goes_on).then("row").forward_fill())
    )
    flows = flows.with_columns(firsts["first"].clone().scatter(firsts["row"], firsts["first"]))
    is_long = pl.col("first").is_in(firsts.filter(pl.col("first") != pl.col("row"))["first"].implode())
    amounts = [pl.when(pl.col(name).count() > 0).then(pl.col(name).sum()) for name in _AMOUNTS]
    long = flows.filter(is_long).group_by("first")
    whole = long.agg(pl.col(*_ENDS).first(), pl.min("ts"), pl.max("end"), *amounts, pl.col("^.*_flags$").bitwise_or())
    return pl.concat([flows.filter(~is_long).select(whole.columns), whole]).sort("ts", "first").drop("first")


def _described(flows: pl.DataFrame) -> pl.DataFrame:
    tcp = pl.col("ip_proto") == 6
    headers = pl.when(tcp).then(20).otherwise(8) + pl.when(holding(flows["id.orig_h"], ":")).then(40).otherwise(20)

    def payload(side: str) -> pl.Expr:
        rest = (pl.col(f"{side}_ip_bytes") - headers * pl.col(f"{side}_pkts")).clip(0)
        estimate = pl.when(~tcp | _sent(side, "P")).then(rest).otherwise(0)
        return pl.col(f"{side}_bytes").fill_null(estimate)

    answered = pl.col("resp_pkts") > 0
    stateless = (
        pl.when(pl.col("ip_proto") != 17)
        .then(pl.lit("OTH", pl.Categorical))
        .when(answered)
        .then(pl.lit("SF", pl.Categorical))
    )
    return flows.with_columns(
        payload("orig"),
        payload("resp"),
        proto=pl.col("ip_proto").replace_strict(_TRANSPORTS, default="unknown_transport").cast(pl.Categorical),
        duration=((pl.col("end") - pl.col("ts")).dt.total_microseconds() / 1e6).round(6),
        conn_state=pl.when(tcp).then(_tcp_state()).otherwise(stateless.otherwise(pl.lit("S0", pl.Categorical))),
    )


def _tcp_state() -> pl.Expr:
    syn, fin, reset = (_sent("orig", flag) for flag in "SFR")
    accepted, fin_back, reset_back = (_sent("resp", flag) for flag in "SFR")
    states = {
        "REJ": syn & ~accepted & reset_back,
        "RSTOS0": syn & ~accepted & reset,
        "SH": syn & ~accepted & fin,
        "S0": syn & ~accepted,
        "SF": fin & fin_back,
        "RSTO": reset,
        "RSTR": reset_back,
        "S2": accepted & fin,
        "S3": accepted & fin_back,
        "S1": syn & accepted,
    }
    return pl.coalesce(
        *(pl.when(test).then(pl.lit(state, pl.Categorical)) for state, test in states.items()),
        pl.lit("OTH", pl.Categorical),
    )
