from collections import Counter
from random import Random

import polars as pl
import pytest

from forensic.behaviour.network.sifting import heavy, varied


@pytest.mark.parametrize("seed", range(20))
def test_sifting_agrees_with_counting(seed):
    dice = Random(seed)
    rows = [(int(dice.paretovariate(0.5)) % 2**20 << 32, dice.randrange(12)) for _ in range(dice.randrange(400))]
    keys, members = (pl.Series([row[side] for row in rows], dtype=pl.Int64) for side in (0, 1))
    spread, sizes = Counter(key for key, _ in set(rows)), Counter(keys)
    assert set(varied(keys, members, 5)) == {key for key, count in spread.items() if count >= 5}
    assert heavy(keys, 9).to_list() == [sizes[key] >= 9 for key in keys]
