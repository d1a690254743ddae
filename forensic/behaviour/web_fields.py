"""The parts of a web request that logs and attack rules speak of."""

from __future__ import annotations

from typing import TYPE_CHECKING

import polars as pl

from forensic.behaviour.derivation import DerivedColumn
from forensic.behaviour.url_decoding import fully_decoded
from forensic.tables.columns import Column, Kind, Secrecy

if TYPE_CHECKING:
    from forensic.behaviour.facts import Facts

_URI = pl.col("uri")
_ORIGIN = r"^[A-Za-z]+://[^/?]*"  # a request to a proxy names the whole URL
_STEM = _URI.str.splitn("?", 2).struct[0].str.replace(_ORIGIN, "")
_QUERY = _URI.str.splitn("?", 2).struct[1]
_EXTENSION = _STEM.str.extract(r"\.([A-Za-z0-9_-]+)(?:;[^/]*)?$")
_SERVER = pl.coalesce("host", pl.col("id.resp_h").cast(pl.String))
_URL = pl.when(_URI.str.starts_with("/")).then(pl.concat_str(pl.lit("http://"), _SERVER, _URI)).otherwise(_URI)


def decoded(texts: pl.Series) -> pl.Series:
    encoded = texts.filter(texts.str.contains_any(["%", "+"])).unique()
    return texts.replace(encoded, pl.Series(fully_decoded(encoded.to_list()), dtype=pl.String))


def _decoded(frame: pl.DataFrame, _: Facts) -> pl.Series:
    return decoded(frame.to_series())


def _text(name: str, meaning: str) -> Column:
    return Column(name, Kind.TEXT, meaning, Secrecy.EMBEDDED)


def _part(name: str, meaning: str, part: pl.Expr) -> DerivedColumn:
    return DerivedColumn(("http",), _text(name, meaning), tuple(part.meta.root_names()), lambda *_: part)


COLUMNS = (
    _part("url", "Scheme, host and `uri`", _URL),
    _part("uri_stem", "The path, without the query", _STEM),
    _part("uri_query", "What follows the `?`", _QUERY),
    _part("uri_extension", "The path's file extension, without the dot", _EXTENSION),
    DerivedColumn(("http",), _text("decoded_uri", "`uri` with every layer of URL encoding undone"), ("uri",), _decoded),
    DerivedColumn(("http",), _text("decoded_body", "`request_body`, decoded likewise"), ("request_body",), _decoded),
)
