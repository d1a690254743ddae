"""Write a node's packets as a capture of their own."""

from collections.abc import Sequence
from dataclasses import dataclass
from io import BufferedReader
from pathlib import Path, PurePath
from typing import BinaryIO, cast

import polars as pl

from forensic import __version__
from forensic.behaviour.tabulation import is_one_of
from forensic.capture.batches import pump
from forensic.capture.pcapng_writer import PcapngWriter
from forensic.capture.picking import Picker
from forensic.errors import InputError
from forensic.inputs import Progress
from forensic.inputs.frames import FrameIndex, index_frames
from forensic.inputs.rereading import rereadable, sources_of_packets
from forensic.inputs.sources import Source, captures_among
from forensic.scanning.detectors import Detectors
from forensic.scanning.evidence_frames import EvidenceFrames, with_fragments
from forensic.scanning.one_node import report_on_one
from forensic.scanning.options import ScanOptions
from forensic.scanning.reading import read_for_scan
from forensic.tables.case import Health
from forensic.triage.report import CaptureSummary, Node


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
        case = read_for_scan(inputs, options, lambda: detectors.wants_files, progress, sources)
        facts = detectors.facts_of(case)
        report, node = report_on_one(typed, detectors, facts)
        if not node.evidence and not everything:
            raise InputError(f"{node.id} has no finding; --all carves everything that it sent or received")
        evidence = EvidenceFrames([each.finding for each in node.evidence], node.addresses, facts)
        index = index_frames(captures, [*evidence.watched, *(node.addresses if everything else ())], progress)
        if index.case.health.files[:-1] != case.health.files[:-1] and not options.use_zeek:
            raise InputError("the captures changed while they were being read")
        period = facts.case.health if options.since or options.until else None
        parts = [evidence.among(index), *([_own_frames(node, index, period)] if everything else [])]
        frames = with_fragments(pl.concat(parts), index)
        if frames.is_empty():
            raise InputError(
                f"no frame could be tied to {node.id}{'' if everything else ' by its findings; try --all'}"
            )
        about = f"{'All the traffic of' if everything else 'The evidence on'} {', '.join(node.addresses)}"
        writer = PcapngWriter(file, f"sshids {__version__}", about)
        _copy(captures, frames, report.capture, writer)
    return Carving(node, writer.frames, index.case.health.notes)


def _own_frames(node: Node, index: FrameIndex, period: Health | None) -> pl.Series:
    seen = index.sightings.filter(is_one_of("address", node.addresses))
    if period and period.start:
        seen = seen.filter(pl.col("time").is_between(*pl.Series([period.start, period.end]).dt.epoch("us")))
    return seen["frame"]


def _copy(captures: list[Source], frames: pl.Series, summary: CaptureSummary, writer: PcapngWriter) -> None:
    def take(frame: int, link_type: int, nanoseconds: int, data: bytes, wire_size: int) -> None:
        path, number = summary.place_of(frame)
        writer.write(link_type, nanoseconds, data, wire_size, f"Frame {number} of {PurePath(path).name}")

    picker = Picker(frames, take)
    for source in captures:
        with source.open() as stream:
            pump(cast(BufferedReader, stream), picker.feed, live=False)
