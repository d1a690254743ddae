from forensic.capture.wire cimport Int

ctypedef struct LastReply:
    bint exists
    Int ticket
    Int answers  # a digest that ignores their order
