"""Tests on columns of addresses, made once for each distinct address."""

from collections.abc import Iterable
from ipaddress import IPv4Network, IPv6Network

import numpy as np
import polars as pl
from numpy.typing import NDArray

from forensic.tables.address_numbers import packed_addresses
from forensic.tables.texts import holds_for

Network = IPv4Network | IPv6Network

GROUP_ADDRESS = r"^(22[4-9]\.|23\d\.|ff..:)|\.255$"  # multicast, or most likely broadcast
UNICAST_MAC = "^.[02468ace]"
NO_ADDRESS = ("0.0.0.0", "::")
UNROUTED_TTLS = (64, 128, 255)

_IPV4_MAPPED = 0xFFFF << 32


def as_numbers(addresses: pl.Series) -> pl.Series:
    """Text to 128-bit numbers, with IPv4 mapped into IPv6. What is not an IP address becomes null."""
    packed, are_addresses = packed_addresses(addresses)
    high, low = (pl.Series(addresses.name, half).cast(pl.UInt128) for half in _halves(packed))
    numbers = high * pl.Series([2**64], dtype=pl.UInt128) + low
    return numbers.scatter(np.flatnonzero(~are_addresses), None)


def _halves(packed: NDArray[np.uint8]) -> NDArray[np.uint64]:
    return np.ascontiguousarray(packed.view(">u8").T, np.uint64)


def number_range(network: Network) -> tuple[int, int]:
    base = _IPV4_MAPPED if network.version == 4 else 0
    return base + int(network.network_address), base + int(network.broadcast_address)


def within(addresses: pl.Series, networks: Iterable[Network]) -> pl.Series:
    """Whether each address lies in one of the networks; never null."""
    ranges = [[divmod(bound, 2**64) for bound in number_range(network)] for network in networks]

    def inside(texts: pl.Series) -> pl.Series:
        packed, are_addresses = packed_addresses(texts)
        (high, low), found = _halves(packed), np.zeros(len(texts), np.bool_)
        for first, last in ranges:
            # A network's bounds differ only in their last bits, so each half can be tested alone.
            found |= (high >= first[0]) & (high <= last[0]) & (low >= first[1]) & (low <= last[1])
        return pl.Series(found & are_addresses)

    return pl.Series(addresses.name, holds_for(addresses, inside))
