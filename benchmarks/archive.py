"""Time `sshids batch` on small captures cut from the samples: `python benchmarks/archive.py [--captures N]`."""

import argparse
import resource
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import dpkt
import psutil

SAMPLES = Path(__file__).resolve().parents[1] / "samples"
FEWEST_PACKETS, MOST_PACKETS = 100, 2000
SECONDS_BETWEEN_LOOKS = 0.25
QUARTERS = 4


def build(archive: Path, count: int) -> int:
    """Each capture is a stretch of one of the samples, moved to an hour of its own. Gives the number of packets."""
    rng, samples, total = Random(1), [], 0
    for sample in sorted(SAMPLES.glob("*.pcap")):
        with sample.open("rb") as file:
            reader = dpkt.pcap.Reader(file)
            samples.append((reader.datalink(), list(reader)))
    for hour in range(count):
        link_type, packets = samples[hour % len(samples)]
        length = min(len(packets), rng.randint(FEWEST_PACKETS, MOST_PACKETS))
        first = rng.randint(0, len(packets) - length)
        path = archive / f"day-{hour // 24:03}" / f"{hour % 24:02}.pcap"
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("wb") as file:
            writer = dpkt.pcap.Writer(file, snaplen=262_144, linktype=link_type)
            writer.writepkts((when + 3600 * hour, frame) for when, frame in packets[first : first + length])
        total += length
    return total


def megabytes(process: psutil.Process) -> float:
    """Resident, in it and its workers."""
    try:
        return sum(each.memory_info().rss for each in (process, *process.children())) / 1e6
    except psutil.NoSuchProcess:
        return 0


def cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(archive: Path, out: Path, count: int) -> Iterator[str]:
    start, cpu_before, memory = time.perf_counter(), cpu_seconds(), []
    with subprocess.Popen(["sshids", "batch", archive, "--out", out], stdout=subprocess.DEVNULL) as batch:
        process = psutil.Process(batch.pid)
        while batch.poll() is None:
            memory.append(megabytes(process))
            time.sleep(SECONDS_BETWEEN_LOOKS)
    if batch.returncode:
        sys.exit(f"sshids batch ended with status {batch.returncode}")
    wall, cpu = time.perf_counter() - start, cpu_seconds() - cpu_before
    yield f"{wall:.1f} s, {count / wall:.1f} captures a second, {1000 * cpu / count:.1f} ms of CPU for each"
    quarters = (memory[len(memory) * n // QUARTERS : len(memory) * (n + 1) // QUARTERS] for n in range(QUARTERS))
    yield f"peak MB of all processes in each quarter: {', '.join(f'{max(part):.0f}' for part in quarters if part)}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--captures", type=int, default=1000, metavar="N")
    count = parser.parse_args().captures
    with TemporaryDirectory() as folder:
        archive, out = Path(folder, "archive"), Path(folder, "out")
        print(f"{count:,} captures, {build(archive, count):,} packets, {psutil.cpu_count()} cores")
        for run in ("First run", "Run again"):
            print(f"{run}: {'; '.join(measure(archive, out, count))}")


if __name__ == "__main__":
    main()
