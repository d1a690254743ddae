"""Short ways to write a script."""

import re
from collections.abc import Callable

from samples.traffic import Capture, Connection, Host

from .conversations import Scene, Script, Turn, recorded
from .packets import ETHERNET, TCP, Frame


def dialogue(protocol: int, port: int, *turns: Turn) -> Script:
    return Script(protocol, (50_000, port), [turn for turn in turns if turn[1]])


def exchanges(protocol: int, port: int, *messages: bytes) -> Script:
    """The client and the server speak by turns."""
    return dialogue(protocol, port, *((at % 2 == 0, message) for at, message in enumerate(messages)))


def lines(port: int, text: str) -> Script:
    """Each line starts with > for the client or < for the server, and a | stands before all but the first."""
    parted = re.split(r"\|(?=[<>])", text)
    return dialogue(TCP, port, *((line[0] == ">", line[1:].encode() + b"\r\n") for line in parted))


def over_tcp(port: int, talk: Callable[[Connection], object]) -> Scene:
    capture = Capture()
    talk(capture.connect(Host("10.0.0.5"), Host("10.0.0.9"), port, segment_size=9000))
    return recorded(Frame(ETHERNET, frame) for _, frame in capture.packets)
