"""The Python side of one SMB connection, which may change dialect as it negotiates."""

from forensic.capture.relay import Handlers, Relay
from forensic.protocols.ntlm import Login
from forensic.protocols.smb.files import Files
from forensic.protocols.smb.pipes import Pipes
from forensic.protocols.smb.smb1 import Smb1
from forensic.protocols.smb.smb2 import Smb2


def handlers(relay: Relay) -> Handlers:
    """In the order of `Kind` in framing.pxd."""
    files, login = Files(relay), Login(relay)
    pipes = Pipes(relay, files)
    return files.create, files.created, login.read, Smb2(files, pipes, login).read, Smb1(files, pipes, login).read
