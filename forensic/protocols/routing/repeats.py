"""Most routing messages are hellos that repeat word for word. Those are copied from their first row, not parsed."""

import cython
from cython.cimports.forensic.capture.rows import Rows
from cython.cimports.forensic.capture.wire import Int, as_bytes, view_of

from forensic.tables.columns import Kind


@cython.final
@cython.cclass
class Repeater:
    _rows: Rows
    _labels: list  # type: ignore[type-arg]
    _numbers: list  # type: ignore[type-arg]

    def __init__(self, rows: Rows) -> None:
        self._rows = rows
        kinds = {column.name.encode(): column.kind for column in rows.table.columns}
        self._labels = [name for name, kind in kinds.items() if kind in (Kind.LABEL, Kind.ADDRESS)]
        self._numbers = [name for name, kind in kinds.items() if kind in (Kind.COUNT, Kind.SMALL, Kind.REAL, Kind.FLAG)]

    def repeat(self, original: Int, time: Int, frame: Int) -> None:
        """Add a row like one that has no list."""
        rows, row = self._rows, self._rows.add()
        name: bytes
        for name in self._labels:
            if rows.has(original, name):
                label = as_bytes(rows.text_at(original, name))
                rows.text(row, name, view_of(label))
        for name in self._numbers:
            if rows.has(original, name):
                rows.number(row, name, rows.number_at(original, name))
        rows.number(row, "ts", time)
        rows.number(row, "frame", frame)
