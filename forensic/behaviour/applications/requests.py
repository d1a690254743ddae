"""How a web request presents itself."""

from __future__ import annotations

from typing import TYPE_CHECKING

import polars as pl

from forensic.behaviour.derivation import DerivedColumn
from forensic.behaviour.groups import once_each
from forensic.behaviour.tabulation import padded
from forensic.behaviour.web_fields import decoded
from forensic.tables.codes import codes_of
from forensic.tables.columns import Column, Kind, Secrecy
from forensic.tables.grouping import number_pairs

if TYPE_CHECKING:
    from forensic.behaviour.facts import Facts

_HEADERS = ("user_agent", "referrer", "host", "origin", "cookie", "content_type", "username", "other_headers")
# Some libraries begin with "Mozilla" too, but give no platform, or go on to name themselves.
_BROWSER = r"^Mozilla/[0-9.]+ \(.*(?:\)|Gecko|(?:Safari|Firefox|Chrome|Edge?|OPR)/[0-9.]+)$"
_BASE64 = r"^(?:[A-Za-z0-9_]{1,16}=)?(?:[A-Za-z0-9+/_-]|%2[BbFf]){24,}(?:=|%3[Dd]){0,2}$"
_UNBROKEN = "[A-Za-z0-9]{16}"  # words joined by `+` are not Base64
_BINARY = r"^.{0,12}(?:\\x[0-9a-f]{2}.{0,8}){6}"


def is_address(names: pl.Series) -> pl.Series:
    """Whether a host name, perhaps with a port, is missing or only spells an IP address."""
    rest = names.str.strip_chars_end("0123456789.:")
    return ((rest == "") | rest.str.ends_with("]")).fill_null(True)


def _by_address(frame: pl.DataFrame, _: Facts) -> pl.Series:
    return is_address(frame["host"])


def _poses_as_browser(frame: pl.DataFrame, facts: Facts) -> pl.Series:
    claims = once_each(frame["user_agent"], lambda agents: agents.str.contains(_BROWSER)).fill_null(False)
    if not claims.any():
        return claims
    return claims & ~padded(facts, "http", "client_header_names").to_series().list.contains("ACCEPT-LANGUAGE")


def _opaque_body(frame: pl.DataFrame, _: Facts) -> pl.Series:
    def is_opaque(bodies: pl.Series) -> pl.Series:
        return (bodies.str.contains(_BASE64) & bodies.str.contains(_UNBROKEN)) | bodies.str.contains(_BINARY)

    return once_each(frame["request_body"], is_opaque)


def _decoded_headers(_: pl.DataFrame, facts: Facts) -> pl.Series:
    headers = padded(facts, "http", *_HEADERS)
    number, firsts = number_pairs(None, codes_of(headers.hash_rows()))
    lines = headers[firsts].select(pl.concat_str(_HEADERS, separator="\n", ignore_nulls=True))
    return decoded(lines.to_series()).gather(number)


def _flag(name: str, meaning: str) -> Column:
    return Column(name, Kind.FLAG, meaning)


COLUMNS = (
    DerivedColumn(("http",), _flag("by_address", "The Host header is missing, or an address"), ("host",), _by_address),
    DerivedColumn(
        ("http",),
        _flag(
            "poses_as_browser", "A browser's User-Agent without Accept-Language; null if header names are not logged"
        ),
        ("user_agent",),
        _poses_as_browser,
    ),
    DerivedColumn(
        ("http",), _flag("opaque_body", "The body is binary, or one Base64 value"), ("request_body",), _opaque_body
    ),
    DerivedColumn(
        ("http",),
        Column("decoded_headers", Kind.TEXT, "The request's header values, URL-decoded, a line each", Secrecy.WHOLE),
        ("user_agent",),
        _decoded_headers,
    ),
)
