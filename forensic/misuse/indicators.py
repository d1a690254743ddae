"""Matches a case against lists of addresses, networks, domains, URLs, TLS fingerprints and file hashes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from forensic.behaviour.facts import Facts
from forensic.behaviour.web_fields import decoded
from forensic.findings import Judgement, RuleCredit
from forensic.misuse.correlation import Hits
from forensic.misuse.events import Columns, Events
from forensic.misuse.indicator_files import bare_url, read_indicators
from forensic.misuse.logsources import Origin
from forensic.misuse.reporting import Report, findings_of
from forensic.misuse.rules import Presentation
from forensic.tables.addresses import as_numbers
from forensic.tables.grouping import number_pairs
from forensic.tables.schemas import TABLES

_TEXT = pl.col("text")
BEHAVIOUR = "indicator"
_MD5_LENGTH = 32
_MOST_LABELS = 16  # of a listed domain


@dataclass(frozen=True)
class Indicators:
    ranges: pl.DataFrame  # `low` in order, and `high`, the highest address of any range so far
    domains: pl.Series
    urls: pl.Series
    fingerprints: pl.Series
    hashes: pl.Series
    notes: tuple[str, ...]


def load_indicators(paths: Sequence[Path]) -> Indicators:
    frames, notes = [pl.DataFrame(schema={"text": pl.String, "kind": pl.String})], []
    for path in paths:
        found, unread = read_indicators(path)
        frames.append(found.select("text", "kind"))
        if unread:
            notes.append(f"{path.name}: found no indicator on {len(unread):,} of its lines, first on line {unread[0]}.")
    every = pl.concat(frames)
    addresses, domains, urls, fingerprints, digests = (
        every.filter(kind=kind)["text"] for kind in ("address", "domain", "url", "fingerprint", "digest")
    )
    hashes = pl.concat([digests, fingerprints.filter(fingerprints.str.len_bytes() == _MD5_LENGTH)])
    return Indicators(_ranges(addresses), domains, decoded(urls).str.to_lowercase(), fingerprints, hashes, tuple(notes))


def _ranges(networks: pl.Series) -> pl.DataFrame:
    address, prefix = networks.str.splitn("/", 2).struct.unnest()
    bits = pl.when(pl.lit(address).str.contains(":")).then(128).otherwise(32) - pl.lit(prefix).cast(pl.Int32)
    host_masks = pl.Series([2**n - 1 for n in range(128)], dtype=pl.UInt128)
    mask = host_masks.gather(pl.select(bits.fill_null(0)).to_series())
    high = as_numbers(address.str.replace_all(r"(^|\.)0+(\d)", "$1$2")) | mask  # some feeds pad to 010.000.000.001
    ranges = pl.DataFrame({"low": high ^ mask, "high": high}).drop_nulls().sort("low")
    return ranges.with_columns(pl.col("high").cum_max())


# Each of these takes distinct values, and gives for each what it is listed as, or null.


def _listed_address(indicators: Indicators, seen: pl.Series) -> pl.Series:
    numbers, ranges = as_numbers(seen), indicators.ranges
    place = ranges["low"].search_sorted(numbers.fill_null(0), side="right").cast(pl.Int64) - 1
    inside = (place >= 0) & (numbers <= ranges["high"].gather(place))
    return pl.select(pl.when(inside).then(seen)).to_series()


def _listed_domain(indicators: Indicators, seen: pl.Series) -> pl.Series:
    labels = seen.str.to_lowercase().str.replace(r"\.?(:[0-9]+)?$", "").str.split(".")
    depths = range(2, min(int(labels.list.len().to_numpy().max()), _MOST_LABELS) + 1)
    parents = [labels.list.tail(depth).list.join(".") for depth in depths]
    return _first_listed(indicators.domains, parents or [seen])


def _listed_url(indicators: Indicators, seen: pl.Series) -> pl.Series:
    """A listed URL stands for itself with any query too. A list's separators cut a listed URL short."""
    url = decoded(seen).str.to_lowercase().to_frame("text").select(bare_url(_TEXT)).to_series()
    return _first_listed(
        indicators.urls, [url.str.replace(r"(?s)/?\?.*", ""), url.str.replace(r"(?s)[,;|].*", ""), url]
    )


def _listed_fingerprint(indicators: Indicators, seen: pl.Series) -> pl.Series:
    return _first_listed(indicators.fingerprints, [seen.str.to_lowercase()])


def _listed_hash(indicators: Indicators, seen: pl.Series) -> pl.Series:
    return _first_listed(indicators.hashes, [seen.str.to_lowercase()])


def _first_listed(listed: pl.Series, candidates: list[pl.Series]) -> pl.Series:
    # The list may be far longer than what was seen, so it is only scanned.
    present = listed.filter(listed.is_in(pl.concat(candidates).implode())).implode()
    return pl.select(pl.coalesce(pl.when(each.is_in(present)).then(each) for each in candidates)).to_series()


@dataclass(frozen=True)
class _Check:
    name: str
    among: str  # the field of Indicators
    find: Callable[[Indicators, pl.Series], pl.Series]
    places: tuple[tuple[str, str], ...]  # table and column
    summary: str
    level: str = "high"
    has_target: bool = True


def _checks(talks: Sequence[str] = (), digests: Sequence[str] = ()) -> list[_Check]:
    """Given the tables in which addresses are sought, and the columns of `files` that hold hashes."""
    origins, responders = (tuple((table, end) for table in talks) for end in ("id.orig_h", "id.resp_h"))
    servers = (("http", "host"), ("ssl", "server_name"), ("quic", "server_name"))
    prints = (("ssl", "ja3"), ("ssl", "ja4"), ("ssl", "ja3s"), ("quic", "ja4"))
    hashes = tuple(("files", name) for name in digests)
    address, domain = ("ranges", _listed_address), ("domains", _listed_domain)
    return [
        _Check("ioc-address", *address, responders, "Contacted the listed address {seen} {events|time}"),
        _Check("ioc-source", *address, origins, "Is a listed address, and contacted {distinct:id.resp_h|host}"),
        _Check("ioc-answer", *address, (("dns", "answers"),), "Resolved {query} to a listed address", "medium", False),
        _Check(
            "ioc-query", *domain, (("dns", "query"),), "Looked up the listed name {seen} {events|time}", "high", False
        ),
        _Check("ioc-alias", *domain, (("dns", "answers"),), "Resolved {query} through a listed name", "medium", False),
        _Check("ioc-domain", *domain, servers, "Contacted the listed name {seen} {events|time}"),
        _Check("ioc-url", "urls", _listed_url, (("http", "url"),), "Requested the listed URL {seen} {events|time}"),
        _Check(
            "ioc-fingerprint",
            "fingerprints",
            _listed_fingerprint,
            prints,
            "Used TLS with the listed fingerprint {seen}",
        ),
        _Check("ioc-file", "hashes", _listed_hash, hashes, "Moved the listed file {filename} by {source}: {seen}"),
    ]


RULE_NAMES = tuple(check.name for check in _checks())


def _is_hashed(facts: Facts, column: str) -> bool:
    """Zeek has these columns even where it has hashed nothing."""
    return facts.has("files", column) and (facts.has("files", "complete") or facts.column("files", column).count() > 0)


def judge_indicators(indicators: Indicators, facts: Facts) -> Judgement:
    judgement = Judgement([], list(indicators.notes))
    columns = Columns(facts)
    talks = ["conn"] if facts.has("conn") else [name for name in TABLES if facts.has(name, "id.orig_h")] or ["conn"]
    digests = [name for name in ("sha256", "sha1", "md5") if _is_hashed(facts, name)]
    checks = [check for check in _checks(talks, digests) if len(getattr(indicators, check.among))]
    for check in checks:
        if hits := _hits(check, indicators, columns):
            credit = RuleCredit(check.name, check.name, "Listed indicator", None, check.level)
            shown = Presentation(BEHAVIOUR, ("client", "id.orig_h"), ("server", "id.resp_h"))
            if check.among != "hashes":
                shown = Presentation(BEHAVIOUR, ("id.orig_h",), None if check.has_target else ())
            found = findings_of(Report(credit, shown, check.summary), hits)
            judgement.findings.extend(found.findings)
            judgement.notes.extend(found.notes)
    tried = {check.among for check in checks if any(facts.has(*place) for place in check.places)}
    for among in sorted({check.among for check in checks} - tried):
        judgement.notes.append(f"The input has nothing to match the listed {among} against.")
    return judgement


def _hits(check: _Check, indicators: Indicators, columns: Columns) -> Hits | None:
    """Grouped by indicator."""
    parts, listed = [], []
    for table, column in check.places:
        if not columns.facts.has(table, column):
            continue
        seen = columns.facts.column(table, column).to_frame("seen").with_row_index("row")
        seen = seen.explode("seen") if seen.schema["seen"].is_nested() else seen
        distinct = seen["seen"].unique().drop_nulls()
        if distinct.is_empty():
            continue
        matches = pl.DataFrame({"seen": distinct, "listed": check.find(indicators, distinct.cast(pl.String))})
        rows = seen.join(matches.drop_nulls(), on="seen", maintain_order="left")
        if rows.height:
            parts.append(Events.of(columns, Origin(table, {"seen": column}), rows["row"].to_numpy().astype(np.int64)))
            listed.append(rows["listed"])
    if not parts:
        return None
    events = Events.chain(parts)
    group, _ = number_pairs(None, pl.concat(listed).hash().to_numpy().view(np.int64))
    return Hits(events, group, events, group)
