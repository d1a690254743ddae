import math
import shutil
from dataclasses import replace

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from forensic.anomaly.experts import as_table
from forensic.behaviour.facts import Facts
from forensic.behaviour.windows.gathering import windows_of
from forensic.behaviour.windows.peers import peers_of
from forensic.inputs import read_case
from forensic.tables.masking import masked
from forensic.tables.schemas import TABLES
from samples.traffic import Capture, Host, dns, http, modbus
from tests.anomaly.sites import ODD, SERVER, case_of, detectors, features_of, host_windows, office, probe
from tests.cli.running import INTRUSION


def test_a_scan_is_counted_and_its_ports_have_full_entropy(tmp_path):
    found = features_of(case_of(probe(office(), 64), tmp_path))[ODD.ip]
    assert (found["connections"], found["failed_ports"], found["peers"], found["names"]) == (64, 64, 1, 0)
    assert (found["port_entropy"], found["peer_entropy"]) == (pytest.approx(6), 0)


def test_divergence_is_nothing_among_equals_and_bounded_for_a_stranger(tmp_path):
    capture = Capture()
    for host in (Host(f"10.0.0.{10 + number}") for number in range(5)):
        for _ in range(6):
            capture.refused(host, SERVER, 80)
    assert features_of(case_of(capture, tmp_path))["10.0.0.10"]["service_divergence"] == pytest.approx(0, abs=1e-6)
    for _ in range(6):
        capture.refused(ODD, SERVER, 22)
    found = features_of(case_of(capture, tmp_path))
    assert found[ODD.ip]["service_divergence"] == pytest.approx(8)
    assert found["10.0.0.10"]["service_divergence"] == pytest.approx(math.log2(5 / 4), abs=0.01)


@settings(max_examples=8, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(st.integers(10**6, 2 * 10**9), st.integers(1, 4000), st.integers(30, 250))
def test_address_vlan_and_clock_change_nothing(tmp_path, start, vlan, number):
    plain = features_of(case_of(probe(office(), 20), tmp_path))
    moved = Host(f"10.9.9.{number}")
    other = features_of(case_of(probe(office(vlan=vlan, start=start), 20, moved), tmp_path))
    assert (other[moved.ip], other["10.0.0.11"]) == (plain[ODD.ip], plain["10.0.0.11"])


def test_a_victim_whose_replies_alone_were_captured_has_no_window(tmp_path):
    capture = office()
    for number in range(1, 200):
        forged = Host(f"203.0.113.{number}")
        capture.segment(SERVER, forged, 2000 + number, "SA", source_port=8080)
        capture.segment(SERVER, forged, 3000 + number, "RA", source_port=8081)
        capture.udp(SERVER, forged, 4000 + number, b"answer", source_port=123)
        capture.udp(forged, SERVER, 5000 + number, dns.response("big.example", 255, [dns.txt(b"x")]), source_port=53)
        capture.icmp(SERVER, forged, 0)
        capture.icmp(SERVER, forged, 3, 3)
    assert set(features_of(case_of(capture, tmp_path))) == {f"10.0.0.{number}" for number in range(10, 16)}


def test_sources_of_one_packet_have_no_window(tmp_path):
    capture = Capture()
    for number in range(1, 200):
        capture.unanswered(Host(f"203.0.113.{number}"), SERVER, 80)
    assert host_windows(Facts(case_of(capture, tmp_path))) == []


def test_an_absent_table_is_missing_and_a_classifier_cannot_tell_it_from_an_empty_one(tmp_path):
    case = case_of(office(), tmp_path)
    (absent,), (empty,) = (
        windows_of(Facts(replace(case, tables=tables)))
        for tables in (
            {"conn": case.tables["conn"]},
            {n: t if n == "conn" else t.clear() for n, t in case.tables.items()},
        )
    )
    column = absent.family.names.index("names")
    assert math.isnan(absent.values[0, column])
    assert empty.values[0, column] == 0
    assert as_table(absent.family, absent.values).equals(as_table(empty.family, empty.values))


def test_a_log_that_lacks_a_needed_column_is_said_to_be_left_aside(tmp_path):
    case = case_of(office(), tmp_path)
    report = detectors().report_on(replace(case, tables={"conn": case.tables["conn"].drop("conn_state")}))
    assert "The model left the conn table aside, as it lacks conn_state." in report.capture.notes


def test_a_saved_cases_masks_are_not_taken_for_an_attacks_syntax(tmp_path):
    capture = Capture()
    for uri in ("/?token=a&password=b", "/", "/a"):
        with capture.connect(ODD, SERVER, 80) as connection:
            connection.exchange(http.request(uri), http.response())
    case = case_of(capture, tmp_path)
    saved = replace(case, tables=case.tables | {"http": masked(case.tables["http"], TABLES["http"])})
    assert "<hidden" in saved.tables["http"]["uri"][0]
    assert features_of(saved)[ODD.ip]["uri_syntax"] == features_of(case)[ODD.ip]["uri_syntax"] == 0


def test_modbus_ranges_and_writes(tmp_path):
    capture = Capture()
    with capture.connect(ODD, SERVER, modbus.PORT) as connection:
        for number in range(12):
            modbus.read_registers(connection, 10 * (number % 4), [1], transaction=number)
        modbus.write(connection, modbus.WRITE_REGISTER, 7, 1, transaction=99)
    found = features_of(case_of(capture, tmp_path))[ODD.ip]
    assert (found["modbus_places"], found["modbus_written"], found["modbus_functions"]) == (5, 1, 2)


def test_a_second_attacker_is_not_the_first_ones_peer(tmp_path):
    capture = probe(probe(office(), 50), 60, Host("10.0.0.67"))
    (windows,) = host_windows(Facts(case_of(capture, tmp_path)))
    assert peers_of(windows).levels[windows.of(ODD.ip)[0], windows.family.names.index("ports")] == 1


@pytest.mark.skipif(not shutil.which("zeek"), reason="Zeek is not installed")
def test_zeek_gives_the_same_features():
    ours, zeeks = (features_of(read_case([INTRUSION], use_zeek=use_zeek)) for use_zeek in (False, True))
    assert ours.keys() == zeeks.keys()
    for address, features in ours.items():
        assert zeeks[address] == pytest.approx(features, rel=0.02, abs=0.02)
