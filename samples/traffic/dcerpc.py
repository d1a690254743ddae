"""DCE-RPC packets (https://pubs.opengroup.org/onlinepubs/9629399/chap12.htm).

`dialogue` gives pairs for `Connection.exchange`, or for `transact` in an SMB session.
"""

import struct
from uuid import UUID

MAPPER_PORT = 135
ATSVC = UUID("1ff70682-0a51-30e8-076d-740be8cee98b")
DRSUAPI = UUID("e3514235-4b06-11d1-ab04-00c04fc2dcd2")
EFSRPC = UUID("c681d488-d850-11d0-8c52-00c04fd90f7e")
EPMAPPER = UUID("e1af8308-5d1f-11c9-91a4-08002b14a0fa")
LSARPC = UUID("12345778-1234-abcd-ef00-0123456789ab")
NETLOGON = UUID("12345678-1234-abcd-ef00-01234567cffb")
SAMR = UUID("12345778-1234-abcd-ef00-0123456789ac")
SCM_ACTIVATOR = UUID("000001a0-0000-0000-c000-000000000046")
SRVSVC = UUID("4b324fc8-1670-01d3-1278-5a47bf6ee188")
SVCCTL = UUID("367abb81-9844-35f1-ad32-98f038001003")
TASK_SCHEDULER = UUID("86d35949-83c9-4044-b424-db363231fd0c")
WBEM_SERVICES = UUID("9556dc99-828c-11cf-a37e-00aa003240c7")
WINREG = UUID("338cd001-2244-31f1-aaaa-900038001003")
ACCESS_DENIED = 5
FIRST, LAST = 1, 2

_VERSIONS = {DRSUAPI: 4, EPMAPPER: 3, LSARPC: 0, SCM_ACTIVATOR: 0, SRVSVC: 3, SVCCTL: 2, WBEM_SERVICES: 0}
_NDR = UUID("8a885d04-1ceb-11c9-9fe8-08002b104860")
_SYNTAX = _NDR.bytes_le + struct.pack("<I", 2)
_LIMITS = struct.pack("<HHI", 4280, 4280, 0)


def dialogue(interface: UUID, *operations: int, address: str = "") -> list[tuple[bytes, bytes]]:
    """A bind, and then a call of each operation, each with its answer."""
    calls = [(request(operation, call), response(call)) for call, operation in enumerate(operations, start=2)]
    return [(bind(interface), bind_ack(address)), *calls]


def bind(*interfaces: UUID, first_context: int = 0, token: bytes = b"", alter: bool = False) -> bytes:
    contexts = b"".join(
        struct.pack("<HBx16sI", number, 1, interface.bytes_le, _VERSIONS.get(interface, 1)) + _SYNTAX
        for number, interface in enumerate(interfaces, start=first_context)
    )
    return _packet(14 if alter else 11, 1, _LIMITS + struct.pack("<I", len(interfaces)) + contexts, token)


def bind_ack(address: str = "", *, token: bytes = b"", alter: bool = False) -> bytes:
    name = address.encode() + b"\0" if address else b""
    body = _LIMITS + struct.pack("<H", len(name)) + name
    return _packet(15 if alter else 12, 1, body + bytes(-len(body) % 4) + struct.pack("<I4x", 1) + _SYNTAX, token)


def auth3(token: bytes) -> bytes:
    return _packet(16, 1, bytes(4), token)


def request(
    operation: int, call: int = 2, stub: bytes = bytes(32), *, context: int = 0, flags: int = FIRST | LAST
) -> bytes:
    return _packet(0, call, struct.pack("<IHH", len(stub), context, operation) + stub, flags=flags)


def response(call: int = 2, stub: bytes = bytes(24)) -> bytes:
    return _packet(2, call, struct.pack("<I4x", len(stub)) + stub)


def fault(call: int = 2, status: int = ACCESS_DENIED) -> bytes:
    return _packet(3, call, struct.pack("<8xI4x", status))


def mapping(interface: UUID, port: int) -> list[tuple[bytes, bytes]]:
    """A dialogue in which the endpoint mapper says at which port an interface is."""
    floors = [(b"\x0d" + uuid.bytes_le + b"\x01\0", bytes(2)) for uuid in (interface, _NDR)]
    floors += [(b"\x0b", bytes(2)), (b"\x07", port.to_bytes(2)), (b"\x09", bytes(4))]
    tower = b"\x05\0" + b"".join(struct.pack("<H", len(side)) + side for floor in floors for side in floor)
    stub = struct.pack("<20x7I", 1, 4, 0, 1, 3, len(tower), len(tower)) + tower + bytes(5)
    return [*dialogue(EPMAPPER, address=str(MAPPER_PORT)), (request(3), response(stub=stub))]


def _packet(kind: int, call: int, body: bytes, token: bytes = b"", flags: int = FIRST | LAST) -> bytes:
    if token:
        body += struct.pack("<BB6x", 10, 6) + token  # NTLM, with privacy
    return struct.pack("<BxBBIHHI", 5, kind, flags, 0x10, 16 + len(body), len(token), call) + body
