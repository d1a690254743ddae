import struct
from pathlib import Path

import psutil
import pytest

from forensic.batch.crew import Crew
from forensic.batch.job import Job, Scored, Task
from forensic.batch.recipe import recipe_of
from forensic.errors import InputError
from forensic.render.formats import Format
from forensic.scanning.options import Engine, ScanOptions
from tests.batch.archives import GUESSING, fill


def many_addresses(count):
    """Raw IPv4, with two new addresses in each packet."""
    packet = struct.Struct(">IIII4sII II HHHH")
    header = struct.pack(">IHHIIII", 0xA1B2C3D4, 2, 4, 0, 0, 65535, 101)
    return header + b"".join(
        packet.pack(1, n, 28, 28, b"\x45\0\0\x1c", 0, 0x40110000, 0x0A000000 + n, 0x0A800000 + n, 9, 9, 8, 0)
        for n in range(count)
    )


def test_a_worn_worker_is_replaced_in_silence_and_results_do_not_depend_on_its_past(tmp_path):
    fill(tmp_path, {"small": GUESSING, "wide": many_addresses(101_000)})
    options = ScanOptions(engine=Engine.MISUSE)
    crew = Crew(Job(tmp_path, options, Format.JSON, recipe_of(options, Format.JSON)))
    others, results, workers = set(psutil.Process().children()), [], []
    try:
        for name in ("small", "small", "wide", "small"):
            results.append(crew.score(Task(Path(name), "")))
            workers += set(psutil.Process().children()) - others
    finally:
        crew.dismiss()
    assert all(isinstance(result.outcome, Scored) and result.mishap is None for result in results)
    assert results[0] == results[1] == results[3]
    assert workers[0] == workers[2] != workers[3]
    assert set(psutil.Process().children()) == others


@pytest.mark.parametrize(("listed", "cause"), [("ioc.txt", "has another"), ("/dev/stdin", "must be a regular file")])
def test_a_worker_that_cannot_read_the_same_indicators_refuses_the_job(tmp_path, listed, cause):
    fill(tmp_path, {"small": GUESSING, "ioc.txt": b"203.0.113.45"})
    crew = Crew(Job(tmp_path, ScanOptions(indicators=(tmp_path / listed,)), Format.JSON, "as the run began"))
    with pytest.raises(InputError, match=cause):
        crew.score(Task(Path("small"), ""))
