"""Zeek logs each Modbus message; our table has a row for each request with its reply."""

import polars as pl

from forensic.tables.modbus_names import FUNCTIONS
from forensic.tables.schemas.industrial import MOST_VALUES_READ, MOST_VALUES_WRITTEN

_CODES = {name: code for code, name in FUNCTIONS.items()}


def transactions(messages: pl.DataFrame) -> pl.DataFrame:
    """The messages must be in order of time."""
    if "func" in messages and "func_code" not in messages:
        messages = _with_function_codes(messages)
    if "pdu_type" in messages:
        return _paired(messages)
    # Before it logged requests, Zeek logged each reply.
    return messages if "replied" in messages else messages.with_columns(replied=True)


def _with_function_codes(messages: pl.DataFrame) -> pl.DataFrame:
    name = pl.col("func").cast(pl.String).str.strip_suffix("_EXCEPTION")
    unnamed = name.str.strip_prefix("unknown-").cast(pl.Int32, strict=False) % 128  # the top bit marks an exception
    code = name.replace_strict(_CODES, default=unnamed, return_dtype=pl.Int32)
    func = pl.when(unnamed.is_null()).then(name).otherwise(pl.format("unknown-{}", unnamed))
    return messages.with_columns(func=func.cast(pl.Categorical), func_code=code)


def _paired(messages: pl.DataFrame) -> pl.DataFrame:
    key = [name for name in ("uid", "id.orig_h", "id.orig_p", "tid", "unit", "func_code") if name in messages]
    asked = (pl.col("pdu_type") == "REQ").fill_null(False)
    same_as_next = pl.all_horizontal(pl.col(name).eq_missing(pl.col(name).shift(-1)) for name in key)
    answered = pl.col("answered")

    def of_reply(name: str) -> pl.Expr:
        return pl.when(answered).then(pl.col(name).shift(-1))

    details = [name for name in ("exception", "subfunction", "address", "quantity", "values") if name in messages]
    rows = (
        messages.with_row_index()
        .sort(key, maintain_order=True)
        .with_columns(asked=asked, answered=(asked & ~asked.shift(-1) & same_as_next).fill_null(False))
        .with_columns(
            *(pl.coalesce(name, of_reply(name)) for name in details),
            replied=answered | ~asked,
            rtt=((of_reply("ts") - pl.col("ts")).dt.total_microseconds() / 1e6).round(6),
        )
        .filter(~answered.shift(fill_value=False))
        .sort("index")
    )
    if {"values", "quantity", "func_code"} <= set(rows.columns):
        function = pl.col("func_code")
        most = pl.when(function <= 4).then(MOST_VALUES_READ).otherwise(MOST_VALUES_WRITTEN)
        kept = pl.min_horizontal(most, pl.when(function <= 2).then("quantity"))  # a reply pads coils to whole bytes
        rows = rows.with_columns(pl.col("values").list.head(kept))
    return rows
