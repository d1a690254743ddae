"""Time each command and format on one capture: `python benchmarks/commands.py CAPTURE`."""

import argparse
import gzip
import json
import shutil
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from speed import SCAN, Run, find_programs, machine, race, warm_page_cache

PLAIN = "scan"
REPORTS = ("json", "csv", "html", "openflow")
TABLES = ("parquet", "csv", "zeek")
ROTATED_FILES = 20
API = "import sys, forensic; scan = forensic.scan(sys.argv[1]); scan.nodes, scan.findings, scan.table('http')"


class Inputs:
    """Other forms of the capture, each made only if a chosen command needs it."""

    def __init__(self, capture: Path, folder: Path, sshids: str) -> None:
        self.capture, self.folder, self.sshids = str(capture), folder, sshids
        scan = subprocess.run([sshids, "scan", capture, "--format", "json"], capture_output=True, check=True)
        report = json.loads(scan.stdout)
        self.packets: int = report["capture"]["packets"]
        self.suspect: str | None = report["nodes"][0]["id"] if report["nodes"] else None

    def compressed(self, path: Path) -> None:
        with Path(self.capture).open("rb") as plain, gzip.open(path, "wb", compresslevel=1) as packed:
            shutil.copyfileobj(plain, packed)

    def rotated(self, path: Path) -> None:
        path.mkdir()
        each = self.packets // ROTATED_FILES + 1
        subprocess.run(["editcap", "-c", str(each), self.capture, path / "part.pcapng"], check=True)

    def case(self, path: Path) -> None:
        subprocess.run([self.sshids, "export", self.capture, "--out", path], capture_output=True, check=True)

    def baseline(self, path: Path) -> None:
        subprocess.run([self.sshids, "baseline", self.capture, "--out", path], capture_output=True, check=True)

    def made(self, argument: str) -> str:
        """`@case` stands for what the method `case` makes."""
        if not argument.startswith("@"):
            return argument
        if not (path := self.folder / argument[1:]).exists():
            getattr(self, argument[1:])(path)
        return str(path)


def commands(inputs: Inputs) -> dict[str, list[str]]:
    """Results go to the empty folder in which each run starts."""
    capture, node = inputs.capture, inputs.suspect
    arguments = {PLAIN: ["scan", capture]}
    arguments |= {f"scan --format {form}": ["scan", capture, "--format", form, "--output", "out"] for form in REPORTS}
    arguments["scan, gzip"] = ["scan", "@compressed"]
    if shutil.which("editcap"):
        arguments[f"scan, {ROTATED_FILES} rotated files"] = ["scan", "@rotated"]
        arguments[f"batch, {ROTATED_FILES} files"] = ["batch", "@rotated", "--out", "out"]
    arguments["scan, saved case"] = ["scan", "@case"]
    arguments["scan --baseline"] = ["scan", capture, "--baseline", "@baseline"]
    arguments |= {f"export --format {form}": ["export", capture, "--format", form, "--out", "out"] for form in TABLES}
    if node:
        arguments["explain"] = ["explain", capture, node]
        arguments["carve"] = ["carve", capture, node, "--out", "out"]
        arguments["carve --all"] = ["carve", capture, node, "--all", "--out", "out"]
        arguments["train --attacker"] = ["train", capture, "--attacker", node, "--out", "out"]
    arguments["extract"] = ["extract", capture, "--out", "out"]
    arguments["extract --keep"] = ["extract", capture, "--keep", "--out", "out"]
    arguments["baseline"] = ["baseline", capture, "--out", "out"]
    return {name: [inputs.sshids, *words] for name, words in arguments.items()} | {
        "scan, standard input": ["sh", "-c", 'cat "$1" | "$0" scan -', inputs.sshids, capture],
        "Python API": [sys.executable, "-c", API, capture],
    }


def table(runs: Mapping[str, Sequence[Run]]) -> Iterator[str]:
    """Markdown, with medians but for memory, which is the highest seen in any one process."""
    row = "| {:<24} | {:>7} | {:>7} | {:>7} | {:>11} |".format
    yield row("Command", "Wall s", "CPU s", "Peak MB", "Wall / scan")
    yield row("-" * 24, *("-" * (width - 1) + ":" for width in (7, 7, 7, 11)))
    walls = {name: median(run.wall_seconds for run in series) for name, series in runs.items()}
    for name, series in runs.items():
        _, cpu, memory = zip(*series, strict=True)
        ratio = f"{walls[name] / walls[PLAIN]:.1f}" if PLAIN in walls else "-"
        yield row(name, f"{walls[name]:.2f}", f"{median(cpu):.2f}", f"{max(memory):.0f}", ratio)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("capture", type=Path, help="an uncompressed pcap or pcapng")
    parser.add_argument("--runs", type=int, default=3, help="of each command (default: %(default)s)")
    parser.add_argument("--only", action="append", metavar="WORD", help="the commands whose names hold this")
    parser.add_argument("--patience", type=float, default=600, help="seconds a run may take (default: %(default)s)")
    options = parser.parse_args()
    if options.runs < 1 or not options.capture.is_file():
        parser.error("give a capture file, and at least one run")
    if not (sshids := find_programs(["sshids"]).get("sshids")):
        parser.error(f"{SCAN} is not installed")

    print(f"Machine: {machine()}")
    with TemporaryDirectory() as folder:
        inputs = Inputs(options.capture.resolve(), Path(folder), sshids)
        chosen = {
            name: list(map(inputs.made, command))
            for name, command in commands(inputs).items()
            if name == PLAIN or any(word in name for word in options.only or [name])
        }
        print(f"\n{options.capture.name}: {inputs.packets:,} packets; runs of each: {options.runs}\n", flush=True)
        warm_page_cache([options.capture])
        runs, failures = race(chosen, options.runs, options.patience)
    print(*table(runs), sep="\n")
    for name, error in failures.items():
        print(f"\n{name} failed and is not timed: {error}")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
