"""Who is the server, when the first packet seen is not a SYN. A parser that knows better overrules this."""

import cython
from cython.cimports.forensic.capture.packet import ACK, SYN, TCP, UDP, Packet
from cython.cimports.forensic.capture.wire import Int


def comes_from_server(packet: cython.pointer[Packet]) -> cython.bint:
    source, destination = packet.source_port, packet.destination_port
    if packet.protocol == UDP:
        return _is_udp_service(source) and not _is_udp_service(destination)
    if packet.protocol != TCP or packet.flags & (SYN | ACK) == SYN:
        return False
    if packet.flags & SYN:
        return True
    if is_tcp_service(source) and is_tcp_service(destination):
        return source < destination
    # Port 20 is the one low port that servers connect from, for FTP's data.
    is_low: cython.bint = 20 < source < 1024 <= destination and packet.flags & ACK != 0
    return is_tcp_service(source) or (is_low and not is_tcp_service(destination))


# These are the ports that Zeek takes for servers, so that both name the same originator.
def is_tcp_service(port: Int) -> cython.bint:
    return (
        port in (21, 22, 25, 53, 79, 80, 81, 88, 135, 139, 143, 389, 443, 445, 465, 502, 563, 585, 587, 614, 631)
        or port in (636, 989, 990, 992, 993, 995, 1080, 1434, 1883, 2811, 3128, 3268, 3306, 3389, 5222, 5223, 5269)
        or port in (5432, 6379, 6666, 6667, 6668, 6669, 8000, 8080, 8888, 20000)
    )


@cython.cfunc
@cython.nogil
def _is_udp_service(port: Int) -> cython.bint:
    return port in (53, 67, 88, 123, 137, 161, 162, 389, 443, 514, 1812, 2123, 2152, 3389, 3544, 4011, 4754) or (
        port in (4789, 5060, 5072, 5353, 5355, 6081, 20000)
    )
