"""Names of interfaces and their calls, which are those of Microsoft's specifications as Zeek spells them.

In interfaces.json, an interface's operations stand in the order of their numbers, with `-` for a number not in use.
"""

import json
from pathlib import Path
from typing import NamedTuple
from uuid import UUID


class Interface(NamedTuple):
    name: str | None
    operations: tuple[str, ...] = ()

    def operation(self, number: int) -> str:
        name = self.operations[number] if number < len(self.operations) else "-"
        return f"unknown-{number}" if name == "-" else name


UNKNOWN = Interface(None)

_BY_UUID = {
    UUID(uuid).bytes_le: Interface(entry["name"], tuple(entry["operations"].split()))
    for uuid, entry in json.loads(Path(__file__).with_suffix(".json").read_bytes()).items()
}
_BY_NAME = {interface.name: interface for interface in _BY_UUID.values()}
# `atsvc` and `lsass` are left out: each serves several interfaces.
_PIPES = "drsuapi efsrpc epmapper eventlog lsarpc netdfs netlogon samr spoolss srvsvc svcctl winreg wkssvc"
_BY_PIPE = {name: _BY_NAME[name] for name in _PIPES.split()} | {"ntsvcs": _BY_NAME["svcctl"]}
# The security authority serves all of these on the same ports.
SHARING_A_PORT = frozenset(
    ("BackupKey", "drsuapi", "dssetup", "efsrpc", "efsrpc2", "lsarpc", "netlogon", "nspi", "samr")
)


def by_uuid(uuid: bytes, is_little_endian: bool = True) -> Interface:
    if not is_little_endian:
        uuid = UUID(bytes=uuid).bytes_le
    return _BY_UUID.get(uuid) or Interface(f"unknown-{UUID(bytes_le=uuid)}")


def by_pipe(name: bytes) -> Interface:
    return _BY_PIPE.get(name.lower().decode("latin-1"), UNKNOWN)
