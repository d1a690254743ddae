"""Login attempts of every protocol in one table, and the short sessions that stand in where none can be read."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

import polars as pl

from forensic.behaviour.network.sifting import heavy
from forensic.behaviour.tabulation import (
    ORIG,
    PORT,
    RESP,
    among,
    borrowed,
    is_filled,
    is_one_of,
    label_of,
    packed,
    padded,
    tabulated,
)
from forensic.tables.columns import Column, Kind, Table

if TYPE_CHECKING:
    from forensic.behaviour.facts import Facts

_SHARED = ("ts", ORIG, RESP, PORT, "frame")
_FEWEST_SESSIONS = 10
_KNOWN_BY_CONTENT = ["ssh", "ftp", "telnet", "rdp"]
_MOST_GUESSES_A_CONNECTION = 3
_UNREAD_WEB_GUESS = 0.25  # web clients send the same password with every request
_WRONG_ACCOUNT_OR_KEY = ["KDC_ERR_PREAUTH_FAILED", "KDC_ERR_C_PRINCIPAL_UNKNOWN", "KDC_ERR_CLIENT_REVOKED"]
# Longer values are digests, which differ from one request to the next although the password does not.
_PASSWORD_FIELD = r'(?i)(?:^|[?&"_\[])(?:pass(?:word|wd)?|pwd?)(?:\]?=|"\s*:\s*")([^&"]{1,24})(?:[&"]|$)'
_USER_FIELD = r'(?i)(?:^|[?&"_\[])(?:user(?:_?name)?|uname|log(?:in)?|e?mail)(?:\]?=|"\s*:\s*")([^&"]{1,64})'
_LOGIN_PAGE = r"(?i)^[^?]*(?:log[io]n|sign_?in|xmlrpc\.php)(?:[^a-z]|$)"
_LOGIN_PORTS = {
    "ssh": [22, 2222],
    "ftp": [21],
    "telnet": [23, 2323],
    "rdp": [3389],
    "vnc": [5900, 5901, 5902],
    "smb": [139, 445],
    "mail": [110, 143],
    "database": [1433, 3306, 5432],
}
_LONGEST_SESSION = 120  # seconds
_LARGEST_SESSION = 8000  # bytes each way

_NO_TEXT = pl.lit(None, pl.String)


def _rows(
    rows: pl.DataFrame,
    protocol: str,
    success: pl.Expr,
    *,
    user: pl.Expr = _NO_TEXT,
    secret: pl.Expr = _NO_TEXT,
    tries: pl.Expr | None = None,
) -> pl.LazyFrame | None:
    if rows.is_empty():
        return None
    return rows.lazy().select(
        *_SHARED,
        protocol=pl.lit(protocol),
        success=success,
        user=user,
        secret=secret.replace("<hidden>", None),  # as Zeek logs every password
        tries=(pl.lit(1) if tries is None else tries).cast(pl.Int64),
    )


def _ssh(facts: Facts) -> pl.LazyFrame | None:
    ssh = padded(facts, "ssh", *_SHARED, "auth_success", "auth_attempts").drop_nulls("auth_success")
    return _rows(ssh, "SSH", pl.col("auth_success"), tries=pl.col("auth_attempts").fill_null(1))


def _ftp(facts: Facts) -> pl.LazyFrame | None:
    ftp, code = padded(facts, "ftp", *_SHARED, "command", "reply_code", "user", "password"), pl.col("reply_code")
    ftp = ftp.filter((pl.col("command") == "PASS") | ((pl.col("command") == "USER") & (code == 530)))
    secret = pl.when(pl.col("command") == "PASS").then("password").otherwise(pl.lit(""))
    return _rows(ftp, "FTP", code < 400, user=pl.col("user"), secret=secret)


def _telnet(facts: Facts) -> pl.LazyFrame | None:
    telnet = padded(facts, "telnet", *_SHARED, "success", "user", "password")
    return _rows(telnet, "Telnet", pl.col("success"), user=pl.col("user"), secret=pl.col("password"))


def _smtp(facts: Facts) -> pl.LazyFrame | None:
    smtp = padded(facts, "smtp", *_SHARED, "auth_success", "username", "password").drop_nulls("username")
    return _rows(smtp, "SMTP", pl.col("auth_success"), user=pl.col("username"), secret=pl.col("password"))


def _ntlm(facts: Facts) -> pl.LazyFrame | None:
    ntlm = padded(facts, "ntlm", *_SHARED, "success", "username").filter(pl.col("username") != "")
    return _rows(ntlm, "NTLM", pl.col("success"), user=pl.col("username").str.to_lowercase())


def _kerberos(facts: Facts) -> pl.LazyFrame | None:
    asked = padded(facts, "kerberos", *_SHARED, "request_type", "success", "error_msg", "client")
    asked = asked.filter(
        pl.col("request_type") == "AS", pl.col("success") | is_one_of("error_msg", _WRONG_ACCOUNT_OR_KEY)
    )
    user = pl.col("client").str.to_lowercase().str.replace(r"/[^/]*$", "")
    return _rows(asked, "Kerberos", pl.col("success").fill_null(False), user=user)


def _ldap(facts: Facts) -> pl.LazyFrame | None:
    binds = padded(facts, "ldap", *_SHARED, "result", "object")
    binds = binds.filter(is_one_of("result", ["success", "invalid credentials"]), pl.col("object") != "")
    return _rows(binds, "LDAP", pl.col("result") == "success", user=pl.col("object").str.to_lowercase())


def _http(facts: Facts) -> pl.LazyFrame | None:
    http = padded(facts, "http", *_SHARED, "status_code", "username", "password", "authorization")
    is_digest = pl.col("authorization").str.starts_with("Digest ")
    http = http.filter(pl.col("username").is_not_null() | is_digest)
    accepted = ~pl.col("status_code").is_in([401, 403, 407])
    return _rows(http, "HTTP", accepted, user=pl.col("username"), secret=pl.col("password"))


def _web_form(facts: Facts) -> pl.LazyFrame | None:
    http = padded(facts, "http", *_SHARED, "method", "uri", "request_body")
    is_post = pl.col("method") == "POST"
    http = http.filter(is_post | pl.col("uri").str.contains(r"[?&_](?i:pass|pw)"))
    if http.is_empty():
        return None
    text = pl.concat_str("uri", "request_body", separator="&", ignore_nulls=True)
    http = http.with_columns(secret=text.str.extract(_PASSWORD_FIELD))
    http = http.filter(pl.col("secret").is_not_null() | (is_post & pl.col("uri").str.contains(_LOGIN_PAGE)))
    return _rows(
        http, "web form", pl.lit(None, pl.Boolean), user=text.str.extract(_USER_FIELD), secret=pl.col("secret")
    )


_READERS: tuple[tuple[str, Callable[[Facts], pl.LazyFrame | None]], ...] = (
    ("ssh", _ssh),
    ("ftp", _ftp),
    ("telnet", _telnet),
    ("smtp", _smtp),
    ("ntlm", _ntlm),
    ("kerberos", _kerberos),
    ("ldap", _ldap),
    ("http", _http),
    ("http", _web_form),
)


def _logins(facts: Facts) -> pl.DataFrame | None:
    parts = [part for table, read in _READERS if is_filled(facts, table) and (part := read(facts)) is not None]
    if not parts:
        return None
    secret, success = pl.col("secret"), pl.col("success")
    pair = (ORIG, RESP, "protocol")
    is_web = pl.col("protocol").is_in(["HTTP", "web form"])
    guesses = (
        pl.when(secret.is_not_null())
        .then((~pl.col("repeated")).cast(pl.Float64))
        .when(is_web)
        .then(_UNREAD_WEB_GUESS)
        .otherwise(pl.col("tries").clip(1, _MOST_GUESSES_A_CONNECTION))
    )
    failures = pl.when(~success).then(guesses).otherwise(0)
    return (
        pl.concat(parts)
        .sort("ts", maintain_order=True)
        .with_columns(
            repeated=secret.is_not_null() & ~pl.struct(*pair, "user", "secret").is_first_distinct(),
            failed_share=(~success.fill_null(False)).mean().over(ORIG, "protocol"),
            run=success.fill_null(False).cum_sum(reverse=True).over(pair),
        )
        .with_columns(guesses=guesses, failures_before=pl.when(success).then(failures.sum().over(*pair, "run")))
        .collect(engine="in-memory")
    )


def _short_sessions(facts: Facts) -> pl.DataFrame | None:
    if not is_filled(facts, "conn"):
        return None
    conn = padded(facts, "conn", *_SESSION_COLUMNS, "proto", "service")
    is_short = (
        (pl.col("proto") == "tcp")
        & pl.col("orig_bytes").is_between(1, _LARGEST_SESSION)
        & (pl.col("resp_bytes") <= _LARGEST_SESSION)
        & (pl.col("duration") <= _LONGEST_SESSION)
    )
    paired = conn.with_columns(pair=packed(ORIG, RESP))
    usual_ports = [port for ports in _LOGIN_PORTS.values() for port in ports]
    may_log_in = pl.col(PORT).is_in(usual_ports) | is_one_of("service", _KNOWN_BY_CONTENT)
    sessions = paired.filter(may_log_in).filter(is_short)
    sessions = sessions.filter(heavy(sessions["pair"], _FEWEST_SESSIONS))
    if sessions.is_empty():
        return None
    with_data = (pl.col("orig_bytes") > 0) | (pl.col("resp_bytes") > _LARGEST_SESSION // 8)
    talks = paired.filter(among("pair", sessions["pair"].unique())).filter(with_data)["pair"].value_counts(name="talks")
    judged = facts.frame("login", [ORIG, RESP, "success"]).drop_nulls().select(packed(ORIG, RESP)).to_series()
    protocols = {name: pl.col(PORT).is_in(ports) for name, ports in _LOGIN_PORTS.items()}
    return sessions.join(talks, "pair", maintain_order="left").with_columns(
        protocol=pl.when(is_one_of("service", _KNOWN_BY_CONTENT)).then("service").otherwise(label_of(protocols)),
        share=pl.len().over("pair") / pl.col("talks"),
        logins_read=among("pair", judged),
    )


_LOGIN = Table(
    "login",
    "One row for each login attempt; for SSH, for each connection whose outcome can be told",
    (
        *borrowed("ssh", *_SHARED),
        Column("protocol", Kind.LABEL, "SSH, FTP, Telnet, SMTP, NTLM, Kerberos, LDAP, HTTP or web form"),
        Column("user", Kind.TEXT, "The account"),
        Column("success", Kind.FLAG, "Whether it was accepted; null if that cannot be told"),
        Column("tries", Kind.COUNT, "Attempts that the row stands for"),
        Column(
            "guesses",
            Kind.REAL,
            f"New passwords that it stands for: at most {_MOST_GUESSES_A_CONNECTION} in SSH, where keys are tries; "
            f"{_UNREAD_WEB_GUESS} on the web if the password is not in the input",
        ),
        Column("repeated", Kind.FLAG, "The client has tried this account and password there before"),
        Column("failed_share", Kind.REAL, "The part of the client's logins in this protocol not seen to succeed"),
        Column("failures_before", Kind.COUNT, "For a success: the `guesses` that failed since the last one"),
    ),
)
_SESSION_COLUMNS = ("ts", ORIG, RESP, PORT, "duration", "orig_bytes", "resp_bytes", "first_frame", "last_frame")
_SHORT_SESSION = Table(
    "short_session",
    f"One row for each connection to a login service that moved at most {_LARGEST_SESSION:,} bytes each way in "
    f"{_LONGEST_SESSION} seconds, where two hosts had {_FEWEST_SESSIONS}",
    (
        *borrowed("conn", *_SESSION_COLUMNS),
        Column("protocol", Kind.LABEL, f"By content or else by port: {', '.join(_LOGIN_PORTS)}"),
        Column("share", Kind.REAL, "The part of the two hosts' conversations that are such sessions"),
        Column("logins_read", Kind.FLAG, "`login` has the outcome of an attempt between the two"),
    ),
)
TABLES = (
    tabulated(_LOGIN, {}, _logins),
    tabulated(_SHORT_SESSION, {"conn": ("ts", ORIG, RESP, PORT, "orig_bytes", "resp_bytes")}, _short_sessions),
)
