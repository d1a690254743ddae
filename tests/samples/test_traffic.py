import dpkt
import pytest

from samples.traffic import Capture, Host, dhcp, dns, ftp, http, modbus, ntp, ssh, tls

CLIENT, GATEWAY = Host("10.0.0.5"), Host("10.0.0.1")


def converse(capture, client, server):
    dns.lookup(capture, client, server, "a.example.com", dns.cname("b.example.net"), "2001:db8::9")
    dns.lookup(capture, client, server, "t.example.com", dns.txt(b"x" * 300))
    ntp.poll(capture, client, server)
    capture.ping(client, server)
    capture.port_unreachable(server, client, capture.udp(client, server, 9, b"x"))
    capture.refused(client, server, 1)
    capture.unanswered(client, server, 2)
    capture.half_open(client, server, 3)
    with capture.connect(client, server, 80) as connection:
        connection.send(http.request("/slow", method="POST", body=b"a=1"), segment_size=1)
        connection.reply(http.response(404, b"x" * 90_000, chunk_size=5000))
    with capture.connect(client, server, 443, handshake=False) as connection:
        tls.handshake(connection, "tls.example.org")
        tls.exchange(connection, 300, 40_000)
    with capture.connect(client, server, 22) as connection:
        ssh.login(connection, failures=2)
        ssh.command(connection, 3, 500)
    with capture.connect(client, server, 21) as connection:
        ftp.login(connection, "admin", "wrong", succeeds=False)
        connection.reset(by_server=True)
    with capture.connect(client, server, modbus.PORT) as connection:
        modbus.read_registers(connection, 0, [7, 8])


@pytest.fixture(scope="module")
def everything(tmp_path_factory):
    capture = Capture()
    dhcp.lease(capture, CLIENT, GATEWAY, "laptop")
    capture.arp(CLIENT, GATEWAY)
    converse(capture, CLIENT, GATEWAY.remote("203.0.113.7"))
    capture.vlan = 7
    converse(capture, Host("2001:db8::5"), Host("2001:db8::7"))
    return capture.write(tmp_path_factory.mktemp("traffic") / "everything.pcap")


def test_tshark_finds_no_fault(everything, tshark):
    assert tshark(everything) == []


def test_tshark_reads_what_was_meant_over_both_ip_versions(everything, tshark):
    fields = ["dns.aaaa", "http.request.uri", "http.response.code", "tls.handshake.extensions_server_name"]
    fields += ["ssh.host_key.type", "ftp.request.arg", "modbus.regval_uint16", "dhcp.option.hostname"]
    said = ["2001:db8::9", "/slow", "404", "tls.example.org", "ssh-ed25519", "admin", "wrong", "7,8"]
    seen = tshark(everything, " || ".join(fields), ["vlan.id", *fields])
    assert seen == ["laptop", "laptop", *said, *(f"7 {text}" for text in said)]


def test_frames_are_written_in_time_order(tmp_path):
    capture = Capture(start=100)
    capture.at(5).udp(CLIENT, GATEWAY, 9, b"late")
    capture.at(1).wait(0.9999999).udp(CLIENT, GATEWAY, 9, b"soon")
    with capture.write(tmp_path / "order.pcap").open("rb") as file:
        assert [(time, frame[-4:]) for time, frame in dpkt.pcap.Reader(file)] == [(102, b"soon"), (105, b"late")]


def test_a_remote_host_has_the_gateways_mac_a_lower_ttl_and_its_own_ip_ids():
    capture = Capture()
    for _ in range(2):
        capture.ping(CLIENT, GATEWAY.remote("203.0.113.7", hops=9))
    first, second = (dpkt.ethernet.Ethernet(frame) for _, frame in capture.packets[1::2])
    assert (first.src, first.ip.ttl, second.ip.id) == (GATEWAY.packed_mac, 55, first.ip.id + 1)


@pytest.mark.parametrize(("ip", "mac"), [("224.0.0.251", "01:00:5e:00:00:fb"), ("ff02::1:3", "33:33:00:01:00:03")])
def test_a_multicast_group_has_its_standard_mac(ip, mac):
    assert Host(ip).mac == mac


def test_ip_versions_do_not_mix():
    with pytest.raises(ValueError, match="different IP versions"):
        Capture().ping(CLIENT, Host("2001:db8::7"))
