"""Everything but the capture that decides a result: the program, rules, indicators, model and options."""

import hashlib
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import forensic
from forensic.bundled import RULES, ZEEK_SCRIPTS
from forensic.errors import InputError
from forensic.misuse.documents import rule_files
from forensic.render.formats import Format
from forensic.scanning.options import ScanOptions
from forensic.tables.manifest import digest

_PACKAGE = Path(forensic.__file__).parent
_BUILT = (".c", ".pxd", ".pyc", ".so", ".typed")


def anchored(options: ScanOptions) -> ScanOptions:
    """With absolute paths, since workers start in other folders."""
    return replace(
        options,
        rules=tuple(path.absolute() for path in options.rules),
        indicators=tuple(path.absolute() for path in options.indicators),
        model=options.model and options.model.absolute(),
        baseline=options.baseline and options.baseline.absolute(),
        zeek_scripts=tuple(path.absolute() for path in options.zeek_scripts),
    )


def recipe_of(options: ScanOptions, form: Format) -> str:
    """Files count by name and content, so that the digest is the same wherever they are kept."""
    allowed = [entry.text for entry in options.allow]
    plain = replace(options, rules=(), indicators=(), model=None, baseline=None, zeek_scripts=(), allow=())
    files = [[(file.name, _content(file)) for file in group] for group in _files(options)]
    return hashlib.sha256(ascii((forensic.__version__, str(form), plain, allowed, files)).encode()).hexdigest()


def _files(options: ScanOptions) -> Iterator[list[Path]]:
    # The source and the bundled model, since a checkout changes under one version number.
    yield [file for file in _within(_PACKAGE) if not {RULES, ZEEK_SCRIPTS}.intersection(file.parents)]
    yield rule_files([RULES, *options.rules])
    yield list(options.indicators)
    yield [options.model] if options.model else []
    yield [options.baseline] if options.baseline else []
    yield [*_within(ZEEK_SCRIPTS), *options.zeek_scripts] if options.use_zeek else []


def _within(folder: Path) -> list[Path]:
    return [
        file
        for file in sorted(folder.rglob("[!.]*"))
        if file.is_file() and file.suffix not in _BUILT and file.parent.name != "__pycache__"
    ]


def _content(file: Path) -> str:
    if file.exists() and not file.is_file():
        raise InputError(f"{file} must be a regular file, since every worker reads it")
    return digest(file)
