"""Save the table of the files in a capture, and on request the files themselves."""

from collections.abc import Sequence
from pathlib import Path

import polars as pl

from forensic.drafts import check_writable, drafts_for, publish
from forensic.errors import InputError, blaming
from forensic.inputs import Progress
from forensic.inputs.contents import read_files, with_files
from forensic.inputs.rereading import sources_of_packets
from forensic.inputs.sources import captures_among
from forensic.paths import real_path
from forensic.tables.case import Case
from forensic.tables.manifest import Format, read_manifest
from forensic.tables.masking import masked
from forensic.tables.schemas.contents import FILES
from forensic.tables.storage import is_case, save_case
from forensic.triage.printable import printable

SHELF = "files"


def extract(inputs: Sequence[Path], folder: Path, form: Format, progress: Progress, *, keep: bool) -> Case:
    """The folder becomes a case with that one table. Kept files go into `files/` there, once all are whole."""
    captures = captures_among(sources_of_packets(inputs, "extract"))
    _check_folder(folder, inputs, keep)
    with blaming(folder), drafts_for(folder) as drafts:
        found = read_files(captures, progress, drafts, keep=keep)
        case = with_files(Case({}, found.health), found)
        case = Case({"files": _with_plain_names(masked(case.tables["files"], FILES))}, case.health)
        save_case(case, folder, form, inputs=inputs)  # first, since it may refuse the folder
        if keep:
            publish(drafts, case.tables["files"]["sha256"].unique(), folder / SHELF)
    return case


def _with_plain_names(files: pl.DataFrame) -> pl.DataFrame:
    """A direction override would show a program's name in a spreadsheet as a document's."""
    return files.with_columns(
        pl.Series(name, [text and printable(text) for text in files[name]], files[name].dtype)
        for name in ("filename", "location")
    )


def _check_folder(folder: Path, inputs: Sequence[Path], keep: bool) -> None:
    """Before the work starts."""
    for needed in (folder, folder / SHELF) if keep else (folder,):
        if needed.exists() and not needed.is_dir():
            raise InputError(f"{needed} is a file, and a folder is needed there")
        check_writable(needed)
    if any(path.is_dir() and real_path(folder).is_relative_to(real_path(path)) for path in inputs):
        raise InputError(f"{folder} is inside an input folder; choose another")
    if held := next((path for path in inputs if path.is_file() and real_path(path).parent == real_path(folder)), None):
        raise InputError(
            f"{folder} holds the input {held.name}, and a scan of it would then see only the table; choose another"
        )
    if is_case(folder) and set(read_manifest(folder).tables) != {"files"}:
        raise InputError(f"{folder} holds a saved case, which will not be overwritten; choose another folder")
