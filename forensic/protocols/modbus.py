"""Modbus over TCP, and over UDP on its own port.

https://www.modbus.org/docs/Modbus_Messaging_Implementation_Guide_V1_0b.pdf
"""

import cython
from cython.cimports.forensic.capture.flow import Flow, add_service, flip, server_port, uses_port
from cython.cimports.forensic.capture.packet import SECOND, UDP
from cython.cimports.forensic.capture.parser import (
    CLIENT,
    EITHER,
    SERVER,
    STRANGER,
    Parser,
    Role,
    Session,
    add_row,
    claim,
    expect,
    seconds_since,
)
from cython.cimports.forensic.capture.rows import Rows
from cython.cimports.forensic.capture.wire import Int, Octets, after, be16, first, part, u8
from cython.cimports.forensic.protocols.ends import lower_port_serves
from cython.cimports.forensic.protocols.modbus import LastRequest
from cython.cimports.forensic.protocols.modbus_shapes import (
    BROKEN,
    DIAGNOSTICS,
    ENCAPSULATED,
    EXCEPTION,
    HEADER_SIZE,
    LONGEST_PDU,
    MASK_REGISTER,
    READ_AND_WRITE,
    READ_COILS,
    READ_INPUT_REGISTERS,
    READ_INPUTS,
    READ_QUEUE,
    SOUND,
    WRITE_COIL,
    WRITE_COILS,
    WRITE_REGISTER,
    WRITE_REGISTERS,
    bytes_for,
    reply_shape,
    request_shape,
)

from forensic.capture.rows import by_name
from forensic.tables.modbus_names import EXCEPTIONS, FUNCTIONS
from forensic.tables.schemas.industrial import MODBUS, MOST_VALUES_READ, MOST_VALUES_WRITTEN

_PORT = cython.declare(Int, 502)
_MOST_READ = cython.declare(Int, MOST_VALUES_READ)
_MOST_WRITTEN = cython.declare(Int, MOST_VALUES_WRITTEN)
_SHAPED_BYTES = cython.declare(Int, 10)  # of a message, that decide its shape
_BURST = cython.declare(Int, SECOND // 50)


@cython.cclass
class Modbus(Parser):
    rows: Rows

    def __init__(self) -> None:
        self.rows = Rows(MODBUS, func=by_name(FUNCTIONS), exception=by_name(EXCEPTIONS))
        self.tables = [self.rows]

    @cython.cfunc
    @cython.nogil
    def stream_role(self, flow: cython.pointer[Flow], data: Octets) -> Role:
        if not _has_header(data):
            return STRANGER
        if server_port(flow) == _PORT:
            return EITHER
        if uses_port(flow, _PORT) and not flow.saw_syn:
            flip(flow)
            return EITHER
        return _role_by_shape(flow, data)

    @cython.cfunc
    @cython.nogil
    def datagram_role(self, flow: cython.pointer[Flow], data: Octets) -> Role:
        return self.stream_role(flow, data) if flow.key.protocol == UDP and uses_port(flow, _PORT) else STRANGER

    @cython.cfunc
    @cython.nogil
    def resumes(self, session: cython.pointer[Session], data: Octets) -> cython.bint:
        return _has_header(data)

    @cython.cfunc
    @cython.nogil
    def feed(self, session: cython.pointer[Session], data: Octets) -> Int:
        if data.size <= HEADER_SIZE:
            return 0
        if not _has_header(data):
            self._read_message(session, first(data, HEADER_SIZE + 1))
            return -1
        size = HEADER_SIZE + _pdu_size(data)
        if data.size < size:
            return 0
        self._read_message(session, first(data, size))
        return size

    @cython.cfunc
    @cython.nogil
    def interrupt(self, session: cython.pointer[Session], unread: Octets) -> cython.void:
        if unread.size > HEADER_SIZE:
            self._read_message(session, unread)

    @cython.cfunc
    @cython.nogil
    def datagram(self, session: cython.pointer[Session], data: Octets) -> cython.void:
        self.interrupt(session, data)

    @cython.cfunc
    @cython.nogil
    def _read_message(self, session: cython.pointer[Session], message: Octets) -> cython.void:
        add_service(session.flow, "modbus")
        size = _pdu_size(message)
        pdu = part(message, HEADER_SIZE, size)
        shape = request_shape(pdu, size) if session.from_client else reply_shape(pdu, size)
        row = -1 if session.from_client else claim(session, be16(message, 0))
        if row < 0:
            row = self._begin_row(session, message)
        else:
            self.rows.real(row, "rtt", seconds_since(self.rows, row, session))
        if session.from_client:
            _await_reply(session, be16(message, 0), row)
            self._read_request(row, pdu)
        elif not self._read_reply(row, pdu, size):
            shape = BROKEN
        # What the snap length cut off is not the sender's fault.
        if not _has_header(message) or (shape == BROKEN and pdu.size >= min(size, _SHAPED_BYTES)):
            self.rows.number(row, "malformed", True)

    @cython.cfunc
    @cython.nogil
    def _begin_row(self, session: cython.pointer[Session], message: Octets) -> Int:
        row = add_row(self.rows, session)
        function = u8(message, HEADER_SIZE) if session.from_client else u8(message, HEADER_SIZE) & ~EXCEPTION
        self.rows.number(row, "tid", be16(message, 0))
        self.rows.number(row, "unit", u8(message, 6))
        self.rows.code(row, "func", function)
        self.rows.number(row, "func_code", function)
        self.rows.number(row, "asked", session.from_client)
        self.rows.number(row, "replied", False)
        self.rows.number(row, "malformed", False)
        return row

    @cython.cfunc
    @cython.nogil
    def _read_request(self, row: Int, pdu: Octets) -> cython.void:
        function = u8(pdu, 0)
        if function == ENCAPSULATED and pdu.size >= 2:
            self.rows.number(row, "subfunction", u8(pdu, 1))
        elif function == DIAGNOSTICS and pdu.size >= 3:
            self.rows.number(row, "subfunction", be16(pdu, 1))
            self._list_registers(row, after(pdu, 3), _MOST_WRITTEN)
        elif function == READ_QUEUE and pdu.size >= 3:
            self.rows.number(row, "address", be16(pdu, 1))
        elif function == READ_AND_WRITE and pdu.size >= 9:
            self._note_range(row, be16(pdu, 5), be16(pdu, 7))
            self._list_registers(row, after(pdu, 10), _MOST_WRITTEN)
        elif function in (WRITE_COIL, WRITE_REGISTER, MASK_REGISTER) and pdu.size >= 5:
            self._note_range(row, be16(pdu, 1), 1)
            if function == WRITE_COIL and be16(pdu, 3) == 0xFF00:
                self.rows.number(row, "values", 1)
            else:
                self._list_registers(row, after(pdu, 3), 2 if function == MASK_REGISTER else 1)
        elif (_is_read(function) or function in (WRITE_COILS, WRITE_REGISTERS)) and pdu.size >= 5:
            self._note_range(row, be16(pdu, 1), be16(pdu, 3))
            if function == WRITE_COILS:
                self._list_coils(row, after(pdu, 6), min(be16(pdu, 3), _MOST_WRITTEN))
            elif function == WRITE_REGISTERS:
                self._list_registers(row, after(pdu, 6), _MOST_WRITTEN)

    @cython.cfunc
    @cython.nogil
    def _read_reply(self, row: Int, pdu: Octets, size: Int) -> cython.bint:
        """Gives whether it fits the request."""
        function, quantity = u8(pdu, 0), self.rows.number_at(row, "quantity")
        self.rows.number(row, "replied", True)
        if function & EXCEPTION and pdu.size >= 2:
            self.rows.code(row, "exception", u8(pdu, 1))
        if function & ~EXCEPTION != self.rows.number_at(row, "func_code"):
            return False
        if not _is_read(function):
            if not self.rows.number_at(row, "asked") and function != READ_AND_WRITE and function != READ_QUEUE:
                self._read_request(row, pdu)  # the other replies repeat the start of their request
            return True
        if function <= READ_INPUTS:
            self._list_coils(row, after(pdu, 2), min(quantity or _MOST_READ, _MOST_READ))
        else:
            self._list_registers(row, after(pdu, 2), _MOST_READ)
        return not quantity or size - 2 == bytes_for(function, quantity)

    @cython.cfunc
    @cython.nogil
    def _note_range(self, row: Int, address: Int, quantity: Int) -> cython.void:
        self.rows.number(row, "address", address)
        self.rows.number(row, "quantity", quantity)

    @cython.cfunc
    @cython.nogil
    def _list_coils(self, row: Int, bits: Octets, most: Int) -> cython.void:
        for index in range(min(8 * bits.size, most)):
            self.rows.number(row, "values", u8(bits, index >> 3) >> (index & 7) & 1)

    @cython.cfunc
    @cython.nogil
    def _list_registers(self, row: Int, words: Octets, most: Int) -> cython.void:
        for index in range(min(words.size // 2, most)):
            self.rows.number(row, "values", be16(words, 2 * index))


@cython.cfunc
@cython.nogil
@cython.inline
def _pdu_size(message: Octets) -> Int:
    return be16(message, 4) - 1


@cython.cfunc
@cython.nogil
@cython.inline
def _has_header(data: Octets) -> cython.bint:
    return data.size > HEADER_SIZE and not be16(data, 2) and 1 <= _pdu_size(data) <= LONGEST_PDU


@cython.cfunc
@cython.nogil
@cython.inline
def _is_read(function: Int) -> cython.bint:
    return READ_COILS <= function <= READ_INPUT_REGISTERS


@cython.cfunc
@cython.nogil
def _role_by_shape(flow: cython.pointer[Flow], data: Octets) -> Role:
    """Many protocols start with a type and a length, so away from its port Modbus must be faultless."""
    size = _pdu_size(data)
    pdu, following = part(data, HEADER_SIZE, size), after(data, HEADER_SIZE + size)
    if pdu.size < min(size, _SHAPED_BYTES) or (following.size > HEADER_SIZE and not _has_header(following)):
        return STRANGER
    may_ask: cython.bint = request_shape(pdu, size) == SOUND
    may_answer: cython.bint = reply_shape(pdu, size) == SOUND
    if may_ask and may_answer:
        return lower_port_serves(flow)
    return CLIENT if may_ask else SERVER if may_answer else STRANGER


@cython.cfunc
@cython.nogil
def _await_reply(session: cython.pointer[Session], transaction: Int, row: Int) -> cython.void:
    last = cython.cast(cython.pointer[LastRequest], session.state)
    # Some masters never change the id. One lost reply must not shift all the later ones.
    if transaction == last.transaction and session.time - last.time > _BURST:
        while claim(session, transaction) >= 0:
            pass
    last.transaction, last.time = transaction, session.time
    expect(session, transaction, row)
