"""Windows logins, shares and remote calls."""

from forensic.tables.columns import Column, Kind, Secrecy, Table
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
        Column("reply_cipher", Kind.LABEL, "The cipher of the reply's own part, which in AS is under the client's key"),
        Column("preauthenticated", Kind.FLAG, "An AS request carried proof of the client's key"),
        Column("offered_ciphers", Kind.TEXTS, "The ciphers that the client offered, in order"),
    ),
)

SMB_MAPPING = Table(
    "smb_mapping",
    "One row for each request to connect to a share",
    (
        *MESSAGE,
        Column("path", Kind.TEXT, "The share"),
        Column("share_type", Kind.LABEL, "DISK, PIPE or PRINT"),
        Column("success", Kind.FLAG, "Whether the server allowed it; null if its answer was not seen"),
    ),
)

SMB_FILES = Table(
    "smb_files",
    "One row for each request to open a file or pipe, to rename or delete a file, and for a file's first write",
    (
        *MESSAGE,
        Column("action", Kind.LABEL, "SMB::PIPE_OPEN, or SMB::FILE_ and OPEN, WRITE, RENAME or DELETE"),
        Column("path", Kind.TEXT, "The share"),
        Column("name", Kind.TEXT, "The file"),
        Column("prev_name", Kind.TEXT, "Its name before a rename"),
        Column("for_writing", Kind.FLAG, "It was opened to be created or written"),
        Column("success", Kind.FLAG, "Whether an open was allowed; null if the answer was not seen"),
        Column("mime_type", Kind.LABEL, "In a write: the file's type, by its first bytes"),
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
        Column("fault", Kind.FLAG, "The server refused the call or failed to run it; null without a reply"),
    ),
)

LDAP = Table(
    "ldap",
    "One row for each bind to a directory, or entry added or changed, with its result",
    (
        *MESSAGE,
        Column("message_id", Kind.SMALL, "The request's id"),
        Column("version", Kind.SMALL, "In a bind: the protocol's version"),
        Column("opcode", Kind.LABEL, "bind simple, bind SASL, sicily_negotiate, sicily_response, add or modify"),
        Column("result", Kind.LABEL, "The outcome: success, invalid credentials, ..."),
        Column("diagnostic_message", Kind.TEXT, "The server's explanation"),
        Column("object", Kind.TEXT, "The account, or the entry"),
        Column("argument", Kind.TEXT, "A simple bind's password, or the SASL mechanism", Secrecy.WHOLE),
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
