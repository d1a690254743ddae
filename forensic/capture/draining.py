"""Drain the relay on a second thread, while the packet loop goes on without the GIL."""

from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager

from forensic.capture.relay import Relay

_MOST_WAITING = 64  # batches; then the packet loop waits, which bounds memory


@contextmanager
def draining(relay: Relay) -> Iterator[Callable[[], None]]:
    """Gives the function to call after each batch of packets. On leaving, every message has been parsed."""
    waiting: deque[Future[None]] = deque()
    with ThreadPoolExecutor(1, "relay") as worker:

        def hand_over() -> None:
            if batch := relay.take():
                waiting.append(worker.submit(relay.drain, batch))
            if len(waiting) > _MOST_WAITING:
                waiting.popleft().result()

        yield hand_over
        hand_over()
        for drained in waiting:
            drained.result()
