"""6LoWPAN frames to IPv6 packets: mesh headers, fragments, and the prefixes that compression leaves out.

RFC 4944, RFC 6775 (contexts) and RFC 6550 (prefix information).
"""

import cython
from cython.cimports.forensic.capture.keys import fixed_hash
from cython.cimports.forensic.capture.memory import contents, release
from cython.cimports.forensic.capture.packet import ICMPV6, IPV6, MALFORMED, OTHER, Packet
from cython.cimports.forensic.capture.radio.hop import Hop
from cython.cimports.forensic.capture.radio.iphc import Expansion, expand
from cython.cimports.forensic.capture.radio.lowpan import ASSEMBLIES, Assembly
from cython.cimports.forensic.capture.wire import Int, Octets, after, be16, be32, first, octets, part, u8
from cython.cimports.libc.stdint import uint64_t
from cython.cimports.libc.string import memcpy, memset


@cython.cclass
class Lowpan:
    def __dealloc__(self) -> None:
        release(cython.address(self._packet))

    def unwrap(self, packet: cython.pointer[Packet], hop: cython.pointer[Hop]) -> cython.void:
        """Leaves an IPv6 packet, good until the next call, or OTHER while fragments are awaited."""
        if u8(packet.rest, 0) >> 6 == 2:
            _unwrap_mesh_header(packet, hop)
        data = packet.rest
        if u8(data, 0) & 0xD8 != 0xC0:
            if self._decompress(packet, 0):
                self._learn_prefixes(packet.rest)
            return
        size = be16(data, 0) & 0x7FF
        key = fixed_hash(hop.transmitter, fixed_hash(hop.receiver, be32(data, 0) & 0x7FFFFFF))
        hop.continues = u8(data, 0) & 0x20 != 0
        packet.rest = after(data, 5 if hop.continues else 4)
        if hop.continues or self._decompress(packet, size):
            self._assemble(packet, key, size, 8 * u8(data, 4) if hop.continues else 0)

    def _decompress(self, packet: cython.pointer[Packet], whole_size: Int) -> cython.bint:
        dispatch = u8(packet.rest, 0)
        if dispatch == 0x41:
            packet.layer, packet.rest = IPV6, after(packet.rest, 1)
        elif dispatch >> 5 == 3:
            self._packet.size = 0
            work: Expansion = Expansion(
                packet.rest,
                False,
                cython.address(self._packet),
                packet.source_mac,
                packet.destination_mac,
                cython.address(self._prefixes[0]),
            )
            packet.layer = IPV6 if expand(cython.address(work), whole_size, packet.uncaptured) else MALFORMED
            packet.rest = contents(cython.address(self._packet))
        else:
            packet.layer = OTHER
            self.unread += 1
        return packet.layer == IPV6

    def _assemble(self, packet: cython.pointer[Packet], key: uint64_t, size: Int, offset: Int) -> cython.void:
        packet.layer = OTHER
        piece = first(packet.rest, size - offset)
        if not piece.size:
            return
        assembly = self._assembly(key, size)
        assembly.touched = packet.frame
        memcpy(assembly.data + offset, piece.data, piece.size)
        for unit in range(offset // 8, (offset + piece.size + 7) // 8):
            assembly.missing -= not assembly.present[unit]
            assembly.present[unit] = True
        if not assembly.missing:
            assembly.key = assembly.touched = 0
            self.completed += 1
            packet.layer, packet.rest, packet.uncaptured = IPV6, octets(assembly.data, size), 0
            self._learn_prefixes(packet.rest)

    def _assembly(self, key: uint64_t, size: Int) -> cython.pointer[Assembly]:
        """The one with this key, or else the stalest, begun afresh."""
        stalest = cython.address(self._assemblies[0])
        for index in range(ASSEMBLIES):
            if self._assemblies[index].key == key:
                return cython.address(self._assemblies[index])
            if self._assemblies[index].touched < stalest.touched:
                stalest = cython.address(self._assemblies[index])
        memset(stalest, 0, cython.sizeof(Assembly))
        stalest.key, stalest.missing = key, (size + 7) // 8
        self.begun += 1
        return stalest

    def _learn_prefixes(self, datagram: Octets) -> cython.void:
        """Until a context is announced its prefix is zero, as in Wireshark."""
        if u8(datagram, 6) != ICMPV6:
            return
        if be16(datagram, 40) == 0x9B01:  # an RPL advertisement, whose prefix is context 0 by custom
            options = after(datagram, 68)
            while options.size:
                if u8(options, 0) == 8 and options.size >= 32:
                    memcpy(self._prefixes, options.data + 16, 8)
                options = after(options, 2 + u8(options, 1) if u8(options, 0) else 1)
        elif u8(datagram, 40) == 134:  # a router advertisement
            options = after(datagram, 56)
            while u8(options, 1):
                if u8(options, 0) == 34 and options.size >= 16:
                    memcpy(self._prefixes + 8 * (u8(options, 3) & 15), options.data + 8, 8)
                options = after(options, 8 * u8(options, 1))


@cython.cfunc
@cython.nogil
def _unwrap_mesh_header(packet: cython.pointer[Packet], hop: cython.pointer[Hop]) -> cython.void:
    data = packet.rest
    code = u8(data, 0)
    at: Int = 2 if code & 15 == 15 else 1
    packet.source_mac = part(data, at, 2 if code & 0x20 else 8)
    packet.destination_mac = part(data, at + packet.source_mac.size, 2 if code & 0x10 else 8)
    packet.rest = after(data, at + packet.source_mac.size + packet.destination_mac.size)
    hop.cargo.source, hop.cargo.destination = packet.source_mac, packet.destination_mac
    hop.cargo.hops_left = u8(data, 1) if at == 2 else code & 15
    hop.cargo.fingerprint = fixed_hash(packet.rest, fixed_hash(packet.source_mac, 0))
    if u8(packet.rest, 0) == 0x50:  # a broadcast's sequence number
        packet.rest = after(packet.rest, 2)
