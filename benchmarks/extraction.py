"""Compare the files that sshids recovers with those of `tshark --export-objects`, by SHA-256.

python -m benchmarks.extraction CAPTURE...
"""

import email
import hashlib
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from forensic.inputs.contents import read_files
from forensic.inputs.sources import find_sources

EXPORTERS = {"http": "HTTP", "ftp-data": "FTP", "smb": "SMB", "imf": "SMTP"}


def exported(capture: Path, folder: Path) -> Iterator[tuple[str, bytes]]:
    """Wireshark gives whole mails and forms, which the standard library takes apart."""
    exports = [word for kind in EXPORTERS for word in ("--export-objects", f"{kind},{folder / kind}")]
    command = ["tshark", "-Qnr", str(capture), "-o", "tcp.reassemble_out_of_order:TRUE", *exports]
    subprocess.run(command, capture_output=True, check=False)
    for file in folder.glob("*/*"):
        source, data = EXPORTERS[file.parent.name], file.read_bytes()
        is_form = source == "HTTP" and data.startswith(b"--") and b"form-data" in data[:200]
        if is_form:
            data = b'Content-Type: multipart/form-data; boundary="%b"\r\n\r\n%b' % (data.splitlines()[0][2:], data)
        if not is_form and source != "SMTP":
            yield source, data
            continue
        for part in email.message_from_bytes(data).walk():
            content = part.get_payload(decode=True)
            if isinstance(content, bytes) and (part.get_filename() or part.get_content_maintype() != "text"):
                yield source, content


def main(captures: list[Path]) -> None:
    counts: Counter[tuple[str, str]] = Counter()
    for capture in captures:
        with TemporaryDirectory() as folder:
            case = read_files(find_sources([capture]), lambda done, total: None, Path(folder))
            if not case.tables["conn"]["service"].cast(str).str.contains("http|ftp|smb|smtp").any():
                continue
            theirs = {(source, hashlib.sha256(d).hexdigest()) for source, d in exported(capture, Path(folder)) if d}
        ours = set(case.tables["files"].select("source", "sha256").rows())
        complete = set(case.tables["files"].filter("complete").select("source", "sha256").rows())
        outcomes = {"both": ours & theirs, "only sshids, complete": complete - theirs, "only tshark": theirs - ours}
        counts.update((source, outcome) for outcome, files in outcomes.items() for source, _ in files)
    for (source, outcome), count in sorted(counts.items()):
        print(f"{source}\t{outcome}\t{count}")


if __name__ == "__main__":
    main([Path(name) for name in sys.argv[1:]])
