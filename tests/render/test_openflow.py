import re
import shutil
import subprocess

import pytest

import forensic
from forensic.render.formats import Format, render
from samples.traffic import Capture, Host, dhcp
from tests.render.reports import DROPPER, GRAY_HOLE, finding, hostile_report, report_of, scanned

GATEWAY, VICTIM = Host("10.0.0.1"), Host("10.0.0.80")


def cut_off(text):
    rules = [line for line in text.splitlines() if line and not line.startswith("#")]
    assert all(rule.endswith(",actions=drop") for rule in rules)
    sources, destinations = (set(re.findall(rf"_{end}=([^,]+)", "\n".join(rules))) for end in ("src", "dst"))
    assert sources == destinations
    return sources


def rules_for(*findings, **more):
    return render(report_of(*findings, **more), Format.OPENFLOW).decode()


def forwards(capture):
    capture.exchange(VICTIM, GATEWAY.remote("198.51.100.7"), 5000, b"?", b"!")


def is_named_in_a_lease(capture):
    dhcp.lease(capture, VICTIM, GATEWAY)


def advertises(capture):
    capture.icmp(Host("fe80::1", GATEWAY.mac, ttl=255), Host("ff02::1"), 134, body=b"\x40\0\x07\x08" + bytes(8))


def after_a_scan_by(scanner, tmp_path, sign_of_the_router=forwards):
    capture = Capture()
    capture.arp(GATEWAY, VICTIM)
    sign_of_the_router(capture)
    for port in range(1, 400):
        capture.refused(scanner, VICTIM, port)
    return forensic.scan(capture.write(tmp_path / "in"), engine="misuse")


def test_a_neighbour_is_cut_off_by_both_its_addresses(tmp_path):
    scanner = Host("10.0.0.66")
    assert cut_off(after_a_scan_by(scanner, tmp_path).render("openflow")) == {scanner.ip, scanner.mac}


def test_a_remote_actor_is_cut_off_without_its_router(tmp_path):
    assert cut_off(after_a_scan_by(GATEWAY.remote("203.0.113.9"), tmp_path).render("openflow")) == {"203.0.113.9"}


@pytest.mark.parametrize("sign", [forwards, is_named_in_a_lease, advertises])
def test_a_flagged_router_keeps_its_mac(tmp_path, sign):
    scan = after_a_scan_by(GATEWAY, tmp_path, sign)
    assert GATEWAY.mac in scan.report.flagged[0].addresses
    assert cut_off(scan.render("openflow")) & {GATEWAY.ip, GATEWAY.mac} == {GATEWAY.ip}


def test_a_dropping_relay_is_cut_off_by_its_mac_too():
    assert cut_off(scanned(GRAY_HOLE).render("openflow")) == {DROPPER, "00:00:00:00:00:0f"}


def test_a_flagged_victim_is_not_cut_off_even_with_a_weak_sign_of_its_own():
    text = rules_for(finding(None, (VICTIM.ip,)), finding(VICTIM.ip, (), 0.5, "beacon"))
    assert (cut_off(text), "flagged as the victim" in text) == (set(), True)


@pytest.mark.parametrize(
    "address",
    [
        *("0.0.0.0", "::", "127.0.0.1", "224.0.0.1", "255.255.255.255", "10.0.0.0/8", "fe80::1%a,actions=normal"),
        *("ff:ff:ff:ff:ff:ff", "01:00:5e:00:00:01", "00:00:00:00:00:00", "fe:12:74:01:00:01:01:01", "00:01"),
    ],
)
def test_only_one_machines_ip_or_ethernet_address_goes_into_a_rule(address):
    assert cut_off(rules_for(finding(address), own_links=frozenset([address]))) == set()


def test_open_vswitch_accepts_the_rules_and_nothing_else(tmp_path):
    program = shutil.which("ovs-ofctl") or pytest.skip("needs Open vSwitch")
    mac, pairs = "02:00:00:00:00:01", [("10.0.0.1", "2001:db8::1"), ("10.0.0.1", "02:00:00:00:00:01")]
    hostile = render(hostile_report(), Format.OPENFLOW).decode()
    for text, count in ((rules_for(finding(), pairs=pairs, own_links={mac}), 6), (hostile, 2), (rules_for(), 0)):
        (tmp_path / "rules").write_text(text)
        done = subprocess.run([program, "parse-flows", tmp_path / "rules"], capture_output=True, text=True)
        assert (done.returncode, done.stderr) == (0, "")
        assert done.stdout.count("FLOW_MOD") == done.stdout.count("actions=drop") == count
