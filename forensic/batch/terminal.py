"""A batch's tables, summed up for a terminal. Everything goes in as printable `Text`, so nothing is read as markup."""

from collections.abc import Iterator
from datetime import datetime, tzinfo
from pathlib import Path

import polars as pl
from rich.console import RenderableType
from rich.rule import Rule
from rich.table import Table
from rich.text import Text

from forensic.batch.layout import REPORTS, table_name
from forensic.batch.run import Totals
from forensic.phrasing import counted, some
from forensic.render.listing import labelled
from forensic.render.phrases import credit, score_text, shortened
from forensic.triage.printable import printable

_MOST_SKIPPED = 3
_WIDE = 130


def summary_parts(out: Path, totals: Totals, width: int, top: int, zone: tzinfo) -> Iterator[RenderableType]:
    captures, recurring, skipped = (_read(out, table) for table in ("captures", "recurring", "skipped"))
    style = "bold red" if totals.flagged else "bold yellow" if totals.failed else "bold green"
    yield from (Text(_verdict(totals), style), "", _overview(out, totals, captures, skipped))
    worst = captures.filter(pl.col("score") > 0).sort(
        pl.col("flagged_nodes") > 0, "score", "flagged_nodes", descending=True, maintain_order=True
    )
    failed = captures.filter(status="failed")
    noted = captures.filter(pl.col("notes").list.len() > 0)
    is_wide = width >= _WIDE
    for title, table, rows, shown in (
        ("Worst captures", "captures", worst, _worst(worst.head(top), zone, is_wide)),
        ("Nodes that recur", "recurring", recurring, _recurring(recurring.head(top), zone, is_wide)),
        ("Not judged in full", "captures", _kinds_of(noted), _notes(_kinds_of(noted).head(top))),
        ("Failed", "captures", failed, _failures(failed.head(top))),
    ):
        if rows.height:
            yield from _section(title, shown, rows.height - top, table)
    if credited := credit(_read(out, "findings", ["rule_author"]).to_series().unique().sort()):
        yield from ("", _text(credited, "dim"))


def _read(out: Path, table: str, columns: list[str] | None = None) -> pl.DataFrame:
    with (out / table_name(table)).open("rb") as file:
        return pl.read_parquet(file, columns=columns)


def _text(text: str, style: str = "") -> Text:
    return Text(printable(text), style)


def _verdict(totals: Totals) -> str:
    if not totals.scored + totals.reused:
        return f"Nothing was judged: {counted(totals.failed, 'file')} failed."
    judged = counted(totals.scored + totals.reused, "capture")
    verdict = f"Nodes flagged in {totals.flagged:,} of {judged}." if totals.flagged else f"No node flagged in {judged}."
    return verdict + (f" {counted(totals.failed, 'file')} could not be judged." if totals.failed else "")


def _overview(out: Path, totals: Totals, captures: pl.DataFrame, skipped: pl.DataFrame) -> Table:
    amounts = f"{counted(int(captures['packets'].sum()), 'packet')}, {counted(int(captures['flows'].sum()), 'flow')}"
    names = some(skipped["path"].head(_MOST_SKIPPED).to_list(), _MOST_SKIPPED, skipped.height)
    rows = {
        "Judged": f"{totals.scored:,} now, {totals.reused:,} in earlier runs: {amounts}",
        "Skipped": names and f"{names}; {table_name('skipped')} says why",
        "Saved": f"{out / table_name('*')} and {out / REPORTS}/",
    }
    return labelled(rows.items())


def _section(title: str, shown: Table, more: int, table: str) -> Iterator[RenderableType]:
    yield ""
    yield Rule(Text(title, "bold"), align="left", style="dim")
    yield shown
    if more > 0:
        yield Text(f"{more:,} more in {table_name(table)}", "dim")


def _table(*, fixed: tuple[str, ...], columns: tuple[str, ...]) -> Table:
    table = Table(box=None, pad_edge=False, header_style="dim")
    for column in columns:
        table.add_column(column, no_wrap=column in fixed, overflow="fold")
    return table


def _score(score: float, is_flagged: bool) -> Text:
    return Text(f"{score_text(score)}{'!' if is_flagged else ''}", "bold red" if is_flagged else "yellow")


def _time(time: datetime | None, zone: tzinfo, is_wide: bool) -> str:
    return f"{time.astimezone(zone):%Y-%m-%d{' ' if is_wide else chr(10)}%H:%M %Z}" if time else ""


def _worst(captures: pl.DataFrame, zone: tzinfo, is_wide: bool) -> Table:
    table = _table(columns=("Score", "Capture", "Began", "Why"), fixed=("Score", "Began"))
    for row in captures.iter_rows(named=True):
        others = f" and {row['flagged_nodes'] - 1:,} more" if row["flagged_nodes"] > 1 else ""
        reason = row["reason"] if is_wide else shortened(row["reason"])
        why = Text.assemble(_text(row["top_node"], "bold"), others, ": ", _text(reason))
        began = _time(row["start"], zone, is_wide)
        table.add_row(_score(row["score"], row["flagged_nodes"] > 0), _text(row["path"], "cyan"), began, why)
    return table


def _recurring(nodes: pl.DataFrame, zone: tzinfo, is_wide: bool) -> Table:
    fixed = ("Score", "Captures", "First seen", "Last seen")
    table = _table(columns=("Score", "Node", *fixed[1:], "Behaviour"), fixed=fixed)
    gap = " " if is_wide else "\n"
    for row in nodes.iter_rows(named=True):
        table.add_row(
            _score(row["score"], row["flagged_captures"] > 0),
            Text(gap).join([_text(row["node"], "bold"), *([_text(row["name"], "cyan")] if row["name"] else [])]),
            f"{row['captures']:,}{gap}({row['flagged_captures']:,} flagged)",
            _time(row["first_seen"], zone, is_wide),
            _time(row["last_seen"], zone, is_wide),
            _text(some(row["behaviours"])),
        )
    return table


def _kinds_of(noted: pl.DataFrame) -> pl.DataFrame:
    """Notes that differ only in a file's name or in figures are one kind. The rarest are the most telling."""
    return (
        noted.select("path", "notes")
        .explode("notes")
        .group_by(kind=pl.col("notes").str.strip_prefix(pl.col("path")).str.replace_all(r"[\d,]+", "").str.head(30))
        .agg(pl.col("path", "notes").first(), captures=pl.col("path").n_unique())
        .sort("captures", "kind")
    )


def _notes(kinds: pl.DataFrame) -> Table:
    table = _table(columns=("Captures", "Such as", "Note"), fixed=("Captures",))
    for row in kinds.iter_rows(named=True):
        table.add_row(f"{row['captures']:,}", _text(row["path"], "cyan"), _text(row["notes"], "yellow"))
    return table


def _failures(failed: pl.DataFrame) -> Table:
    table = _table(columns=("File", "Cause"), fixed=())
    for path, cause in failed.select("path", "cause").iter_rows():
        table.add_row(_text(path, "cyan"), _text(cause, "yellow"))
    return table
