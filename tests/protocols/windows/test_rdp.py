from samples.traffic import rdp, tls


def test_tls_follows_the_negotiation_on_any_port(scene):
    tls.handshake(scene.connect(33890).exchange(rdp.request("ann"), rdp.confirm()), "desk.corp.example")
    assert scene.rows("rdp", "cookie", "security_protocol", "result") == [("ann", "HYBRID", "encrypted")]
    assert scene.rows("ssl", "server_name") == ["desk.corp.example"]
    assert scene.rows("conn", "service") == ["rdp,ssl"]


def test_a_refusal(scene):
    scene.connect(3389).exchange(rdp.request(), rdp.refusal(5))
    assert scene.rows("rdp", "cookie", "result") == [(None, "HYBRID_REQUIRED_BY_SERVER")]


def test_a_controller_that_opens_with_x224_is_not_rdp(scene):
    scene.connect(102).send(bytes.fromhex("0300001611e00000000100c0010ac1020100c2020102"))
    assert scene.rows("rdp", "cookie") == []


def test_an_opening_too_short_to_be_one_is_passed_over(scene):
    scene.connect(3389).send(bytes.fromhex("0300000601e0")).exchange(rdp.request("ann"), rdp.confirm())
    assert scene.rows("rdp", "cookie") == ["ann"]
