"""IP addresses from text to numbers."""

# mypy: disable-error-code=valid-type
import cython
import numpy as np
import polars as pl
from cython.cimports.forensic.tables.address_numbers import AF_INET, AF_INET6, inet_pton
from cython.cimports.libc.string import memchr, memcpy
from numpy.typing import NDArray

from forensic.tables.texts import bytes_of


def packed_addresses(addresses: pl.Series) -> tuple[NDArray[np.uint8], NDArray[np.bool_]]:
    """Sixteen bytes for each, with IPv4 mapped into IPv6; and whether it is an IP address at all."""
    joined, sizes = bytes_of(addresses.cast(pl.String))
    text: cython.p_const_char = joined
    size: cython.const[cython.uint][:] = sizes
    packed, are_addresses = np.zeros((len(sizes), 16), np.uint8), np.zeros(len(sizes), np.bool_)
    octets: cython.uchar[:, ::1] = packed
    is_address: cython.uchar[::1] = are_addresses.view(np.uint8)
    spelled = cython.declare(cython.char[48])
    row: cython.Py_ssize_t
    with cython.nogil:
        for row in range(size.shape[0]):
            if size[row] < cython.sizeof(spelled) and not memchr(text, 0, size[row]):
                memcpy(spelled, text, size[row])
                spelled[size[row]] = 0
                if inet_pton(AF_INET, spelled, cython.address(octets[row, 12])) == 1:
                    is_address[row], octets[row, 10], octets[row, 11] = True, 0xFF, 0xFF
                else:
                    is_address[row] = inet_pton(AF_INET6, spelled, cython.address(octets[row, 0])) == 1
            text += size[row]
    return packed, are_addresses
