"""Feed every parser damaged input, and see that none crashes, hangs or ends in a traceback.

    python -m benchmarks.fuzz [SEEDS...]

SEEDS are captures, logs, rules or folders of them, to damage beside what is generated. A round of a target is the same
for the same number and seeds. One that fails is kept in --out, with its traceback.
"""

import argparse
import math
import multiprocessing
import os
import shutil
import signal
import sys
import tempfile
from collections import Counter
from pathlib import Path

from .seeds import Named, named_seeds
from .target import Target
from .worker import Order, Outcome, all_targets, serve


class Child:
    """Replaced when it dies."""

    def __init__(self, named: Named) -> None:
        self._named = named
        self._start()

    def _start(self) -> None:
        self._orders, theirs = multiprocessing.Pipe()
        context = multiprocessing.get_context("spawn")
        self._process = context.Process(target=serve, args=(theirs, self._named), daemon=True)
        self._process.start()
        theirs.close()

    def play(self, order: Order) -> Outcome:
        self._orders.send(order)
        try:
            return self._orders.recv()
        except (EOFError, ConnectionError):
            self._process.join()
            status = self._process.exitcode
            self._start()
            return Outcome(fault="hangs" if status == -signal.SIGPROF else f"crashes with status {status}")

    def close(self) -> None:
        self._orders.send(None)
        self._process.join()


def run(child: Child, name: str, target: Target, options: argparse.Namespace, workplace: Path) -> Counter[str]:
    """Prints each kind of fault the first time that it is met."""
    totals, seen, left = Counter[str](), set[str](), math.ceil(target.cases * options.share)
    number = options.first
    while left:
        order = Order(name, number, min(left, target.per_round), workplace / "round")
        order.folder.mkdir()
        yielded, seconds, fault = child.play(order)
        if fault and (place := _place(fault)) not in seen:
            seen.add(place)
            kept = shutil.copytree(order.folder, options.out / f"{name}-{number}", dirs_exist_ok=True)
            (kept / "fault.txt").write_text(fault, errors="backslashreplace")
            print(f"{kept}: {fault.splitlines()[-1][:200]!a}", flush=True)
        shutil.rmtree(order.folder)
        totals.update(cases=order.cases, yielded=yielded, faults=bool(fault), milliseconds=round(1000 * seconds))
        number, left = number + 1, left - order.cases
    return totals


def _place(fault: str) -> str:
    places = [line for line in fault.splitlines() if "File" in line and "forensic" in line]
    return places[-1] if places else fault[-40:]


def _print_row(name: str, totals: Counter[str]) -> None:
    counts = "".join(f"{totals[column]:>11,}" for column in ("cases", "yielded", "faults"))
    print(f"{name:16}{counts}{totals['milliseconds'] / 1000:>9.1f}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("seeds", type=Path, nargs="*")
    parser.add_argument("--only", type=lambda names: names.split(","), help="these targets, parted by commas")
    parser.add_argument("--share", type=float, default=1, help="of each target's full number of cases")
    parser.add_argument("--first", type=int, default=0, help="the first round's number")
    parser.add_argument("--out", type=Path, default=Path("build/fuzz"))
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="sshids-fuzz-") as workplace:
        os.environ["XDG_CACHE_HOME"] = workplace
        named = named_seeds(options.seeds)
        targets = all_targets(named)
        if unknown := set(options.only or ()) - set(targets):
            parser.error(f"there is no target {min(unknown)}; choose from {', '.join(targets)}")
        child, totals = Child(named), Counter[str]()
        print(f"{'target':16}{'cases':>11}{'yielded':>11}{'faults':>11}{'CPU s':>9}")
        for name in options.only or targets:
            _print_row(name, own := run(child, name, targets[name], options, Path(workplace)))
            totals += own
        child.close()
    _print_row("all", totals)
    sys.exit(totals["faults"] > 0)


if __name__ == "__main__":
    main()
