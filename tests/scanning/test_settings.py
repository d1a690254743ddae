from ipaddress import ip_network

import pytest

from forensic.errors import InputError
from forensic.scanning.allow_lists import allow_entries
from forensic.scanning.settings import load_settings


def test_paths_are_relative_to_the_file_and_windows_may_have_saved_it(tmp_path):
    (tmp_path / "allow.txt").write_bytes(b'\xef\xbb\xbf# scanners\r\n10.0.0.5; "10.0.0.6"  # two\r\n\r\n')
    text = 'Local_Net = "192.0.2.0/24, 10.0.0.0/8"\r\nioc = ["bad.txt"]\r\nallow-list = "allow.txt"\r\nthreshold = 0.9'
    (tmp_path / "site.toml").write_text(text, encoding="utf-8-sig")
    options = load_settings(tmp_path / "site.toml")
    assert options.local_networks == (ip_network("192.0.2.0/24"), ip_network("10.0.0.0/8"))
    assert (options.indicators, options.threshold) == ((tmp_path / "bad.txt",), 0.9)
    assert [(entry.text, entry.origin[-6:]) for entry in options.allow] == [
        ("10.0.0.5", "line 2"),
        ("10.0.0.6", "line 2"),
    ]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"alow = []", "no setting is called 'alow'"),
        (b"allow = 10.0.0.5", "not valid TOML.*line 1"),
        (b"allow = " + b"[" * 2000, "nested too deeply"),
        (b"threshold = " + b"1" * 5000, "not valid TOML"),
        (b"threshold = 80", "from 0 to 1"),
        (b"ioc = [1]", "text in quotes"),
        ("allow = []".encode("utf-16"), "UTF-8"),
    ],
)
def test_a_wrong_setting_names_its_cause(tmp_path, content, cause):
    (tmp_path / "site.toml").write_bytes(content)
    with pytest.raises(InputError, match=cause):
        load_settings(tmp_path / "site.toml")


@pytest.mark.parametrize("line", ["10.0.9.4,port-scan", '"Port-Scan"; "example.com"', "02-00-0a-00-09-04, rule:sqli"])
def test_a_rule_beside_an_address_is_not_allowed_everywhere(line):
    with pytest.raises(InputError, match="ambiguous"):
        allow_entries([line], "--allow", [])


@pytest.mark.parametrize("line", ["port-scan, sqli", "02-00-0a-00-09-04, example.com", "10.0.9.4 port-scan, sqli"])
def test_entries_of_one_kind_share_a_line(line):
    assert len(allow_entries([line], "--allow", [])) == 2


def test_a_spreadsheets_row_is_one_entry(tmp_path):
    rows = ["sep=;", "Actor;Rule;Target;Comment", '10.0.9.4;port-scan;;"Nessus; see a.example"', ";;;", ";;10.0.9.20;b"]
    text = "\r\n".join(rows)
    (file := tmp_path / "allow.csv").write_text(text, encoding="utf-8-sig")
    assert [entry.text for entry in allow_entries([], "", [file])] == ["10.0.9.4 port-scan", "to:10.0.9.20"]
    file.write_text("ip,port\n10.0.9.4,443")
    with pytest.raises(InputError, match="line 2: '443' is in no column"):
        allow_entries([], "", [file])
