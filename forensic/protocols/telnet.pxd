from libc.stdint cimport uint8_t

from forensic.capture.wire cimport Int

cdef enum Escape:
    PLAIN, COMMAND, OPTION, SUBNEGOTIATION, SUBNEGOTIATION_COMMAND, TERMINAL

cdef enum Prompt:
    NO_PROMPT, USER, PASSWORD

ctypedef struct Login:
    Int row
    Int unprompted  # bytes from the server since the last prompt
    Int lines  # that the server has ended since the client's last answer
    Prompt prompt
    uint8_t escapes[2]
    uint8_t after_return
    uint8_t has_row
    uint8_t has_password
    uint8_t has_spoken  # the server has shown a line of text since that answer
