"""The bodies of HTTP requests and responses. Of a form upload, each file counts, and the other fields do not."""

import re
from dataclasses import dataclass, replace
from email.message import Message as Headers
from urllib.parse import unquote_to_bytes

from forensic.capture.relay import Message
from forensic.protocols.contents.decoding import decompressed
from forensic.protocols.contents.mime import Part, headers_of, leaves, name_in
from forensic.protocols.contents.store import Flaw, Label, Listener, Store, Transfer

_PARTIAL_CONTENT = 206
_MOST_FIELDS = 64
_SPACE_AFTER_NAME = re.compile(rb"^([\w-]+)\s+:")
_FORMS = ("multipart/form-data", "multipart/mixed", "multipart/related")
_NO_CODING = ("identity", "none", "chunked")  # the parser has joined the chunks
_RANGE = re.compile(r"(\d{1,18})-(\d{1,18})/(?:(\d{1,18})|\*)")


@dataclass(frozen=True)
class _Heading:
    headers: Headers
    status: int
    url: bytes  # without its query, which may hold a secret


class WebListener(Listener):
    """Everything is kept by direction."""

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self._fields: tuple[list[bytes], list[bytes]] = [], []
        self._headings: dict[bool, _Heading] = {}
        self._bodies: dict[bool, Transfer] = {}

    def field(self, message: Message) -> None:
        if len(fields := self._fields[message.from_client]) < _MOST_FIELDS:
            fields.append(_SPACE_AFTER_NAME.sub(rb"\1:", message.data.rstrip()) + b"\n")

    def begin(self, message: Message) -> None:
        """With the status, the host and the target."""
        target = re.split(rb"[?#;]", message.extra)[0]
        url = message.data + target if target.startswith(b"/") else re.sub(rb"^\w+://([^/]*@)?", b"", target)
        headers = headers_of(b"".join(self._fields[message.from_client]))
        self._headings[message.from_client] = _Heading(headers, message.tag, url)

    def content(self, message: Message) -> None:
        if message.from_client not in self._bodies:
            self._bodies[message.from_client] = Transfer(self.store.spool(), message)
        self._bodies[message.from_client].add(message)

    def end(self, message: Message) -> None:
        """The tag says whether the message came to its proper end."""
        self._fields[message.from_client].clear()
        if body := self._bodies.pop(message.from_client, None):
            self._finish(body, self._headings[message.from_client], None if message.tag else Flaw.UNFINISHED)

    def _finish(self, body: Transfer, heading: _Heading, flaw: Flaw | None) -> None:
        headers, uploaded = heading.headers, body.first.from_client
        listed = ",".join(headers.get_all("content-encoding", []) + headers.get_all("transfer-encoding", []))
        codings = [name for name in re.findall(r"[\w-]+", listed.lower()) if name not in _NO_CODING]
        length = headers.get("content-length", "")
        total = int(length) if re.fullmatch("[0-9]{1,18}", length) and not listed else None
        span = _RANGE.search(headers.get("content-range", ""))
        if span or heading.status == _PARTIAL_CONTENT:
            total = int(span[3]) if span and span[3] else None
            if not (span and int(span[1]) == 0 and int(span[2]) + 1 == total):
                flaw = Flaw.PART
        spool, undecoded = decompressed(body.spool, codings, self.store)
        flaw = flaw or undecoded
        last_segment = unquote_to_bytes(heading.url.partition(b"/")[2].rpartition(b"/")[2])
        label = Label("HTTP", uploaded, name_in(headers) or last_segment, heading.url, total)
        whole = Part(spool, headers, 0, spool.size, flaw is None)
        for part in leaves(whole, body.spool.size) if uploaded and headers.get_content_type() in _FORMS else [whole]:
            if part is whole:
                self.store.add(body, label, spool.blocks(0, spool.size), flaw)
            elif (name := name_in(part.headers)) is not None or part.headers.get_content_maintype() != "text":
                cut = flaw if flaw is Flaw.PART else None if part.is_ended else flaw or Flaw.UNFINISHED
                self.store.add(body, replace(label, name=name, total_bytes=None), part.content, cut or part.flaw)
        spool.discard()
