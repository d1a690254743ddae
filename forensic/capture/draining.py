"""Drain the relay on a second thread, while the packet loop goes on without the GIL."""

from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager

from forensic.capture.relay import Relay

_WORTH_WAKING = 1 << 18  # bytes; about what is parsed in the time that a batch of packets takes
_MOST_WAITING = 64  # handovers; then the packet loop waits, which bounds memory


@contextmanager
def draining(relay: Relay) -> Iterator[Callable[[], None]]:
    """Gives the function to call after each batch of packets. On leaving, every message has been parsed."""
    waiting: deque[Future[None]] = deque()
    with ThreadPoolExecutor(1, "relay") as worker:

        def hand_over(least: int = _WORTH_WAKING) -> None:
            if batch := relay.take(least):
                waiting.append(worker.submit(relay.drain, batch))
            if len(waiting) > _MOST_WAITING:
                waiting.popleft().result()

        yield hand_over
        hand_over(0)
        for drained in waiting:
            drained.result()
