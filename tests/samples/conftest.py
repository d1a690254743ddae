import shutil
import subprocess

import pytest

CHECKSUMS = [option for layer in ("ip", "tcp", "udp") for option in ("-o", f"{layer}.check_checksum:TRUE")]
# Sound traffic earns two warnings: a reset, and an Ed25519 signature in SSH, which tshark 4.0 only half decodes.
EXPECTED = "tcp.flags.reset == 1 || ssh.message_code == 31"
FAULTY = f'_ws.malformed || tcp.analysis.flags || (_ws.expert.severity >= "Warning" && !({EXPECTED}))'


@pytest.fixture(scope="session")
def tshark():
    """Gives the named fields of the frames that pass a display filter; by default, of the faulty frames."""
    if not shutil.which("tshark"):
        pytest.skip("tshark is not installed")

    def dissect(path, display_filter=FAULTY, fields=("frame.number", "_ws.expert.message")):
        columns = [option for field in fields for option in ("-e", field)]
        command = ["tshark", "-n", "-r", path, *CHECKSUMS, "-Y", display_filter, "-T", "fields", *columns]
        lines = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()
        return [" ".join(line.split()) for line in lines]

    return dissect
