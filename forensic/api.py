"""For notebooks and scripts: `forensic.scan("capture.pcap")`, and what it found as Polars frames."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime, time
from enum import StrEnum
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Literal, TypeVar

import polars as pl

from forensic.behaviour.catalogue import SCHEMAS
from forensic.behaviour.facts import Facts
from forensic.behaviour.identity import find_machines
from forensic.cli.options import ParserChoice, scan_options
from forensic.cli.output import check_destination, writing
from forensic.errors import InputError, blaming
from forensic.paths import typed_path
from forensic.render.formats import Format, extras_for, format_of, render
from forensic.render.frames import findings_frame, nodes_frame
from forensic.scanning.detectors import Detectors
from forensic.scanning.extras import with_extras
from forensic.scanning.options import Engine
from forensic.scanning.scan import prepare
from forensic.tables.case import Case
from forensic.tables.masking import masked

File = str | PathLike[str]
Files = File | Iterable[File]
Texts = str | Iterable[str]
FormatName = Literal["terminal", "json", "html", "csv", "openflow"]
_Choice = TypeVar("_Choice", bound=StrEnum)


class Scan:
    """One capture, judged. `report` is the typed document that every format renders."""

    def __init__(self, inputs: list[Path], case: Case, detectors: Detectors) -> None:
        self._inputs = [path.absolute() for path in (*inputs, *detectors.options.files)]
        self._zone = detectors.options.zone
        self._facts = detectors.facts_of(case)
        self.report = detectors.report_on_facts(self._facts, extras_for(Format.JSON))

    @cached_property
    def nodes(self) -> pl.DataFrame:
        """A row for each node with a finding, in order of rank."""
        return nodes_frame(self.report)

    @cached_property
    def findings(self) -> pl.DataFrame:
        """A row for each finding, in order of time. `actor` and `targets` hold ids from `nodes`."""
        return findings_frame(self.report)

    @property
    def notes(self) -> tuple[str, ...]:
        """What was lost or could not be judged."""
        return self.report.capture.notes

    @property
    def table_names(self) -> list[str]:
        """The tables that this input supplies, and those derived from them."""
        return [name for name in SCHEMAS if self._facts.has(name)]

    def table(self, name: str, *, secrets: bool = False) -> pl.DataFrame:
        """With every column that a rule can test. Passwords, cookies and tokens are masked unless `secrets` is set."""
        if name not in self.table_names:
            raise InputError(f"this input has no table called {name!r}; it has {', '.join(self.table_names)}")
        facts = self._facts if secrets else self._masked_facts
        rows = facts.frame(name, [column for column in SCHEMAS[name].by_name if facts.has(name, column)])
        return rows.cast({pl.Categorical: pl.String})

    def render(self, form: FormatName, *, top: int | None = None, nodes: Texts = ()) -> str:
        """As `sshids-scan --format` gives it, with `--top` and `--node`."""
        if top is not None and top < 1:
            raise InputError("top must be 1 or more")
        chosen = _choice(Format, form, "the format")
        extras = extras_for(chosen, nodes=tuple(_texts(nodes)))
        report = with_extras(self.report, extras, self._facts, find_machines(self._facts))
        return render(report, chosen, top=top, zone=self._zone).decode()

    @blaming()
    def save(self, file: File, form: FormatName | None = None, *, top: int | None = None, nodes: Texts = ()) -> None:
        """Write the report, in the format of the file's extension unless one is named, and never over an input."""
        path = typed_path(file)
        check_destination(path, self._inputs)
        text = self.render(form or format_of(path).value, top=top, nodes=nodes)
        with writing(path) as stream:
            stream.write(text.encode())

    def __repr__(self) -> str:
        return render(self.report, Format.TERMINAL, zone=self._zone).decode().rstrip()

    @cached_property
    def _masked_facts(self) -> Facts:
        """Masked before anything is derived, so that no derived column holds a secret either."""
        case = self._facts.case
        tables = {name: masked(rows, SCHEMAS[name]) for name, rows in case.tables.items() if name in SCHEMAS}
        return Facts(replace(case, tables=tables), self._facts.local_networks)


@blaming()
def scan(
    inputs: Files,
    *,
    engine: Literal["hybrid", "misuse", "anomaly"] = "hybrid",
    threshold: float | None = None,
    rules: Files = (),
    ioc: Files = (),
    model: File | None = None,
    baseline: File | None = None,
    allow: Texts = (),
    allow_list: Files = (),
    local_net: Texts = (),
    settings: File | None = None,
    parser: Literal["builtin", "zeek"] = "builtin",
    zeek_script: Files = (),
    since: datetime | time | str | None = None,
    until: datetime | time | str | None = None,
    tz: str = "UTC",
    hash_inputs: bool = False,
) -> Scan:
    """Judge captures, Zeek logs or a saved case. The options are `sshids-scan`'s; bad input raises InputError."""
    if not (paths := _paths(inputs)):
        raise InputError("no input was given")
    options = scan_options(
        engine=_choice(Engine, engine, "engine"),
        threshold=threshold,
        rules=_paths(rules),
        ioc=_paths(ioc),
        model=_paths(model)[0] if model else None,
        baseline=_paths(baseline)[0] if baseline else None,
        allow=_texts(allow),
        allow_list=_paths(allow_list),
        local_net=_texts(local_net),
        settings=_paths(settings)[0] if settings else None,
        parser=_choice(ParserChoice, parser, "parser"),
        zeek_script=_paths(zeek_script),
        since=str(since) if since else None,
        until=str(until) if until else None,
        tz=tz,
    )
    return Scan(paths, *prepare(paths, replace(options, hash_inputs=hash_inputs)))


def _choice(choices: type[_Choice], word: str, what: str) -> _Choice:
    try:
        return choices(word.lower())
    except ValueError:
        raise InputError(f"{what} must be one of {', '.join(choices)}, not {word!r}") from None


def _paths(files: Files) -> list[Path]:
    return [typed_path(file) for file in ([files] if isinstance(files, str | PathLike) else files)]


def _texts(texts: Texts) -> list[str]:
    return [texts] if isinstance(texts, str) else list(texts)
