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
    stamp = _stamp(package)
    glance = stamp.with_name(f"tree{EXTENSION_SUFFIXES[0]}.txt")
    states = "".join(_states(package))
    if stamp.exists() and glance.exists() and glance.read_text() == states:
        return
    _rebuild_edited(package)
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


def record_build(package: Path) -> None:
    """For setup.py, once it has built in place."""
    import compileall

    # As installing does, so that starting is quick even where Python is told not to write bytecode.
    compileall.compile_dir(package, quiet=2)
    _stamp(package).parent.mkdir(exist_ok=True)
    _stamp(package).write_text(_edits(package))


def _stamp(package: Path) -> Path:
    return package.parent / "build" / f"sources{EXTENSION_SUFFIXES[0]}.txt"


def _edits(package: Path) -> str:
    paths = [*compiled_sources(package), *sorted(package.rglob("*.pxd"))]
    return "".join(f"{path.relative_to(package)} {path.stat().st_mtime_ns}\n" for path in paths)


def _rebuild_edited(package: Path) -> None:
    stamp, binaries = _stamp(package), set(map(binary_of, compiled_sources(package)))
    if stamp.exists() and stamp.read_text() == _edits(package) and all(map(Path.exists, binaries)):
        return
    import subprocess
    import time

    # A binary hides the source of the same name, so one whose module is no longer compiled must go.
    for binary in set(package.rglob(f"*{EXTENSION_SUFFIXES[0]}")) - binaries:
        binary.unlink()
    began = time.time()
    command = [sys.executable, "setup.py", "--quiet", "build_ext", "--inplace"]
    build = subprocess.run(
        command, cwd=package.parent, stdin=subprocess.DEVNULL, capture_output=True, text=True, check=False
    )
    if build.returncode:
        for translated in (package.parent / "build").rglob("*.c"):
            if translated.stat().st_mtime >= began:
                translated.unlink()  # it may be cut short, and would pass for up to date
        raise ImportError(f"the compiled modules are out of date and did not rebuild:\n{build.stdout}{build.stderr}")
