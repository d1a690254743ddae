from forensic.capture.wire cimport Int
from forensic.protocols.lines cimport LineState

ctypedef struct Control:
    LineState lines
    Int open_reply  # the code of a reply of several lines that has not ended
    Int transfer  # the row of a command that has had only a preliminary reply
    bint is_transferring
    bint has_user
    bint has_password
    bint awaits_greeting  # a command has asked for a new one
