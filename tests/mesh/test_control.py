"""Floods and false claims."""

import struct

import pytest

from tests.capture.files import START, read
from tests.mesh.networks import EVERYONE, AdHoc, Sensors, address, detectors, ip, ipv4, mac, udp

OTHERS = (1, 3, 4, 5, 6)


def test_ordinary_networks_are_quiet(tmp_path):
    assert not AdHoc().hellos().flow((1, 2, 3, 4)).report(tmp_path).nodes
    assert not Sensors().life().report(tmp_path).nodes


def test_fast_hellos_are_a_flood_unless_everyone_sends_them(tmp_path):
    assert AdHoc().hellos(OTHERS).hellos([2], every=0.25).accused(tmp_path) == {"10.1.0.2": {"hello-flood"}}
    assert AdHoc().hellos(every=0.25).accused(tmp_path) == {}


def test_twice_the_rate_is_a_flood_only_as_a_change(tmp_path):
    assert AdHoc().hellos().hellos([2], start=30.5, stop=60.5).accused(tmp_path) == {"10.1.0.2": {"hello-flood"}}
    assert AdHoc().hellos(OTHERS).hellos([2], every=0.5).accused(tmp_path) == {}


def test_one_frame_replayed_is_still_a_flood(tmp_path):
    network = AdHoc().hellos()
    frames = network.numbered()
    frames += [(START + 10_000 * step, frames[1][1]) for step in range(4000)]
    report = detectors().report_on(read(tmp_path, sorted(frames), network.link))
    assert [node.id for node in report.nodes if node.flagged] == ["10.1.0.2"]


def test_a_step_in_power_is_a_flood_and_a_walk_or_a_moved_monitor_is_not(tmp_path):
    def step(time):
        return -77 if time < 30 else -62

    def walk(time):
        return -77 + min(max(time - 28, 0) * 3, 15)

    assert AdHoc().hellos(OTHERS).hellos([2], signal=step).accused(tmp_path) == {"10.1.0.2": {"hello-flood"}}
    assert AdHoc().hellos(OTHERS).hellos([2], signal=walk).accused(tmp_path) == {}
    assert AdHoc().hellos(signal=step).accused(tmp_path) == {}


@pytest.mark.parametrize("shouts", [True, False])
def test_a_node_that_many_list_and_that_lists_few(tmp_path, shouts):
    network, nodes = AdHoc(), range(1, 13)
    for time in range(0, 60, 2):
        for node in nodes:
            heard = {other for other in nodes if abs(other - node) == 1} | ({2} - {node} if shouts else set())
            body = bytes(4) + struct.pack("!BBH", 6, 0, 4 + 4 * len(heard)) + b"".join(map(ip, sorted(heard)))
            hello = struct.pack("!BBH4sBBH", 1, 0x86, 12 + len(body), ip(node), 1, 0, time) + body
            network.send(
                time, node, EVERYONE, ipv4(node, EVERYONE, udp(698, struct.pack("!HH", 4 + len(hello), 0) + hello))
            )
    assert network.accused(tmp_path) == ({"10.1.0.2": {"hello-flood"}} if shouts else {})


@pytest.mark.parametrize(
    ("every", "target", "flood"),
    [(0.1, lambda n: 4, True), (1, lambda n: 100 + n, True), (0.4, lambda n: 3 + n % 4, False)],
    ids=["fast", "absent hosts", "busy but honest"],
)
def test_route_requests(tmp_path, every, target, flood):
    network = AdHoc().hellos()
    for number in range(round(30 / every)):
        network.request(10 + number * every, 2, target(number), number)
    assert network.accused(tmp_path) == ({"10.1.0.2": {"rreq-flood"}} if flood else {})


@pytest.mark.parametrize(("sequence", "forged"), [(1000, True), (1, False)])
def test_a_forged_reply_is_blamed_on_its_first_sender(tmp_path, sequence, forged):
    network = AdHoc().hellos()
    network.request(10.1, 1, 6, 1)
    network.reply(10.2, 3, 2, 6, 1, sequence, hops=1)
    network.reply(10.3, 2, 1, 6, 1, sequence, hops=2)
    assert network.accused(tmp_path) == ({"10.1.0.3": {"sinkhole"}} if forged else {})


def test_a_flood_of_solicitations_is_not_blamed_on_those_who_answer(tmp_path):
    network = Sensors().life()
    for time in range(100, 300):
        network.dis(time + 0.6, 5)
        network.dio(time + 0.7, 4)
    assert network.accused(tmp_path) == {str(address(5)): {"hello-flood"}}


def test_a_flood_of_advertisements(tmp_path):
    network = Sensors().life()
    for time in range(100, 300):
        network.dio(time + 0.7, 4)
    assert network.accused(tmp_path) == {str(address(4)): {"hello-flood"}}


def test_a_flood_of_readings_is_not_blamed_on_its_relays(tmp_path):
    network = Sensors().life()
    for time in range(100, 300):
        network.reading(time + 0.55, 5)
    assert network.accused(tmp_path) == {str(address(5)): {"udp-flood"}}


@pytest.mark.parametrize("claimed", [1, 256, 257, 500])
def test_a_false_rank_is_not_blamed_on_the_children_who_inherit_it(tmp_path, claimed):
    network = Sensors().life(rank=lambda node, time: {4: claimed, 5: claimed + 256}.get(node) if time > 200 else None)
    assert network.accused(tmp_path) == {str(address(4)): {"sinkhole"}}


def test_only_the_root_may_raise_the_version(tmp_path):
    assert Sensors().life(version=lambda node, time: 240 + time // 100).accused(tmp_path) == {}
    # Node 4 goes first, its followers copy it, and the root answers with a higher version still.
    network = Sensors().life(version=lambda node, time: 240 if time < 204 else 241 if time < 220 else 242)
    assert network.accused(tmp_path) == {str(address(4)): {"version-number"}}


def ospf_update(time, station, source, router, author, sequence, age=1):
    state = struct.pack("!HH4s4sIHH", age, 1, ip(author), ip(author), 0x80000000 + sequence, 0, 24) + bytes(4)
    message = struct.pack("!BBH4s16xI", 2, 4, 28 + len(state), ip(router), 1) + state
    return START + time * 10**6, mac(EVERYONE) + mac(station) + ipv4(source, "224.0.0.5", message, protocol=89)


@pytest.mark.parametrize(
    ("forgery", "flagged"),
    [
        ((2, 1, 1, 1, 6), ["10.1.0.2"]),
        ((2, 2, 2, 1, 6), ["10.1.0.2"]),
        ((2, 2, 2, 1, 6, 900), []),
        ((1, 1, 1, 1, 6), []),
    ],
    ids=["in another's name", "in its own", "left from before a restart", "none"],
)
def test_forged_link_states(tmp_path, forgery, flagged):
    frames = [ospf_update(time, node, node, node, node, 5 + time // 10) for time in (0, 21) for node in (1, 2, 3)]
    report = detectors().report_on(read(tmp_path, sorted([*frames, ospf_update(20, *forgery)])))
    assert [node.id for node in report.nodes if node.flagged] == flagged
