"""Logs with a JSON object on each line, of one type or of many.

https://docs.zeek.org/en/current/log-formats.html#zeek-json-format-logs
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache

from forensic.zeek.cells.columns import Block
from forensic.zeek.cells.objects import Objects
from forensic.zeek.names import NO_LOG, UNNAMED, Log, fields_of, identify, optional_fields, plain
from forensic.zeek.sheets import Cut

_KEY = re.compile(r'"((?:[^"\\]|\\.)*+)"[^:]*:(?:\s*"([^"]{1,100})")?', re.DOTALL)


def json_cuts(blocks: Iterable[bytearray]) -> Iterator[Cut]:
    for block in blocks:
        text = memoryview(block)
        objects = Objects(text)
        names = [_name_and_tag(key)[0] for key in objects.keys()]  # noqa: SIM118
        shapes = list(map(_log_and_names, objects.shapes()))
        if objects.bad_lines:
            yield Cut(NO_LOG, bad_lines=objects.bad_lines)
        for log, numbers in _by_log(shapes).items():
            if not log.is_used:
                yield Cut(log)
                continue
            known = fields_of(log.name)
            present = known.keys() & frozenset().union(*(shapes[number][1] for number in numbers))
            expected = optional_fields(log.name)
            fields = list({*expected, *(known[name] for name in present)})
            columns = [fields.index(known[name]) if name in present else -1 for name in names]
            cells = zip(fields, objects.cells(numbers, columns, len(fields)), strict=True)
            supplied = {field: spans for field, spans in cells if field in expected or spans[:, 1].max() >= 0}
            yield Cut(log, supplied, Block(text, None))


@lru_cache(maxsize=1024)
def _name_and_tag(key: bytes) -> tuple[str, str | None]:
    """Only a key that names the log comes with its value."""
    match = _KEY.search(key.decode(errors="replace"))
    return (plain(match[1]), match[2]) if match else ("", None)


@lru_cache(maxsize=1024)
def _log_and_names(shape: tuple[bytes, ...]) -> tuple[Log, frozenset[str]]:
    names, tags = zip(*map(_name_and_tag, shape), strict=True)
    return identify(next(filter(None, tags), None), names), frozenset(names)


def _by_log(shapes: list[tuple[Log, frozenset[str]]]) -> dict[Log, list[int]]:
    """The numbers of each log's shapes."""
    logs: dict[Log, list[int]] = defaultdict(list)
    for number, (log, _) in enumerate(shapes):
        logs[log].append(number)
    used = [log for log in logs if log.is_used]
    if len(used) == 1 and (unnamed := logs.pop(UNNAMED, None)):
        # A row with next to nothing set belongs with the rest of its file.
        usual = set(fields_of(used[0].name)).union(*(shapes[number][1] for number in logs[used[0]]))
        for number in unnamed:
            logs[used[0] if shapes[number][1] <= usual else UNNAMED].append(number)
    return logs
