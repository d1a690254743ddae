"""Damage captures at random, and see that reading and scanning them neither crashes nor hangs.

    python benchmarks/fuzz.py --seconds 300 samples/*.pcap

Mutant N is the same for the same captures. One that fails is saved in --out, for `sshids-scan` to fail on again.
"""

import argparse
import multiprocessing
import struct
import sys
import tempfile
import time
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path
from random import Random

import dpkt

from forensic.capture.compression import open_decompressed
from forensic.errors import InputError
from forensic.inputs import read_case
from forensic.scanning.options import ScanOptions
from forensic.scanning.scan import scan

Frames = list[tuple[float, bytes]]

MOST_FRAMES = 300  # in a mutant
MOST_BYTES = 1 << 18  # of a file whose container is damaged
HEADERS = 60  # bytes, up to about where a payload starts
PATIENCE = 60  # seconds for one mutant
EDGES = [
    b"\0",
    b"\1",
    b"\x7f",
    b"\x80",
    b"\xff",
    b"\0\0",
    b"\xff\xff",
    b"\xc0\x0c",
    b"\x7f\xff\xff\xff",
    b"\xff" * 8,
    b"\n",
]


def damaged(dice: Random, data: bytes, start: int, end: int) -> bytes:
    """Changed at one place in this range. Lengths mostly stay, so that the layers around it still hold."""
    at = dice.randrange(start, end) if start < end else 0
    source = dice.randrange(len(data) + 1)
    new = dice.choice([dice.choice(EDGES), dice.randbytes(1), data[source : source + dice.randrange(40)]])
    if dice.random() < 0.1:
        return data[:at] + dice.choice([b"", new + data[at:]])
    return (data[:at] + new + data[at + len(new) :])[: len(data)]


def with_damaged_frames(dice: Random, link_type: int, frames: Frames) -> bytes:
    first = dice.choice([0, dice.randrange(max(1, len(frames) - MOST_FRAMES))])
    frames = frames[first : first + MOST_FRAMES]
    for _ in range(1 + int(len(frames) * dice.choice([0.02, 0.2, 2]))):
        index, kind = dice.randrange(len(frames)), dice.random()
        moment, frame = frames[index]
        if kind < 0.1:
            frames.insert(dice.randrange(len(frames)), (moment + dice.choice([0, 0, 6, 400]), frame))
        elif kind < 0.3:
            frames[index] = moment, damaged(dice, frame, 0, min(HEADERS, len(frame)))
        else:
            end = min(len(frame), dice.choice([2 * HEADERS, len(frame)]))
            frames[index] = moment, damaged(dice, frame, min(42, end // 2), end)
    records = (
        struct.pack("<IIII", int(moment) % 2**32, int(moment % 1 * 1e6), len(frame), len(frame)) + frame
        for moment, frame in frames
    )
    return struct.pack("<IHH8xII", 0xA1B2C3D4, 2, 4, 1 << 18, link_type) + b"".join(records)


def mutant(captures: list[Path], number: int) -> bytes:
    dice = Random(number)
    capture = dice.choice(captures)
    if dice.random() < 0.85:
        # What dpkt cannot read has only its container damaged.
        with suppress(dpkt.Error, ValueError), capture.open("rb") as file:
            reader = dpkt.pcap.UniversalReader(open_decompressed(file))
            if frames := [(float(moment), frame) for moment, frame in reader]:
                return with_damaged_frames(dice, reader.datalink() & 0xFFFF, frames)
    data = capture.read_bytes()[:MOST_BYTES]
    for _ in range(dice.choice([1, 5, 100])):
        data = damaged(dice, data, 0, min(len(data), dice.choice([200, len(data)])))
    return data


def serve(orders: Connection) -> None:
    """The child process. Anything but a refusal ends it."""
    while order := orders.recv():
        path, whole_scan = order
        with suppress(InputError):
            if whole_scan:
                scan([path], ScanOptions())
            else:
                read_case([path])
        orders.send(None)


class Child:
    def __init__(self) -> None:
        self._orders, theirs = multiprocessing.Pipe()
        self._process = multiprocessing.get_context("spawn").Process(target=serve, args=(theirs,), daemon=True)
        self._process.start()
        theirs.close()

    def failure_on(self, path: Path, *, whole_scan: bool) -> str | None:
        self._orders.send((path, whole_scan))
        if not self._orders.poll(PATIENCE):
            self._process.kill()
            return "hangs"
        try:
            self._orders.recv()
        except (EOFError, ConnectionError):
            self._process.join()
            return f"ends with status {self._process.exitcode}"
        return None

    def close(self) -> None:
        self._orders.send(None)
        self._process.join()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("captures", type=Path, nargs="+")
    parser.add_argument("--seed", type=int, default=0, help="the first mutant's number")
    parser.add_argument("--mutants", type=int, default=10**9)
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--scan-every", type=int, default=10, help="the other mutants are only read, which is quicker")
    parser.add_argument("--out", type=Path, default=Path())
    options = parser.parse_args()
    child, deadline, tried, failures = Child(), time.monotonic() + options.seconds, 0, 0
    with tempfile.TemporaryDirectory(prefix="sshids-fuzz-") as folder:
        path = Path(folder, "mutant")
        while tried < options.mutants and time.monotonic() < deadline:
            number = options.seed + tried
            path.write_bytes(data := mutant(options.captures, number))
            if failure := child.failure_on(path, whole_scan=number % options.scan_every == 0):
                options.out.mkdir(parents=True, exist_ok=True)
                (kept := options.out / f"mutant-{number}.pcap").write_bytes(data)
                print(kept, failure, flush=True)
                child, failures = Child(), failures + 1
            tried += 1
    child.close()
    print(f"{tried:,} mutants, {failures:,} failures")
    sys.exit(failures > 0)


if __name__ == "__main__":
    main()
