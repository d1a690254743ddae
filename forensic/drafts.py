"""Results appear whole or not at all: each is written in a hidden folder beside its place, and then moved there."""

import errno
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Lock
from typing import BinaryIO

from forensic.errors import blaming
from forensic.paths import real_path

PUBLISHING = Lock()  # held while files move into place, so that a signal lets all of them move or none


@contextmanager
def drafts_for(folder: Path) -> Iterator[Path]:
    """A private folder on the same file system as this one, which need not exist yet."""
    from tempfile import TemporaryDirectory

    with TemporaryDirectory(prefix=".sshids-", dir=_nearest(folder)) as drafts:
        yield Path(drafts)


def publish(drafts: Path, names: Iterable[str], folder: Path, outdated: Iterable[str] = ()) -> None:
    with PUBLISHING:
        for name in names:
            draft, final = drafts / name, folder / name
            final.parent.mkdir(parents=True, exist_ok=True)
            if final.is_file():  # what was kept private stays so
                draft.chmod(final.stat().st_mode)
            draft.replace(final)
        for name in outdated:
            (folder / name).unlink()


@contextmanager
def whole_file(destination: Path) -> Iterator[BinaryIO]:
    """A link is followed, and a pipe or a device is written to as it is."""
    with blaming(destination):
        if destination.exists() and not destination.is_file():
            with destination.open("wb") as stream:
                yield stream
            return
        final = real_path(destination)
        with drafts_for(final.parent) as drafts:
            with (drafts / final.name).open("xb") as file:
                yield file
            publish(drafts, [final.name], final.parent)


def check_writable(destination: Path) -> None:
    """Of a file or a folder, before the work starts. Moving a draft into place would pass over a read-only file."""
    with blaming(destination):
        is_no_file = destination.exists() and not destination.is_file()  # a folder, or a pipe with no real path
        place = destination if is_no_file else _nearest(real_path(destination))
        if not all(os.access(each, os.W_OK) for each in ((place, place.parent) if place.is_file() else (place,))):
            is_frozen = os.statvfs(place).f_flag & os.ST_RDONLY
            raise OSError(errno.EROFS if is_frozen else errno.EACCES, "")


def _nearest(path: Path) -> Path:
    return next(each for each in (path, *path.absolute().parents) if each.exists())
