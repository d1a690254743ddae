"""Argus flow records (binetflow) as connections.

The fields are those of the `ra(1)` manual: https://openargus.org
"""

import polars as pl

from forensic.tables.cells import from_cells
from forensic.tables.columns import Kind

_IP_PROTOCOLS = {"icmp": 1, "igmp": 2, "tcp": 6, "udp": 17, "rtp": 17, "rtcp": 17, "udt": 17, "ipv6": 41, "rsvp": 46}
_IP_PROTOCOLS |= {"gre": 47, "esp": 50, "ah": 51, "ipv6-icmp": 58, "ospf": 89, "pim": 103, "sctp": 132}
_TRANSPORTS = {1: "icmp", 58: "icmp", 6: "tcp", 17: "udp"}
# Without `ra -Z`, a word stands in place of each side's flags.
_WORDS_AS_FLAGS = {"REQ": "S_", "INT": "S_", "TIM": "S_", "ACC": "S_SA", "CON": "SPA_SPA", "EST": "SPA_SPA"}
_WORDS_AS_FLAGS |= {"FIN": "FSPA_FSPA", "CLO": "FSPA_FSPA", "RST": "SPA_SRPA"}
_ICMP_REPLIES = {8: 0, 13: 14, 128: 129, 133: 134, 135: 136}
_ETHERNET_HEADER, _LARGEST_FRAME, _SMALLEST_FRAME = 14, 1514, 54
_ENDS = ("id.orig_h", "id.orig_p", "id.resp_h", "id.resp_p", "ip_proto")
_AMOUNTS = ("orig_pkts", "resp_pkts", "orig_ip_bytes", "resp_ip_bytes", "orig_bytes", "resp_bytes")
_NEEDED = ("dur", "sport", "dport", "state", "totpkts", "totbytes", "srcbytes")


def connections(records: pl.DataFrame) -> tuple[pl.DataFrame | None, list[str]]:
    """The connections, and notes on what they lack."""
    if missing := [name for name in _NEEDED if name not in records]:
        return None, [f"Argus records were not read, as they lack the fields {', '.join(missing)}."]
    protocol = pl.col("proto").str.strip_chars().str.to_lowercase()
    ip_proto = protocol.replace_strict(_IP_PROTOCOLS, default=protocol.cast(pl.Int32, strict=False))
    flows = records.with_columns(ip_proto=ip_proto.cast(pl.Int32)).drop_nulls(["ip_proto", "srcaddr", "dstaddr"])
    notes = ["Argus times have no zone and are taken as UTC; counts that Argus does not give are estimated."]
    if flows.height < records.height:
        notes.append(f"Argus records that are not IP flows were left out: {records.height - flows.height:,}.")
    return _described(_joined(_from_client(_sides(flows)))), notes


def _port(flows: pl.DataFrame, name: str) -> pl.Series:
    text = flows[name].str.strip_chars()
    hexadecimal = text.str.extract(r"^0x(\w{1,4})$").str.to_integer(base=16, strict=False)
    return from_cells(text, Kind.SMALL).fill_null(hexadecimal).fill_null(0).cast(pl.Int32)


def _sides(flows: pl.DataFrame) -> pl.DataFrame:
    total, sent, received = pl.col("totpkts"), pl.col("srcbytes"), pl.col("totbytes") - pl.col("srcbytes")
    # Sides send about as many packets as each other, as far as their bytes allow.
    most = pl.min_horizontal(sent // _SMALLEST_FRAME, total - (received / _LARGEST_FRAME).ceil().cast(pl.Int64))
    least = pl.max_horizontal((sent / _LARGEST_FRAME).ceil().cast(pl.Int64), total - received // _SMALLEST_FRAME)
    even = pl.max_horizontal(pl.min_horizontal((total + 1) // 2, most), least).clip(0, total - 1)
    packets = pl.col("srcpkts") if "srcpkts" in flows else pl.when(received == 0).then(total).otherwise(even)
    state = pl.col("state").str.strip_chars()
    refused = (state == "RST") & (total <= 2)
    flags = pl.when(refused).then(pl.lit("S_RA")).otherwise(state.replace(_WORDS_AS_FLAGS)).fill_null("")
    icmp = pl.col("ip_proto").is_in([1, 58])
    source, destination = pl.col("sport"), pl.col("dport")  # for ICMP, the source port holds code and type
    reply_type = (source % 256).replace_strict(_ICMP_REPLIES, default=source // 256)
    return flows.with_columns(_port(flows, "sport"), _port(flows, "dport")).select(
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
        orig_flags=flags.str.extract(r"^(\w*)_").fill_null(""),
        resp_flags=flags.str.extract(r"_(\w*)$").fill_null(""),
        orig_bytes=pl.col("sappbytes") if "sappbytes" in flows else pl.lit(None, pl.Int64),
        resp_bytes=pl.col("dappbytes") if "dappbytes" in flows else pl.lit(None, pl.Int64),
    )


def _from_client(flows: pl.DataFrame) -> pl.DataFrame:
    """Where Argus missed the handshake, the side with a well-known port is the server."""
    backwards = (pl.col("ip_proto") == 6) & ~pl.col("orig_flags").str.contains("S") & (pl.col("resp_pkts") > 0)
    backwards &= (pl.col("id.orig_p") < 1024) & (pl.col("id.resp_p") >= 1024)
    other = {name: name.replace("orig", "resp") for name in flows.columns if "orig" in name}
    other |= {theirs: ours for ours, theirs in other.items()}
    return flows.with_columns(pl.when(backwards).then(other[name]).otherwise(name).alias(name) for name in other)


def _joined(flows: pl.DataFrame) -> pl.DataFrame:
    """Argus reports a long flow at intervals, which would pass for a beacon. Zeek's time-outs end a connection."""
    tcp = pl.col("ip_proto") == 6
    established = tcp & pl.col("orig_flags").str.contains("A")
    silence = (pl.col("ts") - pl.col("end").shift()).dt.total_seconds()
    closed = tcp & (pl.col("orig_flags") + pl.col("resp_flags")).str.contains("[FR]")
    same_ends = pl.all_horizontal(pl.col(name) == pl.col(name).shift() for name in _ENDS)
    timeout = pl.when(established.shift()).then(300).when(tcp).then(5).otherwise(60)
    goes_on = (same_ends & ~closed.shift() & (silence < timeout)).fill_null(False)
    amounts = [pl.when(pl.col(name).count() > 0).then(pl.col(name).sum()) for name in _AMOUNTS]
    return (
        flows.sort(*_ENDS, "ts", maintain_order=True)
        .group_by((~goes_on).cum_sum().alias("uid"), maintain_order=True)
        .agg(pl.col(*_ENDS, "ts").first(), pl.col("end").max(), *amounts, pl.col("^.*_flags$").str.join())
        .drop("uid")
    )


def _described(flows: pl.DataFrame) -> pl.DataFrame:
    tcp = pl.col("ip_proto") == 6
    headers = pl.when(tcp).then(20).otherwise(8) + pl.when(pl.col("id.orig_h").cast(pl.String).str.contains(":")).then(
        40
    ).otherwise(20)

    def payload(side: str) -> pl.Expr:
        rest = (pl.col(f"{side}_ip_bytes") - headers * pl.col(f"{side}_pkts")).clip(0)
        estimate = pl.when(~tcp | pl.col(f"{side}_flags").str.contains("P")).then(rest).otherwise(0)
        return pl.col(f"{side}_bytes").fill_null(estimate)

    answered = pl.col("resp_pkts") > 0
    stateless = pl.when(pl.col("ip_proto") != 17).then(pl.lit("OTH")).when(answered).then(pl.lit("SF"))
    return flows.with_columns(
        payload("orig"),
        payload("resp"),
        proto=pl.col("ip_proto").replace_strict(_TRANSPORTS, default="unknown_transport").cast(pl.Categorical),
        duration=((pl.col("end") - pl.col("ts")).dt.total_microseconds() / 1e6).round(6),
        conn_state=pl.when(tcp).then(_tcp_state()).otherwise(stateless.otherwise(pl.lit("S0"))).cast(pl.Categorical),
    )


def _tcp_state() -> pl.Expr:
    syn, fin, reset = (pl.col("orig_flags").str.contains(flag) for flag in "SFR")
    accepted, fin_back, reset_back = (pl.col("resp_flags").str.contains(flag) for flag in "SFR")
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
    return pl.coalesce(*(pl.when(test).then(pl.lit(state)) for state, test in states.items()), pl.lit("OTH"))
