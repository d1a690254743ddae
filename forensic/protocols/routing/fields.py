"""What the routing protocols' parsers share."""

from collections.abc import Iterator
from socket import AF_INET, AF_INET6, inet_ntop

Fields = dict[str, object]  # of one row


def addresses_in(data: bytes, size: int, stride: int = 0) -> list[str]:
    """The whole IPv4 or IPv6 addresses, one at the start of every `stride` bytes."""
    family = AF_INET if size == 4 else AF_INET6
    return [inet_ntop(family, data[at : at + size]) for at in range(0, len(data) - size + 1, stride or size)]


def options_in(data: bytes) -> Iterator[tuple[int, bytes]]:
    """Type, length and value, where type 0 is one byte of padding. An option that is cut off is left out."""
    at = 0
    while at + 1 < len(data):
        end = at + 2 + data[at + 1] if data[at] else at + 1
        if data[at] and end <= len(data):
            yield data[at], data[at + 2 : end]
        at = end
