import gzip
import io
import shutil
from pathlib import Path

import pytest

from forensic.errors import InputError
from forensic.inputs import read_case
from tests.capture.files import pcap, timed, web_visit

HEADER = "#separator \\x09\n#path\tconn\n#fields\tts\tid.orig_h\tid.resp_h\tproto\n"
LOG = (HEADER + "1714554000.0\t10.0.0.5\t10.0.0.80\ttcp\n").encode()


def piped(monkeypatch, data, **options):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(data))))
    return read_case([Path("-")], **options)


def test_a_cut_compressed_log(monkeypatch):
    case = piped(monkeypatch, gzip.compress(LOG)[:-4])
    assert case.tables["conn"].height == 1
    assert "standard input" in case.health.notes[0]


@pytest.mark.skipif(not shutil.which("zeek"), reason="needs Zeek")
def test_a_cut_compressed_capture_for_zeek(monkeypatch):
    case = piped(monkeypatch, gzip.compress(pcap(timed(web_visit())))[:-4], use_zeek=True)
    assert case.tables["http"].height == 1
    assert case.health.notes[0].startswith("standard input is cut short")


def test_a_zeek_script_is_not_silently_left_out(monkeypatch):
    with pytest.raises(InputError, match="needs a capture"):
        piped(monkeypatch, LOG, use_zeek=True, zeek_scripts=[Path("mine.zeek")])
