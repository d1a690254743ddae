"""Hides passwords, cookies and tokens. Masks are numbered in order of appearance, so they say nothing of the secret."""

import re

import polars as pl

from forensic.tables.columns import Secrecy, Table

HIDDEN = "<hidden>"
_MASK = r"<hidden(?: \d+)?>"
_LONGEST_PASSWORD = 24

# Words that mark a secret anywhere in a name, and short ones that do so only at its end or as the whole of it.
_WORDS = "passw|passphrase|passcode|pwd|secret|token|session|sessid|credential|api[-_]?key|signature|assertion|cookie"
_ENDINGS = "pass|pswd|psw|pw|psk|key|auth|authorization|jwt|otp|sid|ticket|samlresponse"
_WHOLE = "pin|sig|code|cvv"
_TAIL = r"(?:[\w.\[\]-]|%5[bd]){0,40}+"
_START = r"(?:(?<![a-z])|(?<=%[0-9][a-f])|(?<=\\x0[ad]))"  # of a word
_NAME = rf"(?:(?:{_WORDS}|{_START}pass[-_\d]){_TAIL}|(?:{_ENDINGS}|{_START}(?:{_WHOLE}))\d?(?:\]|%5d)?)"
_HINT = rf"(?i){_WORDS}|{_ENDINGS}|{_WHOLE}|@|%40|eyJ|methodName|/bot\d"

# Tables hold a control character as \xNN, and a column that is decoded from them holds the character itself.
_BREAK = r"(?:\r?\n|(?:\\x0d)?\\x0a)"
_BLANK = r"(?:\s|\\x0[9ad])"

# Each pattern is the text before a secret, which is kept, and then the secret.
_PATTERNS = (
    # multipart
    rf"""({_NAME}"?{_BREAK}(?:[\w-]++:(?:(?!{_BREAK}).){{0,200}}+{_BREAK}){{0,5}}{_BREAK})(?s:.+?)(?={_BREAK}--|\Z)""",
    r"""(>(?:wp|metaWeblog|blogger|mt)\.\w++</(?:methodName|string)>)(?s:.+)""",  # XML-RPC names no parameter
    rf"""(<[\w:.-]{{0,60}}?{_NAME}(?:\s[^<>]{{0,300}}+)?(?<!/)>)(?:{_MASK}|<!\[CDATA\[(?s:.*?)(?:\]\]>|\Z)|[^<]++)""",
    rf"""({_NAME}"?{_BLANK}*+:{_BLANK}*+")(?:[^"\\]|\\.?)++""",  # JSON
    rf"""({_NAME}"{_BLANK}*+,{_BLANK}*+"value"{_BLANK}*+:{_BLANK}*+")(?:[^"\\]|\\.?)++""",  # a form as JSON
    rf"""({_NAME}"{_BLANK}*+:{_BLANK}*+)(?:-?\d[\d.]*+|\[[^\]]++\]?)""",
    rf"""({_NAME}\\"{_BLANK}*+:{_BLANK}*+\\")(?:(?!\\").)++""",  # JSON within a JSON string
    rf"""({_NAME}(?:%22|%27)(?:%20|\+)*+(?::|%3a)(?:%20|\+)*+(?:%22|%27))(?:(?!%22|%27|&).)++""",
    rf"""({_NAME}'?{_BLANK}*+[:=]{_BLANK}*+')[^']++(?='(?:{_BLANK}*+[,}}/>]|{_BLANK}++\w++=))""",
    rf"""({_NAME}=")[^"]++(?="(?:\Z|{_BLANK}*+/?>|{_BLANK}++[\w:]++=))""",  # XML attribute
    # A decoded value may hold `&`, so it runs up to the next parameter that has a name.
    rf"""({_NAME}=)(?!["']{_MASK})(?:(?!&[\w.%\[\]$:-]++=| \| ).)++""",
    rf"""({_NAME}%(?:25)?3d)(?:(?!&|%(?:25)?26| \| ).)++""",  # within another parameter
    # a header, or a line of a settings file
    rf"""((?:^| \| |{_BREAK}){_BLANK}{{0,20}}+[\w-]{{0,60}}?(?:{_NAME}|auth[\w-]{{0,40}}+)(?::| ++=) *+)"""
    rf"""(?!["']{_MASK})(?:(?! \| |{_BREAK}).)++""",
    r"""(://|%3a%2f%2f)[^/\s?#]{1,300}(?=@)""",  # user information
    r"""()(?:\b|(?<=%20)|(?<=%3d)|(?<=\\x0a))eyJ[\w-]{8,2000}+\.[\w-]++\.[\w-]*+""",  # JSON web token
    r"""(/bot\d++:)[\w-]{30,}+""",  # Telegram
)
# What leads up to a secret at the start of a value.
_IRC_LOGIN = r":?\s*[.!]?(?:identify|id|register|login|auth|ghost|recover|release|set password)\s|\+[a-z]*k[a-z]*\s"
_FTP_SITE = r"(?:pswd|cpwd|passwd|chpass|chpw|adduser)\s"
_ESCAPED_AMPERSAND = rf"(?i)(?:{_WORDS}|{_ENDINGS})[^=&]*=[^&]*%26"
_SECRET_PART = rf'(?i)form-data; *name="[^"]*(?:(?:{_WORDS})[^"]*|{_ENDINGS})"'


def _without_secrets(text: str, numbers: dict[str, int]) -> str:
    """Each secret has its own number, so that one password sent with many nonces does not look like many guesses."""

    def hide(match: re.Match[str]) -> str:
        secret = match[0][len(match[1]) :]
        if re.fullmatch(_MASK, secret):
            return match[0]
        # A digest's mask is long too, since length is what tells it from a guessed password.
        digits = _LONGEST_PASSWORD - len(HIDDEN) if len(secret) > _LONGEST_PASSWORD else 1
        return f"{match[1]}<hidden {numbers.setdefault(secret, len(numbers) + 1):0{digits}}>"

    for pattern in _PATTERNS:
        text = re.sub(pattern, hide, text, flags=re.IGNORECASE)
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
            whole, lead = command.is_in(["PASS", "AUTHENTICATE", "IDENTIFY"]), _IRC_LOGIN
        case "irc", "addl":
            whole, lead = (
                command.is_in(["PASS", "AUTHENTICATE", "IDENTIFY", "OPER", "NICKSERV", "NS", "JOIN"]),
                _IRC_LOGIN,
            )
        case "ftp", "arg":
            whole, lead = command.is_in(["PASS", "ACCT", "ADAT"]), _FTP_SITE
        case "ftp", "reply_msg":  # servers quote the line that they did not understand
            whole = command == "UNKNOWN"
        case "http", "uri":  # once decoded, a secret that holds `&name=` would seem to end there
            text = pl.when(column("raw_uri").str.contains(_ESCAPED_AMPERSAND)).then(column("raw_uri")).otherwise(text)
        case "http", "username":  # a token, sent with no password or a dummy
            whole = text.str.contains(r"^[\w+/=-]{20,}$") & text.str.contains(r"\d")
        case "http", "request_body":  # Zeek gives the parts of a form without their names
            whole = column("other_headers").str.contains(_SECRET_PART)
    kept = text.str.replace(f"(?i)^({lead}).+", f"${{1}}{HIDDEN}") if lead else text
    return frame.select(pl.when(whole & (text != "")).then(pl.lit(HIDDEN)).otherwise(kept).alias(name)).to_series()


def _embedded(values: pl.Series, numbers: dict[str, int]) -> pl.Series:
    suspects = values.filter(values.str.contains(_HINT)).unique(maintain_order=True)
    if suspects.is_empty():
        return values
    return values.replace(suspects, pl.Series([_without_secrets(text, numbers) for text in suspects]))


def _numbered(values: pl.Series, hidden: pl.Series) -> pl.Series:
    before, after = pl.col("before"), pl.col("after")
    changed = before.str.replace_all(_MASK, HIDDEN) != after.str.replace_all(_MASK, HIDDEN)
    number = pl.when(changed).then(pl.col("row").min().over(before)).rank("dense")
    numbered = after.str.split(HIDDEN).list.join(pl.format("<hidden {}>", number))
    frame = pl.DataFrame({"before": values, "after": hidden}).with_row_index("row")
    return frame.select(pl.when(changed).then(numbered).otherwise(before).alias(values.name)).to_series()
