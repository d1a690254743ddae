"""Folders of captures as people leave them."""

import errno
import gzip
import os
from dataclasses import replace

import pytest

from forensic.errors import InputError
from forensic.inputs import read_case
from forensic.tables.storage import save_case
from tests.capture.files import CLIENT, block, contents, mixed_traffic, pcap, pcapng, read, section, timed, web_visit


def read_folder(parent, files):
    for name, data in files.items():
        (path := parent / "captures" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
    return read_case([parent / "captures"])


def test_a_copy_is_read_once(tmp_path):
    data = pcap(timed(web_visit()))
    case = read_folder(tmp_path, {"a.pcap": data, "a.pcap.gz": gzip.compress(data), ".Trash/b": data[:-1]})
    assert contents(case) == contents(read(tmp_path, data))
    [note] = case.health.notes
    assert "a.pcap.gz: a copy of" in note


def test_files_that_only_start_alike_are_both_read(tmp_path):
    packets = timed(web_visit())
    files = {"a": pcap(packets[:3]), "b": pcap(packets[:1] + packets[3:]), "c": gzip.compress(pcap(packets))[:-4]}
    assert len(read_folder(tmp_path, files).health.files) == 3


def test_a_long_preamble_does_not_put_a_file_first(tmp_path):
    packets = mixed_traffic(0)
    later = section() + block(10, bytes(200_000)) + pcapng(packets[50:])[len(section()) :]
    case = read_folder(tmp_path, {"a": later, "b": pcapng(packets[:50])})
    assert contents(case) == contents(read(tmp_path, packets))
    assert not case.health.notes


def test_two_taps_of_one_link_are_pointed_out(tmp_path):
    packets = mixed_traffic(0)
    sent = [packet for packet in packets if packet[1][6:12] == CLIENT.packed_mac]
    case = read_folder(tmp_path, {"a": pcap(sent), "b": pcap(sorted({*packets} - {*sent}))})
    assert "mergecap" in case.health.notes[0]


def test_a_case_saved_among_logs_is_not_read_with_them(tmp_path):
    case = read(tmp_path, web_visit())
    save_case(case, logs := tmp_path / "logs", "zeek")
    (logs / "case.json").unlink()
    save_case(replace(case, tables={"conn": case.tables["conn"].drop("history")}), logs / "case", "zeek")
    again = read_case([logs])
    assert again.tables["conn"].height == 1
    assert "a saved case" in again.health.notes[-1]


def test_folders_that_are_not_entered_are_named(tmp_path, monkeypatch):
    (closed := tmp_path / "captures" / "closed").mkdir(parents=True)
    (closed.parent / "current").symlink_to(tmp_path)
    scandir = os.scandir

    def refusing(path):  # permissions do not stop root
        if path == str(closed):
            raise PermissionError(errno.EACCES, "", path)
        return scandir(path)

    monkeypatch.setattr(os, "scandir", refusing)
    notes = read_folder(tmp_path, {"a": pcap(timed(web_visit()))}).health.notes
    assert "closed: permission denied" in notes[0]
    assert "current: a link to a folder" in notes[1]
    with pytest.raises(InputError, match=r"closed: permission denied$"):
        read_case([closed])
