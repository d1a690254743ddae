"""Where a packet's flow is in the table: one key for both directions, and a hash that no capture can choose."""

import cython
from cython.cimports.forensic.capture.flow import FlowKey
from cython.cimports.forensic.capture.flow_keys import Place, last_word
from cython.cimports.forensic.capture.keys import secret_product, stirred
from cython.cimports.forensic.capture.packet import Packet
from cython.cimports.forensic.capture.wire import Int, Octets
from cython.cimports.libc.stdint import uint64_t
from cython.cimports.libc.string import memcpy


def locate(packet: cython.pointer[Packet], place: cython.pointer[Place]) -> cython.void:
    key = cython.address(place.key)
    place.sender = _fill_key(key, packet)
    total = secret_product(last_word(key), 4)
    for word in range(4):
        total += secret_product(key.addresses[word], word)
    place.hash = stirred(total) >> 32


@cython.cfunc
@cython.nogil
@cython.inline
def _fill_key(key: cython.pointer[FlowKey], packet: cython.pointer[Packet]) -> Int:
    """Gives the side that sent the packet."""
    source, destination = cython.declare(uint64_t[2]), cython.declare(uint64_t[2])
    _load_address(source, packet.source)
    _load_address(destination, packet.destination)
    sender: Int
    if source[0] != destination[0]:
        sender = source[0] > destination[0]
    elif source[1] != destination[1]:
        sender = source[1] > destination[1]
    else:
        sender = packet.source_port > packet.destination_port
    # Constant indices let the key stay in registers.
    for word in range(2):
        key.addresses[word] = destination[word] if sender else source[word]
        key.addresses[2 + word] = source[word] if sender else destination[word]
    key.ports[0] = packet.destination_port if sender else packet.source_port
    key.ports[1] = packet.source_port if sender else packet.destination_port
    key.protocol, key.address_size = packet.protocol, packet.source.size
    key.one_way = sender + 1 if packet.one_way else 0
    return sender


@cython.cfunc
@cython.nogil
@cython.inline
def _load_address(words: cython.pointer[uint64_t], address: Octets) -> cython.void:
    # Copies of a constant size compile to single moves.
    words[0] = words[1] = 0
    if address.size == 16:
        memcpy(words, address.data, 16)
    elif address.size == 4:
        memcpy(words, address.data, 4)
