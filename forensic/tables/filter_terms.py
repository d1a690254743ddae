"""Terms of Wireshark display filters: https://www.wireshark.org/docs/man-pages/wireshark-filter.html"""

import re
from collections.abc import Iterable
from functools import lru_cache
from ipaddress import ip_address

MOST_VALUES = 8
_LINK_FIELDS = {2: "wpan.addr16", 6: "eth.addr", 8: "wpan.addr64"}
_LINK_ADDRESS = re.compile(r"[0-9a-f]{2}(:[0-9a-f]{2})+")


def any_address(addresses: Iterable[str], link_field: str | None = None) -> str:
    """Selects frames with one of these addresses. Empty if one is no address, so that no other text gets in."""
    by_field: dict[str | None, list[str]] = {}
    for address in addresses:
        field = _field_of(str(address))
        by_field.setdefault(link_field or field if field == "eth.addr" or not link_field else None, []).append(address)
    if None in by_field:
        return ""
    if "eth.addr" in by_field:  # the tables do not say whether the link was Ethernet or Wi-Fi
        by_field["wlan.addr"] = by_field["eth.addr"]
    return either([one_of(str(field), sorted(some)) for field, some in by_field.items()])


@lru_cache(maxsize=4096)
def _field_of(address: str) -> str | None:
    if _LINK_ADDRESS.fullmatch(address):
        return _LINK_FIELDS.get(address.count(":") + 1)
    try:
        return None if "%" in address else {4: "ip.addr", 6: "ipv6.addr"}[ip_address(address).version]
    except ValueError:
        return None


def one_of(field: str, values: Iterable[object]) -> str:
    texts = list(map(str, values))
    return f"{field} == {texts[0]}" if len(texts) == 1 else f"{field} in {{{', '.join(texts)}}}"


def either(clauses: list[str]) -> str:
    return clauses[0] if len(clauses) == 1 else f"({' || '.join(clauses)})"
