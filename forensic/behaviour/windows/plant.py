"""Features of what a Modbus client asked for."""

import numpy as np

from forensic.behaviour.windows.features import Feature, How, Source, was_asked
from forensic.behaviour.windows.rows import Mask, Rows, paired
from forensic.tables.codes import NULL
from forensic.tables.grouping import Indices
from forensic.tables.modbus_names import WRITES

_READS = (1, 2, 3, 4)


def _writes(rows: Rows) -> Mask:
    return np.isin(rows["func_code"], WRITES)


def _manages(rows: Rows) -> Mask:
    return ~rows[_writes] & ~np.isin(rows["func_code"], (0, *_READS))


def _is_refused(rows: Rows) -> Mask:
    return rows["exception"] != NULL


def _unit(rows: Rows) -> Indices:
    return paired(rows["id.resp_h"], rows["unit"])


def _place(rows: Rows) -> Indices:
    return paired(paired(rows[_unit], rows["func_code"]), rows["address"])


TRANSACTIONS = Source(
    "modbus",
    (
        Feature("modbus_functions", "{} Modbus functions used", key="func", floor=2),
        Feature("modbus_units", "{} Modbus units of one server addressed", key=_unit, per="id.resp_h"),
        Feature("modbus_places", "{} register ranges of one unit used", key=_place, per=_unit, floor=10),
        Feature("modbus_written", "{} register ranges written", _writes, _place, floor=10),
        Feature("modbus_management", "{} Modbus requests that neither read nor write", _manages),
        Feature("modbus_refusals", "{} kinds of Modbus request refused", _is_refused, _place),
        Feature("modbus_divergence", "Modbus functions {} bits from the others'", key="func", how=How.DIVERGENCE),
    ),
    counts=was_asked,
)
