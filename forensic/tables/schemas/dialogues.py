"""Protocols that talk in lines of text."""

from forensic.tables.columns import Column, Kind, Secrecy, Table
from forensic.tables.schemas.common import MESSAGE

FTP = Table(
    "ftp",
    "One row for each command with its reply",
    (
        *MESSAGE,
        Column("user", Kind.TEXT, "The account in use"),
        Column("password", Kind.TEXT, "Its password", Secrecy.WHOLE),
        Column("command", Kind.LABEL, "The verb in capitals, or `unknown`"),
        Column("arg", Kind.TEXT, "Its argument; null for PASS, ACCT and ADAT", Secrecy.EMBEDDED),
        Column("reply_code", Kind.SMALL, "The final reply"),
        Column("reply_msg", Kind.TEXT, "Its text", Secrecy.EMBEDDED),
    ),
)

SMTP = Table(
    "smtp",
    "One row for each message, login attempt or STARTTLS command",
    (
        *MESSAGE,
        Column("trans_depth", Kind.SMALL, "Its place in the connection, from 1"),
        Column("helo", Kind.TEXT, "The name that the client gave"),
        Column("mailfrom", Kind.TEXT, "Envelope sender"),
        Column("rcptto", Kind.TEXTS, "Envelope recipients"),
        Column("from", Kind.TEXT, "From header"),
        Column("to", Kind.TEXTS, "To header"),
        Column("subject", Kind.TEXT, "Subject header"),
        Column("user_agent", Kind.TEXT, "User-Agent or X-Mailer header"),
        Column("last_reply", Kind.TEXT, "The server's last reply"),
        Column("tls", Kind.FLAG, "The connection went on in TLS"),
        Column("username", Kind.TEXT, "The account of an AUTH command"),
        Column("password", Kind.TEXT, "Its password", Secrecy.WHOLE),
        Column("auth_success", Kind.FLAG, "Whether the server accepted it"),
    ),
)

IRC = Table(
    "irc",
    "One row for each command from a client other than PING and PONG, and each message or topic sent to it",
    (
        *MESSAGE,
        Column("nick", Kind.TEXT, "The client's nickname"),
        Column("user", Kind.TEXT, "Its user name"),
        Column("command", Kind.LABEL, "The verb"),
        Column("value", Kind.TEXT, "Its first argument: a channel or a name", Secrecy.EMBEDDED),
        Column("addl", Kind.TEXT, "The rest", Secrecy.EMBEDDED),
        Column("is_orig", Kind.FLAG, "The client sent it"),
    ),
)

TELNET = Table(
    "telnet",
    "One row for each login attempt",
    (
        *MESSAGE,
        Column("user", Kind.TEXT, "The account"),
        Column("password", Kind.TEXT, "The password", Secrecy.WHOLE),
        Column("success", Kind.FLAG, "Whether a session followed; null if it cannot be told"),
    ),
)

DIALOGUE_BYTES = 512

# Wholly secret: in an unknown protocol, or at a shell, even the first word of a line may be a password.
DIALOGUE = Table(
    "dialogue",
    "One row for each TCP connection that is mostly text, in no protocol that is recognised",
    (
        *MESSAGE,
        Column("orig_text", Kind.TEXT, f"The originator's first {DIALOGUE_BYTES} bytes", Secrecy.WHOLE),
        Column("resp_text", Kind.TEXT, f"The responder's first {DIALOGUE_BYTES} bytes", Secrecy.WHOLE),
        Column("orig_first", Kind.FLAG, "The originator spoke first"),
        Column("turns", Kind.SMALL, "Runs of data from one side, within the first megabyte"),
    ),
)
