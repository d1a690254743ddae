import pytest

from samples.traffic import kerberos as krb

ANN = f"ann/{krb.REALM}"
AES = "aes256-cts-hmac-sha1-96"


def test_a_login_that_first_lacks_its_proof(scene):
    scene.exchange(88, krb.as_request("ann", preauthenticated=False), krb.error(krb.PREAUTH_REQUIRED))
    scene.exchange(88, krb.as_request("ann"), krb.as_reply("ann", reply_cipher=krb.RC4))
    assert scene.rows("kerberos", "client", "preauthenticated", "success", "error_msg", "cipher", "reply_cipher") == [
        (ANN, False, False, "KDC_ERR_PREAUTH_REQUIRED", None, None),
        (ANN, True, True, None, AES, "rc4-hmac"),
    ]
    assert scene.rows("conn", "service") == ["krb"] * 2


@pytest.mark.parametrize("segment_size", [1440, 5])
def test_a_service_ticket_over_tcp_on_any_port(scene, segment_size):
    request = krb.tgs_request("MSSQLSvc/db:1433", ciphers=[krb.RC4, -135])
    reply = krb.tgs_reply("ann", "MSSQLSvc/db:1433", cipher=krb.RC4)
    scene.connect(8888, segment_size=segment_size).exchange(krb.framed(request), krb.framed(reply))
    assert scene.rows("kerberos", "request_type", "client", "service", "cipher", "offered_ciphers") == [
        ("TGS", ANN, "MSSQLSvc/db:1433", "rc4-hmac", ["rc4-hmac", "unknown--135"])
    ]
    assert scene.rows("conn", "service") == ["krb_tcp"]


def test_a_request_sent_again_is_one_row(scene):
    scene.capture.udp(scene.client, scene.server, 88, krb.as_request("ann"), source_port=50000)
    scene.capture.wait(1).exchange(
        scene.client, scene.server, 88, krb.as_request("ann"), krb.as_reply("ann"), source_port=50000
    )
    assert scene.rows("kerberos", "success") == [True]


def test_a_reply_alone_is_a_row(scene):
    scene.capture.udp(scene.server, scene.client, 50000, krb.as_reply("ann"), source_port=88)
    assert scene.rows("kerberos", "id.orig_h", "request_type", "client") == [(scene.client.ip, "AS", ANN)]


def test_a_cut_request_is_noted_and_spares_the_next(scene):
    connection = scene.connect(88).send(krb.framed(krb.as_request("bob")[:40]))
    connection.exchange(krb.framed(krb.as_request("ann")), krb.framed(krb.error(krb.PREAUTH_FAILED)))
    assert scene.rows("kerberos", "client", "error_msg") == [(ANN, "KDC_ERR_PREAUTH_FAILED")]
    assert "malformed or cut off: 1." in scene.notes()
