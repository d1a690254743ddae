"""Whether a Modbus message is as its function demands. Its first ten bytes and its declared size are enough to tell.

https://www.modbus.org/docs/Modbus_Application_Protocol_V1_1b3.pdf, section 6
"""

import cython
from cython.cimports.forensic.capture.wire import Int, Octets, be16, u8
from cython.cimports.forensic.protocols.modbus_shapes import (
    BROKEN,
    DIAGNOSTICS,
    ENCAPSULATED,
    EVENT_COUNTER,
    EVENT_LOG,
    EXCEPTION,
    MASK_REGISTER,
    READ_AND_WRITE,
    READ_COILS,
    READ_FILE,
    READ_INPUT_REGISTERS,
    READ_INPUTS,
    READ_QUEUE,
    READ_REGISTERS,
    READ_STATUS,
    REPORT_ID,
    SOUND,
    UNSPECIFIED,
    WRITE_COIL,
    WRITE_COILS,
    WRITE_FILE,
    WRITE_REGISTER,
    WRITE_REGISTERS,
    Shape,
)

_DEVICE_IDENTIFICATION = cython.declare(Int, 14)


def request_shape(pdu: Octets, size: Int) -> Shape:
    function, quantity = u8(pdu, 0), be16(pdu, 3)
    if READ_COILS <= function <= READ_INPUT_REGISTERS:
        return _shape(size == 5 and 1 <= quantity <= (2000 if function <= READ_INPUTS else 125))
    if function == WRITE_COIL:
        return _shape(size == 5 and be16(pdu, 3) in (0, 0xFF00))
    if function in (WRITE_COILS, WRITE_REGISTERS):
        return _shape(0 < bytes_for(function, quantity) == u8(pdu, 5) == size - 6 <= 246)
    if function == READ_AND_WRITE:
        return _shape(1 <= quantity <= 125 and 0 < 2 * be16(pdu, 7) == u8(pdu, 9) == size - 10)
    if function in (READ_STATUS, EVENT_COUNTER, EVENT_LOG, REPORT_ID):
        return _shape(size == 1)
    if function in (READ_FILE, WRITE_FILE):
        return _shape(7 <= u8(pdu, 1) == size - 2)
    if function == READ_QUEUE:
        return _shape(size == 3)
    if function == ENCAPSULATED and u8(pdu, 1) == _DEVICE_IDENTIFICATION:
        return _shape(size == 4)
    return BROKEN if function >= EXCEPTION else _shape_either_way(pdu, size)


def reply_shape(pdu: Octets, size: Int) -> Shape:
    function = u8(pdu, 0)
    if function >= EXCEPTION:
        return _shape(size == 2 and u8(pdu, 1) > 0)
    if function in (READ_REGISTERS, READ_INPUT_REGISTERS, READ_AND_WRITE):
        return _shape(0 < u8(pdu, 1) == size - 2 and size % 2 == 0)
    if function in (READ_COILS, READ_INPUTS, EVENT_LOG, REPORT_ID, READ_FILE, WRITE_FILE):
        return _shape(0 < u8(pdu, 1) == size - 2)
    if function in (WRITE_COIL, WRITE_COILS, WRITE_REGISTERS, EVENT_COUNTER):
        return _shape(size == 5)
    if function == READ_STATUS:
        return _shape(size == 2)
    if function == READ_QUEUE:
        return _shape(be16(pdu, 1) == size - 3)
    if function == ENCAPSULATED and u8(pdu, 1) == _DEVICE_IDENTIFICATION:
        return _shape(size >= 7)
    return _shape_either_way(pdu, size)


def bytes_for(function: Int, quantity: Int) -> Int:
    return (quantity + 7) // 8 if function in (READ_COILS, READ_INPUTS, WRITE_COILS) else 2 * quantity


@cython.cfunc
@cython.nogil
def _shape_either_way(pdu: Octets, size: Int) -> Shape:
    function = u8(pdu, 0)
    if function == WRITE_REGISTER:
        return _shape(size == 5)
    if function == MASK_REGISTER:
        return _shape(size == 7)
    if function == DIAGNOSTICS and size == 5 and be16(pdu, 1) <= 21:
        return SOUND
    return BROKEN if not function or (function == DIAGNOSTICS and size < 3) else UNSPECIFIED


@cython.cfunc
@cython.nogil
@cython.inline
def _shape(is_sound: cython.bint) -> Shape:
    return SOUND if is_sound else BROKEN
