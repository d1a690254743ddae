"""Write again the logs that Zeek gives for the samples: `python -m tests.zeek.make_fixtures`, with Zeek on the PATH."""

import gzip
import re
import tempfile
from pathlib import Path

from forensic.zeek.runner import write_logs

FIXTURES = Path(__file__).parent / "fixtures"
SAMPLES = sorted((Path(__file__).parents[2] / "samples").glob("*.pcap"))


def fixture_of(sample):
    return FIXTURES / f"{sample.stem}.log.gz"


def logs_of(sample):
    """All of them in one text, without what tells when Zeek ran."""
    with tempfile.TemporaryDirectory() as folder:
        write_logs([sample], [], Path(folder))
        logs = [log.read_bytes() for log in sorted(Path(folder).glob("*.log")) if log.stem != "packet_filter"]
    return re.sub(rb"(?m)^#(open|close)\t.*\n", b"", b"".join(logs))


if __name__ == "__main__":
    FIXTURES.mkdir(exist_ok=True)
    for sample in SAMPLES:
        fixture_of(sample).write_bytes(gzip.compress(logs_of(sample), mtime=0))
