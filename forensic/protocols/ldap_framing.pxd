from forensic.capture.wire cimport Int

# One direction's place in its SASL buffers.
ctypedef struct Wrapping:
    Int remaining  # of the buffer
    Int signature_size  # with the buffer's length
    Int carried  # of a message, into the next buffers
