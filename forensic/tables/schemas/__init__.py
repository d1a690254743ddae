"""Every table that an input can fill. Names follow Zeek's logs where Zeek has the log."""

from forensic.tables.columns import Table
from forensic.tables.schemas import contents, dialogues, encryption, flows, industrial, mesh, naming, web, windows

TABLES: dict[str, Table] = {
    table.name: table
    for table in (
        flows.CONN,
        flows.BURST,
        flows.CONFLICT,
        flows.ARP,
        flows.ICMP,
        naming.DNS,
        naming.DHCP,
        web.HTTP,
        encryption.SSL,
        encryption.X509,
        encryption.QUIC,
        encryption.SSH,
        dialogues.FTP,
        dialogues.SMTP,
        dialogues.IRC,
        dialogues.TELNET,
        dialogues.DIALOGUE,
        windows.RDP,
        windows.NTLM,
        windows.KERBEROS,
        windows.SMB_MAPPING,
        windows.SMB_FILES,
        windows.DCE_RPC,
        windows.LDAP,
        windows.LDAP_SEARCH,
        industrial.MODBUS,
        mesh.RADIO,
        mesh.FORWARDING,
        mesh.ROUTING,
        contents.FILES,
    )
}
