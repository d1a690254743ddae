"""Reads indicators as people paste them: defanged, in any case, with comments, or as a feed's CSV."""

import re
from itertools import islice
from pathlib import Path

import polars as pl

from forensic.errors import InputError
from forensic.typed import read_typed_text, table_rows

IPV4 = r"(?:(?:25[0-5]|2[0-4][0-9]|[01]?[0-9]?[0-9])\.){3}(?:25[0-5]|2[0-4][0-9]|[01]?[0-9]?[0-9])"
SCHEME = r"^[a-z]{2,5}://(?:[^/@]*@)?"
_IPV6 = r"(?:[0-9a-f]{1,4}:){7}[0-9a-f]{1,4}|[0-9a-f:]*::[0-9a-f:.]*"
_DOMAIN = r"(?:[a-z0-9_-]+\.)+[a-z][a-z0-9-]+"
_KINDS = {
    "address": rf"^(?:{IPV4}(?:/(?:3[0-2]|[12][0-9]|[1-9]))?|(?:{_IPV6})(?:/(?:12[0-8]|1[01][0-9]|[1-9][0-9]?))?)$",
    "domain": f"^{_DOMAIN}$",
    "fingerprint": r"^(?:[0-9a-f]{32}|[tqd][0-9a-z]{9}_[0-9a-f]{12}_[0-9a-f]{12})$",
    "digest": r"^(?:[0-9a-f]{40}|[0-9a-f]{64})$",  # an MD5 looks like a JA3, and is tried as both
    "url": rf"^(?:{_DOMAIN}[/?].|{IPV4}/.*[^0-9])",
}
_FANGS = {
    **dict.fromkeys(("[.]", "(.)", "{.}", "[dot]", "(dot)", " [.] ", " [dot] ", "\\."), "."),
    "[:]": ":",
    "[://]": "://",
    "[/]": "/",
    '"': "",
    "`": "",
    "\u200b": "",
    "\ufeff": "",
    "\xa0": " ",
    **dict.fromkeys(";\t|", ","),
}
_COMMENT = r"(?:^[\s,]*(?:[#!]|//)|[\s,](?:#|//)).*"
_TITLE = re.compile(r"ioc|indicator|value|ip|addr|domain|host|url|ja[34]|hash|sha|md5")
# A feed's columns that speak of an indicator, and often name the site that reported it.
_REMARK = re.compile(r"ref|source$|link|comment|desc|note|report|malware|tag|file[_ -]?name|family")
# A hosts file sends its names to one of these.
_SINKS = ["0.0.0.0", "127.0.0.1", "::", "::1"]
_TEXT, _KIND = pl.col("text"), pl.col("kind")


def read_indicators(path: Path) -> tuple[pl.DataFrame, list[int]]:
    """Each indicator's `line`, `kind` and `text`; and the lines that are neither comments nor hold one."""
    lines = read_typed_text(path).lower().split("\n")
    heading, remarks = _heading(lines[:30])
    if remarks:
        lines = _without_remarks(lines, heading, remarks, path)
    rows = pl.DataFrame({"text": lines}).with_row_index("line", 1).lazy()
    rows = rows.with_columns(_TEXT.str.replace_many(_FANGS, leftmost=True).str.replace(_COMMENT, ""))
    filled = rows.filter(_TEXT.str.strip_chars(" ,") != "").collect().lazy()
    cells = filled.with_columns(_TEXT.str.split(",")).explode("text")
    whole = _classified(cells).drop_nulls().collect()
    found = pl.concat([whole, _words(cells.join(whole.lazy(), on="line", how="anti", maintain_order="left"))])
    found = found.filter(~_TEXT.is_in(_SINKS))
    if found.is_empty():
        raise InputError(f"{path}: no address, network, domain, URL, JA3/JA4 fingerprint or file hash in this file")
    unread = filled.join(found.lazy(), on="line", how="anti").filter(pl.col("line") != heading).collect()
    return found, unread["line"].sort().to_list()


def _heading(lines: list[str]) -> tuple[int, list[int]]:
    """The line of a CSV's heading, which may be a comment, and the places of its columns of remarks."""
    for number, line in enumerate(lines, 1):
        names = [name.strip('#" ') for name in re.split(r"[,;\t|]", line)]
        plain = all(re.fullmatch(r"[a-z0-9_-]{0,31}( [a-z]+)?", name) for name in names)
        if plain and sum(map(bool, names)) > 1 and any(map(_TITLE.search, names)):
            return number, [place for place, name in enumerate(names) if _REMARK.search(name)]
    return 0, []


def _without_remarks(lines: list[str], heading: int, remarks: list[int], path: Path) -> list[str]:
    """Read as CSV, since a comma within quotes would move a reporter's site into the place of an indicator."""
    kept = [*lines[:heading], *[""] * (len(lines) - heading)]
    lines = [*lines[: heading - 1], lines[heading - 1].lstrip("# "), *lines[heading:]]
    for number, cells in islice(table_rows(lines, heading - 1, path), 1, None):
        others = [cell for place, cell in enumerate(cells) if place not in remarks]
        kept[number - 1] = ",".join(others if len(cells) > 1 else cells).replace("\n", ",")
    return kept


def _words(cells: pl.LazyFrame) -> pl.DataFrame:
    """Indicators among other words. A name after the first indicator is a remark, unless the line is a list."""
    words = cells.with_columns(_TEXT.str.split(" ")).explode("text").filter(_TEXT != "")
    known = _KIND.is_not_null()
    is_hash = _KIND.is_in(["fingerprint", "digest"]).fill_null(False)
    # Beside a hash, what looks like a domain is the file's name.
    wanted = ((known.cum_sum() == 1) | known.all()) & ~((_KIND == "domain") & is_hash.any())
    wanted |= is_hash | (_KIND == "address")
    return _classified(words).collect().filter(known & wanted.over("line"))


def _classified(cells: pl.LazyFrame) -> pl.LazyFrame:
    text = _TEXT.str.strip_chars(" '<>()").str.replace(r"^\*?\.", "").str.strip_chars_end(".^")
    text = text.str.replace(r"^(?:md5|sha-?1|sha-?256)[:=]([0-9a-f]+)$", "$1")
    text = text.str.replace(r"^\[([0-9a-f:.]+)\](?::[0-9]+)?/?$", "$1").str.strip_chars("[] '")
    kind = pl.coalesce(pl.when(_TEXT.str.contains(pattern)).then(pl.lit(name)) for name, pattern in _KINDS.items())
    return cells.with_columns(bare_url(text)).select("line", "text", kind=pl.when(~_TEXT.str.contains(" ")).then(kind))


def bare_url(url: pl.Expr) -> pl.Expr:
    """Without scheme, port, fragment or last slash, which vary among spellings of one URL."""
    return url.str.replace(SCHEME, "").str.replace(r"^([^/:]+):[0-9]+(/|$)", "$1$2").str.replace(r"/?#.*$|/$", "")
