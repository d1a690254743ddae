"""The child process, which plays rounds until one crashes or hangs it."""

import faulthandler
import resource
import signal
import sys
import time
import traceback
import warnings
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path
from random import Random
from typing import NamedTuple

from forensic.errors import InputError

from .detector_targets import detector_targets
from .judging import WrongResultError
from .log_targets import log_targets
from .seeds import Named
from .target import Round, Target
from .traffic_targets import traffic_targets

PATIENCE = 30  # CPU seconds for one round
MOST_GROWTH = 1 << 20  # KiB by which one round may raise the peak of memory


class Order(NamedTuple):
    target: str
    number: int
    cases: int
    folder: Path


class Outcome(NamedTuple):
    yielded: int = 0
    seconds: float = 0
    fault: str | None = None


def all_targets(named: Named) -> dict[str, Target]:
    return traffic_targets(named) | log_targets(named) | detector_targets(named)


def serve(orders: Connection, named: Named) -> None:
    faulthandler.enable()
    faulthandler.register(signal.SIGPROF, chain=True)
    warnings.simplefilter("error")
    targets = all_targets(named)
    # What compiled code raises without the GIL goes no further than this hook.
    swallowed: list[BaseException | None] = []
    sys.unraisablehook = lambda unraisable: swallowed.append(unraisable.exc_value)
    while order := _next(orders):
        start, peak, yielded, fault = time.process_time(), _peak(), 0, None
        signal.setitimer(signal.ITIMER_PROF, PATIENCE)
        try:
            yielded = _play(targets[order.target], order)
            if _peak() > peak + MOST_GROWTH:
                raise WrongResultError("it takes too much memory")
            if swallowed:
                raise WrongResultError("an exception was swallowed") from swallowed.pop()
        except BaseException:  # noqa: BLE001  (Polars' panics are no Exception)
            fault = traceback.format_exc()
        swallowed.clear()
        orders.send(Outcome(yielded, time.process_time() - start, fault))


def _next(orders: Connection) -> Order | None:
    with suppress(EOFError, ConnectionError):  # the parent was stopped
        return orders.recv()
    return None


def _peak() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // (1024 if sys.platform == "darwin" else 1)


def _play(target: Target, order: Order) -> int:
    dice = Random(f"{order.target} {order.number}")
    try:
        return target.play(Round(dice, order.folder, order.cases, order.number % target.thorough_every == 0))
    except InputError as refusal:
        if target.per_round > 1:
            raise WrongResultError("damaged packets or rows cost the whole file") from refusal
        if len(str(refusal).splitlines()) != 1:
            raise WrongResultError("a refusal is not one line") from refusal
        if str(order.folder) not in str(refusal):
            raise WrongResultError("a refusal names no file") from refusal
        return 0
