"""Time the whole scan beside its peers: `python benchmarks/speed.py [CAPTURE...]`."""

import argparse
import heapq
import os
import platform
import resource
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory, TemporaryFile
from typing import NamedTuple

import dpkt

SCAN, YARDSTICK = "sshids-scan", "ndpiReader"
CAPTURE = "<capture>"
# Checksums are ignored by all.
ARGUMENTS = {
    SCAN: [CAPTURE],
    YARDSTICK: ["-q", "-i", CAPTURE],
    "tcpdump": ["-n", "-r", CAPTURE, "ip proto 253 and ip[8] = 0"],  # true of no real packet, yet each is tested
    "suricata": ["-k", "none", "-l", ".", "-r", CAPTURE],
    "zeek": ["-C", "-r", CAPTURE],
}
SLOW_PEERS = ("suricata", "zeek")
SAMPLE = Path(__file__).resolve().parents[1] / "samples" / "office-intrusion.pcap"
SAMPLE_SUBNET = bytes([10, 20, 0])
END_OF_ADDRESSES = 42  # in an Ethernet frame, of ARP's and of IPv4's


class Run(NamedTuple):
    wall_seconds: float
    cpu_seconds: float
    peak_megabytes: float


class RunError(Exception):
    """A command failed, so its time means nothing."""


def arguments(name: str, capture: Path) -> list[str]:
    return [str(capture.resolve()) if argument == CAPTURE else argument for argument in ARGUMENTS[name]]


def peak_megabytes(usage: resource.struct_rusage) -> float:
    return usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6


def measure(command: Sequence[str]) -> Run:
    """Run once, in an empty folder that takes whatever logs it writes."""
    with TemporaryDirectory() as folder, TemporaryFile() as errors:
        start = time.perf_counter()
        child = subprocess.Popen(
            command, cwd=folder, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=errors
        )
        _, status, usage = os.wait4(child.pid, 0)
        wall_seconds = time.perf_counter() - start
        child.returncode = os.waitstatus_to_exitcode(status)
        if child.returncode:
            errors.seek(0)
            last_words = errors.read().decode(errors="replace").strip().splitlines()[-1:]
            raise RunError(": ".join([f"status {child.returncode}", *last_words]))
    return Run(wall_seconds, usage.ru_utime + usage.ru_stime, peak_megabytes(usage))


def race(commands: Mapping[str, Sequence[str]], rounds: int) -> tuple[dict[str, list[Run]], dict[str, RunError]]:
    """Run the commands by turns, so that a busy spell costs all alike. One failure voids all of a command's runs."""
    runs: dict[str, list[Run]] = {name: [] for name in commands}
    failures = {}
    for _ in range(rounds):
        for name in list(runs):
            try:
                runs[name].append(measure(commands[name]))
            except RunError as error:
                failures[name] = error
                del runs[name]
    return runs, failures


def table(runs: Mapping[str, Sequence[Run]]) -> Iterator[str]:
    """Markdown, with medians but for memory, which is the highest seen."""
    row = "| {:<11} | {:>7} | {:>15} | {:>7} | {:>7} | {:>15} |".format
    yield row("Program", "Wall s", "Range", "CPU s", "Peak MB", f"Wall/{YARDSTICK}")
    yield row("-" * 11, *("-" * (width - 1) + ":" for width in (7, 15, 7, 7, 15)))
    walls = {name: median(run.wall_seconds for run in series) for name, series in runs.items()}
    # A child's peak starts at its parent's, so a smaller one cannot be seen.
    own_peak = peak_megabytes(resource.getrusage(resource.RUSAGE_SELF))
    for name, series in runs.items():
        wall, cpu, memory = zip(*series, strict=True)
        peak = f"{max(memory):.0f}" if max(memory) > own_peak else f"<= {own_peak:.0f}"
        ratio = f"{walls[name] / walls[YARDSTICK]:.2f}" if YARDSTICK in walls else "-"
        yield row(name, f"{walls[name]:.3f}", f"{min(wall):.3f}-{max(wall):.3f}", f"{median(cpu):.3f}", peak, ratio)


def machine() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    lines = cpuinfo.read_text().splitlines() if cpuinfo.exists() else []
    model = next(
        (line.partition(":")[2].strip() for line in lines if line.startswith("model name")), platform.machine()
    )
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    gigabytes = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") / 1e9
    return (
        f"{model}, {cores} cores, {gigabytes:.0f} GB, {platform.system()}, load {os.getloadavg()[0]:.1f} at the start"
    )


def write_synthetic(path: Path, packets: int) -> Path:
    """Overlapping copies of the sample office, each in a subnet of its own. Checksums are left as they were."""
    with SAMPLE.open("rb") as file:
        sample = list(dpkt.pcap.Reader(file))

    def office(number: int) -> Iterator[tuple[float, bytes]]:
        subnet = bytes([10, *divmod(number % 65536, 256)])
        for stamp, frame in sample:
            head = frame[:END_OF_ADDRESSES].replace(SAMPLE_SUBNET, subnet)
            yield round(stamp + 0.37 * number, 6), head + frame[END_OF_ADDRESSES:]

    offices = [office(number) for number in range(packets // len(sample) + 1)]
    with path.open("wb") as output:
        dpkt.pcap.Writer(output, snaplen=65535).writepkts(islice(heapq.merge(*offices), packets))
    return path


def warm_page_cache(capture: Path) -> None:
    with capture.open("rb") as file:
        while file.read(1 << 20):
            pass


def compare(capture: Path, programs: Mapping[str, str], rounds: int) -> bool:
    """Print one capture's table; false if a program failed."""
    print(f"\n{capture.name}: {capture.stat().st_size / 1e6:,.1f} MB; runs of each: {rounds}\n", flush=True)
    warm_page_cache(capture)
    commands = {name: [program, *arguments(name, capture)] for name, program in programs.items()}
    runs, failures = race(commands, rounds)
    print(*table(runs), sep="\n")
    for name, error in failures.items():
        print(f"\n{name} failed and is not timed: {error}")
    return not failures


def find_programs(names: Sequence[str]) -> dict[str, str]:
    """On the PATH, or else beside this Python, whose environment need not be active."""
    folders = os.pathsep.join([*os.get_exec_path(), str(Path(sys.executable).parent)])
    return {name: str(Path(found).absolute()) for name in names if (found := shutil.which(name, path=folders))}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("captures", nargs="*", type=Path, metavar="CAPTURE", help="without one, a synthetic capture")
    parser.add_argument("--runs", type=int, default=5, help="of each program (default: %(default)s)")
    parser.add_argument(
        "--packets", type=int, default=1_000_000, help="in the synthetic capture (default: %(default)s)"
    )
    parser.add_argument("--with", dest="slow", action="append", default=[], choices=SLOW_PEERS, help="add a slow peer")
    options = parser.parse_args()
    if min(options.runs, options.packets) < 1:
        parser.error("--runs and --packets must be at least 1")
    for capture in options.captures:
        if not (capture.is_file() and os.access(capture, os.R_OK)):
            parser.error(f"{capture} is not a readable file")

    wanted = [name for name in ARGUMENTS if name not in SLOW_PEERS or name in options.slow]
    programs = find_programs(wanted)
    print(f"Machine: {machine()}")
    for name in wanted:
        if name not in programs:
            if name in (SCAN, *options.slow):
                parser.error(f"{name} is not installed")
            print(f"{name} is not installed, and is left out.")

    with TemporaryDirectory() as folder:
        if not options.captures:
            print(f"Synthetic traffic: {options.packets:,} packets, copies of one sample. Real traffic is more varied.")
        captures = options.captures or [write_synthetic(Path(folder, "synthetic.pcap"), options.packets)]
        outcomes = [compare(capture, programs, options.runs) for capture in captures]
    return 0 if all(outcomes) else 1


if __name__ == "__main__":
    sys.exit(main())
