"""Hides passwords, cookies and tokens. Masks are numbered in order of appearance, so they say nothing of the secret."""

import re

import polars as pl

from forensic.tables.columns import Secrecy, Table

HIDDEN = "<hidden>"
_MASK = r"<hidden(?: \d+)?>"

# Words that mark a secret anywhere in a name, and short ones that do so only at its end or as the whole of it.
_WORDS = "passw|passphrase|passcode|pwd|secret|token|session|sessid|credential|api[-_]?key|signature|assertion|cookie"
_ENDINGS = "pass|pswd|psw|pw|psk|key|auth|authorization|jwt|otp|sid|ticket|samlresponse"
_WHOLE = "pin|sig|code|cvv"
_TAIL = r"(?:[\w.\[\]-]|%5[bd]){0,40}+"
_NAME = rf"(?:(?:{_WORDS}){_TAIL}|(?:{_ENDINGS}|(?:(?<![a-z])|(?<=%[0-9][a-f]))(?:{_WHOLE}))\d?(?:\]|%5d)?)"
_HINT = f"(?i){_WORDS}|{_ENDINGS}|{_WHOLE}|@|%40|eyJ"

# Each pattern is the text before a secret, which is kept, and then the secret.
_PATTERNS = (
    rf"""({_NAME}"?\r?\n(?:[\w-]++:[^\r\n]*+\r?\n){{0,5}}\r?\n)(?s:.+?)(?=\r?\n--|\Z)""",  # multipart
    rf"""(<[\w:.-]{{0,60}}?{_NAME}(?:\s[^<>]{{0,300}}+)?(?<!/)>)(?:{_MASK}|<!\[CDATA\[(?s:.*?)(?:\]\]>|\Z)|[^<]++)""",
    rf"""({_NAME}"\s*+:\s*+")(?:[^"\\]|\\.?)++""",  # JSON
    rf"""({_NAME}"\s*+:\s*+)(?:-?\d[\d.]*+|\[[^\]]++\]?)""",
    rf"""({_NAME}\\"\s*+:\s*+\\")(?:(?!\\").)++""",  # JSON within a JSON string
    rf"""({_NAME}(?:%22|%27)(?:%20|\+)*+(?::|%3a)(?:%20|\+)*+(?:%22|%27))(?:(?!%22|%27|&).)++""",
    rf"""({_NAME}'?\s*+[:=]\s*+')[^']++(?='(?:\s*+[,}}/>]|\s++\w++=))""",
    rf"""({_NAME}=")[^"]++(?="(?:\s*+/?>|\s++[\w:]++=))""",  # XML attribute
    # A decoded value may hold `&`, so it runs up to the next parameter that has a name.
    rf"""({_NAME}=)(?!["']{_MASK})(?:(?!&[\w.%\[\]$:-]++=| \| ).)++""",
    rf"""({_NAME}%(?:25)?3d)(?:(?!&|%(?:25)?26| \| ).)++""",  # within another parameter
    rf"""((?:^| \| |\n)[\w-]{{0,60}}?(?:{_NAME}|auth[\w-]{{0,40}}+): *+)(?:(?! \| ).)++""",  # header
    r"""(://|%3a%2f%2f)[^/\s?#]{1,300}(?=@)""",  # user information
    r"""()\beyJ[\w-]{8,}+\.[\w-]++\.[\w-]*+""",  # JSON web token
)
_IRC_LOGINS = ("PASS", "AUTHENTICATE")
_IRC_SERVICE = r"(?i)^(:?\s*(?:identify|id|register|login|auth|ghost|recover|release|set password)\s).+"


def without_secrets(text: str) -> str:
    """Free text, such as a URI or a request body, with each secret in it replaced by HIDDEN."""
    text = re.sub(_MASK, HIDDEN, text)
    for pattern in _PATTERNS:
        text = re.sub(pattern, rf"\1{HIDDEN}", text, flags=re.IGNORECASE)
    return text


def masked(frame: pl.DataFrame, table: Table) -> pl.DataFrame:
    """The frame without its secrets. Values that differed still differ, and masking again changes nothing."""
    secret = [column for column in table.columns if column.secrecy is not Secrecy.NONE and column.name in frame]
    columns = []
    for column in secret:
        values = frame[column.name].cast(pl.String)
        if column.secrecy is Secrecy.WHOLE:
            hidden = values.str.replace(r"(?s)^.+$", HIDDEN)
        else:
            hidden = _embedded(_irc_logins(frame, column.name) if table.name == "irc" else values)
        columns.append(_numbered(values, hidden).cast(frame.schema[column.name]))
    return frame.with_columns(columns)


def _embedded(values: pl.Series) -> pl.Series:
    suspects = values.filter(values.str.contains(_HINT)).unique()
    if suspects.is_empty():
        return values
    return values.replace(suspects, pl.Series([without_secrets(text) for text in suspects]))


def _irc_logins(frame: pl.DataFrame, name: str) -> pl.Series:
    command = pl.col("command").cast(pl.String).str.to_uppercase() if "command" in frame else pl.lit("")
    text = pl.col(name).cast(pl.String)
    whole = command.is_in(_IRC_LOGINS)
    if name == "addl":
        whole |= command.is_in(["OPER", "NICKSERV", "NS", "IDENTIFY", "JOIN"])
    else:
        whole |= command == "IDENTIFY"
    hidden = (
        pl.when(whole & (text != "")).then(pl.lit(HIDDEN)).otherwise(text.str.replace(_IRC_SERVICE, f"${{1}}{HIDDEN}"))
    )
    return frame.select(hidden.alias(name)).to_series()


def _numbered(values: pl.Series, hidden: pl.Series) -> pl.Series:
    before, after = pl.col("before"), pl.col("after")
    changed = before.str.replace_all(_MASK, HIDDEN) != after.str.replace_all(_MASK, HIDDEN)
    number = pl.when(changed).then(pl.col("row").min().over(before)).rank("dense")
    numbered = after.str.split(HIDDEN).list.join(pl.format("<hidden {}>", number))
    frame = pl.DataFrame({"before": values, "after": hidden}).with_row_index("row")
    return frame.select(pl.when(changed).then(numbered).otherwise(before).alias(values.name)).to_series()
