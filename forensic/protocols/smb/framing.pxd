from forensic.capture.wire cimport Int

cdef enum:
    PIPE_TREES = 8

# In the order of `Smb.handlers`.
cdef enum Kind:
    CREATE_REQUEST, CREATE_RESPONSE, NTLM_TOKEN, SMB2_MESSAGE, SMB1_MESSAGE, LOST_PLACE, HANG_UP

ctypedef struct Framing:
    Int remaining[2]  # of the transport frame, from the server and from the client
    Int tree  # of the latest request
    Int last_written  # the file
    Int pipe_trees[PIPE_TREES]  # each plus one
    int pipe_tree_count
    bint is_logging_in
