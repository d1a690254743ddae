from forensic.capture.keys cimport KeyIndex, number_of, release_index
from forensic.capture.memory cimport Buffer, pad_to, release
from forensic.capture.wire cimport Int, Octets

# A struct for each distinct key, zeros at first. All zeros is an empty one.
ctypedef struct Register:
    KeyIndex keys
    Buffer entries

cdef inline Int enrol(Register* book, Octets key, Int entry_size) noexcept nogil:
    """Gives the key's number. Pointers to entries are no longer good."""
    cdef Int number = number_of(&book.keys, key)
    pad_to(&book.entries, (number + 1) * entry_size)
    return number

cdef inline void release_register(Register* book) noexcept nogil:
    release_index(&book.keys)
    release(&book.entries)
