"""The attachments of mail sent by SMTP: the parts that have a name, or are not text."""

from bisect import bisect_left, bisect_right

from forensic.capture.relay import Message
from forensic.protocols.contents.mime import entity, leaves, name_in
from forensic.protocols.contents.store import Flaw, Label, Listener, Store, Transfer


class MailListener(Listener):
    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self._mail: Transfer | None = None
        self._gaps: list[int] = []

    def content(self, message: Message) -> None:
        self._mail = self._mail or Transfer(self.store.spool(), message)
        self._mail.add(message)

    def gap(self, message: Message) -> None:
        if self._mail:
            self._gaps.append(self._mail.spool.size)

    def end(self, message: Message) -> None:
        """The tag says whether the mail came to its proper end."""
        mail, gaps, self._mail, self._gaps = self._mail, self._gaps, None, []
        if mail is None:
            return
        for part in leaves(entity(mail.spool, 0, mail.spool.size, bool(message.tag)), mail.spool.size):
            name = name_in(part.headers)
            is_attached = part.headers.get_content_disposition() == "attachment"
            if name is not None or is_attached or part.headers.get_content_maintype() != "text":
                # The line break before a boundary is not the part's, but a gap beside it is.
                has_gap = bisect_left(gaps, part.start) < bisect_right(gaps, part.end + 2)
                flaw = Flaw.UNFINISHED if not part.is_ended else Flaw.GAP if has_gap else part.flaw
                self.store.add(mail, Label("SMTP", True, name), part.content, flaw)
        mail.spool.discard()

    hang_up = end
