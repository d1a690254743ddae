from forensic.capture.wire cimport Octets

cdef bytes narrowed(Octets wide)
