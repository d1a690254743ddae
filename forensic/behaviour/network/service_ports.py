"""The ports that services are known to listen on, as against those that clients and peers pick at random."""

from functools import cache

import numpy as np
import polars as pl

_LOW_PORTS = 1024
# One client uses several ports of a family in the ordinary way. Each family goes by its first port.
_FAMILIES = (
    (80, 81, 443, 591, 3000, 3128, 8000, 8008, 8080, 8081, 8180, 8443, 8888),
    (25, 110, 143, 465, 587, 993, 995),
    (445, 88, 135, 137, 138, 139, 389, 464, 593, 636, 3268, 3269),
    (21, 20, 989, 990),
    (23, 2323),
    (22, 2222),
    (53, 853),
    (67, 68, 546, 547),
    (161, 162),
    (500, 4500),
    (515, 631, 9100),
    (1433, 1434),
    (5900, 5800, 5901, 5902),
    (5985, 5986),
)
_OTHER_SERVICES = (
    *(1080, 1099, 1521, 1524, 1723, 1883, 1900, 2049, 2121, 2375, 3306, 3389, 3632, 5060, 5353, 5432, 5555, 6000),
    *(6379, 6667, 7547, 8009, 8291, 9200, 10000, 11211, 20000, 27017, 37215, 44818, 47808),
)


@cache
def _families() -> pl.Series:
    family = np.zeros(2**16, np.int32)
    family[:_LOW_PORTS] = np.arange(_LOW_PORTS)
    family[list(_OTHER_SERVICES)] = _OTHER_SERVICES
    for ports in _FAMILIES:
        family[list(ports)] = ports[0]
    return pl.Series(family)


def family_of(port: str) -> pl.Expr:
    """The first port of the service's family, or 0 where no service is known."""
    return pl.lit(_families()).gather(pl.col(port).fill_null(0).clip(0, 2**16 - 1))
