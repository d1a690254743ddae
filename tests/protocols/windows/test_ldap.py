import pytest

from samples.traffic import ldap, ntlm, tls
from samples.traffic.der import element, octets, sequence
from samples.traffic.framing import prefixed

ROASTABLE = ldap.all_of(ldap.present("servicePrincipalName"), ldap.has_bits("userAccountControl", 512))
NAMES = [f"user{number}" for number in range(40)]


@pytest.mark.parametrize("wrap", [bytes, ldap.signed])
@pytest.mark.parametrize("segment_size", [1440, 3])
def test_a_search_with_its_count(scene, wrap, segment_size):
    connection = scene.connect(3268, segment_size=segment_size).exchange(ldap.bind("", ""), ldap.bind_result())
    connection.exchange(wrap(ldap.search(ROASTABLE, ["cn", "memberOf"])), wrap(ldap.search_results(NAMES)))
    text = "(&(servicePrincipalName=*)(userAccountControl:1.2.840.113556.1.4.803:=512))"
    assert scene.rows("ldap_search", "scope", "base_object", "filter", "attributes", "result_count", "result") == [
        ("tree", ldap.BASE, text, ["cn", "memberOf"], 40, "success")
    ]
    assert not scene.notes()


@pytest.mark.parametrize("buffer_size", [100, 1000])
def test_entries_that_span_signed_buffers_are_counted(scene, buffer_size):
    results = ldap.search_results(["x" * 361] * 40)
    assert len(results) // 40 == 400  # so that no buffer ends inside a message's header
    buffers = b"".join(ldap.signed(results[at : at + buffer_size]) for at in range(0, len(results), buffer_size))
    scene.connect(389).exchange(ldap.signed(ldap.search(ROASTABLE)), buffers)
    assert scene.rows("ldap_search", "result_count") == [40]
    assert not scene.notes()


def test_substrings_over_udp(scene):
    pattern = element(0xA4, octets("cn"), sequence(octets("a", 0x80), octets("b", 0x81)))
    scene.exchange(389, ldap.search(element(0xA2, pattern)), ldap.search_results(["ab"]))
    assert scene.rows("ldap_search", "filter", "result_count") == [("(!(cn=a*b*))", 1)]
    assert scene.rows("conn", "service") == ["ldap_udp"]


def test_a_filter_nested_without_end_is_noted(scene):
    condition = ldap.present("cn")
    for _ in range(3000):
        condition = ldap.all_of(condition)
    scene.connect(389).send(ldap.search(condition)).send(ldap.search(ldap.equals("cn", "ann"), number=3))
    assert scene.rows("ldap_search", "filter") == ["(cn=ann)"]
    assert "malformed or cut off: 1." in scene.notes()


def test_simple_binds(scene):
    connection = scene.connect(389).exchange(ldap.bind("ann", "guess"), ldap.bind_result(ldap.INVALID_CREDENTIALS))
    connection.exchange(ldap.bind("ann", "right", 2), ldap.bind_result(0, 2))
    assert scene.rows("ldap", "opcode", "object", "argument", "result") == [
        ("bind simple", "ann", "guess", "invalid credentials"),
        ("bind simple", "ann", "right", "success"),
    ]


@pytest.mark.parametrize("code", [0, ldap.INVALID_CREDENTIALS])
def test_ntlm_in_a_bind(scene, code):
    connection = scene.connect(389)
    connection.exchange(ldap.sasl_bind(ntlm.negotiate()), ldap.bind_result(ldap.IN_PROGRESS, 1, ntlm.challenge()))
    connection.exchange(ldap.sasl_bind(ntlm.authenticate("ann"), 2), ldap.bind_result(code, 2))
    assert scene.rows("ntlm", "username", "server_nb_computer_name", "success") == [("ann", "FILES", not code)]


def test_sealed_buffers_are_noted(scene):
    sealed = prefixed(4, b"\x05\x04\x06\xff" + b"\xaa" * 300)
    scene.connect(389).exchange(ldap.sasl_bind(b"ticket"), ldap.bind_result()).exchange(sealed, sealed)
    assert scene.notes() == "Encrypted or compressed SMB and LDAP messages, not judged: 2."


def test_start_tls(scene):
    start = sequence(b"\x02\x01\x01", element(0x77, octets("1.3.6.1.4.1.1466.20037", 0x80)))
    tls.handshake(scene.connect(389).exchange(start, start[:5] + b"\x78" + start[6:]), "dc.corp.example")
    assert scene.rows("conn", "service") == ["ldap_tcp,ssl"]
