"""The table of recovered files, for a terminal."""

from collections.abc import Iterator

import polars as pl
from rich.console import RenderableType
from rich.text import Text

from forensic.phrasing import counted
from forensic.render.listing import in_bytes
from forensic.render.phrases import frame_places
from forensic.tables.case import Case
from forensic.triage.printable import printable
from forensic.triage.report import CaptureSummary

_LONGEST_NAME = 100
_EVERYDAY = "^(image/|text/(html|plain|json)|application/xml)"


def file_parts(case: Case, top: int) -> Iterator[RenderableType]:
    """In order of time. Where there are more than `top`, pictures, pages and unknown downloads are left out first."""
    files, health = case.tables["files"], case.health
    capture = CaptureSummary(health.files, health.packets, 0, health.start, health.end, health.notes)
    distinct, complete = files["sha256"].n_unique(), files["complete"].sum()
    yield Text(f"{counted(files.height, 'file')}: {distinct:,} distinct, {complete:,} complete.", "bold")
    yield from (Text(printable(note), "yellow") for note in health.notes)
    is_everyday = (pl.col("source") == "HTTP") & ~pl.col("uploaded")
    is_everyday &= pl.col("mime_type").cast(pl.String).str.contains(_EVERYDAY).fill_null(True)
    for file in files.sort(is_everyday, maintain_order=True).head(top).sort("frame", maintain_order=True).to_dicts():
        size: str = in_bytes(file["seen_bytes"])
        if not file["complete"] and file["total_bytes"]:
            size = f"{size} of {in_bytes(file['total_bytes'])}"
        yield ""
        yield Text.assemble(
            (_name(printable(file["filename"] or file["location"] or "(no name)")), "bold"),
            f"  {file['mime_type'] or 'unknown type'}, {size}",
            ("" if file["complete"] else f"  incomplete: {file['flaw']}", "yellow"),
        )
        ends = dict.fromkeys((file["frame"], file["last_frame"]))
        frames = f"frame{'s' * (len(ends) > 1)} {printable(frame_places(ends, capture)).replace(', ', '-', 1)}"
        route = f"{file['source']} {file['sender']} to {file['receiver']}"
        yield Text(f"  {file['ts']:%F %T} UTC {route}, {frames}")
        yield Text(f"  {file['sha256']}", "dim cyan", no_wrap=True)
    if files.height > top:
        yield from (
            "",
            Text(f"{files.height - top:,} more are in the saved table; --top {files.height} lists all.", "dim"),
        )


def _name(name: str) -> str:
    """Cut in the middle, since padding is how a name hides its extension."""
    half = _LONGEST_NAME // 2
    return name if len(name) <= _LONGEST_NAME else f"{name[:half]}...{name[-half:]}"
