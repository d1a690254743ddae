"""The web, in clear."""

from forensic.tables.columns import Column, Kind, Secrecy, Table
from forensic.tables.schemas.common import MESSAGE

HTTP = Table(
    "http",
    "One row for each request with its reply",
    (
        *MESSAGE,
        Column("trans_depth", Kind.SMALL, "Its place in the connection, from 1"),
        Column("method", Kind.LABEL, "The verb"),
        Column("host", Kind.TEXT, "Host header"),
        Column(
            "uri", Kind.TEXT, "The request target, with %XX escapes undone once, as Zeek gives it", Secrecy.EMBEDDED
        ),
        Column("referrer", Kind.TEXT, "Referer header", Secrecy.EMBEDDED),
        Column("version", Kind.LABEL, "The reply's HTTP version"),
        Column("user_agent", Kind.TEXT, "User-Agent header", Secrecy.EMBEDDED),
        Column("origin", Kind.TEXT, "Origin header"),
        Column("request_body_len", Kind.COUNT, "Bytes of request body, as sent"),
        Column("response_body_len", Kind.COUNT, "Bytes of reply body, as sent"),
        Column("status_code", Kind.SMALL, "Reply status"),
        Column("status_msg", Kind.LABEL, "Its text"),
        Column("username", Kind.TEXT, "From Basic authentication", Secrecy.EMBEDDED),
        Column("password", Kind.TEXT, "From Basic authentication", Secrecy.WHOLE),
        Column("orig_mime_types", Kind.TEXTS, "Type of the request body, by its first bytes"),
        Column("resp_mime_types", Kind.TEXTS, "Type of the reply body, by its first bytes"),
        Column("raw_uri", Kind.TEXT, "The request target as sent", Secrecy.EMBEDDED),
        Column("request_version", Kind.LABEL, "The request's HTTP version"),
        Column("client_header_names", Kind.TEXTS, "The request's header names, in capitals and in order"),
        Column(
            "other_headers",
            Kind.TEXT,
            "The request's header lines that have no column, joined by ` | `",
            Secrecy.EMBEDDED,
        ),
        Column("cookie", Kind.TEXT, "Cookie header", Secrecy.WHOLE),
        Column("authorization", Kind.TEXT, "Authorization header", Secrecy.WHOLE),
        Column("content_type", Kind.LABEL, "The request's Content-Type"),
        Column("request_body", Kind.TEXT, "The request body's first 2 KiB, or a form's 64 KiB", Secrecy.EMBEDDED),
        Column("server", Kind.LABEL, "The reply's Server header"),
        Column("resp_content_type", Kind.LABEL, "The reply's Content-Type"),
    ),
)
