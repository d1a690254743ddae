"""How a DNS name is built: its registered domain, and how little its labels look like words."""

import cython

NO_DOMAIN = "(no real domain)"

# Under a country's code, these are registries and not names. The full list is at https://publicsuffix.org/.
_REGISTRIES = frozenset({"ac", "co", "com", "edu", "go", "gob", "gov", "mil", "ne", "net", "or", "org"})
_LONGEST_TOP_LEVEL = 18
_LONGEST_NUMBER = cython.declare(cython.int, 4)  # digits, as in a year or a part of an address
# The letters that commonly follow each letter in words and brand names.
_FOLLOWERS = (
    "a:bcdfgiklmnprstuvwxyz b:abeilorsuy c:acdehiklorstuy d:adeginorsuy e:abcdefgiklmnoprstvwxy f:aefilortu "
    "g:aeghilnorsu h:aeiortuy i:abcdefgklmnoprstvxz j:aeiosu k:aeilosuy l:adeilostuy m:abeimopsuy "
    "n:acdefgiklnostuvy o:abcdfgiklmnoprstuvwxy p:aehiloprstu q:u r:acdegiklmnorstuvy s:acehiklmopstuwy "
    "t:acehilmorstuwy u:abcdegilmnprst v:aeio w:aehinosw x:eipt y:aelmnopst z:aeio"
)
_COMMON_PAIRS = cython.declare(bytearray, bytearray(128 * 128))
for _entry in _FOLLOWERS.split():
    for _follower in _entry[2:]:
        _COMMON_PAIRS[ord(_entry[0]) * 128 + ord(_follower)] = 1


def shapes_of(names: list[str]) -> dict[str, list[object]]:
    """For each name in lower case: its domain, the length of what stands before that, and the randomness of both."""
    domains: list[object] = []
    lengths: list[object] = []
    of_subdomains: list[object] = []
    of_domains: list[object] = []
    name: str
    for name in names:
        start: cython.Py_ssize_t = _domain_start(name)
        domain: str = name[start:]
        domains.append(domain or NO_DOMAIN)
        lengths.append(start - 1 if start and domain else start)
        of_subdomains.append(_randomness(name, start))
        of_domains.append(_randomness(domain, domain.find(".")))
    return {"domain": domains, "length": lengths, "randomness": of_subdomains, "domain_randomness": of_domains}


@cython.cfunc
def _domain_start(name: str) -> cython.Py_ssize_t:
    last: cython.Py_ssize_t = name.rfind(".")
    top: str = name[last + 1 :]
    if last < 0 or not (top.startswith("xn--") or (top.isalpha() and len(top) <= _LONGEST_TOP_LEVEL)):
        return len(name)
    second: cython.Py_ssize_t = name.rfind(".", 0, last)
    if second > 0 and len(top) == 2 and name[second + 1 : last] in _REGISTRIES:
        second = name.rfind(".", 0, second)
    return second + 1


@cython.cfunc
def _randomness(text: str, end: cython.Py_ssize_t) -> cython.double:
    """The share of neighbouring characters that words seldom put together. Separators and short numbers are usual."""
    rare: cython.int = 0
    digits: cython.int = 0
    at: cython.Py_ssize_t
    for at in range(1, end):
        one: cython.int = ord(text[at - 1])
        other: cython.int = ord(text[at])
        digits = digits + 1 if _is_digit(one) else 0
        if digits and _is_digit(other):
            rare += digits >= _LONGEST_NUMBER
        elif not (_is_separator(one) or _is_separator(other)):
            rare += one > 127 or other > 127 or not _COMMON_PAIRS[one * 128 + other]
    return rare / (end - 1.0) if end > 1 else 0


@cython.cfunc
def _is_separator(character: cython.int) -> cython.bint:
    return character == ord(".") or character == ord("-")


@cython.cfunc
def _is_digit(character: cython.int) -> cython.bint:
    return ord("0") <= character <= ord("9")
