from dataclasses import replace
from datetime import UTC, datetime

import numpy as np
import pytest

from forensic.anomaly.window_model import load_window_model
from forensic.behaviour.facts import Facts
from forensic.behaviour.identity import find_machines
from forensic.behaviour.windows.families import HOST
from forensic.errors import InputError
from forensic.learning.examples import NORMAL, UNLABELLED
from forensic.learning.windows.fitting import RECIPE, fit_window_model
from forensic.learning.windows.labelling import SUSPECT, Labelled, label_capture
from forensic.learning.windows.manifest import Listing, read_attackers, read_manifest
from forensic.learning.windows.teaching import teach
from forensic.misuse.engine import judge
from samples.traffic import Host
from tests.anomaly.sites import ODD, SERVER, case_of, detectors, flagged, host_windows, model_findings, office, probe
from tests.cli.running import CLEAN, assert_refused, run

QUICK = replace(RECIPE, folds=2, trees=25, learner="none")
NINE = datetime(2024, 5, 1, 9, tzinfo=UTC)


def spreading(seed, actor, victims):
    """Copies itself to a few neighbours: too little for any rule, or for the bundled model."""
    capture = office(seed)
    for number in range(victims):
        with capture.wait(4).connect(actor, Host(f"10.0.0.{100 + number}"), 5985) as connection:
            connection.exchange(b"x" * 900, b"done")
    return capture


def test_a_new_attack_is_learnt_from_one_capture_and_nothing_is_forgotten(tmp_path):
    shown = spreading(1, ODD, 7).write(tmp_path / "incident.pcap")
    base = load_window_model()
    taught = teach([Listing(shown, "attack", ((ODD.ip, None, None),))], QUICK, base, "worm")
    assert [each.plain() for each in taught.model.experts[:-1]] == [each.plain() for each in base.experts]
    (tmp_path / "model.json").write_text(taught.model.to_json())
    learnt = detectors("anomaly", model=tmp_path / "model.json")
    again = case_of(spreading(2, Host("10.0.0.77"), 9), tmp_path)
    assert flagged(detectors().report_on(again)) == []
    assert [(f.actor, f.behaviour) for f in model_findings(learnt.report_on(again))] == [("10.0.0.77", "worm")]
    assert flagged(learnt.report_on(case_of(probe(office(3), 400), tmp_path))) == [ODD.ip]
    assert learnt.report_on(case_of(office(4, hosts=12), tmp_path)).nodes == ()


def test_who_is_labelled_and_when(tmp_path):
    capture = probe(office(), 300).at(1000)
    for _ in range(6):
        capture.exchange(ODD, SERVER, 123, b"time?", b"noon")
    facts = Facts(case_of(capture, tmp_path))
    (windows,), machines = host_windows(facts), find_machines(facts)

    def labels(kind, *attackers):
        signatures = judge(detectors().rules, facts).findings
        found = label_capture(Listing(tmp_path, kind, attackers), [windows], machines, signatures)[HOST].labels
        return found[windows.of(ODD.ip)].tolist(), found[windows.of("10.0.0.10")].tolist()

    assert labels("normal") == ([NORMAL, NORMAL], [NORMAL])
    assert labels("attack", (ODD.mac, None, None)) == ([SUSPECT, SUSPECT], [UNLABELLED])
    assert labels("attack", (ODD.ip, facts.case.health.end, None)) == ([UNLABELLED, SUSPECT], [UNLABELLED])
    assert labels("unlabelled") == ([SUSPECT, UNLABELLED], [UNLABELLED])


def ordinary_nodes(random, nodes, windows):
    size = nodes * windows
    values = (HOST.floors * np.exp(random.exponential(0.8, (size, len(HOST.names))))).astype(np.float32)
    node, zeros = np.repeat(np.arange(nodes), windows), np.zeros(size, np.int64)
    return Labelled(values, 0 * values, zeros, zeros, node, node, (node % 8).astype(str))


def test_false_alarms_keep_to_the_rate_however_long_the_capture():
    random = np.random.default_rng(0)
    model = fit_window_model({HOST: ordinary_nodes(random, 300, 10)}, replace(RECIPE, false_positive_rate=0.02))
    (expert,) = model.experts
    for windows in (1, 10, 100):
        new = ordinary_nodes(random, 400, windows)
        scores = expert.scores(new.observed, new.nodes, False).reshape(400, windows)
        assert (scores.max(axis=1) >= 0.8).mean() <= 0.04


def test_the_same_data_gives_the_same_model(tmp_path):
    listings = [
        Listing(office(hosts=12).write(tmp_path / "clean.pcap"), "normal"),
        Listing(probe(office(1), 300).write(tmp_path / "unknown.pcap"), "unlabelled"),
    ]
    first, second = (teach(listings, replace(QUICK, trees=5), None).model for _ in range(2))
    assert [expert.behaviour for expert in first.experts] == ["outlier", "anomaly"]
    assert first.to_json() == second.to_json()


@pytest.mark.parametrize(
    ("kind", "attackers", "builds", "cause"),
    [
        ("attack", [(SERVER.ip, None, None)], True, "no listed attacker"),
        ("attack", [(ODD.ip, None, datetime(2001, 1, 1, tzinfo=UTC))], True, "no listed attacker"),
        ("normal", [], True, "no attack to learn"),
        ("attack", [(ODD.ip, None, None)], False, "too little ordinary traffic"),
    ],
)
def test_what_cannot_be_learnt_is_refused(tmp_path, kind, attackers, builds, cause):
    listing = Listing(probe(office(), 30).write(tmp_path / "a.pcap"), kind, tuple(attackers))
    with pytest.raises(InputError, match=cause):
        teach([listing], QUICK, load_window_model() if builds else None)


@pytest.mark.parametrize(
    "text",
    [
        'path,kind,attackers,start\na.pcap,attack,"10.0.0.5, FE80:0::1",2024-05-01T09:00\n',
        "\ufeff Path ;KIND;Attackers;Start\r\n;;;\r\na.pcap; Attack ;10.0.0.5,fe80::1;2024-05-01 11:00+02:00\r\n",
        "Our captures\npath\tkind\tattackers\tstart\n"
        "a.pcap\tattack\t10.0.0.5\t2024-05-01T09:00Z\n./a.pcap\tattack\tfe80::1\t2024-05-01T09:00Z",
    ],
)
def test_manifests_as_people_save_them(tmp_path, text):
    (tmp_path / "a.pcap").touch()
    (tmp_path / "list.csv").write_bytes(text.encode())
    (listing,) = read_manifest(tmp_path / "list.csv")
    assert (listing.kind, listing.attackers) == ("attack", (("10.0.0.5", NINE, None), ("fe80::1", NINE, None)))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("path,label\na.pcap,attack", "columns path and kind"),
        ("path,kind\nb.pcap,attack", "line 2: there is no file"),
        ("path,kind\na.pcap,atack", "'atack' is not"),
        ("path,kind,attackers\na.pcap,attack,10.0.0.5,10.0.0.6", "more cells than headings"),
        ("path,kind,attackers\na.pcap,benign,10.0.0.5", "cannot have attackers"),
        ("path,kind\na.pcap,benign\na.pcap,attack", "both as"),
        ("path,kind,attackers,start\na.pcap,attack,10.0.0.5,01/05/2024", "not a date"),
    ],
)
def test_a_doubtful_manifest_is_refused(tmp_path, text, cause):
    (tmp_path / "a.pcap").touch()
    (tmp_path / "list.csv").write_text(text)
    with pytest.raises(InputError, match=cause):
        read_manifest(tmp_path / "list.csv")


def test_lists_of_attackers(tmp_path):
    (tmp_path / "list.txt").write_text("# known\nAddress,Start,End\n\n02-00-0A-00-00-05,,2024-05-01T09:00\n")
    assert read_attackers(["10.0.0.5,10.0.0.6"], [tmp_path / "list.txt"]) == (
        ("10.0.0.5", None, None),
        ("10.0.0.6", None, None),
        ("02:00:0a:00:00:05", None, NINE),
    )


def test_the_command_tells_captures_from_tables(tmp_path):
    assert_refused(run("sshids", "train", CLEAN, "--label", "class", "-o", tmp_path / "m.json"), "for a feature table")


def test_attackers_go_by_their_headings(tmp_path):
    (tmp_path / "list.csv").write_text(
        "Incident 7\nEnd Time;Note;Attacker_IP;Start\n2024/05/02;x;10.0.0.5;2024/05/01\n"
    )
    assert read_attackers([], [tmp_path / "list.csv"]) == read_attackers(["10.0.0.5,2024-05-01,2024-05-02"], [])
    (tmp_path / "list.csv").write_text("path,kind,attacker\nlist.csv,attack,10.0.0.5\n")
    assert read_manifest(tmp_path / "list.csv")[0].attackers == (("10.0.0.5", None, None),)
