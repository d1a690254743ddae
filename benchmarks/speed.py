"""Time the whole scan beside its peers: `python benchmarks/speed.py INPUT...`. shapes.py writes some inputs."""

import argparse
import os
import platform
import resource
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory, TemporaryFile
from threading import Timer
from typing import NamedTuple

SCAN = "sshids-scan"
CAPTURE = "<capture>"
# Checksums are ignored by all.
ARGUMENTS = {
    SCAN: [CAPTURE],
    "ndpiReader": ["-q", "-i", CAPTURE],
    "tcpdump": ["-n", "-r", CAPTURE, "ip proto 253 and ip[8] = 0"],  # true of no real packet, yet each is tested
    "tshark": ["-n", "-r", CAPTURE],
    "suricata": ["-k", "none", "-l", ".", "-S", os.devnull, "-r", CAPTURE],  # with no rules
    "zeek": ["-C", "-r", CAPTURE],
}
PEERS = [name for name in ARGUMENTS if name != SCAN]
READ_LOGS = """
import sys, polars as pl
tables = [
    pl.read_ndjson(path, infer_schema_length=10_000) if open(path, "rb").read(1) == b"{"
    else pl.read_csv(path, separator="\\t", comment_prefix="#", has_header=False, quote_char=None, null_values="-",
                     infer_schema_length=10_000, ignore_errors=True)
    for path in sys.argv[1:]
]
"""


class Run(NamedTuple):
    wall_seconds: float
    cpu_seconds: float
    peak_megabytes: float


class RunError(Exception):
    """A command failed, so its time means nothing."""


class TooSlowError(RunError):
    """It was stopped."""


def arguments(name: str, capture: Path) -> list[str]:
    return [str(capture.resolve()) if argument == CAPTURE else argument for argument in ARGUMENTS[name]]


def peak_megabytes(usage: resource.struct_rusage) -> float:
    return usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6


def measure(command: Sequence[str], patience: float = 3600) -> Run:
    """Run once, in an empty folder that takes whatever logs it writes."""
    with TemporaryDirectory() as folder, TemporaryFile() as errors:
        start = time.perf_counter()
        child = subprocess.Popen(
            command, cwd=folder, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=errors
        )
        timer = Timer(patience, os.kill, (child.pid, signal.SIGKILL))
        timer.daemon = True
        timer.start()
        _, status, usage = os.wait4(child.pid, 0)
        wall_seconds = time.perf_counter() - start
        child.returncode = os.waitstatus_to_exitcode(status)
        timer.cancel()
        if wall_seconds >= patience:
            raise TooSlowError(f"stopped after {patience:g} s, at {peak_megabytes(usage):,.0f} MB")
        if child.returncode:
            errors.seek(0)
            last_words = errors.read().decode(errors="replace").strip().splitlines()[-1:]
            raise RunError(": ".join([f"status {child.returncode}", *last_words]))
    return Run(wall_seconds, usage.ru_utime + usage.ru_stime, peak_megabytes(usage))


def race(
    commands: Mapping[str, Sequence[str]], rounds: int, patience: float = 3600
) -> tuple[dict[str, list[Run]], dict[str, RunError]]:
    """Run the commands by turns, so that a busy spell costs all alike. One failure voids all of a command's runs."""
    runs: dict[str, list[Run]] = {name: [] for name in commands}
    failures = {}
    for _ in range(rounds):
        for name in list(runs):
            try:
                runs[name].append(measure(commands[name], patience))
            except RunError as error:
                failures[name] = error
                del runs[name]
    return runs, failures


def table(runs: Mapping[str, Sequence[Run]]) -> Iterator[str]:
    """Markdown, with medians but for memory, which is the highest seen."""
    row = "| {:<11} | {:>7} | {:>15} | {:>7} | {:>7} | {:>12} |".format
    yield row("Program", "Wall s", "Range", "CPU s", "Peak MB", "Scan / this")
    yield row("-" * 11, *("-" * (width - 1) + ":" for width in (7, 15, 7, 7, 12)))
    walls = {name: median(run.wall_seconds for run in series) for name, series in runs.items()}
    # A child's peak starts at its parent's, so a smaller one cannot be seen.
    own_peak = peak_megabytes(resource.getrusage(resource.RUSAGE_SELF))
    for name, series in runs.items():
        wall, cpu, memory = zip(*series, strict=True)
        peak = f"{max(memory):.0f}" if max(memory) > own_peak else f"<= {own_peak:.0f}"
        ratio = f"{walls[SCAN] / walls[name]:.2f}" if SCAN in walls else "-"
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


def warm_page_cache(files: Sequence[Path]) -> None:
    for path in files:
        with path.open("rb") as file:
            while file.read(1 << 20):
                pass


def compare(given: Path, programs: Mapping[str, str], options: argparse.Namespace) -> bool:
    """Print one input's table; false if a program failed."""
    files = sorted(given.glob("*.log")) if given.is_dir() else [given]
    print(f"\n{given.name}: {sum(file.stat().st_size for file in files) / 1e6:,.1f} MB; runs of each: {options.runs}\n")
    warm_page_cache(files)
    commands = {name: [program, *arguments(name, given)] for name, program in programs.items()}
    if given.is_dir():
        commands = {SCAN: commands[SCAN], "Polars": [sys.executable, "-c", READ_LOGS, *map(os.path.abspath, files)]}
    if options.rules:
        commands["more rules"] = [*commands[SCAN], *(f"--rules={path.resolve()}" for path in options.rules)]
    runs, failures = race(commands, options.runs, options.patience)
    print(*table(runs), sep="\n", flush=True)
    for name, error in failures.items():
        print(f"\n{name} is not timed: {error}")
    return all(isinstance(error, TooSlowError) and name != SCAN for name, error in failures.items())


def find_programs(names: Sequence[str]) -> dict[str, str]:
    """On the PATH, or else beside this Python, whose environment need not be active."""
    folders = os.pathsep.join([*os.get_exec_path(), str(Path(sys.executable).parent)])
    return {name: str(Path(found).absolute()) for name in names if (found := shutil.which(name, path=folders))}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("inputs", nargs="+", type=Path, metavar="INPUT", help="a capture, or a folder of Zeek logs")
    parser.add_argument("--runs", type=int, default=5, help="of each program (default: %(default)s)")
    parser.add_argument("--peer", action="append", choices=PEERS, help="only these, and not all that are installed")
    parser.add_argument("--rules", action="append", type=Path, help="also time the scan with these rules added")
    parser.add_argument("--patience", type=float, default=120, help="seconds for one run (default: %(default)s)")
    options = parser.parse_args()
    if options.runs < 1:
        parser.error("--runs must be at least 1")
    for given in options.inputs:
        if not os.access(given, os.R_OK):
            parser.error(f"{given} cannot be read")

    wanted = [SCAN, *(options.peer or PEERS)]
    programs = find_programs(wanted)
    print(f"Machine: {machine()}")
    for name in wanted:
        if name not in programs:
            if name == SCAN or options.peer:
                parser.error(f"{name} is not installed")
            print(f"{name} is not installed, and is left out.")
    outcomes = [compare(given, programs, options) for given in options.inputs]
    return 0 if all(outcomes) else 1


if __name__ == "__main__":
    sys.exit(main())
