"""How a secret shows in text: by the name before it, or by its own shape. Letter case is ignored unless said."""

MASK = r"<hidden(?: \d+)?>"

# Words that mark a secret anywhere in a name, and short ones that do so only at its end or as the whole of it.
_WORDS = (
    "passw|passphrase|passcode|passhash|pwd|pwhash|secret|token|session|sessid|credential|api[-_]?key|signature"
    "|assertion|cookie|bearer|[cx]srf|mnemonic|verifier|(?:auth|access|pin|sms|mfa|2fa)code|card[-_]?n(?:um|o)|ccnum"
    "|contrase|kennwort|wachtwoord|mot_?de_?passe"
)
_ENDINGS = "pass|pswd|psw|pw|psk|key|auth|authorization|jwt|otp|sid|ticket|samlresponse|hmac|senha|parola|haslo|sifre"
_WHOLE = "pin|sig|code|cvv|cvc|ssn|creds?|sess|tok|mdp|clave"
_TAIL = r"(?:[\w.\[\]-]|%5[bd]){0,40}+"
_START = r"(?:(?<![a-z])|(?<=%[0-9][a-f])|(?<=\\x0[ad]))"  # of a word
_NAME = rf"(?:(?:{_WORDS}|{_START}pass[-_\d]){_TAIL}|(?:{_ENDINGS}|{_START}(?:{_WHOLE}))\d?(?:\]|%5d)?)"


# Tables hold a control character as \xNN, and a column that is decoded from them holds the character itself.
_BREAK = r"(?:\r?\n|(?:\\x0d)?\\x0a)"
_BLANK = r"(?:\s|\\x0[9ad])"

# Each pattern is the text before a secret, which is kept, and then the secret.
_NAMED = (
    # multipart
    rf"""({_NAME}"?{_BREAK}(?:[\w-]++:(?:(?!{_BREAK}).){{0,200}}+{_BREAK}){{0,5}}{_BREAK})(?s:.+?)(?={_BREAK}--|\Z)""",
    rf"""(<[\w:.-]{{0,60}}?{_NAME}(?:\s[^<>]{{0,300}}+)?(?<!/)>)(?:{MASK}|<!\[CDATA\[(?s:.*?)(?:\]\]>|\Z)|[^<]++)""",
    rf"""({_NAME}"?{_BLANK}*+:{_BLANK}*+")(?:[^"\\]|\\.?)++""",  # JSON
    rf"""({_NAME}"{_BLANK}*+,{_BLANK}*+"value"{_BLANK}*+:{_BLANK}*+")(?:[^"\\]|\\.?)++""",  # a form as JSON
    rf"""({_NAME}"{_BLANK}*+:{_BLANK}*+)(?:-?\d[\d.]*+|\[[^\]]++\]?)""",
    rf"""({_NAME}\\"{_BLANK}*+:{_BLANK}*+\\")(?:(?!\\").)++""",  # JSON within a JSON string
    rf"""({_NAME}(?:%22|%27)(?:%20|\+)*+(?::|%3a)(?:%20|\+)*+(?:%22|%27))(?:(?!%22|%27|&).)++""",
    rf"""({_NAME}'?{_BLANK}*+[:=]{_BLANK}*+')[^']++(?='(?:{_BLANK}*+[,}}/>]|{_BLANK}++\w++=))""",
    rf"""({_NAME}=")[^"]++(?="(?:\Z|{_BLANK}*+/?>|{_BLANK}++[\w:]++=))""",  # XML attribute
    # A decoded value may hold `&`, so it runs up to the next parameter that has a name.
    rf"""({_NAME}=)(?!["']{MASK})(?:(?!&[\w.%\[\]$:-]++=| \| ).)++""",
    rf"""({_NAME}%(?:25)?3d)(?:(?!&|%(?:25)?26| \| ).)++""",  # within another parameter
    # a header, or a line of a settings file
    rf"""((?:^| \| |{_BREAK}){_BLANK}{{0,20}}+[\w-]{{0,60}}?(?:{_NAME}|auth[\w-]{{0,40}}+)(?::| ++=) *+)"""
    rf"""(?!["']{MASK})(?:(?! \| |{_BREAK}).)++""",
)
_TOKEN_PREFIXES = (
    r"gh[pousr]_|github_pat_|glpat-|xox[abeprs]-|xapp-|[sr]k_(?:live|test)_|whsec_|sk-(?:proj|ant)-|AIza|ya29\.|GOCSPX-"
    r"|SG\.|npm_|pypi-AgE|hv[sb]\.|do[opr]_v1_|shp(?:at|ss|ca)_|hf_|dckr_pat_"
)
_EDGE = r"(?:(?<![\w-])|(?<=%[0-9a-f]{2})|(?<=\\x0[9ad]))"  # before a token
_SPACE = r"(?: |\+|%20)"
_ESCAPED_LETTER = "%(?:[46][1-9a-f]|[57][0-9a])"
_GRANTING = "token|key|secret|session|auth|reset|recover|verif|confirm|activat|invit|magic|unsubscribe"
# A long run of letters and digits, which a name made of words or a file's name is not.
_RANDOM = r"(?=[\w=-]*?(?:\d[a-z]++\d|\d{3}[a-z]))[\w=-]{16,}+(?![^/?#&;\s\"'])"

# A pattern is tried only on text that has its hint, which Polars looks for.
PATTERNS = {
    f"{_WORDS}|(?:{_ENDINGS}|{_WHOLE})(?:[^a-z]|$)|auth": _NAMED,
    # Only a name that is meant to go unnoticed has a letter escaped.
    rf"{_ESCAPED_LETTER}[\w%.-]*=": (
        rf"((?:^|[?&;])[\w%.-]{{0,60}}?{_ESCAPED_LETTER}[\w%.-]{{0,60}}+=)(?:{MASK}|[^&\s]++)",
    ),
    "methodName": (r"(>(?:wp|metaWeblog|blogger|mt)\.\w++</(?:methodName|string)>)(?s:.+)",),  # names no parameter
    "&p=": (r"(\b(?:u|user|username|login)=[^&]{1,100}+&p=)[^&]++",),
    "@|%40": (r"(://|%3a%2f%2f)[^/\s?#]{1,300}(?=@)", r"(%3a%2f%2f)(?:(?!%2f|%3f)[^/\s?#&]){1,300}(?=%40)"),
    "(?-i:eyJ)": (rf"(){_EDGE}eyJ[\w-]{{8,2000}}+\.[\w-]*+\.[\w.-]*+",),  # JSON web token
    f"(?-i:{_TOKEN_PREFIXES})": (
        rf"({_EDGE}(?-i:{_TOKEN_PREFIXES}))(?=[\w.-]{{0,200}}?\d)[\w-]{{20,}}+(?:\.[\w-]{{20,}}+)*+",
    ),
    f"(?:bearer|basic){_SPACE}": (
        rf"({_EDGE}(?:bearer|(?-i:Basic)){_SPACE})(?=[\w./+-]{{1,200}}?(?-i:[\dA-Z=]))[\w./+-]{{12,}}+=*+",
    ),
    f"private{_SPACE}key": (rf"(BEGIN[a-z +%20]{{1,20}}PRIVATE{_SPACE}KEY[a-z ]{{0,6}}-----)(?s:.+?)(?=-----END|\Z)",),
    "--pass|sshpass|curl": (
        rf"((?:--password|sshpass{_SPACE}-p){_SPACE}|curl{_SPACE}[^|;&]{{0,200}}?(?:-u|--user){_SPACE}[\w.@-]++:)"
        rf"(?:{MASK}|[^\s&+;|]++)",
    ),
    # In a path.
    rf"(?:{_GRANTING})[\w-]*/": (rf"((?:{_GRANTING})[\w-]{{0,20}}+/(?:[\w-]{{1,12}}+/)?){_RANDOM}",),
    "/(?:pass(?:word|wd)?|pwd)/": (r"(/(?:pass(?:word|wd)?|pwd)/)(?=[\w!@$*-]{0,60}\d)[\w!@$*-]{4,}+(?![^/?#\s])",),
    r"/bot\d|/services/T|/webhooks/|/\([AFS]\(": (
        # Telegram, Slack, Discord
        r"(/bot\d++:|/services/T\w++/B\w++/|/api/(?:v\d++/)?webhooks/\d++/)[\w-]{20,}+",
        r"((?<=[()])[FS]\()[\w-]{24,}+(?=\))",  # ASP.NET's sessions without cookies
    ),
}
# What leads up to a secret at the start of a value.
IRC_LOGIN = r":?\s*[.!]?(?:identify|id|register|login|auth|ghost|recover|release|set password)\s|\+[a-z]*k[a-z]*\s"
FTP_SITE = r"(?:pswd|cpwd|passwd|chpass|chpw|adduser)\s"
ESCAPED_AMPERSAND = rf"(?i)(?:{_WORDS}|{_ENDINGS})[^=&]*=[^&]*%26"
SECRET_PART = rf'(?i)form-data; *name="[^"]*(?:(?:{_WORDS})[^"]*|{_ENDINGS})"'
