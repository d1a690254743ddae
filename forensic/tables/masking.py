"""Hides passwords, cookies and tokens. Masks are numbered in order of appearance, so they say nothing of the secret."""

import re
from collections.abc import Iterable
from functools import cache
from itertools import chain, compress

import polars as pl

from forensic.tables.columns import Secrecy, Table
from forensic.tables.secret_patterns import ESCAPED_AMPERSAND, FTP_SITE, IRC_LOGIN, MASK, PATTERNS, SECRET_PART

HIDDEN = "<hidden>"
_LONGEST_PASSWORD = 24


def _without_secrets(text: str, patterns: Iterable[re.Pattern[str]], numbers: dict[str, int]) -> str:
    """Each secret has its own number, so that one password sent with many nonces does not look like many guesses."""

    def hide(match: re.Match[str]) -> str:
        secret = match[0][len(match[1]) :]
        if re.fullmatch(MASK, secret):
            return match[0]
        # A digest's mask is long too, since length is what tells it from a guessed password.
        digits = _LONGEST_PASSWORD - len(HIDDEN) if len(secret) > _LONGEST_PASSWORD else 1
        return f"{match[1]}<hidden {numbers.setdefault(secret, len(numbers) + 1):0{digits}}>"

    for pattern in patterns:
        text = pattern.sub(hide, text)
    return text


def masked(frame: pl.DataFrame, table: Table) -> pl.DataFrame:
    """The frame without its secrets. Values that differed still differ, and masking again changes nothing."""
    secret = [column for column in table.columns if column.secrecy is not Secrecy.NONE and column.name in frame]
    columns = []
    numbers: dict[str, int] = {}
    for column in secret:
        values = frame[column.name].cast(pl.String)
        if column.secrecy is Secrecy.WHOLE:
            hidden = _numbered(values, values.str.replace(r"(?s)^.+$", HIDDEN))
        else:
            hidden = _embedded(_numbered(values, _by_place(frame, table.name, column.name)), numbers)
        columns.append(hidden.cast(frame.schema[column.name]))
    return frame.with_columns(columns)


def _by_place(frame: pl.DataFrame, table: str, name: str) -> pl.Series:
    """Hides the secrets that no name marks, and that only the rest of the row gives away."""

    def column(other: str) -> pl.Expr:
        return pl.col(other).cast(pl.String) if other in frame else pl.lit("")

    text, command = column(name), column("command").str.to_uppercase()
    whole, lead = pl.lit(value=False), None
    match table, name:
        case "irc", "value":
            whole, lead = command.is_in(["PASS", "AUTHENTICATE", "IDENTIFY"]), IRC_LOGIN
        case "irc", "addl":
            whole, lead = (
                command.is_in(["PASS", "AUTHENTICATE", "IDENTIFY", "OPER", "NICKSERV", "NS", "JOIN"]),
                IRC_LOGIN,
            )
        case "ftp", "arg":
            whole, lead = command.is_in(["PASS", "ACCT", "ADAT"]), FTP_SITE
        case "ftp", "reply_msg":  # servers quote the line that they did not understand
            whole = command == "UNKNOWN"
        case "http", "uri":  # once decoded, a secret that holds `&name=` would seem to end there
            text = pl.when(column("raw_uri").str.contains(ESCAPED_AMPERSAND)).then(column("raw_uri")).otherwise(text)
        case "http", "username":  # a token, sent with no password or a dummy
            whole = text.str.contains(r"^[\w+/=-]{20,}$") & text.str.contains(r"\d")
        case "files", "filename" if "location" in frame:  # it may be the end of the URL, decoded
            ends_in_secret = _embedded(frame["location"], {}).str.contains(f"{MASK}[^/]*$")
            is_from_url = column("location").str.ends_with(text) | column("location").str.contains("%[^/]*$")
            whole = is_from_url & ends_in_secret
        case "http", "request_body":  # Zeek gives the parts of a form without their names
            whole = column("other_headers").str.contains(SECRET_PART)
    kept = text.str.replace(f"(?i)^({lead}).+", f"${{1}}{HIDDEN}") if lead else text
    return frame.select(pl.when(whole & (text != "")).then(pl.lit(HIDDEN)).otherwise(kept).alias(name)).to_series()


def _embedded(values: pl.Series, numbers: dict[str, int]) -> pl.Series:
    suspects = values.filter(values.str.contains(f"(?i){'|'.join(PATTERNS)}")).unique(maintain_order=True)
    if suspects.is_empty():
        return values
    hinted = suspects.to_frame().select(
        pl.first().str.contains(f"(?i){hint}").alias(str(n)) for n, hint in enumerate(PATTERNS)
    )
    hidden = [
        _without_secrets(text, chain.from_iterable(map(_compiled, compress(PATTERNS, hints))), numbers)
        for text, hints in zip(suspects, hinted.iter_rows(), strict=True)
    ]
    return values.replace(suspects, pl.Series(hidden))


@cache
def _compiled(hint: str) -> list[re.Pattern[str]]:
    return [re.compile(pattern, re.IGNORECASE) for pattern in PATTERNS[hint]]


def _numbered(values: pl.Series, hidden: pl.Series) -> pl.Series:
    before, after = pl.col("before"), pl.col("after")
    changed = before.str.replace_all(MASK, HIDDEN) != after.str.replace_all(MASK, HIDDEN)
    number = pl.when(changed).then(pl.col("row").min().over(before)).rank("dense")
    numbered = after.str.split(HIDDEN).list.join(pl.format("<hidden {}>", number))
    frame = pl.DataFrame({"before": values, "after": hidden}).with_row_index("row")
    return frame.select(pl.when(changed).then(numbered).otherwise(before).alias(values.name)).to_series()
