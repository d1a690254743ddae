from forensic.capture.wire cimport Int
from forensic.protocols.lines cimport LineState
from forensic.protocols.smtp_fields cimport Mechanism

# What a reply answers.
cdef enum Step:
    OTHER, ENVELOPE, DATA, AUTH, STARTTLS, STEPS

cdef enum Section:
    COMMANDS, HEADERS, BODY

ctypedef struct Mail:
    LineState lines
    Int row
    Int depth
    Int chunk  # bytes still to come after BDAT
    Int answers_due  # lines that belong to an AUTH command
    const char* header  # the column that a folded line continues
    Section section
    Mechanism mechanism
    bint is_open  # `row` is a message that has not been sent yet
    bint is_chunked
    bint is_past_headers
    bint is_last_chunk
