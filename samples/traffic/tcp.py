"""A TCP connection that keeps its sequence numbers right (https://www.rfc-editor.org/rfc/rfc9293)."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

from samples.traffic.host import Host

if TYPE_CHECKING:
    from samples.traffic.capture import Capture

SYN_OPTIONS = bytes.fromhex("020405b4 01010402")  # MSS 1460, SACK permitted
SEGMENTS_PER_ACK = 8


@dataclass
class Endpoint:
    host: Host
    port: int
    seq: int  # of the next byte that it sends; add to it to leave a gap


class Connection:
    """Made by `Capture.connect`. Calls chain, and a `with` block closes it at the end."""

    def __init__(
        self,
        capture: "Capture",
        client: Host,
        server: Host,
        port: int,
        source_port: int | None = None,
        segment_size: int = 1440,
    ) -> None:
        source_port = capture.ephemeral_port(client) if source_port is None else source_port
        self.capture = capture
        self.client = Endpoint(client, source_port, capture.rng.getrandbits(32))
        self.server = Endpoint(server, port, capture.rng.getrandbits(32))
        self.segment_size = segment_size
        self._last_sender = self.client
        self._ended = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if not self._ended:
            self.close()

    def syn(self) -> Self:
        return self._emit(self.client, "S")

    def syn_ack(self) -> Self:
        return self._emit(self.server, "SA")

    def refuse(self) -> Self:
        self.server.seq = 0
        return self._emit(self.server, "RA")

    def ack(self, *, by_server: bool = False) -> Self:
        return self._emit(self.server if by_server else self.client, "A")

    def send(self, data: bytes, *, segment_size: int | None = None, acked: bool = True) -> Self:
        """Client to server. Unless `acked`, it is left to the peer's next segment to acknowledge the last of it."""
        return self._transfer(self.client, data, segment_size or self.segment_size, acked)

    def reply(self, data: bytes, *, segment_size: int | None = None, acked: bool = True) -> Self:
        """Server to client; otherwise as `send`."""
        return self._transfer(self.server, data, segment_size or self.segment_size, acked)

    def exchange(self, request: bytes, response: bytes) -> Self:
        """A request that is answered so soon that the response acknowledges it."""
        return self.send(request, acked=False).reply(response)

    def wait(self, seconds: float) -> Self:
        self.capture.wait(seconds)
        return self

    def close(self, *, by_server: bool = False) -> Self:
        closer = self.server if by_server else self.client
        return self._emit(closer, "FA")._emit(self._peer(closer), "FA")._emit(closer, "A")

    def reset(self, *, by_server: bool = False) -> Self:
        return self._emit(self.server if by_server else self.client, "R")

    def _peer(self, endpoint: Endpoint) -> Endpoint:
        return self.server if endpoint is self.client else self.client

    def _transfer(self, sender: Endpoint, data: bytes, size: int, acked: bool) -> Self:
        for count, offset in enumerate(range(0, len(data), size), start=1):
            is_last = offset + size >= len(data)
            self._emit(sender, "PA" if is_last else "A", data[offset : offset + size])
            if acked if is_last else count % SEGMENTS_PER_ACK == 0:
                self._emit(self._peer(sender), "A")
        return self

    def _emit(self, sender: Endpoint, flags: str, payload: bytes = b"") -> Self:
        receiver = self._peer(sender)
        if sender is not self._last_sender:
            self.capture.wait_for(sender.host)
        self.capture.segment(
            sender.host,
            receiver.host,
            receiver.port,
            flags,
            payload,
            source_port=sender.port,
            seq=sender.seq,
            ack=receiver.seq if "A" in flags else 0,
            window=0 if "R" in flags else 64240,
            options=SYN_OPTIONS if "S" in flags else b"",
        )
        sender.seq += len(payload) + ("S" in flags or "F" in flags)
        self._last_sender = sender
        self._ended |= "F" in flags or "R" in flags
        return self
