from forensic.capture.wire cimport Int

ctypedef struct LastRequest:
    Int transaction
    Int time
