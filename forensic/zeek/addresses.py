"""Addresses from a log, spelt as our parser spells them."""

import re
from ipaddress import IPv6Address

import polars as pl

_BYTE = r"(25[0-5]|2[0-4][0-9]|1[0-9][0-9]|[1-9]?[0-9])"
_USUAL_ADDRESS = rf"^({_BYTE}(\.{_BYTE}){{3}}|([0-9a-f]{{2}}:){{5}}[0-9a-f]{{2}})$"
_ADDRESS = rf"^({_BYTE}(\.{_BYTE}){{3}}|[0-9a-f.]*(:[0-9a-f.]*){{2,7}})$"


def tidy_addresses(texts: pl.Series) -> pl.Series:
    """In lower case and compressed; what is no address becomes null."""
    unusual = (~texts.str.contains(_USUAL_ADDRESS)).arg_true()
    if unusual.is_empty():
        return texts
    tidy = texts.gather(unusual).str.strip_chars().str.to_lowercase()
    tidy = tidy.set(~tidy.str.contains(_ADDRESS), None)
    padded = tidy.filter(tidy.str.contains(r"(^|:)0[0-9a-f]|(^|:)0:0(:|$)"))
    if len(padded):
        tidy = tidy.replace(padded, [_compressed(address) for address in padded])
    return texts.scatter(unusual, tidy)


def _compressed(address: str) -> str:
    if re.fullmatch(r"(\w\w:)+\w\w", address):  # a link address
        return address
    try:
        return str(IPv6Address(address))
    except ValueError:
        return address
