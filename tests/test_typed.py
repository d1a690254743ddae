from datetime import UTC, datetime, timedelta, timezone
from zoneinfo import ZoneInfo

import pytest

from forensic.errors import InputError
from forensic.tables.case import Case, Health
from forensic.tables.periods import narrowed
from forensic.typed import parse_bound, parse_time

EAST, PARIS = timezone(timedelta(hours=2)), ZoneInfo("Europe/Paris")


@pytest.mark.parametrize(
    "text",
    [
        "2024-05-01T11:03",
        " 2024-05-01t09:03z",
        "2024-05-01 09:03:00 UTC",
        "2024/5/1 9:03 utc",
        "1 May 2024 11:03:00",
        "May  1, 2024 09:03:00.000000000 UTC",
        "1714554180.0",
    ],
)
def test_spellings_of_one_time(text):
    assert parse_time(text, EAST, "") == datetime(2024, 5, 1, 9, 3, tzinfo=UTC)


@pytest.mark.parametrize(
    ("text", "cause"), [("01/05/2024 09:03", "year first"), ("45413.377", "not a date"), ("9:03 pm", "time of day")]
)
def test_a_doubtful_time_is_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        parse_bound(text, UTC, "--since")


def period(start, hours, since=None, until=None, zone=UTC):
    start = datetime.fromisoformat(f"{start}Z")
    case = Case({}, Health((), 1, start, start + timedelta(hours=hours)))
    health = narrowed(case, parse_bound(since, zone, ""), parse_bound(until, zone, "")).health
    return f"{health.start:%d %H:%M} to {health.end:%d %H:%M}"


def test_a_time_of_day_takes_its_date_from_the_input():
    assert period("2024-05-01T09:00", 1, "9:10", "09:20:00") == "01 09:10 to 01 09:20"
    assert period("2024-05-01T09:00", 1, "11:10", zone=PARIS) == "01 09:10 to 01 10:00"
    assert period("2024-05-01T01:00", 1, "00:00", "23:00") == "01 01:00 to 01 02:00"
    assert period("2024-05-01T23:00", 2, "23:50", "00:10") == "01 23:50 to 02 00:10"
    assert period("2024-05-01T23:00", 2, "22:00", "03:00") == "01 23:00 to 02 01:00"


@pytest.mark.parametrize(
    ("start", "hours"), [("2024-05-01T00:00", 30), ("2024-05-01T12:00", 900), ("2024-10-27T00:00", 2)]
)
def test_a_time_of_day_that_comes_twice_is_refused(start, hours):
    with pytest.raises(InputError, match="02:30 comes more than once"):
        period(start, hours, "02:30", zone=PARIS)
