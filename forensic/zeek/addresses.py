"""Addresses from a log, spelt as our parser spells them."""

import re
from functools import lru_cache
from ipaddress import ip_address

import polars as pl

_BYTE = "(25[0-5]|2[0-4][0-9]|1[0-9][0-9]|[1-9]?[0-9])"
_GROUP = "[1-9a-f][0-9a-f]{0,3}"
_LINK = "[0-9a-f]{2}(:[0-9a-f]{2}){5}((:[0-9a-f]{2}){2})?|[0-9a-f]{2}:[0-9a-f]{2}"
_ONE_OR_TWO, _UP_TO_FOUR = f"{_GROUP}(:{_GROUP})?", f"{_GROUP}(:{_GROUP}){{0,3}}"
_IPV6 = f"{_GROUP}(:{_GROUP}){{7}}|{_UP_TO_FOUR}::{_ONE_OR_TWO}|{_ONE_OR_TWO}::{_UP_TO_FOUR}"
_PLAINLY_TIDY = rf"^({_BYTE}(\.{_BYTE}){{3}}|{_LINK}|{_IPV6})$"


def tidy_addresses(texts: pl.Series) -> pl.Series:
    """In lower case and compressed; what is no address becomes null."""
    others = (~texts.str.contains(_PLAINLY_TIDY)).arg_true()
    if others.is_empty():
        return texts
    return texts.scatter(others, pl.Series([_tidy(text[:100]) for text in texts.gather(others)], dtype=pl.String))


@lru_cache(maxsize=1 << 16)
def _tidy(text: str) -> str | None:
    text = text.strip().lower()
    if re.fullmatch(_LINK, text):
        return text
    try:
        address = ip_address(text.partition("%")[0])
    except ValueError:
        return None
    # Python 3.13 writes the end of a mapped address with dots, and our parser does not.
    return (
        f"::ffff:{int(address) >> 16 & 0xFFFF:x}:{int(address) & 0xFFFF:x}"
        if int(address) >> 32 == 0xFFFF
        else str(address)
    )
