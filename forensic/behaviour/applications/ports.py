"""TCP ports on which ordinary software is commonly found. Port numbers: https://www.iana.org/assignments/port-numbers."""

import numpy as np
from numpy.typing import NDArray

_WEB_AND_PROXIES = (1080, 3128, 8000, 8008, 8080, 8443, 8530, 8531, 8880, 9443, 10443)
_DATA_STORES = (1433, 1521, 2049, 2379, 3260, 3268, 3269, 3306, 3690, 5432, 6379, 9042, 9092, 9200, 9418, 11211, 27017)
_MESSAGING = (1863, 1883, 4244, 5050, 5190, 5222, 5223, 5228, 5229, 5230, 5242, 5269, 5671, 5672, 8883, 61613, 61616)
_CALLS_AND_MEDIA = (1720, 1755, 1935, 2000, 3478, 3689, 4070, 5060, 5061, 5349, 7000, 8009, 8554, 8801, 19305, 32400)
_REMOTE_ACCESS = (1194, 1494, 1723, 2598, 3389, 4500, *range(5900, 5910), 5938, 5985, 5986, 6568, 7070)
_MANAGEMENT = (1514, 2003, 5044, 5201, 5666, 6443, 6514, 8086, 9100, 9997, 10050, 10051, 10250)
_INDUSTRY = (1911, 2404, 4840, 9600, 20000, 44818)
_GAMES = (1119, 3074, 3724, 6112, 25565, *range(27015, 27051))
_SHARING = (6346, *range(6881, 6890), 6969, 8333, 17500, 22000, 22067, 51413)

_USUAL = [
    *range(1024),
    *(*_WEB_AND_PROXIES, *_DATA_STORES, *_MESSAGING, *_CALLS_AND_MEDIA, *_REMOTE_ACCESS),
    *(*_MANAGEMENT, *_INDUSTRY, *_GAMES, *_SHARING),
]


def is_usual(ports: NDArray[np.int64]) -> NDArray[np.bool_]:
    usual = np.zeros(2**16, np.bool_)
    usual[_USUAL] = True
    return usual.take(ports, mode="clip")
