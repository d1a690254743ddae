"""Bodies that are made to cost far more than their size."""

import gzip
import time

import pyarrow as pa

from forensic.inputs.contents import read_files
from forensic.inputs.sources import find_sources
from forensic.protocols.contents import decoding
from samples.traffic import Capture, http, smb
from tests.capture.files import CLIENT, SERVER, rows
from tests.protocols.scripts import record


def files_in(folder, capture, *columns):
    case = read_files(find_sources([capture.write(folder / "input")]), lambda done, total: None, folder)
    return rows(case, "files", *columns)


def downloads(coding, *bodies):
    turns = [
        (b">" + http.request(), b"<" + http.response(200, body, headers={"Content-Encoding": coding}))
        for body in bodies
    ]
    return record([turn for pair in turns for turn in pair], 80)


def test_bombs_share_one_reserve_and_an_ordinary_body_needs_none(tmp_path, monkeypatch):
    monkeypatch.setattr(decoding, "RESERVE", 3 << 19)
    bomb, page = (pa.compress(plain, "zstd", asbytes=True) for plain in (bytes(1 << 20), b"a page " * 99))
    found = files_in(tmp_path, downloads("zstd", *[bomb] * 9, page), "seen_bytes", "flaw")
    assert (found[0], found[-1]) == ((1 << 20, None), (693, None))
    assert found[2:-1] == [(decoding.MOST_EXPANSION * len(bomb), "decompression limit")] * 7


def test_a_coding_may_unwrap_to_nothing(tmp_path):
    assert files_in(tmp_path, downloads("deflate, gzip", gzip.compress(b"")), "flaw") == []


def upload(body, **headers):
    headers = {"Content-Type": "multipart/form-data; boundary=b"} | headers
    return record([b">" + http.request(method="POST", headers=headers, body=body)], 80)


def test_countless_parts_end_in_one_that_holds_the_rest(tmp_path):
    body = gzip.compress(b"--b\r\n\r\n\r\n" * 100_000 + b"--b--")
    ((size, flaw),) = files_in(tmp_path, upload(body, **{"Content-Encoding": "gzip"}), "seen_bytes", "flaw")
    assert (size > 890_000, flaw) == (True, "end not seen")


def test_a_header_of_semicolons_takes_little_time(tmp_path):
    part = b'--b\r\nContent-Disposition: form-data; filename=a; x="' + b";" * 60_000 + b"\r\n\r\nMZ\r\n"
    capture, start = upload(part * 4 + b"--b--"), time.process_time()
    assert files_in(tmp_path, capture, "filename") == ["a"] * 4
    assert time.process_time() - start < 2


def test_shortening_a_file_cuts_only_what_was_written_before(tmp_path):
    capture = Capture()
    session = smb.Session(capture.connect(CLIENT, SERVER, smb.PORT)).connect(r"\\files\C$")
    handle = session.open("a", write=True)
    session.write(handle, b"12345678")
    session.exchange(
        smb.SET_INFO, bytes.fromhex("21000114 08000000 6000") + bytes(6) + handle + b"\4" + bytes(7), b"\2\0"
    )
    session.write(handle, b"9", 8)
    assert files_in(tmp_path, capture, "seen_bytes", "flaw") == [(5, "part of a file")]
