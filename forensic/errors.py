"""The one kind of failure that is the user's to fix."""

import os
from collections.abc import Iterator
from contextlib import contextmanager


class InputError(Exception):
    """Bad usage or unreadable input. The message is one line that names the cause."""


def cause_of(failure: OSError) -> str:
    """In the system's words, which libraries tend to wrap in their own."""
    code = failure.errno or str(failure).rpartition("(os error ")[2].removesuffix(")")
    return os.strerror(int(code)).lower() if str(code).isdecimal() else str(failure)


@contextmanager
def blaming(place: object = None) -> Iterator[None]:
    """What the system refuses becomes an InputError on this place, or else on the file that the system names."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as failure:
        if place is None and isinstance(failure.filename, str | bytes):
            place = os.fsdecode(failure.filename)
        raise InputError(cause_of(failure) if place is None else f"{place}: {cause_of(failure)}") from failure
