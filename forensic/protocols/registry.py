"""Every protocol. A flow goes to the first parser here that recognises it."""

from forensic.protocols.arp import Arp
from forensic.protocols.dns import Dns
from forensic.protocols.http import Http
from forensic.protocols.icmp import Icmp
from forensic.protocols.tls import Tls

PARSERS = (
    Arp,
    Icmp,
    Tls,
    Http,
    Dns,
)
