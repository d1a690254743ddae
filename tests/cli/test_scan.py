import gzip
import json
import re
import shutil
import signal
import subprocess
import time

import pyarrow.parquet as pq
import pytest

from samples.traffic import Capture, http
from tests.capture import files
from tests.cli.running import (
    CLEAN,
    INTRUDER,
    INTRUSION,
    SERVER,
    assert_refused,
    command,
    environment,
    flagged,
    report,
    run,
)


@pytest.fixture(scope="module")
def intrusion():
    return report(INTRUSION, "--hash")


def test_the_intruder_and_the_server_it_took_are_flagged(intrusion):
    assert sorted(flagged(intrusion)) == [SERVER, INTRUDER]
    node = next(node for node in intrusion["nodes"] if node["id"] == INTRUDER)
    assert (intrusion["schema"], node["name"], node["addresses"]) == (
        1,
        "warehouse-pc",
        [INTRUDER, "02:00:0a:14:00:17"],
    )
    scan = next(finding for finding in node["findings"] if finding["behaviour"] == "port-scan")
    assert (scan["role"], scan["engine"], scan["targets"]) == ("actor", "misuse", [SERVER])
    assert re.fullmatch(r"2024-05-01T09:\d\d:\d\d\.\d{6}Z", scan["start"])
    assert 0 < len(scan["frames"]) <= 10


def test_the_exit_status_tells_of_findings_only_on_request():
    assert run("sshids", "scan", INTRUSION, "--fail-on-findings").returncode == 1
    quiet = run("sshids-scan", CLEAN, "--fail-on-findings")
    assert (quiet.returncode, quiet.stdout.split(".")[0]) == (0, "No node flagged")


def test_the_same_input_gives_the_same_bytes_in_any_time_zone():
    assert run("sshids-scan", INTRUSION, TZ="UTC").stdout == run("sshids-scan", INTRUSION, TZ="Asia/Tokyo").stdout


def test_a_scan_imports_no_learner_and_opens_no_socket():
    script = f"""
import sys
from pathlib import Path
sys.addaudithook(lambda event, _: event.startswith("socket.") and print(event))
from forensic.scanning.options import ScanOptions
from forensic.scanning.scan import scan
scan([Path({str(INTRUSION)!r})], ScanOptions())
print(sorted({{"sklearn", "perpetual", "pyswarms", "scipy"}} & set(sys.modules)))
"""
    done = subprocess.run([command("sshids")[0], "-c", script], capture_output=True, text=True, env=environment())
    assert done.stdout == "[]\n"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "no such file"),
        (b"", "empty"),
        (b"dear diary\n", "not a pcap"),
        (b"snoop\0\0\0\0\0\0\2\0\0\0\4", "editcap"),
        (b"GMBU\0\2" + bytes(60), "editcap"),
        (b"\x1f\x8b\x08\0broken", "compressed"),
    ],
)
def test_bad_input_gives_one_line(tmp_path, content, cause):
    if content is not None:
        (tmp_path / "input.pcap").write_bytes(content)
    assert_refused(run("sshids-scan", tmp_path / "input.pcap"), cause)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--format", "xml"], "--format"),
        (["--threshold", "nan"], "--threshold"),
        (["--tz", "Mars/Olympus"], "--tz"),
        (["--since", "yesterday"], "--since"),
        (["--since", "2030-01-01"], "runs from 2024-05-01"),
        (["--allow", "port-scna"], "did you mean port-scan"),
        (["--local-net", "10.0.0/8"], "--local-net"),
    ],
)
def test_bad_usage_gives_one_line(arguments, cause):
    assert_refused(run("sshids-scan", CLEAN, *arguments), cause)


def test_a_folder_without_captures_is_refused(tmp_path):
    (tmp_path / "notes.txt").write_text("nothing here")
    assert_refused(run("sshids-scan", tmp_path), "no capture")


def test_a_stray_capture_does_not_win_over_a_folder_of_logs(tmp_path):
    run("sshids", "export", CLEAN, "--out", tmp_path / "logs", "--format", "zeek")
    (tmp_path / "logs" / "case.json").unlink()
    injection(count=1).write(tmp_path / "logs" / "stray.pcap")
    assert_refused(run("sshids-scan", tmp_path / "logs"), "both logs and captures")


def test_a_cut_capture_gives_its_report_and_says_so(tmp_path):
    (tmp_path / "cut").write_bytes(INTRUSION.read_bytes()[:-10])
    document = report(tmp_path / "cut")
    assert INTRUDER in flagged(document)
    assert "cut short" in document["capture"]["notes"][0]


def test_standard_input_may_be_compressed(intrusion):
    assert report("-", stdin=gzip.compress(INTRUSION.read_bytes()))["nodes"] == intrusion["nodes"]


def test_ctrl_c_ends_a_live_capture_with_its_report():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(
        command("sshids-scan", "-", "--format", "json", "--top", "3"), env=environment(), **pipes
    ) as scan:
        scan.stdin.write(INTRUSION.read_bytes())
        scan.stdin.flush()
        time.sleep(1)
        scan.send_signal(signal.SIGINT)
        scan.wait(30)
        document = json.load(scan.stdout)
    assert (scan.returncode, INTRUDER in flagged(document)) == (0, True)
    assert "interrupted" in document["capture"]["notes"][0]


def injection(uri="/?id=1'%20UNION%20SELECT%20name%20FROM%20users--", count=5, **request):
    capture = Capture()
    for _ in range(count):
        with capture.connect(files.CLIENT, files.SERVER, 80) as connection:
            connection.exchange(http.request(uri, **request), http.response())
    return capture


def test_evidence_in_rotated_files_names_file_and_frame(tmp_path):
    packets = files.timed(injection(count=2))
    (tmp_path / "b").write_bytes(files.pcap(packets[:10]))
    (tmp_path / "a").write_bytes(files.pcap(packets[10:]))
    (tmp_path / "notes.txt").write_text("not a capture")
    document = report(".", "--engine", "misuse", cwd=tmp_path)
    finding = document["nodes"][0]["findings"][0]
    assert (finding["frames"], finding["frame_files"]) == ([4, 3], ["b", "a"])
    assert "notes.txt" in document["capture"]["notes"][0]
    assert "4 in b; 3 in a" in run("sshids-scan", tmp_path, "--threshold", "0.1").stdout


def test_captured_text_stays_text(tmp_path):
    uri = "/[red]\x1b[2J‮?id=1'%20UNION%20SELECT%20a%20FROM%20b--"
    done = run("sshids-scan", injection(uri).write(tmp_path / "in"), "--threshold", "0.1", COLUMNS="200")
    assert "[red]" in done.stdout
    assert not {"\x1b", "‮"} & set(done.stdout)


def test_no_output_overwrites_evidence(tmp_path):
    capture, other = shutil.copy(CLEAN, tmp_path / "in"), shutil.copy(CLEAN, tmp_path / "other")
    (tmp_path / "link").symlink_to(capture)
    for output in (capture, tmp_path / "link", other):
        assert_refused(run("sshids-scan", capture, "--output", output), "will not be overwritten")
    assert capture.read_bytes() == other.read_bytes() == CLEAN.read_bytes()


def test_a_saved_case_is_not_overwritten_by_another_scans_report(tmp_path):
    assert run("sshids", "export", CLEAN, "--out", tmp_path).returncode == 0
    for name in ("case.json", "conn.parquet"):
        assert_refused(run("sshids-scan", CLEAN, "-f", "json", "-o", tmp_path / name), "will not be overwritten")


def test_a_period_is_judged_alone_and_shown_in_the_zone_asked_for():
    done = run("sshids-scan", INTRUSION, "--tz", "asia/tokyo", "--until", "2024-05-01T18:02")
    assert done.stdout.startswith("No node flagged")
    assert "18:00:00 to 18:02:00 JST" in done.stdout


@pytest.mark.parametrize("form", ["parquet", "csv", "zeek"])
def test_a_saved_case_scans_to_the_same_report(tmp_path, intrusion, form):
    assert run("sshids", "export", INTRUSION, "--out", tmp_path / "case", "--format", form).returncode == 0
    assert report(tmp_path / "case") == intrusion


def test_an_export_has_zeeks_columns_and_no_secrets(tmp_path):
    secrets = {"Cookie": "id=hunter2", "Authorization": "Basic YTpodW50ZXIy"}
    capture = injection("/?password=hunter2'%20UNION%20SELECT%20a%20FROM%20b--", headers=secrets).write(tmp_path / "in")
    run("sshids", "export", capture, "--out", tmp_path / "case")
    row = pq.read_table(tmp_path / "case" / "conn.parquet").to_pylist()[0]
    assert (row["id.orig_h"], row["id.resp_p"], row["conn_state"], row["local_orig"]) == ("10.0.0.5", 80, "SF", True)
    assert row["community_id"].startswith("1:")
    saved, direct = report(tmp_path / "case"), report(capture, "--hash")
    assert saved == direct
    assert direct["nodes"][0]["findings"][0]["behaviour"] == "sqli"
    assert not re.search(
        "hunter2|YTpodW50ZXIy", f"{direct} {pq.read_table(tmp_path / 'case' / 'http.parquet').to_pylist()}"
    )


def test_settings_in_the_working_folder_apply_and_are_named(tmp_path):
    (tmp_path / "sshids.toml").write_text(f'allow = ["{INTRUDER}"]')
    document = report(INTRUSION, cwd=tmp_path)
    assert (flagged(document), document["analysis"]["settings"]) == ([SERVER], "sshids.toml")
    assert document["analysis"]["allowed_findings"] >= 2


def test_a_large_capture_begun_early_gives_the_same_report(tmp_path, intrusion):
    padding = [(files.START, bytes(12) + b"\x88\xb5" + bytes(1 << 20))] * 65
    large = tmp_path / "large"
    large.write_bytes(INTRUSION.read_bytes() + files.pcap(padding))
    assert report(large)["nodes"] == intrusion["nodes"]
    hashed = report(large, "--hash")
    assert (hashed["nodes"], len(hashed["capture"]["files"][0]["sha256"])) == (intrusion["nodes"], 64)
    assert report(CLEAN, large)["capture"]["packets"] > hashed["capture"]["packets"]


@pytest.mark.parametrize(("name", "option"), [("train", "--base"), ("train", "--rules"), ("baseline", "--ioc")])
def test_learning_overwrites_no_file_that_it_was_given(tmp_path, name, option):
    (tmp_path / "mine").write_text("kept")
    assert_refused(run("sshids", name, CLEAN, option, tmp_path / "mine", "--out", tmp_path / "mine"), "overwritten")
