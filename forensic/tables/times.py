"""Tables keep times as microseconds since 1970."""

from datetime import UTC, datetime, timedelta

MICROSECOND = timedelta(microseconds=1)
_EPOCH = datetime.fromtimestamp(0, UTC)


def time_of(microseconds: int) -> datetime:
    return _EPOCH + int(microseconds) * MICROSECOND


def microseconds_of(time: datetime) -> int:
    return (time - _EPOCH) // MICROSECOND
