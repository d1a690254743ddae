"""Save a case for others to read, and to be scanned again."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Literal

from forensic.inputs import Progress
from forensic.scanning.options import ScanOptions
from forensic.scanning.scan import prepare
from forensic.tables.case import Case

_ADDED_TO_CONN = ("local_orig", "local_resp", "community_id")


def export_case(
    inputs: Sequence[Path],
    folder: Path,
    form: Literal["parquet", "csv", "zeek"],
    options: ScanOptions,
    progress: Progress | None = None,
) -> Case:
    case, detectors = prepare(inputs, replace(options, hash_inputs=True), progress)

    from forensic.misuse.sealing import seal
    from forensic.tables.storage import save_case

    facts = detectors.facts_of(case)
    case = seal(facts.case, detectors.rules)
    if added := [facts.column("conn", name) for name in _ADDED_TO_CONN if facts.has("conn", name)]:
        case = Case(case.tables | {"conn": case.tables["conn"].with_columns(added)}, case.health)
    save_case(case, folder, form, inputs=inputs)
    return case
