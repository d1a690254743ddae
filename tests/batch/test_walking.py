import gzip
import os
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from forensic.batch.layout import is_output, report_name
from forensic.batch.walking import walk
from tests.batch.archives import GUESSING, fill


def listed(archive, out=Path("/nowhere")):
    listing = walk(archive, lambda path: is_output(out, path), lambda found: None)
    failed, skipped = ({str(path): cause for path, cause in kind.items()} for kind in (listing.failed, listing.skipped))
    return [str(task.path) for task in listing.captures], failed, skipped


def test_content_decides_what_is_a_capture(tmp_path):
    fill(tmp_path, {"a/b/dump.txt": GUESSING, ".hidden": GUESSING, "packed": gzip.compress(GUESSING.read_bytes())})
    assert listed(tmp_path) == ([".hidden", "a/b/dump.txt", "packed"], {}, {})


@pytest.mark.parametrize("name", ["a.pcap", "A.PCAPNG", "a.pcap17", "a.cap.1.gz", "a.pcap.2024-05-01", "a.pcap.zip"])
@pytest.mark.parametrize("content", [b"", b"not packets", b"\x1f\x8b\x08 broken"])
def test_what_is_named_as_a_capture_and_is_none_fails(tmp_path, name, content):
    captures, failed, skipped = listed(fill(tmp_path, {name: content}))
    assert (captures, list(failed), skipped) == ([], [name], {})


@pytest.mark.parametrize("name", ["README", "a.pcap.sha256", "a.pcap.md5", "._a.pcap", "conn.log"])
def test_other_files_are_skipped(tmp_path, name):
    captures, failed, skipped = listed(fill(tmp_path, {name: b"#separator \\x09\n" if "log" in name else b"words"}))
    assert (captures, failed, list(skipped)) == ([], {}, [name])


def test_links_are_followed_once_and_never_in_circles(tmp_path):
    fill(tmp_path, {"archive/z/real.pcap": GUESSING, "other/far.pcap": GUESSING})
    archive = tmp_path / "archive"
    links = {"a": "z", "latest.pcap": "z/real.pcap", "z/up": "..", "above": "..", "loop": "loop", "lost.pcap": "gone"}
    for name, target in (links | {"more": "../other"}).items():
        (archive / name).symlink_to(target)
    os.mkfifo(archive / "pipe")
    captures, failed, skipped = listed(archive)
    assert captures == ["more/far.pcap", "z/real.pcap"]
    assert failed == {"lost.pcap": "a link that leads nowhere"}
    assert sorted(skipped) == ["a", "above", "latest.pcap", "loop", "pipe", "z/up"]
    assert skipped["latest.pcap"] == "a link to z/real.pcap"


@pytest.mark.skipif(os.geteuid() == 0, reason="root can read anything")
def test_what_cannot_be_opened_fails(tmp_path):
    fill(tmp_path, {"closed/a.pcap": GUESSING, "secret": GUESSING})
    for name in ("closed", "secret"):
        (tmp_path / name).chmod(0)
    assert listed(tmp_path) == ([], {"closed": "permission denied", "secret": "permission denied"}, {})


def test_only_the_batchs_own_files_in_the_output_folder_are_passed_over(tmp_path):
    ours = ["captures.parquet", ".sshids-batch/ledger.sqlite", report_name(Path("a.pcap"), ".json")]
    fill(tmp_path / "out", dict.fromkeys(ours, b"x") | {"a.pcap": GUESSING, "reports/b.pcap": GUESSING})
    assert listed(tmp_path, tmp_path / "out") == (["out/a.pcap", "out/reports/b.pcap"], {}, {})


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.sets(st.binary(min_size=1, max_size=400).map(os.fsdecode).map(Path), max_size=5))
def test_any_paths_get_distinct_short_report_names(paths):
    names = {report_name(path, ".json") for path in paths}
    assert len({name.lower() for name in names}) == len(paths)
    assert all(len(name) < 200 and is_output(Path("/out"), Path("/out", name)) for name in names)
