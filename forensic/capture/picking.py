"""Chosen frames out of a capture, as they were recorded."""

from collections.abc import Callable, Iterable

import cython
from cython.cimports.forensic.capture.containers import Records
from cython.cimports.forensic.capture.packet import LINK, OTHER, Packet
from cython.cimports.forensic.capture.wire import Int, as_bytes, octets

Take = Callable[[int, int, int, bytes, int], None]  # number, link type, nanoseconds since 1970, bytes, wire length


@cython.final
@cython.cclass
class Picker:
    """Fed as a `Pipeline` is, so that it numbers the frames alike."""

    _records: Records
    _wanted: object
    _next: Int
    _take: object

    def __init__(self, wanted: Iterable[int], take: Take) -> None:
        """The numbers must ascend."""
        self._records = Records()
        self._wanted, self._take = iter(wanted), take
        self._next = next(self._wanted, 0)

    def feed(self, batch: cython.const[cython.uchar][::1]) -> int:  # type: ignore[valid-type]
        packet = cython.declare(Packet)
        self._records.unread = octets(cython.address(batch[0]), batch.shape[0])
        while self._records.next(cython.address(packet)):
            if packet.frame != self._next:
                continue
            self._next = next(self._wanted, 0)  # type: ignore[call-overload]
            if packet.layer != OTHER:
                time: Int = packet.time * 1000 + self._records.nanoseconds
                size: Int = packet.rest.size + packet.uncaptured
                self._take(packet.frame, packet.layer - LINK, time, as_bytes(packet.rest), size)  # type: ignore[operator]
        return batch.shape[0] - self._records.unread.size
