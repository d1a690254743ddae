"""How a web request presents itself."""

from __future__ import annotations

from typing import TYPE_CHECKING

import polars as pl

from forensic.behaviour.derivation import DerivedColumn
from forensic.behaviour.network.tabulation import padded
from forensic.behaviour.web_fields import decoded
from forensic.tables.columns import Column, Kind, Secrecy

if TYPE_CHECKING:
    from forensic.behaviour.facts import Facts

_HEADERS = ("user_agent", "referrer", "host", "origin", "cookie", "content_type", "username", "other_headers")
# Some libraries begin with "Mozilla" too, but give no platform, or go on to name themselves.
_BROWSER = r"^Mozilla/[0-9.]+ \(.*(?:\)|Gecko|(?:Safari|Firefox|Chrome|Edge?|OPR)/[0-9.]+)$"


def is_address(name: pl.Expr) -> pl.Expr:
    """Whether a host name, perhaps with a port, is missing or only spells an IP address."""
    return (
        name.str.strip_chars_end("0123456789.:")
        .pipe(lambda rest: (rest == "") | rest.str.ends_with("]"))
        .fill_null(True)
    )


def _by_address(*_: object) -> pl.Expr:
    return is_address(pl.col("host"))


def _poses_as_browser(_: pl.DataFrame, facts: Facts) -> pl.Series:
    requests = padded(facts, "http", "user_agent", "referrer", "client_header_names")
    claims = requests["user_agent"].str.contains(_BROWSER).fill_null(False) & requests["referrer"].is_null()
    rows = claims.arg_true()
    names_language = requests["client_header_names"].gather(rows).list.contains("ACCEPT-LANGUAGE")
    return claims.scatter(rows, ~names_language)


def _decoded_headers(_: pl.DataFrame, facts: Facts) -> pl.Series:
    headers = padded(facts, "http", *_HEADERS)
    return decoded(headers.select(pl.concat_str(_HEADERS, separator="\n", ignore_nulls=True)).to_series())


def _flag(name: str, meaning: str) -> Column:
    return Column(name, Kind.FLAG, meaning)


COLUMNS = (
    DerivedColumn(("http",), _flag("by_address", "The Host header is missing, or an address"), ("host",), _by_address),
    DerivedColumn(
        ("http",),
        _flag("poses_as_browser", "A browser's User-Agent with neither Referer nor Accept-Language; null if not known"),
        ("user_agent",),
        _poses_as_browser,
    ),
    DerivedColumn(
        ("http",),
        Column("decoded_headers", Kind.TEXT, "The request's header values, URL-decoded, a line each", Secrecy.WHOLE),
        ("user_agent",),
        _decoded_headers,
    ),
)
