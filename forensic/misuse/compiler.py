"""From pySigma's parse of a detection to tests on one table's columns.

https://github.com/SigmaHQ/sigma-specification/blob/main/specification/sigma-rules-specification.md
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from ipaddress import ip_network
from typing import Any
from urllib.parse import unquote

import polars as pl
from sigma import conditions as parsed
from sigma import types

from forensic.behaviour.catalogue import SCHEMAS
from forensic.misuse.conditions import NEVER, Condition, Op, Test, join, negate
from forensic.misuse.logsources import TEXT_KINDS, LogSource, columns_of
from forensic.misuse.rules import UnsupportedError
from forensic.tables.columns import Kind

COMPARISONS = {"LT": "lt", "LTE": "le", "GT": "gt", "GTE": "ge", "EQ": "eq", "NEQ": "ne"}

_ANY, _ONE = types.SpecialChars.WILDCARD_MULTI, types.SpecialChars.WILDCARD_SINGLE
_BY_OPEN_ENDS = {
    (False, False): Op.EQUALS,
    (False, True): Op.PREFIX,
    (True, False): Op.SUFFIX,
    (True, True): Op.CONTAINS,
}
_FLAGS = {"true": 1, "t": 1, "1": 1, "false": 0, "f": 0, "0": 0}
_NUMBER = re.compile(r"-?\d+(\.\d+)?")
_ORDINARY_IN_URLS = re.compile(r"[\w/.:=&?,+@~ -]{0,7}")


def compile_condition(node: Any, source: LogSource) -> Condition:  # noqa: ANN401
    if isinstance(node, parsed.ConditionNOT):
        return negate(compile_condition(node.args[0], source))
    if isinstance(node, parsed.ConditionAND | parsed.ConditionOR):
        return join(isinstance(node, parsed.ConditionAND), (compile_condition(part, source) for part in node.args))
    if isinstance(node, parsed.ConditionValueExpression):
        return join(False, _keyword(node.value, source))
    return _field(source.table, columns_of(source.table, node.field), node.value)


def _keyword(value: types.SigmaType, source: LogSource) -> Iterator[Condition]:
    if isinstance(value, types.SigmaExpansion):
        for each in value.values:
            yield from _keyword(each, source)
    elif isinstance(value, types.SigmaRegularExpression):
        yield from (Test(column, Op.REGEX, (_regex(value),), True, True) for column in source.keywords)
    elif isinstance(value, types.SigmaString | types.SigmaNumber):
        pieces = value.s if isinstance(value, types.SigmaString) else [str(value.number)]
        yield from _texts(source.keywords, [_ANY, *pieces, _ANY], isinstance(value, types.SigmaCasedString), None)
    else:
        raise ValueError("a keyword must be text or a number")


def _field(table: str, columns: tuple[str, ...], value: types.SigmaType) -> Condition:
    column = columns[0]
    declared = SCHEMAS[table].by_name.get(column)
    kind = declared.kind if declared else Kind.TEXT
    match value:
        case types.SigmaExpansion():
            return join(False, (_field(table, columns, each) for each in value.values))
        case types.SigmaNull():
            return Test(column, Op.NULL)
        case types.SigmaExists():
            return negate(Test(column, Op.NULL)) if value.exists else Test(column, Op.NULL)
        case types.SigmaCIDRExpression():
            return Test(column, Op.CIDR, (value.network,))
        case types.SigmaRegularExpression():
            return join(False, (Test(name, Op.REGEX, (_regex(value),), True, name != column) for name in columns))
        case types.SigmaFieldReference():
            how = _BY_OPEN_ENDS[value.ends_with, value.starts_with]
            return Test(column, Op.FIELD, ((columns_of(table, value.field)[0], how),))
        case types.SigmaCompareExpression():
            return _comparison(column, kind, COMPARISONS[value.op.name], value.number)
        case types.SigmaTimestampPart():
            return _comparison(column, kind, "eq", value)
        case types.SigmaString():
            pieces = value.s
        case types.SigmaNumber():
            pieces = [str(value.number)]
        case _:
            pieces = [str(value)]
    if kind is Kind.ADDRESS and len(pieces) == 1 and "/" in str(pieces[0]):  # `|cidr` was left out
        with suppress(ValueError):
            return Test(column, Op.CIDR, (ip_network(str(pieces[0])),))
    if kind in TEXT_KINDS or kind is Kind.TIME or not all(isinstance(piece, str) for piece in pieces):
        return join(False, _texts(columns, pieces, isinstance(value, types.SigmaCasedString), column))
    text = "".join(map(str, pieces)).lower()
    if kind is Kind.FLAG:
        return Test(column, Op.NUMBER, (bool(_FLAGS[text]),)) if text in _FLAGS else NEVER
    if isinstance(value, types.SigmaNumber):
        return Test(column, Op.NUMBER, (value.number,))
    return Test(column, Op.NUMBER, (float(text) if "." in text else int(text),)) if _NUMBER.fullmatch(text) else NEVER


def _comparison(column: str, kind: Kind, comparison: str, number: types.SigmaNumber) -> Test:
    if not isinstance(number, types.SigmaTimestampPart):
        return Test(column, Op.COMPARE, ((comparison, number.number),))
    if kind is not Kind.TIME:
        raise UnsupportedError(f"`{column}` is not a time")
    return Test(column, Op.TIME_PART, ((number.timestamp_part.name.lower(), comparison, number.number),))


def _texts(columns: tuple[str, ...], pieces: list[Any], cased: bool, needed: str | None) -> Iterator[Condition]:
    op, value = _pattern(pieces, cased)
    yield from (Test(column, op, (value,), cased, column != needed) for column in columns)
    if "raw_uri" in columns and any(isinstance(piece, str) and "%" in piece for piece in pieces):
        # Zeek logs only the decoded URI, so there an encoded pattern is decoded too, unless nothing telling is left.
        decoded = [unquote(piece, errors="backslashreplace") if isinstance(piece, str) else piece for piece in pieces]
        if not _ORDINARY_IN_URLS.fullmatch("".join(piece for piece in decoded if isinstance(piece, str))):
            op, value = _pattern(decoded, cased)
            yield join(True, [Test("raw_uri", Op.NULL, optional=True), Test("uri", op, (value,), cased, True)])


def _pattern(pieces: list[Any], cased: bool) -> tuple[Op, Any]:
    if any(isinstance(piece, types.Placeholder) for piece in pieces):
        raise UnsupportedError("placeholders (`expand`) have no values here")
    inner = [piece.lower() if isinstance(piece, str) and not cased else piece for piece in pieces]
    open_start, open_end = inner[:1] == [_ANY], inner[-1:] == [_ANY]
    while inner[:1] == [_ANY]:
        del inner[0]
    while inner[-1:] == [_ANY]:
        del inner[-1]
    literals = [piece for piece in inner if isinstance(piece, str)]
    if len(literals) == len(inner):
        return _BY_OPEN_ENDS[open_start, open_end], "".join(literals)
    body = "".join(".*" if piece is _ANY else "." if piece is _ONE else pl.escape_regex(piece) for piece in inner)
    return Op.GLOB, (
        f"(?s:{'' if open_start else '^'}{body}{'' if open_end else '$'})",
        max(literals, key=len, default=""),
    )


def _regex(value: types.SigmaRegularExpression) -> str:
    flags = "".join(sorted(value.sigma_to_re_flag[flag] for flag in value.flags))
    return f"(?{flags}:{_in_polars_dialect(value.regexp.to_plain(True))})"


def _in_polars_dialect(pattern: str) -> str:
    """Sigma's expressions are PCRE's, in which classes are ASCII, and a stray brace or `\\<` is a plain character."""
    classes = {"d": "0-9", "w": "0-9A-Za-z_", "s": r"\t\n\f\r "}

    def escape(token: str) -> str:
        if token[1].lower() in classes:
            return f"[{'^' if token[1].isupper() else ''}{classes[token[1].lower()]}]"
        return token[1] if token[1] in "<>" else token

    def in_class(found: re.Match[str]) -> str:
        token = found[0]
        return escape(token) if token[0] == "\\" else token if len(token) > 1 else f"\\{token}"

    def outside(found: re.Match[str]) -> str:
        token = found[0]
        if token in (r"\b", r"\B"):
            return f"(?-u:{token})"
        if token.startswith(r"\Q"):
            return pl.escape_regex(token[2:].removesuffix(r"\E"))
        if token[0] == "[":
            return "[" + re.sub(r"\\.|\[:\^?\w+:\]|[\[&~]", in_class, token[1:])
        return escape(token) if token[0] == "\\" else token if len(token) > 1 else f"\\{token}"

    tokens = r"\\Q.*?(?:\\E|$)|\\[pPx]\{\w+\}|\\.|\[\^?\]?(?:\\.|\[:\^?\w+:\]|[^\]\\])*\]|\{\d+(?:,\d*)?\}|[{}]"
    return re.sub(tokens, outside, pattern)
