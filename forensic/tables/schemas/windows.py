"""Windows logins, shares and remote calls."""

from forensic.tables.columns import Column, Kind, Table
from forensic.tables.schemas.common import MESSAGE

RDP = Table(
    "rdp",
    "One row for each connection request",
    (
        *MESSAGE,
        Column("cookie", Kind.TEXT, "The user name hint that the client sent"),
        Column("result", Kind.LABEL, "The server's answer"),
        Column("security_protocol", Kind.LABEL, "The security that the server chose"),
        Column("client_name", Kind.TEXT, "The client's machine name, where it is in clear"),
    ),
)

NTLM = Table(
    "ntlm",
    "One row for each authentication",
    (
        *MESSAGE,
        Column("username", Kind.TEXT, "The account"),
        Column("hostname", Kind.TEXT, "The client's machine name"),
        Column("domainname", Kind.TEXT, "The account's domain"),
        Column("server_nb_computer_name", Kind.TEXT, "The server's NetBIOS name"),
        Column("server_dns_computer_name", Kind.TEXT, "The server's DNS name"),
        Column("success", Kind.FLAG, "Whether the server accepted it; null if it cannot be told"),
    ),
)

KERBEROS = Table(
    "kerberos",
    "One row for each request to a key distribution centre, with its reply",
    (
        *MESSAGE,
        Column("request_type", Kind.LABEL, "AS or TGS"),
        Column("client", Kind.TEXT, "The principal who asked"),
        Column("service", Kind.TEXT, "The service asked for"),
        Column("success", Kind.FLAG, "Whether a ticket was given"),
        Column("error_msg", Kind.LABEL, "Why not"),
        Column("cipher", Kind.LABEL, "The ticket's cipher"),
        Column("preauthenticated", Kind.FLAG, "An AS request carried proof of the client's key"),
        Column("offered_ciphers", Kind.TEXTS, "The ciphers that the client offered, in order"),
    ),
)

SMB_MAPPING = Table(
    "smb_mapping",
    "One row for each share connected to",
    (
        *MESSAGE,
        Column("path", Kind.TEXT, "The share"),
        Column("share_type", Kind.LABEL, "DISK, PIPE or PRINT"),
    ),
)

SMB_FILES = Table(
    "smb_files",
    "One row for each file or pipe opened, first written to, renamed or deleted",
    (
        *MESSAGE,
        Column("action", Kind.LABEL, "SMB::FILE_OPEN, SMB::FILE_WRITE, SMB::PIPE_OPEN, ..."),
        Column("path", Kind.TEXT, "The share"),
        Column("name", Kind.TEXT, "The file"),
        Column("prev_name", Kind.TEXT, "Its name before a rename"),
        Column("for_writing", Kind.FLAG, "It was opened to be created or written"),
    ),
)

DCE_RPC = Table(
    "dce_rpc",
    "One row for each remote call",
    (
        *MESSAGE,
        Column("rtt", Kind.REAL, "Seconds until the reply"),
        Column("named_pipe", Kind.LABEL, "The pipe or port that carried it"),
        Column("endpoint", Kind.LABEL, "The interface: svcctl, samr, drsuapi, ..."),
        Column("operation", Kind.LABEL, "The call"),
    ),
)

LDAP_SEARCH = Table(
    "ldap_search",
    "One row for each directory search",
    (
        *MESSAGE,
        Column("message_id", Kind.SMALL, "The request's id"),
        Column("scope", Kind.LABEL, "base, single or tree"),
        Column("base_object", Kind.TEXT, "Where the search starts"),
        Column("result_count", Kind.COUNT, "Entries returned"),
        Column("result", Kind.LABEL, "The outcome"),
        Column("filter", Kind.TEXT, "The search filter"),
        Column("attributes", Kind.TEXTS, "The attributes asked for"),
    ),
)
