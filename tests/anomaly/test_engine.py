import json
import shutil
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from forensic.anomaly.experts import discounted
from forensic.anomaly.window_model import DEFAULT_MODEL, load_window_model
from forensic.errors import InputError
from forensic.inputs import read_case
from forensic.triage.report import Evidence
from forensic.triage.scoring import suspicion
from samples.traffic import Host
from tests.anomaly.sites import ODD, SERVER, case_of, detectors, flagged, model_findings, office, probe
from tests.cli.running import CLEAN, environment
from tests.mesh.networks import AdHoc


@pytest.fixture(scope="module")
def scanned(tmp_path_factory):
    return case_of(probe(office(), 412), tmp_path_factory.mktemp("scan"))


def test_a_finding_says_what_drove_it_against_the_peers(scanned):
    report = detectors("anomaly").report_on(scanned)
    (finding,) = model_findings(report)
    assert flagged(report) == [ODD.ip]
    assert "412 ports of one host tried (peers: 1)" in finding.summary
    assert (finding.targets, finding.events, len(finding.frames)) == ((SERVER.ip,), 412, 10)
    assert set(scanned.tables["conn"][finding.rows["conn"]]["id.orig_h"]) == {ODD.ip}


@pytest.mark.skipif(not shutil.which("tshark"), reason="tshark is not installed")
def test_the_filter_selects_the_evidence(scanned):
    (finding,) = model_findings(detectors("anomaly").report_on(scanned))
    shown = subprocess.check_output(
        ["tshark", "-n", "-r", scanned.health.files[0].path, "-Y", finding.filter], text=True
    )
    assert len(shown.splitlines()) == 2 * 412


def test_what_a_signature_explains_is_set_aside_even_if_allowed(scanned):
    report = detectors().report_on(scanned)
    assert (flagged(report), model_findings(report)) == ([ODD.ip], [])
    assert (report.analysis.scored_windows, report.analysis.explained_windows) == (7, 1)  # six hosts and the target
    assert detectors(allow=("port-scan",)).report_on(scanned).nodes == ()


def test_the_allow_list_knows_the_models_behaviours(scanned):
    report = detectors("anomaly", allow=("anomaly", "outlier")).report_on(scanned)
    assert (report.nodes, report.analysis.allowed_findings) == ((), 1)


def test_a_model_finding_does_not_add_to_a_weak_rule(scanned):
    (finding,) = model_findings(detectors("anomaly").report_on(scanned))
    weak = replace(finding, engine="misuse", behaviour="port-scan", strength=0.65)
    assert suspicion([Evidence("actor", weak), Evidence("actor", replace(finding, strength=0.7))]) == 0.7


def test_ordinary_traffic_has_no_finding():
    assert detectors("anomaly").report_on(read_case([CLEAN])).nodes == ()


def test_a_node_unlike_any_other_is_an_outlier(tmp_path):
    capture = office()
    for number in range(250):
        capture.wait(0.1).ping(ODD, SERVER, bytes(1400) * 10, answered=False, sequence=number)
    (finding,) = model_findings(detectors("anomaly").report_on(case_of(capture, tmp_path)))
    assert (finding.actor, finding.strength >= 0.8) == (ODD.ip, True)
    assert "pings" in finding.summary


def test_a_gray_hole_is_found_without_rules(tmp_path):
    network = AdHoc().hellos().flow([4, 5, 6])
    network.flow([1, 2, 3], drops=lambda time: network.dice.random() < 0.5)
    assert flagged(detectors("anomaly").report_on(network.case(tmp_path))) == ["10.1.0.2"]


def test_a_lone_peak_is_discounted_and_lasting_behaviour_is_not():
    nodes, evidence = np.repeat([0, 1, 2], [1, 100, 100]), np.array([5.0, 5, *[-20] * 99, *[5] * 100])
    assert discounted(evidence, nodes, 0.5)[[0, 1, -1]] == pytest.approx([5, 5 - 0.5 * np.log(100), 5])


def test_findings_beyond_the_limit_are_counted(tmp_path, monkeypatch):
    monkeypatch.setattr("forensic.anomaly.engine._MOST_FINDINGS", 1)
    report = detectors("anomaly").report_on(case_of(probe(probe(office(), 400), 400, Host("10.0.0.67")), tmp_path))
    assert "The model has 1 more findings than those shown." in report.capture.notes


def test_the_bundled_model_is_small_and_saves_as_it_loads():
    assert DEFAULT_MODEL.stat().st_size < 2_000_000
    assert load_window_model().to_json() == DEFAULT_MODEL.read_text()


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda model: model["features"]["host"].pop(), "other features"),
        (lambda model: model.update(features_version=0), "other features"),
        (lambda model: model.update(version=2), "another version's format"),
        (lambda model: model.update(format="sshids-model"), "not a model for scanning"),
        (lambda model: model.update(experts=[]), "damaged"),
        (lambda model: model.update(ordinary={}), "damaged"),
        (lambda model: model["experts"][0].update(ceilings="AAAA"), "damaged"),
        (lambda model: model["experts"][0].update(drift=-1), "damaged"),
        (lambda model: model["experts"][0].update(behaviour="\x1b[2J"), "damaged"),
        (lambda model: model["experts"][1]["classifier"]["features"].__setitem__(0, "id"), "damaged"),
    ],
)
def test_a_model_that_does_not_fit_is_refused(tmp_path, change, cause):
    document = json.loads(DEFAULT_MODEL.read_text())
    change(document)
    (tmp_path / "model.json").write_text(json.dumps(document))
    with pytest.raises(InputError, match=cause):
        load_window_model(tmp_path / "model.json")


def test_a_scan_imports_no_learner():
    code = (
        "import sys, pathlib; from forensic.scanning.scan import scan, ScanOptions;"
        f"assert scan([pathlib.Path({str(CLEAN)!r})], ScanOptions()).analysis.scored_windows;"
        "assert not {'sklearn', 'scipy', 'perpetual'} & sys.modules.keys()"
    )
    subprocess.run([sys.executable, "-c", code], env=environment(), check=True)
