"""The files that crossed the wire."""

from forensic.tables.columns import Column, Kind, Secrecy, Table
from forensic.tables.schemas.common import ENDPOINTS, TS

FILES = Table(
    "files",
    "One row for each file sent over HTTP, FTP, SMB or SMTP; filled only by `sshids extract`, or to match hashes",
    (
        TS,
        *ENDPOINTS,
        Column("frame", Kind.COUNT, "The first frame of its content, or of the mail or form that holds it"),
        Column("last_frame", Kind.COUNT, "The last"),
        Column("source", Kind.LABEL, "HTTP, FTP, SMB or SMTP"),
        Column("sender", Kind.ADDRESS, "Who sent it"),
        Column("receiver", Kind.ADDRESS, "To whom"),
        Column("client", Kind.ADDRESS, "Which of the two asked for the transfer"),
        Column("server", Kind.ADDRESS, "The other"),
        Column("is_orig", Kind.FLAG, "The connection's originator sent it"),
        Column("uploaded", Kind.FLAG, "The client sent it"),
        Column("filename", Kind.TEXT, "The name that it went by", Secrecy.EMBEDDED),
        Column("location", Kind.TEXT, "Its URL without the query, or its path on the server", Secrecy.EMBEDDED),
        Column("mime_type", Kind.LABEL, "Its type, by its first bytes"),
        Column("seen_bytes", Kind.COUNT, "Bytes recovered, after decoding"),
        Column("total_bytes", Kind.COUNT, "The whole file's size, if that is known"),
        Column("complete", Kind.FLAG, "All of it was recovered; otherwise the hashes are not the file's"),
        Column("flaw", Kind.LABEL, "Why it is not complete"),
        Column("sha256", Kind.TEXT, "SHA-256 of the bytes recovered"),
        Column("sha1", Kind.TEXT, "Their SHA-1"),
        Column("md5", Kind.TEXT, "Their MD5"),
    ),
)
