"""Every protocol. A flow goes to the first parser here that recognises it."""

from forensic.protocols.arp import Arp
from forensic.protocols.dhcp_framing import Dhcp
from forensic.protocols.dialogue import Dialogue
from forensic.protocols.dns import Dns
from forensic.protocols.ftp import Ftp
from forensic.protocols.http import Http
from forensic.protocols.icmp import Icmp
from forensic.protocols.irc import Irc
from forensic.protocols.kerberos_framing import Kerberos
from forensic.protocols.ldap_framing import Ldap
from forensic.protocols.mailboxes import Imap, Pop3
from forensic.protocols.modbus import Modbus
from forensic.protocols.quic import Quic
from forensic.protocols.rdp_framing import Rdp
from forensic.protocols.routing.framing import Routing
from forensic.protocols.rpc.framing import Rpc
from forensic.protocols.smb.framing import Smb
from forensic.protocols.smtp import Smtp
from forensic.protocols.ssh import Ssh
from forensic.protocols.telnet import Telnet
from forensic.protocols.tls import Tls

PARSERS = (
    Arp,
    Routing,  # before ICMP, which carries RPL
    Icmp,
    Tls,
    Http,
    Dns,
    Smb,
    Rpc,
    Kerberos,
    Ldap,
    Rdp,
    Dhcp,
    Ssh,
    Modbus,
    Quic,
    Smtp,
    Pop3,
    Imap,
    Irc,
    Ftp,
    Telnet,
    Dialogue,  # must be last, to overhear what the others leave
)
