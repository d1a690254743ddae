"""Columns that grow block by block, laid out as Arrow lays them out."""

from collections.abc import Callable
from dataclasses import dataclass
from types import SimpleNamespace

import numpy as np
import polars as pl
import pyarrow as pa

from forensic.tables.cells import ELEMENTS
from forensic.tables.columns import Kind
from forensic.zeek.cells import Spans, lines, objects
from forensic.zeek.cells.growing import Growing
from forensic.zeek.cells.lines import Layout
from forensic.zeek.cells.numbers import numbers
from forensic.zeek.cells.texts import Distinct, texts

_NUMBERS = {
    Kind.TIME: pa.timestamp("us", "UTC"),
    Kind.COUNT: pa.int64(),
    Kind.SMALL: pa.int32(),
    Kind.REAL: pa.float64(),
    Kind.FLAG: pa.bool_(),
}


@dataclass(frozen=True)
class Block:
    text: memoryview
    layout: Layout | None  # JSON has none


NO_BLOCK = Block(memoryview(b""), None)


def unset(count: int) -> Spans:
    return np.full((count, 2), -1, np.int32)


def _bits(flags: Growing) -> pa.Buffer:
    return pa.py_buffer(np.packbits(np.frombuffer(flags.finished(), np.uint8), bitorder="little"))


class Values:
    """A column, or the items of a column of lists."""

    def __init__(self, kind: Kind, possible: range | None = None) -> None:
        """An integer that is not `possible` is unreadable."""
        self.given = 0  # cells that held something, readable or not
        self._kind = kind
        self._possible = possible or range(2**31 if kind is Kind.SMALL else 2**53)
        self._filled = Growing()  # a byte for each row
        self._ends = Growing(bytes(8))  # Arrow's offsets, for texts and lists
        self._data = Growing()
        self._items = Values(ELEMENTS[kind]) if kind in ELEMENTS else None

    def add(self, block: Block, cells: Spans) -> None:
        if self._kind in _NUMBERS:
            point = "," if block.layout and block.layout.separator == ";" else "."
            values, filled, given = numbers(block.text, cells, self._kind, ord(point), self._possible)
            self._data.add(values)
            self._filled.add(filled)
            self.given += given
            return
        self._filled.add(cells[:, 1] >= 0)
        if self._items:
            earlier = self._items._filled.size
            ends, items = (
                lines.items(block.text, cells, earlier, block.layout)
                if block.layout
                else objects.items(block.text, cells, earlier)
            )
            self._items.add(block, items)
        else:
            ends, text = texts(block.text, cells, self._data.size, is_json=not block.layout)
            self._data.add(text)
        self._ends.add(ends)

    def series(self) -> pl.Series:
        return pl.Series(SimpleNamespace(__arrow_c_array__=self._array().__arrow_c_array__))

    def _array(self) -> pa.Array:
        count, filled = self._filled.size, _bits(self._filled)
        ends = self._ends.finished()
        if self._items:
            items = self._items._array()
            return pa.Array.from_buffers(pa.large_list(items.type), count, [filled, ends], children=[items])
        data = _bits(self._data) if self._kind is Kind.FLAG else self._data.finished()
        if self._kind is Kind.TEXT:
            return pa.Array.from_buffers(pa.large_string(), count, [filled, ends, data])
        return pa.Array.from_buffers(_NUMBERS[self._kind], count, [filled, data])


class Labels:
    """A column that keeps each distinct text once."""

    def __init__(self, tidy: Callable[[pl.Series], pl.Series] = lambda texts: texts) -> None:
        self.given = 0
        self._tidy = tidy
        self._distinct = Distinct()
        self._numbers = Growing()
        self._texts = Values(Kind.TEXT)
        self._texts.add(NO_BLOCK, unset(1))

    def add(self, block: Block, cells: Spans) -> None:
        found, firsts = self._distinct.numbers(block.text, cells)
        self._numbers.add(found)
        self.given += int(np.count_nonzero(cells[:, 1] > 0))
        if len(firsts):
            self._texts.add(block, firsts)

    def series(self) -> pl.Series:
        labels = self._tidy(self._texts.series()).cast(pl.Categorical)
        return labels.gather(pl.Series(np.frombuffer(self._numbers.finished(), np.uint32)))
