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
    bint chunked
    bint encoded

ctypedef struct Exchange:
    Message request
    Message reply
    Int depth
