"""A feature's phrase with its amount."""

import re

# The first plural within three words of the amount is the thing counted.
_COUNTED = re.compile(r"(\{\}(?! times| of )(?: [\w-]+){0,2}? \w*[^\Wsu])s\b")
_IRREGULAR = {
    "{} addresse ": "{} address ",
    " replie ": " reply ",
    "{} quote, brackets or escapes": "{} quote, bracket or escape",
    "that are": "that is",
    "that give": "that gives",
    "that never appear": "that never appears",
    "that neither read nor write": "that neither reads nor writes",
}


def worded(phrase: str, amount: str) -> str:
    """Phrases are written for many. For one, what is counted becomes singular."""
    if amount == "1":
        phrase = _COUNTED.sub(r"\1", phrase)
        for plural, singular in _IRREGULAR.items():
            phrase = phrase.replace(plural, singular)
    return phrase.format(amount)
