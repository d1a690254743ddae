"""Write a node's packets as a capture of their own."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path, PurePath
from typing import BinaryIO

import polars as pl

from forensic import __version__
from forensic.behaviour.tabulation import is_one_of
from forensic.capture.pcapng_writer import PcapngWriter
from forensic.capture.picking import Picker
from forensic.errors import InputError
from forensic.inputs import Progress
from forensic.inputs.frames import feed_again, index_frames, sightings_of
from forensic.inputs.rereading import rereadable, sources_of_packets
from forensic.inputs.sources import Source, captures_among
from forensic.scanning.detectors import Detectors
from forensic.scanning.evidence_frames import EvidenceFrames, with_fragments
from forensic.scanning.one_node import report_on_one
from forensic.scanning.options import ScanOptions
from forensic.scanning.reading import read_for_scan
from forensic.tables.case import Health, InputFile
from forensic.triage.printable import printable
from forensic.triage.report import Node


@dataclass(frozen=True)
class Carving:
    node: Node
    frames: int
    notes: tuple[str, ...]  # what was lost in reading


def carve(
    inputs: Sequence[Path], typed: str, file: BinaryIO, options: ScanOptions, progress: Progress, *, everything: bool
) -> Carving:
    """The frames behind its findings, and with `everything` also all others that it sent or received."""
    detectors = Detectors(options)
    sources = sources_of_packets(inputs, "carve")
    with rereadable(sources):
        captures = captures_among(sources)
        case = (index := index_frames(captures, progress)).case
        if options.use_zeek or detectors.wants_files:
            case = read_for_scan(inputs, options, lambda: detectors.wants_files, progress, sources)
        facts = detectors.facts_of(case)
        _, node = report_on_one(typed, detectors, facts)
        if not node.evidence and not everything:
            raise InputError(f"{node.id} has no finding; --all carves everything that it sent or received")
        evidence = EvidenceFrames([each.finding for each in node.evidence], node.addresses, facts)
        sightings = sightings_of([*evidence.watched, *(node.addresses if everything else ())], captures)
        period = facts.case.health if options.since or options.until else None
        parts = [evidence.among(index, sightings), *([_own_frames(node, sightings, period)] if everything else [])]
        frames = with_fragments(pl.concat(parts), index)
        if frames.is_empty():
            raise InputError(
                f"no frame could be tied to {node.id}{'' if everything else ' by its findings; try --all'}"
            )
        about = f"{'All the traffic of' if everything else 'The evidence on'} {', '.join(node.addresses)}"
        writer = PcapngWriter(file, f"sshids {__version__}".encode(), about.encode())
        written = _copy(captures, index.case.health.files, frames, writer)
    return Carving(node, written, index.case.health.notes)


def _own_frames(node: Node, sightings: pl.DataFrame, period: Health | None) -> pl.Series:
    seen = sightings.filter(is_one_of("address", node.addresses))
    if period and period.start:
        seen = seen.filter(pl.col("time").is_between(*pl.Series([period.start, period.end]).dt.epoch("us")))
    return seen["frame"]


def _copy(captures: list[Source], as_read: Sequence[InputFile], frames: pl.Series, writer: PcapngWriter) -> int:
    picker = Picker(frames.to_numpy(), writer)
    for source, before in zip(captures, accumulate((file.frames for file in as_read), initial=0), strict=False):
        if picker.begin_file(printable(PurePath(source.name).name).encode()) != before:
            raise InputError("the captures changed while they were being read")
        feed_again([source], picker.feed)
    return picker.copied
