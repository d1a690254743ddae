"""The Python side of one SMB connection, which may change dialect as it negotiates."""

from __future__ import annotations

from typing import TYPE_CHECKING

from forensic.capture.relay import Handlers, Relay
from forensic.protocols.ntlm import Login
from forensic.protocols.smb.files import Files
from forensic.protocols.smb.pipes import Pipes
from forensic.protocols.smb.smb1 import Smb1
from forensic.protocols.smb.smb2 import Smb2

if TYPE_CHECKING:
    from forensic.protocols.smb.contents import Contents


def handlers(relay: Relay, contents: Contents | None = None) -> Handlers:
    """In the order of `Kind` in framing.pxd."""
    files, login = Files(relay, keeps_readers=contents is not None), Login(relay)
    pipes = Pipes(relay, files, contents)
    usual = files.create, files.created, login.read, Smb2(files, pipes, login).read, Smb1(files, pipes, login).read
    return (*usual, contents.lose_place, contents.hang_up) if contents else usual
