from samples.traffic import BROADCAST, Host, dhcp

UNADDRESSED = Host("0.0.0.0", "02:00:00:00:00:66")


def discover(scene, client):
    scene.capture.udp(UNADDRESSED, BROADCAST, 67, dhcp.message(dhcp.DISCOVER, client), source_port=68)


def test_a_lease_is_one_row(scene):
    scene.capture.vlan = 7
    dhcp.lease(scene.capture, scene.client, scene.server, "desk")
    columns = "vlan", "mac", "host_name", "assigned_addr", "server_addr", "server_mac", "lease_time", "msg_types"
    kinds = ["DISCOVER", "OFFER", "REQUEST", "ACK"]
    assert scene.rows("dhcp", *columns) == [
        (7, scene.client.mac, "desk", scene.client.ip, scene.server.ip, scene.server.mac, 86400, kinds)
    ]
    assert set(scene.rows("conn", "service")) == {"dhcp"}


def test_every_server_that_answers_is_listed_once(scene):
    rogue = Host("10.0.0.66")
    discover(scene, scene.client)
    for server in (rogue, scene.server, rogue):
        scene.capture.udp(server, BROADCAST, 68, dhcp.message(dhcp.OFFER, scene.client, server), source_port=67)
    addresses = [rogue.ip, scene.server.ip]
    assert scene.rows("dhcp", "servers", "server_macs", "routers", "name_servers") == [
        (addresses, [rogue.mac, scene.server.mac], addresses, addresses)
    ]


def test_made_up_clients_with_one_transaction_id_each_get_a_row(scene):
    clients = [Host(f"10.0.1.{number}") for number in range(20)]
    for client in clients:
        discover(scene, client)
    assert scene.rows("dhcp", "mac", "src_mac") == [(client.mac, UNADDRESSED.mac) for client in clients]


def test_a_silence_ends_a_transaction(scene):
    for pause in (2, 60, 0):
        discover(scene, scene.client)
        scene.capture.wait(pause)
    assert scene.rows("dhcp", "msg_types") == [["DISCOVER"] * 2, ["DISCOVER"]]
