"""Tables keep times as microseconds since 1970."""

from datetime import UTC, datetime, timedelta

MICROSECOND = timedelta(microseconds=1)
_EPOCH = datetime.fromtimestamp(0, UTC)
_EARLIEST, _LATEST = ((datetime(year, 1, 1, tzinfo=UTC) - _EPOCH) // MICROSECOND for year in (1000, 9000))


def time_of(microseconds: int) -> datetime:
    """An edited case may hold any number, and a date must leave room for margins and time zones."""
    return _EPOCH + min(max(int(microseconds), _EARLIEST), _LATEST) * MICROSECOND


def microseconds_of(time: datetime) -> int:
    return (time - _EPOCH) // MICROSECOND
