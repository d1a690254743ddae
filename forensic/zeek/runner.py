"""Run the user's Zeek on captures, with our package, and read what it logs."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

from forensic.bundled import ZEEK_SCRIPTS
from forensic.errors import InputError, blaming
from forensic.tables.case import Case, Health, InputFile
from forensic.zeek.joining import join_captures
from forensic.zeek.logs import read_tables, time_span

_ERRORS = "stderr.txt"


def run_zeek(captures: Sequence[Path], scripts: Sequence[Path] = ()) -> Case:
    """The captures are read as one, in the order given."""
    # The logs hold passwords, and only their owner can enter a temporary folder.
    with tempfile.TemporaryDirectory(prefix="sshids-zeek-") as name:
        folder = Path(name)
        files, notes = write_logs(captures, scripts, folder)
        tables, log_notes = read_tables(sorted(folder.glob("*.log")), note_unused=bool(scripts))
    packets = sum(file.frames for file in files)
    if packets and not any(rows.height for rows in tables.values()):
        notes.append("Zeek logged nothing from these packets; the built-in parser reads more link types.")
    return Case(tables, Health(files, packets, *time_span(tables), (*notes, *log_notes)))


def write_logs(
    captures: Sequence[Path], scripts: Sequence[Path], folder: Path
) -> tuple[tuple[InputFile, ...], list[str]]:
    """Leaves Zeek's logs in the folder. Returns what was read, and notes on what went wrong."""
    if scripts:
        from forensic.zeek.syntax import check_script

        for script in scripts:
            check_script(script)
    if not (zeek := shutil.which("zeek")):
        raise InputError("Zeek is not installed, or not on the PATH; leave out `--parser zeek` to use the built-in one")
    with blaming(f"cannot run Zeek in {folder}"):
        with (folder / "capture").open("wb") as joined:
            files, notes = join_captures(captures, joined)
        # Users' scripts come first, so that ours can leave out the columns that theirs add.
        loads = [str(script.absolute()) for script in (*scripts, ZEEK_SCRIPTS / "offline.zeek")]
        with (folder / _ERRORS).open("wb") as errors:
            status = subprocess.run(
                [Path(zeek).absolute(), "--no-checksums", "--deterministic", "-r", "capture", *loads],
                cwd=folder,
                env=os.environ | {"ZEEK_DNS_FAKE": "1"},  # no look-up leaves the machine
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=errors,
                check=False,
            ).returncode
        said = (folder / _ERRORS).read_text(encoding="utf-8", errors="backslashreplace").splitlines()
    faults = [line.strip()[:300] for line in said if "error" in line]
    if status:
        raise InputError(f"Zeek failed: {next(iter([*faults, *said[-1:]]), f'exit status {status}')}")
    if faults:
        notes.append(f"Zeek reported errors ({len(faults):,}), so rows may be missing. The first: {faults[0]}")
    return files, notes
