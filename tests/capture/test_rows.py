from random import Random

import pytest

from forensic.capture.arrow import frame_of
from forensic.capture.rows import Rows
from forensic.capture.sealing import seal
from forensic.tables.columns import Column, Kind, Table

TABLE = Table("notes", "", (Column("count", Kind.COUNT, ""), Column("words", Kind.TEXTS, "")))


@pytest.mark.parametrize("seed", range(10))
def test_cells_may_be_filled_in_any_order(seed):
    dice, rows = Random(seed), Rows(TABLE)
    expected = [{"count": None, "words": None} for _ in range(dice.choice([2, 9, 40_000]))]
    for _ in expected:
        rows.append({})
    for _ in range(500):
        row, count, word = dice.randrange(len(expected)), dice.choice([0, 0, 7]), "ab"[seed % 2] * dice.randint(1, 20)
        rows.put(row, {"count": count, "words": [word]})
        expected[row] = {"count": count, "words": [*(expected[row]["words"] or []), word]}
    assert frame_of(rows).to_dicts() == expected


def test_rows_that_take_turns_to_grow_do_not_multiply_their_text():
    rows = Rows(TABLE)
    for _ in range(2):
        rows.append({"words": ["x" * 60_000]})
    for turn in range(1000):
        rows.put(turn % 2, {"words": ["y"]})
    assert sum(size for _, size, _ in seal(rows, "words")) < 500_000
