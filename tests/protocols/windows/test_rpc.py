import struct
from uuid import UUID

import pytest

from samples.traffic import dcerpc, ntlm


def talk(connection, dialogue):
    for request, answer in dialogue:
        connection.exchange(request, answer)


@pytest.mark.parametrize("segment_size", [1440, 3])
@pytest.mark.parametrize(
    ("interface", "number", "expected"),
    [
        (dcerpc.DRSUAPI, 3, ("drsuapi", "DRSGetNCChanges")),
        (dcerpc.WBEM_SERVICES, 24, ("IWbemServices", "ExecMethod")),
        (dcerpc.TASK_SCHEDULER, 1, ("ITaskSchedulerService", "SchRpcRegisterTask")),
        (dcerpc.EFSRPC, 0, ("efsrpc2", "EfsRpcOpenFileRaw")),
        (dcerpc.SAMR, 999, ("samr", "unknown-999")),
        (UUID(int=7), 1, (f"unknown-{UUID(int=7)}", "unknown-1")),
    ],
)
def test_calls_are_named_on_any_port(scene, interface, number, expected, segment_size):
    talk(scene.connect(50123, segment_size=segment_size), dcerpc.dialogue(interface, number))
    assert scene.rows("dce_rpc", "endpoint", "operation", "named_pipe") == [(*expected, "50123")]
    assert scene.rows("conn", "service") == ["dce_rpc"]


def test_each_context_has_its_interface(scene):
    connection = scene.connect(50123).exchange(dcerpc.bind(dcerpc.SAMR, dcerpc.LSARPC), dcerpc.bind_ack())
    connection.exchange(dcerpc.bind(dcerpc.DRSUAPI, first_context=2, alter=True), dcerpc.bind_ack(alter=True))
    connection.send(b"".join(dcerpc.request(0, call=context, context=context) for context in range(3)))
    connection.wait(1).reply(dcerpc.fault(call=2) + dcerpc.response(call=0))
    assert scene.rows("dce_rpc", "endpoint", "fault") == [("samr", False), ("lsarpc", None), ("drsuapi", True)]
    assert scene.rows("dce_rpc", "rtt")[0] == pytest.approx(1, abs=0.01)


def test_a_call_in_fragments_is_one_row(scene):
    connection = scene.connect(50123).exchange(dcerpc.bind(dcerpc.SVCCTL), dcerpc.bind_ack())
    for flags in (dcerpc.FIRST, 0, dcerpc.LAST):
        connection.send(dcerpc.request(12, stub=bytes(4000), flags=flags))
    assert scene.rows("dce_rpc", "operation") == ["CreateServiceW"]


def test_big_endian_packets(scene):
    context = struct.pack(">HBx16s24x", 1, 1, dcerpc.SVCCTL.bytes)
    bind = struct.pack(">BxBB4xH2xI8xB3x", 5, 11, 3, 72, 1, 1) + context
    scene.connect(50123).send(bind).send(struct.pack(">BxBB4xH2xI4xHH", 5, 0, 3, 24, 2, 1, 19))
    assert scene.rows("dce_rpc", "operation") == ["StartServiceW"]


@pytest.mark.parametrize(
    ("interface", "handshake", "expected"),
    [(dcerpc.SVCCTL, False, "svcctl"), (dcerpc.NETLOGON, True, "netlogon"), (dcerpc.NETLOGON, False, None)],
)
def test_the_mapper_stands_in_for_a_bind_unless_the_port_is_shared(scene, interface, handshake, expected):
    talk(scene.connect(135), dcerpc.mapping(interface, 50123))
    talk(scene.connect(50123, handshake=handshake), dcerpc.dialogue(interface, 12)[1:])
    assert scene.rows("dce_rpc", "endpoint") == ["epmapper", expected]


@pytest.mark.parametrize(("answer", "success"), [(dcerpc.response(), True), (dcerpc.fault(), False), (b"", None)])
def test_the_first_answer_settles_a_login(scene, answer, success):
    connection = scene.connect(135)
    connection.exchange(
        dcerpc.bind(dcerpc.SCM_ACTIVATOR, token=ntlm.negotiate()), dcerpc.bind_ack(token=ntlm.challenge())
    )
    connection.send(dcerpc.auth3(ntlm.authenticate("ann"))).exchange(dcerpc.request(4), answer)
    assert scene.rows("ntlm", "username", "server_nb_computer_name", "success") == [("ann", "FILES", success)]
    assert scene.rows("conn", "service") == ["dce_rpc,ntlm"]
