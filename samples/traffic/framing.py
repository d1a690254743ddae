"""The length-prefixed field that DNS, TLS and SSH share."""


def prefixed(width: int, data: bytes) -> bytes:
    """`data` after its length, a big-endian number of `width` bytes."""
    return len(data).to_bytes(width) + data
