"""DHCP messages (https://www.rfc-editor.org/rfc/rfc2131)."""

from dataclasses import replace

import dpkt

from samples.traffic.capture import Capture
from samples.traffic.host import BROADCAST, Host

DISCOVER, OFFER, REQUEST, DECLINE, ACK, NAK = range(1, 7)
SERVER_PORT, CLIENT_PORT = 67, 68


def message(kind: int, client: Host, server: Host | None = None, *, name: str = "", identifier: int = 1) -> bytes:
    """A message about `client`'s MAC and address. The server offers itself as router and resolver."""
    packet = dpkt.dhcp.DHCP(xid=identifier, chaddr=client.packed_mac)
    options = {dpkt.dhcp.DHCP_OPT_MSGTYPE: bytes([kind])}
    if server:
        options[dpkt.dhcp.DHCP_OPT_SERVER_ID] = server.packed_ip
    if name:
        options[dpkt.dhcp.DHCP_OPT_HOSTNAME] = name.encode()
    if kind in (REQUEST, DECLINE):
        options[dpkt.dhcp.DHCP_OPT_REQ_IP] = client.packed_ip
    if kind in (OFFER, ACK, NAK):
        packet.op = dpkt.dhcp.DHCP_OP_REPLY
    if kind in (OFFER, ACK):
        packet.yiaddr = int.from_bytes(client.packed_ip)
        options[dpkt.dhcp.DHCP_OPT_LEASE_SEC] = (86400).to_bytes(4)
        options[dpkt.dhcp.DHCP_OPT_NETMASK] = bytes([255, 255, 255, 0])
        if server:
            options[dpkt.dhcp.DHCP_OPT_ROUTER] = options[dpkt.dhcp.DHCP_OPT_DNS_SVRS] = server.packed_ip
    packet.opts = list(options.items())
    return bytes(packet)


def lease(capture: Capture, client: Host, server: Host, name: str = "") -> None:
    """Discover, offer, request, acknowledge: `client` gets its address."""
    identifier = capture.rng.getrandbits(32)
    unaddressed = replace(client, ip="0.0.0.0")
    for asked, answered, chosen in ((DISCOVER, OFFER, None), (REQUEST, ACK, server)):
        request = message(asked, client, chosen, name=name, identifier=identifier)
        capture.udp(unaddressed, BROADCAST, SERVER_PORT, request, source_port=CLIENT_PORT)
        answer = message(answered, client, server, identifier=identifier)
        capture.wait_for(server).udp(server, client, CLIENT_PORT, answer, source_port=SERVER_PORT)
