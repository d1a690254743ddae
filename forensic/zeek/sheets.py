"""One file's rows of one log, gathered block by block."""

from dataclasses import dataclass, field

import polars as pl

from forensic.tables.columns import Kind
from forensic.zeek.addresses import tidy_addresses
from forensic.zeek.cells import Spans
from forensic.zeek.cells.columns import NO_BLOCK, Block, Labels, Values, unset
from forensic.zeek.names import Field, Log

# A row means nothing without these, where its log has them.
_ESSENTIAL = ("ts", "id.orig_h", "id.resp_h", "starttime")
_ARGUS_ENDS = ("srcaddr", "dstaddr")  # no addresses in records that are not flows, which are counted later
_POSSIBLE = dict.fromkeys(("id.orig_p", "id.resp_p"), range(65536)) | {"signal": range(-255, 256)}


@dataclass(frozen=True)
class Cut:
    """The cells of one log's rows in a block of text."""

    log: Log
    cells: dict[Field, Spans] = field(default_factory=dict)
    block: Block = NO_BLOCK
    bad_lines: int = 0


class Sheet:
    def __init__(self) -> None:
        self.bad_lines = 0
        self.bad_values = 0  # left null in their rows
        self.bad_columns: set[str] = set()
        self._rows = 0
        self._columns: dict[Field, Values | Labels] = {}

    def add(self, cut: Cut) -> None:
        self.bad_lines += cut.bad_lines
        if not cut.cells:
            return
        count = len(next(iter(cut.cells.values())))
        for meaning in cut.cells.keys() - self._columns.keys():
            self._columns[meaning] = _column(meaning)
            self._columns[meaning].add(cut.block, unset(self._rows))
        for meaning, column in self._columns.items():
            column.add(cut.block, cut.cells[meaning] if meaning in cut.cells else unset(count))
        self._rows += count

    def finished(self) -> pl.DataFrame:
        """Completes the counts of what was bad. The sheet is then empty."""
        columns = []
        for meaning in sorted(self._columns, key=lambda meaning: meaning.column):
            column = self._columns.pop(meaning)
            values = column.series().alias(meaning.column)
            if (lost := column.given - values.count()) > 0 and meaning.column not in _ARGUS_ENDS:
                self.bad_columns.add(meaning.column)
                self.bad_values += 0 if meaning.column in _ESSENTIAL else lost
            columns.append(values)
        rows = pl.DataFrame(columns)
        if gaps := [values.name for values in columns if values.name in _ESSENTIAL and values.has_nulls()]:
            rows = rows.drop_nulls(gaps)
            self.bad_lines += self._rows - rows.height
        return rows


def _column(meaning: Field) -> Values | Labels:
    if meaning.kind is Kind.ADDRESS:
        return Labels(tidy_addresses)
    if meaning.column == "proto":
        return Labels(lambda names: names.str.strip_chars().str.to_lowercase())
    return Labels() if meaning.kind is Kind.LABEL else Values(meaning.kind, _POSSIBLE.get(meaning.column))
