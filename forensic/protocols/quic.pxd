from forensic.capture.wire cimport Int

ctypedef struct Opening:
    Int row
    Int datagrams
    bint has_row
