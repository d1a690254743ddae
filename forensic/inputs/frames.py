"""Read captures to learn what each frame belongs to."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from io import BufferedReader
from ipaddress import ip_address
from typing import cast

import numpy as np
import polars as pl

from forensic.capture.batches import pump
from forensic.capture.pipeline import Pipeline
from forensic.capture.trace import Trace
from forensic.inputs.reading import Progress, parse_captures
from forensic.inputs.sources import Source
from forensic.protocols.registry import PARSERS
from forensic.tables.case import Case


@dataclass(frozen=True)
class FrameIndex:
    case: Case  # as the built-in parser reads it
    flows: pl.DataFrame  # `frame`, and `row` of conn; a tunnel comes before what it carries
    fragments: pl.DataFrame  # `frame`, `datagram`


def index_frames(captures: list[Source], progress: Progress) -> FrameIndex:
    trace = Trace([])
    case = parse_captures(captures, progress, [parser() for parser in PARSERS], trace)
    return FrameIndex(case, _table(trace.flows(), "frame", "row"), _table(trace.fragments(), "frame", "datagram"))


def sightings_of(watched: Iterable[str], captures: list[Source]) -> pl.DataFrame:
    """`frame`, `time` in microseconds, and an `address` among these that sent or received it."""
    addresses = {packed: text for text in watched if (packed := _packed(text))}
    trace = Trace(list(addresses))
    if addresses:
        feed_again(captures, Pipeline([], trace).feed)
    sightings = _table(trace.sightings(), "frame", "time", "address")
    texts = pl.Series("address", list(addresses.values()), pl.Categorical)
    return sightings.with_columns(texts.gather(sightings["address"]))


def feed_again(captures: list[Source], feed: Callable[[memoryview], int]) -> None:
    for source in captures:
        with source.open() as stream:
            pump(cast(BufferedReader, stream), feed, live=False)


def _table(numbers: bytes, *names: str) -> pl.DataFrame:
    rows = np.frombuffer(numbers, np.int64).reshape(-1, len(names))
    return pl.DataFrame(dict(zip(names, rows.T, strict=True)))


def _packed(address: str) -> bytes | None:
    with suppress(ValueError):
        is_link = all(len(group) == 2 for group in address.split(":"))
        return bytes.fromhex(address.replace(":", "")) if is_link else ip_address(address).packed
    return None
