"""One connection's shares and open files, in either dialect.

SMB2's CREATE is parsed here too, compiled: a folder being copied sends thousands a second.
https://learn.microsoft.com/openspecs/windows_protocols/ms-smb2, 2.2.13 and 2.2.14
"""

import cython
from cython.cimports.forensic.capture.relay import Message, Relay
from cython.cimports.forensic.capture.rows import Rows
from cython.cimports.forensic.capture.wire import Int, Octets, as_bytes, le16, le32, le64, literal, part, view_of
from cython.cimports.forensic.protocols.file_types import mime_type
from cython.cimports.forensic.protocols.wide_text import narrowed
from dpkt import NeedData

from forensic.protocols.abridging import LONGEST_REPEATED, abridged
from forensic.protocols.pending import MOST_PENDING, Pending

_WRITE_ACCESS = cython.declare(Int, 0x50000006)  # write or append data, generic write, generic all
_OTHER_CHANGES = cython.declare(Int, 0x02010000)  # delete, or the most that is allowed
_DELETE_ON_CLOSE = cython.declare(Int, 0x1000)
_LONGEST_REPEATED = cython.declare(Int, LONGEST_REPEATED)
_MOST_PENDING = cython.declare(Int, MOST_PENDING)


@cython.final
@cython.cclass
class Share:
    path = cython.declare(bytes, visibility="public")
    kind = cython.declare(str, visibility="public")

    def __init__(self, path: bytes | None = None, kind: str | None = None) -> None:
        self.path, self.kind = path, kind


@cython.final
@cython.freelist(4)
@cython.no_gc
@cython.cclass
class File:
    share = cython.declare(Share, visibility="readonly")
    name = cython.declare(bytes, visibility="public")
    calls = cython.declare(object, visibility="public")  # a pipe's DCE-RPC association
    size = cython.declare(Int, visibility="public")  # when it was opened or resized; -1 if that was not seen
    open_row: Int
    write_row: Int
    may_change: cython.bint


@cython.final
@cython.cclass
class Files:
    _mappings: Rows
    _rows: Rows
    _shares: Pending[Share]  # by tree
    _connecting: Pending[tuple[int, Share]]  # row and share, by ticket
    _opening: dict[object, File]
    _handles: Pending[File]
    _unanswered_share: Share | None
    _unanswered_file: File | None
    _keeps_readers: cython.bint

    def __init__(self, relay: Relay, keeps_readers: bool) -> None:
        """A scan has no use for the handle of a file that can only be read."""
        self._keeps_readers = keeps_readers
        self._mappings, self._rows = relay.tables["smb_mapping"], relay.tables["smb_files"]
        self._shares, self._connecting, self._handles = Pending(), Pending(), Pending()
        self._opening = {}

    def connect(self, message: Message, ticket: object, path: bytes) -> None:
        share = Share(abridged(path), "PIPE" if path.upper().endswith(b"\\IPC$") else None)
        self._connecting.add(ticket, (message.add_row(self._mappings, {"path": path, "share_type": share.kind}), share))
        self._unanswered_share = share

    def connected(self, message: Message, ticket: object, kind: str | None) -> None:
        """A refusal has no kind."""
        row, share = self._connecting.pop(ticket, (-1, Share()))
        self._mappings.put(row, {"share_type": kind, "success": kind is not None})
        self._unanswered_share = None
        if kind:
            share.kind = kind
            self._shares.add(message.tag, share)

    def create(self, message: Message) -> None:
        request = view_of(message.data)
        name: Octets = part(request, le16(request, 108), le16(request, 110))
        if request.size < 120 or name.size < le16(request, 110):
            raise NeedData("SMB2 CREATE request")
        self.open(message, le64(request, 24), narrowed(name), le32(request, 88), le32(request, 100), le32(request, 104))

    def created(self, message: Message) -> None:
        response = view_of(message.data)
        self.opened(
            le64(response, 24), None if le32(response, 8) else as_bytes(part(response, 128, 16)), le64(response, 112)
        )

    @cython.ccall
    def open(
        self, message: Message, ticket: object, name: bytes, access: Int, disposition: Int, options: Int
    ) -> object:
        file = self.named(message, name)
        is_pipe: cython.bint = file.share.kind == "PIPE"
        for_writing: cython.bint = access & _WRITE_ACCESS != 0 or disposition not in (1, 3)
        file.may_change = for_writing or is_pipe or access & _OTHER_CHANGES != 0
        file.open_row = self.log(message, b"SMB::PIPE_OPEN" if is_pipe else b"SMB::FILE_OPEN", file)
        self._rows.number(file.open_row, "for_writing", for_writing)
        if options & _DELETE_ON_CLOSE:
            self.log(message, b"SMB::FILE_DELETE", file)
        if len(self._opening) >= _MOST_PENDING:
            self._opening.clear()
        self._opening[ticket] = self._unanswered_file = file
        return None

    @cython.ccall
    def opened(self, ticket: object, handle: object, size: Int) -> object:
        """A refusal has no handle."""
        file: File | None = self._opening.pop(ticket, None)
        if file is None:
            return None
        if file is self._unanswered_file:
            self._unanswered_file = None
        self._rows.number(file.open_row, "success", handle is not None)
        file.size = size if handle is not None else -1
        if handle is not None and (file.may_change or self._keeps_readers):
            self._handles.add(handle, file)
        elif self._handles and handle in self._handles:
            del self._handles[handle]
        return None

    @cython.ccall
    def named(self, message: Message, name: bytes | None) -> File:
        """A file in the message's tree."""
        file: File = File.__new__(File)
        file.share = cython.cast(dict, self._shares).get(message.tag)
        if file.share is None:
            # Where the server's side is not captured, a new tree is the one last asked for.
            file.share, self._unanswered_share = self._unanswered_share or Share(), None
            self._shares.add(message.tag, file.share)
        file.name = None if name is None else name or b"<share_root>"
        file.write_row = file.size = -1
        return file

    def find(self, message: Message, handle: bytes | int) -> File:
        """A handle that no response gave is that of the open still unanswered, as in a compound."""
        if handle == b"\xff" * 16:
            return self._unanswered_file or self.named(message, None)
        if handle not in self._handles:
            self._handles.add(handle, self._unanswered_file or self.named(message, None))
            self._unanswered_file = None
        return self._handles[handle]

    def write(self, message: Message, file: File, offset: int, data: bytes) -> None:
        if file.write_row < 0:
            file.write_row = self.log(message, b"SMB::FILE_WRITE", file)
        if not offset:
            kind = mime_type(view_of(data))
            if kind:
                self._rows.text(file.write_row, "mime_type", literal(kind))

    def rename(self, message: Message, file: File, name: bytes) -> None:
        previous, file.name = file.name, name
        self._rows.put(self.log(message, b"SMB::FILE_RENAME", file), {"prev_name": previous})

    @cython.ccall
    def log(self, message: Message, action: bytes, file: File) -> Int:
        row = self._rows.add_message(message.flow, message.time, message.frame)
        self._rows.text(row, "action", view_of(action))
        if file.share.path is not None:
            self._rows.text(row, "path", view_of(file.share.path))
        if file.name is not None:
            self._rows.text(row, "name", view_of(file.name))
            if len(file.name) > _LONGEST_REPEATED:  # it is whole in its first row
                file.name = abridged(file.name)
        return row
