from forensic.capture.wire cimport Int

ctypedef struct Turns:
    Int time  # of the first bytes
    Int frame
    Int count
    Int volume
    Int controls  # among the bytes kept, those that no text has
    Int foreign  # and those beyond ASCII
    bint client_began
    bint client_spoke_last
