from ipaddress import ip_address, ip_network
from random import Random

import numpy as np
import polars as pl
import pytest

from forensic.tables.addresses import as_numbers, within
from forensic.tables.grouping import number_pairs, order_by_group


@pytest.mark.parametrize("seed", range(12))
def test_pairs_are_numbered_in_order_of_appearance(seed):
    dice = np.random.default_rng(seed)
    size = [0, 5, 3000, 90_000][seed % 4]
    groups, keys = dice.integers(0, 9, size), dice.integers(-size, size + 1, size) << 40
    groups = [None, groups, np.sort(groups)][seed % 3]
    seen = {}
    pairs = zip(keys.tolist(), (keys if groups is None else groups).tolist(), strict=True)
    expected = [seen.setdefault(pair, (len(seen), row))[0] for row, pair in enumerate(pairs)]
    numbers, firsts = number_pairs(groups, keys)
    assert (numbers.tolist(), firsts.tolist()) == (expected, [row for _, row in seen.values()])


@pytest.mark.parametrize("seed", range(30))
def test_rows_are_ordered_by_group_and_time(seed):
    dice = np.random.default_rng(seed)
    size = int(dice.integers(0, 10 * seed + 2))
    groups, times = dice.integers(-1, 1 + seed % 5, size), dice.integers(0, 20, size) + np.arange(size) * (seed % 2)
    kept = [row for row in range(size) if groups[row] >= 0]
    assert order_by_group(groups).tolist() == sorted(kept, key=lambda row: groups[row])
    assert order_by_group(groups, times).tolist() == sorted(kept, key=lambda row: (groups[row], times[row]))


@pytest.mark.parametrize("dtype", [pl.String, pl.Categorical])
def test_addresses_are_placed_in_networks_as_the_standard_library_places_them(dtype):
    dice = Random(1)
    networks = [ip_network(each) for each in ("10.128.0.0/9", "0.0.0.0/3", "fe80::/10", "2001:db8::/120")]
    bases = [int(network.network_address) for network in networks]
    addresses = [ip_address(dice.choice(bases) ^ 1 << dice.randrange(32) ^ dice.randrange(99)) for _ in range(900)]
    others = [None, "", "10.200.0.1\0", "02:00:00:00:00:01", "10.200.0", "é" * 60]
    texts = pl.Series([*map(str, addresses), *others], dtype=dtype)
    expected = [any(address in network for network in networks) for address in addresses]
    assert within(texts, networks).to_list() == expected + [False] * len(others)
    numbers = [int(address) + (0xFFFF << 32 if address.version == 4 else 0) for address in addresses]
    assert as_numbers(texts).to_list() == numbers + [None] * len(others)
