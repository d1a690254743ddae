"""Modbus/TCP requests and responses, as the Modbus Application Protocol Specification V1.1b3 defines them."""

import struct
from collections.abc import Sequence

from samples.traffic.framing import prefixed
from samples.traffic.tcp import Connection

PORT = 502
READ_REGISTERS, WRITE_COIL, WRITE_REGISTER = 3, 5, 6


def message(function: int, data: bytes = b"", *, transaction: int = 1, unit: int = 1) -> bytes:
    return struct.pack("!HH", transaction, 0) + prefixed(2, bytes([unit, function]) + data)


def read_registers(connection: Connection, first: int, values: Sequence[int], *, transaction: int = 1) -> None:
    asked = struct.pack("!HH", first, len(values))
    held = prefixed(1, struct.pack(f"!{len(values)}H", *values))
    connection.exchange(*(message(READ_REGISTERS, data, transaction=transaction) for data in (asked, held)))


def write(connection: Connection, function: int, address: int, value: int, *, transaction: int = 1) -> None:
    """Write one coil or register; the server echoes the request."""
    request = message(function, struct.pack("!HH", address, value), transaction=transaction)
    connection.exchange(request, request)
