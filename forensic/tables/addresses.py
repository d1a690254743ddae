"""Tests on columns of addresses, made once for each distinct address."""

from collections.abc import Iterable
from ipaddress import IPv4Network, IPv6Network

import polars as pl

from forensic.tables.address_numbers import pack_addresses

Network = IPv4Network | IPv6Network

_IPV4_MAPPED = 0xFFFF << 32


def as_numbers(addresses: pl.Series) -> pl.Series:
    """Text to 128-bit numbers, with IPv4 mapped into IPv6. What is not an IP address becomes null."""
    packed = pl.Series(addresses.name, pack_addresses(addresses.cast(pl.String).to_list()), pl.Binary)
    return packed.bin.reinterpret(dtype=pl.UInt128, endianness="big")


def number_range(network: Network) -> tuple[int, int]:
    base = _IPV4_MAPPED if network.version == 4 else 0
    return base + int(network.network_address), base + int(network.broadcast_address)


def within(addresses: pl.Series, networks: Iterable[Network]) -> pl.Series:
    """Whether each address lies in one of the networks; never null."""
    distinct = addresses.unique()
    bounds = [[pl.lit(bound, pl.UInt128) for bound in number_range(network)] for network in networks]
    inside = pl.any_horizontal(False, *(pl.first().is_between(low, high) for low, high in bounds))
    chosen = distinct.filter(as_numbers(distinct).to_frame().with_columns(inside=inside)["inside"])
    return addresses.is_in(chosen.implode()).fill_null(False)
