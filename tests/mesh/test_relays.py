"""Gray and black holes, and the honest losses that resemble them."""

from itertools import count

import polars as pl
import pytest

from forensic.behaviour.identity import find_machines
from forensic.tables.storage import load_case, save_case
from tests.capture.files import read, rows
from tests.mesh.networks import AdHoc, Sensors, address, detectors, eui, ipv4, udp

PATH = (1, 2, 3, 4)


def one_in(every):
    counter = count()
    return lambda time: next(counter) % every == 0


def test_a_relayed_packet_is_one_packet_of_its_connection(tmp_path):
    case = AdHoc().flow(PATH, retries=lambda time: 2).case(tmp_path)
    assert rows(case, "conn", "id.orig_h", "id.resp_h", "orig_pkts", "orig_l2_addr") == [
        ("10.1.0.1", "10.1.0.4", 290, None)
    ]
    assert any("heard again" in note and "580" in note for note in case.health.notes)


@pytest.mark.parametrize(
    ("drops", "behaviour"),
    [
        (one_in(5), "gray-hole"),
        (lambda time: time % 15 < 4, "gray-hole"),
        (lambda time: True, "black-hole"),
        (lambda time: time > 45, "black-hole"),
    ],
    ids=["a fifth", "on and off", "all", "all, late"],
)
def test_the_dropper_alone_is_accused(tmp_path, drops, behaviour):
    assert AdHoc().hellos().flow(PATH, drops=drops).accused(tmp_path) == {"10.1.0.2": {behaviour}}


def test_the_evidence_names_the_flow_that_was_singled_out_and_its_frames(tmp_path):
    network = AdHoc().hellos().flow(PATH, drops=one_in(2)).flow((5, 2, 6)).flow((6, 2, 5))
    finding = network.report(tmp_path).nodes[0].evidence[0].finding
    assert "packets from 10.1.0.1 to 10.1.0.4 to relay and dropped at least 145" in finding.summary
    assert finding.targets == ("10.1.0.1",)
    frames = network.numbered()
    assert all(int.from_bytes(frames[number - 1][1][46:48]) % 2 == 0 for number in finding.frames)


def test_two_droppers_do_not_hide_each_other(tmp_path):
    network = AdHoc().hellos().flow(PATH, drops=one_in(2)).flow((4, 5, 6), drops=one_in(4))
    assert network.accused(tmp_path).keys() == {"10.1.0.2", "10.1.0.5"}


def test_loss_that_every_relay_shares_accuses_nobody(tmp_path):
    network = AdHoc().hellos()
    for path in ((1, 2, 3), (2, 3, 4), (3, 4, 5), (4, 5, 6)):
        network.flow(path, drops=one_in(4))
    assert network.accused(tmp_path) == {}


def test_a_few_losses_prove_nothing(tmp_path):
    assert AdHoc().hellos().flow(PATH, drops=lambda time: time % 20 < 0.6).accused(tmp_path) == {}


def unexplained(network, folder):
    return network.facts(folder).column("relaying", "unexplained").sum()


def test_frames_that_the_monitor_missed_are_no_drops(tmp_path):
    missed = one_in(3)
    assert unexplained(AdHoc().hellos().flow((1, 2, 3), heard=lambda time: not missed(time)), tmp_path) == 0


def test_packets_that_the_relay_never_acknowledged_are_no_drops(tmp_path):
    network = AdHoc().hellos().flow((1, 2, 3), acknowledged=lambda time: False, retries=lambda time: 6, destination=4)
    assert unexplained(network, tmp_path) == 0


def test_a_relay_that_goes_off_the_air_is_no_dropper(tmp_path):
    network = AdHoc().hellos((1, 3, 4)).hellos((2,), stop=30).flow(PATH, drops=lambda time: time > 30)
    assert unexplained(network, tmp_path) == 0


def test_a_full_queue_is_an_excuse(tmp_path):
    assert unexplained(AdHoc().hellos().flow((5, 6, 1)).flow(PATH, drops=one_in(3), delay=0.3), tmp_path) == 0


@pytest.mark.parametrize(
    ("sign", "about", "excused"), [("error", 4, True), ("error", 6, False), ("arp", 3, True), ("arp", 6, False)]
)
def test_a_broken_route_excuses_only_the_flows_on_it(tmp_path, sign, about, excused):
    network = AdHoc().hellos().flow(PATH, drops=one_in(3))
    for time in range(60):
        getattr(network, sign)(time + 0.3, 2, about)
    assert network.accused(tmp_path) == ({} if excused else {"10.1.0.2": {"gray-hole"}})


def test_a_gateway_is_reported_as_not_judged(tmp_path):
    report = AdHoc().hellos().flow((1, 2, 3), destination="203.0.113.9").report(tmp_path)
    assert not report.nodes
    assert any("not judged" in note and "02:00:00:00:00:03" in note for note in report.capture.notes)


def test_a_packet_out_of_hops_ends_where_it_is(tmp_path):
    network = AdHoc().hellos()
    for number in range(100):
        network.send(number / 2, 1, 2, ipv4(1, 4, udp(9000, b""), ttl=1, identifier=number))
    assert unexplained(network, tmp_path) == 0


@pytest.mark.parametrize("skew", [-20_000, 300, 20_000])
def test_merged_monitors_give_one_monitors_ledger(tmp_path, skew):
    network = AdHoc().hellos().flow(PATH, drops=one_in(4))
    first = network.numbered()
    second = [(time + skew, frame) for time, frame in first if network.dice.random() < 0.6]
    totals = pl.col("handed", "forwarded", "missing").sum()
    merged = read(tmp_path, sorted(first + second), network.link).tables["forwarding"].select(totals)
    assert merged.equals(network.case(tmp_path).tables["forwarding"].select(totals))


def test_a_capture_without_acknowledgements_is_still_judged(tmp_path):
    network = AdHoc().hellos().flow(PATH, drops=one_in(3))
    case = read(tmp_path, [(time, frame) for time, frame in network.numbered() if frame[10] != 0xD4], network.link)
    assert [node.id for node in detectors().report_on(case).nodes if node.flagged] == ["10.1.0.2"]


def test_relaying_joins_no_two_nodes(tmp_path):
    machines = find_machines(AdHoc().hellos().flow(PATH).flow(PATH[::-1]).facts(tmp_path))
    assert [machines.of(f"10.1.0.{node}") for node in PATH] == [
        (f"10.1.0.{node}", f"02:00:00:00:00:0{node}") for node in PATH
    ]


def test_a_saved_case_gives_the_same_nodes(tmp_path):
    case = AdHoc().hellos().flow(PATH, drops=one_in(3)).case(tmp_path)
    save_case(case, tmp_path / "case")
    assert detectors().report_on(load_case(tmp_path / "case")).nodes == detectors().report_on(case).nodes != ()


def test_a_sensor_that_swallows_readings_is_accused_and_the_sink_is_not(tmp_path):
    nodes = [node for node in Sensors().life(dropper=2).report(tmp_path).nodes if node.flagged]
    assert [node.addresses for node in nodes] == [(str(address(2)), str(address(2, "fe80::")), eui(2).hex(":"))]
