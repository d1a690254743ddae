"""Save a case in a folder, and load it again. Polars is loaded only once a table is."""

from collections.abc import Iterable
from pathlib import Path

from forensic.drafts import drafts_for, publish
from forensic.errors import InputError, blaming
from forensic.paths import real_path
from forensic.tables.case import Case
from forensic.tables.manifest import (
    MARK,
    NAME,
    SUFFIXES,
    Format,
    Manifest,
    SavedTable,
    digest,
    read_manifest,
    write_manifest,
)

_HEAD_SIZE = 1 << 20


def is_case(path: Path) -> bool:
    """Whether this folder holds a saved case, even a damaged or newer one."""
    try:
        with (path / NAME).open("rb") as file:
            return f'"{MARK}"'.encode() in file.read(_HEAD_SIZE)
    except OSError:
        return False


def load_case(folder: Path) -> Case:
    from forensic.tables.table_files import read_table

    manifest = read_manifest(folder)
    tables = {}
    for name, saved in manifest.tables.items():
        file = folder / (name + SUFFIXES[manifest.format])
        with blaming(f"{file}, a table of this case"):
            if digest(file) != saved.sha256:
                raise InputError(f"{file} is damaged, or has changed since the case was saved")
            tables[name] = read_table(file, saved.columns, manifest.format)
    return Case(tables, manifest.health)


def save_case(case: Case, folder: Path, format: Format = "parquet", inputs: Iterable[Path] = ()) -> None:  # noqa: A002
    """Replaces an earlier export's files and no others. `inputs` names what was read, if not the case's own files."""
    with blaming(f"cannot save the case in {folder}"):
        names = [name + SUFFIXES[format] for name in case.tables]
        earlier = _replaceable(folder, names, [*inputs, *(Path(file.path) for file in case.health.files)])
        with drafts_for(folder) as drafts:
            _write(case, drafts, format)
            # Digests would expose a swap that a power cut ended halfway.
            publish(drafts, (*names, NAME), folder, outdated=earlier.difference(names))


def _replaceable(folder: Path, names: list[str], inputs: list[Path]) -> set[str]:
    """The tables of an earlier export that are still as it wrote them. Anything else in the way is refused."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file; a case is saved in a folder")
    listed = read_manifest(folder).files if is_case(folder) else None
    ours = {name for name, sha256 in (listed or {}).items() if _is_unchanged(folder / name, sha256)}
    read = {real_path(path) for path in inputs}
    for name in sorted({*names, *ours, NAME}):
        file = folder / name
        if not (file.exists() or file.is_symlink()):
            continue
        if real_path(file) in read or real_path(folder) in read:
            raise InputError(f"{file} is an input and will not be overwritten; choose another folder")
        if name not in ours and (name != NAME or listed is None):
            raise InputError(f"{file} is not as sshids wrote it and will not be overwritten; choose another folder")
    return ours


def _is_unchanged(file: Path, sha256: str) -> bool:
    return file.is_file() and digest(file) == sha256


def _write(case: Case, folder: Path, form: Format) -> None:
    from forensic.tables.table_files import kinds_of, write_table

    saved = {}
    for name, rows in case.tables.items():
        file, kinds = folder / (name + SUFFIXES[form]), kinds_of(name, rows)
        write_table(rows, kinds, file, form)
        saved[name] = SavedTable(rows.height, digest(file), kinds)
    write_manifest(Manifest(form, saved, case.health), folder)
