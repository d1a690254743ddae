from ipaddress import ip_address
from random import Random

import communityid
import pytest

from forensic.behaviour.facts import Facts
from forensic.tables.case import Case
from samples.traffic import Capture, Host
from tests.capture.files import CLIENT, SERVER, read


@pytest.mark.parametrize("width", [4, 16])
def test_ids_are_those_of_the_reference(tmp_path, width):
    rng, capture, flows = Random(0), Capture(), []
    for kind in range(256):
        one, other = (Host(str(ip_address(b"\x20" + rng.randbytes(width - 1)))) for _ in range(2))
        peer, port, source_port = rng.choice([one, other, other]), rng.randrange(65536), rng.randrange(65536)
        capture.unanswered(one, peer, port, source_port=source_port)
        capture.udp(one, other, port, source_port=source_port)
        capture.icmp(one, other, kind, kind % 3, bytes(24))
        capture.ip(one, other, 89, bytes(24))
        flows += [
            communityid.FlowTuple(6, one.ip, peer.ip, source_port, port),
            communityid.FlowTuple(17, one.ip, other.ip, source_port, port),
            communityid.FlowTuple(1 if width == 4 else 58, one.ip, other.ip, kind, kind % 3),
            communityid.FlowTuple(89, one.ip, other.ip),
        ]
    ids = Facts(read(tmp_path, capture)).column("conn", "community_id")
    assert sorted(ids) == sorted(map(communityid.CommunityID().calc, flows))


def test_a_flow_that_cannot_be_named_has_no_id(tmp_path):
    capture = Capture()
    capture.ip(CLIENT, SERVER, 89, bytes(24))
    capture.udp(CLIENT, SERVER, 9)
    case = read(tmp_path, capture)
    conn = case.tables["conn"].drop("ip_proto")
    assert Facts(Case({"conn": conn}, case.health)).column("conn", "community_id").is_null().to_list() == [True, False]
    assert Facts(Case({"conn": conn.clear()}, case.health)).column("conn", "community_id").is_empty()
