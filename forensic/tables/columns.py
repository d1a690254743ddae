"""How a table is declared. Plain data, so that reading a capture need not wait for Polars to load."""

from dataclasses import dataclass
from enum import Enum
from functools import cached_property


class Kind(Enum):
    TIME = "time"  # microseconds, UTC
    COUNT = "count"  # 64 bits
    SMALL = "small count"  # 32 bits: ports, codes
    REAL = "real"
    FLAG = "flag"
    TEXT = "text"
    LABEL = "label"  # text with few distinct values, stored once each
    ADDRESS = "address"  # IP or link address as lower-case text, stored once each
    TEXTS = "list of text"
    COUNTS = "list of counts"
    REALS = "list of reals"


class Secrecy(Enum):
    """Rules see every column whole. This says what reports and exports hide."""

    NONE = "none"
    WHOLE = "whole"  # a password, cookie or token
    EMBEDDED = "embedded"  # free text that may hold one, such as a URI


@dataclass(frozen=True)
class Column:
    name: str
    kind: Kind
    meaning: str
    secrecy: Secrecy = Secrecy.NONE


@dataclass(frozen=True)
class Table:
    name: str
    meaning: str
    columns: tuple[Column, ...]

    @cached_property
    def by_name(self) -> dict[str, Column]:
        return {column.name: column for column in self.columns}
