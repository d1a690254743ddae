"""Text that an attacker wrote, made safe to show."""


def printable(text: str) -> str:
    """Control codes, direction overrides and other unseen characters are spelled out."""
    if text.isprintable():
        return text
    return "".join(letter if letter.isprintable() else letter.encode("unicode_escape").decode() for letter in text)
