"""What the fuzzer aims at."""

from collections.abc import Callable
from pathlib import Path
from random import Random
from typing import NamedTuple


class Round(NamedTuple):
    dice: Random
    folder: Path  # empty; what is written here is kept if the round fails
    cases: int
    is_thorough: bool  # whether to go on through the whole scan and every renderer


class Target(NamedTuple):
    play: Callable[[Round], int]
    """Writes the round's cases and reads them. Gives the rows that came out, or 1 for a file that was accepted."""
    cases: int  # in a full run
    per_round: int = 1
    thorough_every: int = 4  # rounds
