"""Masks a case for saving, and keeps what the rules saw in it, so that it scans again to the same report."""

from dataclasses import replace

import numpy as np
import polars as pl
from numpy.typing import NDArray

from forensic.behaviour.catalogue import SCHEMAS
from forensic.behaviour.facts import Facts
from forensic.misuse.engine import Run, reads_secrets
from forensic.misuse.matching import KNOWN, SEALED, seal_of
from forensic.misuse.rules import RuleSet, Search, UnsupportedError
from forensic.tables.case import Case
from forensic.tables.masking import masked


def seal(case: Case, rules: RuleSet) -> Case:
    """Rows that masking changes get `sealed_matches`: which of the rules that read secrets matched them before."""
    run = Run(rules, Facts(case))
    tables = dict(case.tables)
    for name, frame in case.tables.items():
        if name not in SCHEMAS:
            continue
        hidden = tables[name] = masked(frame, SCHEMAS[name])
        if SEALED in frame or hidden.equals(frame):
            continue
        changed = np.logical_or.reduce([hidden[c].ne_missing(frame[c]).to_numpy() for c in frame.columns])
        marks = [pl.DataFrame(schema={"row": pl.Int64, SEALED: pl.String})]
        for search in rules.searches:
            if search.table == name and reads_secrets(search):
                marks += _marks(run, search, changed)
        listed = pl.concat(marks).unique().group_by("row").agg(pl.col(SEALED).sort())
        rows = pl.DataFrame({"row": np.arange(frame.height), "changed": changed})
        sealed = rows.join(listed, on="row", how="left", maintain_order="left").select(
            pl.when("changed").then(pl.col(SEALED).fill_null([])).alias(SEALED)
        )
        tables[name] = hidden.with_columns(sealed.to_series())
    return replace(case, tables=tables)


def _marks(run: Run, search: Search, changed: NDArray[np.bool_]) -> list[pl.DataFrame]:
    try:
        events = run.events(search)
    except UnsupportedError:
        return []
    known = pl.DataFrame({"row": [int(changed.argmax())], SEALED: [KNOWN + seal_of(search)]})
    if not events:
        return [known]
    matched = pl.DataFrame({"row": events.row[changed[events.row]]})
    return [known, matched.with_columns(pl.lit(seal_of(search)).alias(SEALED))]
