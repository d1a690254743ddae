"""A name that is sent once and repeated in many rows must not multiply a small capture into a huge table."""

LONGEST_REPEATED = 1024  # bytes


def abridged(name: bytes) -> bytes:
    """Both ends are kept, since rules test a path's root and a file's extension."""
    half = LONGEST_REPEATED // 2
    return name if len(name) <= LONGEST_REPEATED else name[:half] + "…".encode() + name[-half:]
