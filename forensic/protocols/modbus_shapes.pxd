from forensic.capture.wire cimport Int, Octets

cdef enum:
    HEADER_SIZE = 7
    LONGEST_PDU = 253
    EXCEPTION = 0x80

cdef enum Function:
    READ_COILS = 1
    READ_INPUTS = 2
    READ_REGISTERS = 3
    READ_INPUT_REGISTERS = 4
    WRITE_COIL = 5
    WRITE_REGISTER = 6
    READ_STATUS = 7
    DIAGNOSTICS = 8
    EVENT_COUNTER = 11
    EVENT_LOG = 12
    WRITE_COILS = 15
    WRITE_REGISTERS = 16
    REPORT_ID = 17
    READ_FILE = 20
    WRITE_FILE = 21
    MASK_REGISTER = 22
    READ_AND_WRITE = 23
    READ_QUEUE = 24
    ENCAPSULATED = 43

cdef enum Shape:
    BROKEN, UNSPECIFIED, SOUND

cdef Shape request_shape(Octets pdu, Int size) noexcept nogil
cdef Shape reply_shape(Octets pdu, Int size) noexcept nogil
cdef Int bytes_for(Int function, Int quantity) noexcept nogil
