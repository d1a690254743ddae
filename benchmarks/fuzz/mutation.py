"""Ways to damage bytes, lines of text, and the trees that JSON and YAML hold."""

import base64
import re
from random import Random
from typing import Any

Tree = Any

_NUMBERS = (0, 1, 2, 3, 4, 7, 8, 16, 63, 64, 127, 128, 255, 256, 0x7FFF, 0xFFFF, 2**31 - 1, 2**31, 2**32 - 1, 2**63 - 1)
_WIDTHS = [(size, order) for size in (1, 2, 4, 8) for order in ("big", "little")]
_EDGES = [
    *(n.to_bytes(size, order) for n in _NUMBERS for size, order in _WIDTHS if n < 256**size),  # type: ignore[arg-type]
    *(b"\xff" * 8, b"\xc0\x0c", b"\x84\xff\xff\xff\xff", b"\x30\x80", b"\r\n", b"\n", b"\r\n\r\n", b"\x00\xd8"),
    *(b"\x1b[2J", b"</script>", "\u202e".encode(), b"=1+1", b"%", b"\\", b'"', b"\xf0\x9f", b"\xc2\x9b"),
]
_WORDS = [
    *("", " ", "-", "(empty)", "0", "-1", "1.5", "-0.0", "1e308", "-1e308", "1e-320", "nan", "inf", "0x10", "65536"),
    *map(str, (2**31, 2**32 - 1, 2**63 - 1, -(2**63), 2**64, 10**40, 253402300800)),
    *("T", "null", "true", "0000-00-00T00:00:00Z", "a" * 3000, "a." * 300, "^a$"),
    *("::", "::ffff:1.2.3.4", "0.0.0.0", "1.2.3", "10.0.0.0/33", "fe80::1%1", "ff:ff:ff:ff:ff:ff"),
    *("\\x", "\\x00", "\\ud800", "{}", "[]", "\x1b[2J", "</script>"),
    *"*?\\%([{}\"',\t#:|\0\r\n\u202e\ufeffİß٣²😀",
]
_VALUES: list[Tree] = [None, True, False, [], {}, [[]], [None], {"": None}]
_VALUES += [0, 1, -1, 2, 0.5, 1e30, 1e308, -1e308, 1e-320, 2**31, 2**63, 10**400, float("nan"), float("inf")]
_TOKEN = re.compile(rb"[\w.+-]+")
_PACKED = re.compile(r"(?:[A-Za-z0-9+/]{4}){2,}[A-Za-z0-9+/=]{4}")


def damaged(dice: Random, data: bytes, reach: int | None = None) -> bytes:
    """Changed at one place within the reach. The length mostly stays, so that the layers around it still hold."""
    at, kind = int(dice.random() * min(len(data), reach or len(data))), dice.random()
    if kind < 0.4:
        new = dice.choice(_EDGES)
    elif kind < 0.55:
        new = dice.randbytes(1)
    elif kind < 0.75:
        new = bytes([sum(data[at : at + 1]) + dice.choice((-2, -1, 1, 2, 4, 8, 16, 32, 64, 128)) & 255])
    elif kind < 0.85:
        source = int(dice.random() * len(data))
        new = data[source : source + dice.randrange(40)]
    elif kind < 0.9:
        return data[:at] + data[at + dice.choice((1, 4, len(data))) :]
    elif kind < 0.95:
        return with_odd_word(dice, data)
    else:
        return data[:at] + data[at : at + dice.randrange(1, 24)] * dice.choice((1, 2, 8, 300)) + data[at:]
    return (data[:at] + new + data[at + len(new) :])[: len(data)]


def with_odd_word(dice: Random, text: bytes) -> bytes:
    """A word or number gives way to an awkward one, or to another of the text's own."""
    word, other = (_TOKEN.search(text, int(dice.random() * len(text))) for _ in range(2))
    new = other[0] if other and dice.random() < 0.25 else odd_word(dice).encode()
    return text[: word.start()] + new + text[word.end() :] if word else text + new


def odd_word(dice: Random) -> str:
    return dice.choice(_WORDS)


def damaged_text(dice: Random, text: bytes) -> bytes:
    return with_odd_word(dice, text) if dice.random() < 0.7 else damaged(dice, text)


def damaged_tree(dice: Random, tree: Tree, grafts: list[Tree]) -> Tree:
    """A copy with one key or value changed. `grafts` are parts that make sense somewhere."""
    if isinstance(tree, dict) and tree and dice.random() < 0.93:
        key, kind = dice.choice(list(tree)), dice.random()
        rest = {name: value for name, value in tree.items() if name != key}
        if kind < 0.04:
            return rest
        if kind < 0.1:
            return rest | {dice.choice([odd_word(dice), 1, None, _varied(dice, str(key), grafts)]): tree[key]}
        return tree | {key: damaged_tree(dice, tree[key], grafts)}
    if isinstance(tree, list) and tree and dice.random() < 0.85:
        at = dice.randrange(len(tree))
        new = [damaged_tree(dice, tree[at], grafts)] if dice.random() < 0.85 else [tree[at]] * dice.choice((0, 2))
        return [*tree[:at], *new, *tree[at + 1 :]]
    if isinstance(tree, str) and dice.random() < 0.6:
        return _varied(dice, tree, grafts)
    return dice.choice(dice.choice([_VALUES, _VALUES, _WORDS, grafts or _VALUES]))


def _varied(dice: Random, text: str, grafts: list[Tree]) -> str:
    if _PACKED.fullmatch(text):
        return base64.b64encode(damaged(dice, base64.b64decode(text + "=="))).decode()
    if grafts and isinstance(graft := dice.choice(grafts), str) and dice.random() < 0.6:
        return text + graft
    return damaged_text(dice, text.encode(errors="replace")).decode(errors="replace")


def parts_of(tree: Tree) -> list[Tree]:
    """Itself, and every key and value within it."""
    inner = [*tree, *tree.values()] if isinstance(tree, dict) else tree if isinstance(tree, list) else []
    return [tree, *(part for each in inner for part in parts_of(each))]
