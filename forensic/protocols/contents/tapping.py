"""The usual parsers, with taps on those that carry files."""

from functools import partial
from pathlib import Path

from forensic.protocols.contents.ftp_data import FtpData
from forensic.protocols.contents.ftp_transfers import FtpListener
from forensic.protocols.contents.mail import MailListener
from forensic.protocols.contents.store import Store
from forensic.protocols.contents.tap import Tap
from forensic.protocols.contents.web import WebListener
from forensic.protocols.ftp import Ftp
from forensic.protocols.http import Http
from forensic.protocols.registry import PARSERS
from forensic.protocols.smb.framing import Smb
from forensic.protocols.smb.gathering import SmbWithFiles
from forensic.protocols.smtp import Smtp


def tapped_parsers(workplace: Path, keep: bool) -> list[object]:
    """They fill `files`, at some cost to the other tables."""
    store = partial(Store, workplace, keep)
    ftp, web, mail = FtpData(FtpListener, store), Tap(WebListener, store), Tap(MailListener, store)
    tapped: dict[object, object] = {Ftp: Ftp(ftp), Http: Http(web), Smtp: Smtp(mail), Smb: SmbWithFiles(store)}
    # A data connection is FTP's, whatever the file in it looks like.
    return [ftp, web, mail, *(tapped.get(parser) or parser() for parser in PARSERS)]
