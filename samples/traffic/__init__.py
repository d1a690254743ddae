"""Write captures in memory, for the samples and the tests. Nothing here touches a network.

capture = Capture()
client, gateway = Host("10.0.0.5"), Host("10.0.0.1")
server = gateway.remote("203.0.113.7")
dns.lookup(capture, client, gateway, "www.example.com", server.ip)
with capture.connect(client, server, 80) as connection:
    connection.send(http.request("/", host="www.example.com"))
    connection.reply(http.response(body=b"hello"))
capture.write(folder / "web.pcap")
"""

from samples.traffic import dcerpc, dhcp, dns, ftp, http, kerberos, ldap, modbus, ntlm, ntp, rdp, smb, smb1, ssh, tls
from samples.traffic.capture import Capture
from samples.traffic.host import BROADCAST, Host
from samples.traffic.tcp import Connection

__all__ = [
    "BROADCAST",
    "Capture",
    "Connection",
    "Host",
    "dcerpc",
    "dhcp",
    "dns",
    "ftp",
    "http",
    "kerberos",
    "ldap",
    "modbus",
    "ntlm",
    "ntp",
    "rdp",
    "smb",
    "smb1",
    "ssh",
    "tls",
]
