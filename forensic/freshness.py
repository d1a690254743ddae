"""In a source checkout, recompile edited modules before they are imported."""

import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path

PACKAGE = Path(__file__).parent


def compiled_sources(package: Path) -> list[Path]:
    """The modules that Cython compiles: those that import it."""
    return [source for source in sorted(package.rglob("*.py")) if b"\nimport cython\n" in source.read_bytes()]


def binary_of(source: Path) -> Path:
    return source.with_suffix(EXTENSION_SUFFIXES[0])


def rebuild_if_stale(package: Path = PACKAGE) -> None:
    checkout = package.parent
    if not (checkout / "setup.py").exists() or (package / "rules").is_dir():
        return
    stamp = checkout / "build" / f"sources{EXTENSION_SUFFIXES[0]}.txt"
    glance = stamp.with_name(f"tree{EXTENSION_SUFFIXES[0]}.txt")
    states = "".join(_states(package))
    if stamp.exists() and glance.exists() and glance.read_text() == states:
        return
    _rebuild_edited(package, stamp)
    if states == "".join(_states(package)):  # nothing was built, or edited meanwhile
        with suppress(OSError):  # a checkout may be read-only
            glance.write_text(states)


def _states(folder: str | Path) -> Iterator[str]:
    """Ten times quicker than reading the sources, and every start pays for it."""
    for entry in os.scandir(folder):
        if entry.name.endswith((".py", ".pxd", EXTENSION_SUFFIXES[0])):
            yield f"{entry.path!a} {entry.stat().st_mtime_ns}\n"
        elif entry.is_dir() and entry.name != "__pycache__":
            yield from _states(entry.path)


def _rebuild_edited(package: Path, stamp: Path) -> None:
    sources = compiled_sources(package)
    edits = "".join(f"{path} {path.stat().st_mtime_ns}\n" for path in [*sources, *sorted(package.rglob("*.pxd"))])
    if stamp.exists() and stamp.read_text() == edits and all(binary_of(source).exists() for source in sources):
        return
    # A binary hides the source of the same name, so one whose module is no longer compiled must go.
    for binary in set(package.rglob(f"*{EXTENSION_SUFFIXES[0]}")) - set(map(binary_of, sources)):
        binary.unlink()
    _build(package.parent)
    stamp.parent.mkdir(exist_ok=True)
    stamp.write_text(edits)


def _build(checkout: Path) -> None:
    import compileall
    import subprocess

    command = [sys.executable, "setup.py", "--quiet", "build_ext", "--inplace"]
    build = subprocess.run(command, cwd=checkout, stdin=subprocess.DEVNULL, capture_output=True, text=True, check=False)
    if build.returncode:
        raise ImportError(f"the compiled modules are out of date and did not rebuild:\n{build.stdout}{build.stderr}")
    # As installing does, so that starting is quick even where Python is told not to write bytecode.
    compileall.compile_dir(checkout / PACKAGE.name, quiet=2)
