import json
from dataclasses import replace

import pytest

from forensic.anomaly.baseline import load_baseline
from forensic.anomaly.departures import STRENGTHS
from forensic.behaviour.facts import Facts
from forensic.errors import InputError
from forensic.scanning.baselining import baseline_of
from samples.traffic import Capture, Host, modbus
from tests.anomaly.sites import ODD, SERVER, case_of, detectors, flagged, model_findings, office, probe
from tests.cli.running import CLEAN, INTRUDER, INTRUSION, report, run

MASTER, VIEWER = Host("10.0.0.5"), Host("10.0.0.6")


def plant():
    capture = Capture()
    for client in (MASTER, VIEWER):
        with capture.connect(client, SERVER, modbus.PORT) as connection:
            for number in range(6):
                modbus.read_registers(connection.wait(1), 10 * (number % 2), [0] * 10, transaction=number)
            if client is MASTER:
                modbus.write(connection, modbus.WRITE_REGISTER, 3, 1, transaction=9)
    return capture


def learn(case, folder):
    path = folder / "baseline.json"
    path.write_text(baseline_of(Facts(case), detectors().rules, 0.8)[0].to_json())
    return path


def against(before, now, folder, engine="anomaly"):
    return detectors(engine, baseline=learn(case_of(before, folder), folder)).report_on(case_of(now, folder))


def departed(result):
    return [(finding.actor, finding.behaviour) for finding in model_findings(result) if finding.behaviour in STRENGTHS]


def reads(first, count):
    return lambda connection: modbus.read_registers(connection, first, [0] * count)


def writes(address):
    return lambda connection: modbus.write(connection, modbus.WRITE_REGISTER, address, 1)


@pytest.mark.parametrize(
    ("client", "request_", "behaviour", "is_flagged"),
    [
        (VIEWER, writes(3), "new-modbus-writer", True),
        (ODD, writes(3), "new-modbus-writer", True),
        (MASTER, writes(4), "new-register-write", True),
        (MASTER, writes(2), "new-register-write", True),
        (MASTER, reads(15, 6), "new-modbus-request", False),
        (ODD, reads(0, 1), "new-modbus-client", False),
        (MASTER, writes(3), None, False),
        (MASTER, reads(5, 15), None, False),
    ],
)
def test_modbus_departures(tmp_path, client, request_, behaviour, is_flagged):
    now = plant()
    with now.connect(client, SERVER, modbus.PORT) as connection:
        request_(connection)
    result = against(plant(), now, tmp_path)
    assert departed(result) == ([(client.ip, behaviour)] if behaviour else [])
    assert flagged(result) == [client.ip] * is_flagged


def test_a_baseline_without_registers_or_without_modbus_accuses_nobody(tmp_path):
    case = case_of(plant(), tmp_path)
    stock = replace(case, tables=case.tables | {"modbus": case.tables["modbus"].drop("address", "quantity", "unit")})
    flows = replace(case, tables={"conn": case.tables["conn"]})
    for number, (before, now) in enumerate([(stock, case), (case, stock), (flows, case)]):
        (folder := tmp_path / str(number)).mkdir()
        result = detectors("anomaly", baseline=learn(before, folder)).report_on(now)
        assert result.nodes == ()
    assert "told nothing of Modbus" in result.capture.notes[-1]


def test_a_new_service_and_a_new_role(tmp_path):
    now = office()
    with now.connect(Host("10.0.0.10"), Host("10.0.0.11"), 3389) as connection:
        connection.exchange(b"hello", b"welcome")
    result = against(office(), now, tmp_path)
    assert departed(result) == [("10.0.0.10", "new-role"), ("10.0.0.11", "new-service")]
    assert flagged(result) == []


def test_a_changed_mix_of_services(tmp_path):
    def talking(port):
        capture = office()
        for number in range(25):
            capture.wait(1).exchange(ODD, Host(f"198.51.100.{number % 3 + 1}"), port, b"ask", b"answer")
        return capture

    (finding,) = model_findings(against(talking(123), talking(25), tmp_path))
    assert (finding.behaviour, finding.events) == ("changed-services", 25)
    assert "8.0 bits" in finding.summary


@pytest.mark.parametrize("engine", ["hybrid", "anomaly"])
def test_the_sites_own_scanner_is_quieted_and_another_is_not(tmp_path, engine):
    result = against(probe(office(), 400), probe(probe(office(), 450), 400, Host("10.0.0.12")), tmp_path, engine)
    assert flagged(result) == ["10.0.0.12"]
    assert "Findings left out as usual in the baseline: 1." in result.capture.notes


def test_another_sites_baseline_is_not_compared(tmp_path):
    elsewhere = probe(Capture(), 10, Host("172.16.0.1"), Host("172.16.0.2"))
    result = against(elsewhere, plant(), tmp_path)
    assert result.nodes == ()
    assert "were not compared" in result.capture.notes[-1]


@pytest.mark.parametrize(
    "change",
    [
        {"version": 2},
        {"links": [{"client": 1}]},
        {"modbus": 3},
        {"peaks": {"host": {"a": {"b": "c"}}}},
        {"findings": [1]},
    ],
)
def test_a_damaged_baseline_is_refused(tmp_path, change):
    path = learn(case_of(plant(), tmp_path), tmp_path)
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    with pytest.raises(InputError, match=r"damaged|another version"):
        load_baseline(path)


def test_the_command_and_the_setting(tmp_path):
    (tmp_path / "sshids.toml").write_text('baseline = "site.json"')
    assert run("sshids", "baseline", CLEAN, "--out", "site.json", cwd=tmp_path).returncode == 0
    (intruder,) = (node for node in report(INTRUSION, cwd=tmp_path)["nodes"] if node["id"] == INTRUDER)
    assert "new-role" in {finding["behaviour"] for finding in intruder["findings"]}
