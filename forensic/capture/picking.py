"""Copy chosen frames out of a capture, as they were recorded."""

import cython
from cython.cimports.forensic.capture.containers import Records
from cython.cimports.forensic.capture.memory import Buffer, append, contents, release
from cython.cimports.forensic.capture.packet import OTHER, Packet
from cython.cimports.forensic.capture.pcapng_writer import PcapngWriter
from cython.cimports.forensic.capture.spelling import spell_decimal
from cython.cimports.forensic.capture.wire import Int, literal, octets, view_of


@cython.final
@cython.cclass
class Picker:
    """Fed as a `Pipeline` is, so that it numbers the frames alike."""

    _records: Records
    _writer: PcapngWriter
    _wanted: cython.const[Int][::1]  # type: ignore[valid-type]
    _taken: Int
    _file_name: bytes
    _frames_before: Int  # in earlier files
    _comment: Buffer
    copied = cython.declare(Int, visibility="readonly")

    def __init__(self, wanted: cython.const[Int][::1], writer: PcapngWriter) -> None:  # type: ignore[valid-type]
        """The numbers must ascend."""
        self._records, self._wanted, self._writer = Records(), wanted, writer

    def __dealloc__(self) -> None:
        release(cython.address(self._comment))

    def begin_file(self, name: bytes) -> int:
        """Gives how many frames came before it."""
        self._file_name, self._frames_before = name, self._records.frames
        return self._frames_before

    def feed(self, batch: cython.const[cython.uchar][::1]) -> int:  # type: ignore[valid-type]
        packet = cython.declare(Packet)
        comment, name = cython.address(self._comment), view_of(self._file_name)
        self._records.unread = octets(cython.address(batch[0]), batch.shape[0])
        with cython.nogil:
            while self._records.next(cython.address(packet)):
                if self._taken == self._wanted.shape[0] or packet.frame != self._wanted[self._taken]:
                    continue
                self._taken += 1
                if packet.layer != OTHER:
                    comment.size = 0
                    append(comment, literal("Frame "))
                    spell_decimal(comment, packet.frame - self._frames_before)
                    append(comment, literal(" of "))
                    append(comment, name)
                    self._writer.add(cython.address(packet), self._records.nanoseconds, contents(comment))
                    self.copied += 1
        self._writer.flush()
        return batch.shape[0] - self._records.unread.size
