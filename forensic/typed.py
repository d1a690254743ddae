"""Text, tables and times as people type and save them."""

import csv
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime, time, tzinfo
from pathlib import Path

from forensic.errors import InputError, blaming

_MONTH_NAMED = ("%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y")


def read_typed_text(path: Path) -> str:
    try:
        with blaming(path):
            return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as failure:
        raise InputError(f"{path}: not UTF-8 text; save it as UTF-8") from failure


def table_rows(lines: Sequence[str], first: int, path: Path) -> Iterator[tuple[int, list[str]]]:
    """Each row's line and cells, from the line of this index, which shows what parts them. Comments are left out."""
    delimiter = next((each for each in "\t;|" if each in "".join(lines[first : first + 1])), ",")
    kept = ("" if line.lstrip().startswith("#") else line.strip(" \r\n") + "\n" for line in lines[first:])
    # Strict, or a stray quotation mark would swallow the rows after it.
    padding = re.compile(rf'(?<=") +(?={re.escape(delimiter)})')
    reader = csv.reader((padding.sub("", s) for s in kept), delimiter=delimiter, skipinitialspace=True, strict=True)
    number = first + 1
    try:
        for row in reader:
            if any(cells := [cell.strip() for cell in row]) and not cells[0].startswith("#"):
                yield number, cells
            number = first + reader.line_num + 1
    except csv.Error as failure:
        raise InputError(f"{path}, line {number}: check its quotation marks ({failure})") from failure


def heading_key(heading: str) -> str:
    return re.sub(r"[\s_-]+", " ", heading.lower())


def parse_time(text: str, zone: tzinfo, origin: str) -> datetime:
    """In any spelling that has one meaning: year first, with the month's name, or as Zeek's seconds since 1970."""
    tidy, zone = _zoned(text, zone)
    with suppress(ValueError):
        if re.fullmatch(r"\d{9,10}(\.\d*)?", tidy):
            return datetime.fromtimestamp(float(tidy), UTC)
        parsed = datetime.fromisoformat(re.sub(r"(?<= )(?=\d:\d\d)", "0", _with_iso_date(tidy), count=1))
        return parsed if parsed.tzinfo else parsed.replace(tzinfo=zone)
    doubt = "; put the year first, since day and month can be confused" * bool(re.match(r"\d\d?[/.-]\d\d?[/.-]", tidy))
    raise InputError(f"{origin}: {text!r} is not a date and time such as 2024-05-01T09:30{doubt}")


def parse_bound(text: str | None, zone: tzinfo, origin: str) -> datetime | time | None:
    """Of a period. It may be a time of day, whose date the input will decide."""
    if text is None:
        return None
    tidy, own_zone = _zoned(text, zone)
    if not re.match(r"\d\d?:", tidy):
        return parse_time(text, zone, origin)
    try:
        clock = time.fromisoformat(re.sub(r"^(?=\d:)", "0", tidy))
    except ValueError:
        raise InputError(f"{origin}: {text!r} is not a time of day such as 09:30 or 21:30:15") from None
    return clock if clock.tzinfo else clock.replace(tzinfo=own_zone)


def _zoned(text: str, zone: tzinfo) -> tuple[str, tzinfo]:
    tidy, is_utc = re.subn(r" ?(UTC|GMT)$", "", " ".join(text.upper().split()))
    return tidy, UTC if is_utc else zone


def _with_iso_date(text: str) -> str:
    if numbers := re.match(r"(\d{4})([/.-])(\d\d?)\2(\d\d?)(?!\d)", text):
        return f"{numbers[1]}-{numbers[3]:0>2}-{numbers[4]:0>2}{text[numbers.end() :]}"
    words = text.replace(",", " ").split()
    for form in _MONTH_NAMED:
        with suppress(ValueError):
            return " ".join([f"{datetime.strptime(' '.join(words[:3]), form):%F}", *words[3:]])  # noqa: DTZ007
    return text
