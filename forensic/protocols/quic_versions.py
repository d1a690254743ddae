"""QUIC's versions: their names, as Zeek spells them, and the salts of their Initial keys."""

VERSION_2 = 0x6B3343CF
_DRAFT_0 = 0xFF000000
_MVFST = 0xFACEB0

_SALT_1 = bytes.fromhex("38762cf7f55934b34d179ae6a4c80cadccbb7f0a")
_SALT_2 = bytes.fromhex("0dede3def700a6db819381be6e269dcbf9bd2ed9")
_SALT_DRAFT_22 = bytes.fromhex("7fbcdb0e7c66bbe9193a96cd21519ebd7a02644a")
_SALT_DRAFT_23 = bytes.fromhex("c3eef712c72ebb5a11a7d2432bb46365bef9f502")
_SALT_DRAFT_29 = bytes.fromhex("afbfec289993d24c9e9786f19c6111e04390a899")


def version_name(version: int) -> str:
    if version >> 8 == _MVFST:
        return f"mvfst ({version:x})"
    return {1: "1", VERSION_2: "quicv2"}.get(version) or f"draft-{version - _DRAFT_0}"


def initial_salt(version: int) -> bytes:
    if version >> 8 == _MVFST:
        return _SALT_DRAFT_22 if version & 0xFF == 1 else _SALT_DRAFT_23
    draft = version - _DRAFT_0
    if 22 <= draft <= 32:
        return _SALT_DRAFT_22 if draft == 22 else _SALT_DRAFT_23 if draft < 29 else _SALT_DRAFT_29
    return _SALT_2 if version == VERSION_2 else _SALT_1
