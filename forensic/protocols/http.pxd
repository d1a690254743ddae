from libc.stdint cimport uint8_t

from forensic.capture.wire cimport Int

cdef enum Phase:
    START, HEADERS, BODY, CHUNK_SIZE, CHUNK, TRAILERS

# One direction's message in progress.
ctypedef struct Message:
    Int row
    Int length  # of the body or chunk still to come; -1 if it lasts until the connection closes
    Int body_size
    const char* last_column  # where the last header went, if it has a column of its own
    Phase phase
    int header_count
    int searched  # bytes of an unfinished line that hold no line end
    uint8_t chunked
    uint8_t encoded
    uint8_t is_cut  # the rest of the current line is to be dropped
    uint8_t is_junk  # what came before has been counted as junk

# It must fit in `Session.state`.
ctypedef struct Exchange:
    Message request
    Message reply
    Int depth
