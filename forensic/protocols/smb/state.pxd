# What the framer remembers of one SMB connection.

from forensic.capture.parser cimport Session
from forensic.capture.relay cimport framing_state
from forensic.capture.wire cimport Int, Octets, le16, le32, le64, u8
from forensic.protocols.smb.header cimport SMB1

cdef enum:
    PIPE_TREES = 8

ctypedef struct Framing:
    Int remaining[2]  # of the transport frame, from the server and from the client
    Int tree  # of the latest request
    Int last_written  # the file
    Int pipe_trees[PIPE_TREES]  # each plus one
    int pipe_tree_count
    bint is_logging_in

cdef inline Framing* framing_of(Session* session) noexcept nogil:
    return <Framing*>framing_state(session)

cdef inline Int tree_of(Session* session, Octets message) noexcept nogil:
    if u8(message, 0) == SMB1:
        return le16(message, 24)
    if u8(message, 16) & 4:  # a related part of a compound goes on in the same tree
        return framing_of(session).tree
    return le64(message, 40) * 1000003 + le32(message, 36)  # each session numbers its own

cdef inline bint is_pipe_tree(Session* session, Int tree) noexcept nogil:
    cdef Int slot = 0
    while slot < PIPE_TREES and framing_of(session).pipe_trees[slot] != tree + 1:
        slot += 1
    return slot < PIPE_TREES

cdef inline void mark_tree(Session* session, Int tree, bint is_pipe) noexcept nogil:
    cdef Framing* framing = framing_of(session)
    cdef Int slot
    if not is_pipe:
        for slot in range(PIPE_TREES):
            if framing.pipe_trees[slot] == tree + 1:
                framing.pipe_trees[slot] = 0
    elif not is_pipe_tree(session, tree):
        framing.pipe_trees[framing.pipe_tree_count] = tree + 1
        framing.pipe_tree_count = (framing.pipe_tree_count + 1) % PIPE_TREES
