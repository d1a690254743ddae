"""Allow-lists. They apply to findings when the report is made, so a saved case can be scanned again with a new one."""

import re
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from ipaddress import ip_address, ip_network

from forensic.behaviour.identity import Machines
from forensic.errors import InputError
from forensic.findings import Finding

Test = Callable[[Finding, Machines], bool]

_LINK_ADDRESS = re.compile(r"[0-9a-f]{2}([:-][0-9a-f]{2}){5}(([:-][0-9a-f]{2}){2})?|[0-9a-f]{4}(\.[0-9a-f]{4}){2}")
_DOMAIN = re.compile(r"(?:\*?\.)?((?:[\w-]+\.)+[^\W\d][\w-]*)\.?")


@dataclass(frozen=True)
class Allowance:
    """One entry. A finding is allowed if all its terms hold."""

    tests: tuple[Test, ...]
    rule_words: tuple[str, ...]
    origin: str


def parse_allowance(entry: str, origin: str) -> Allowance:
    """Terms are parted by spaces: an actor's address or network, `to:` a target's, a domain, a rule or behaviour."""
    tests, rule_words, kinds = [], [], []
    for term in re.sub(r"\b(to|rule):\s+", r"\1:", entry.lower()).split():
        if covers := _address_test(term.removeprefix("to:")):
            kinds.append("target" if term.startswith("to:") else "actor")
            tests.append(_to(covers) if term.startswith("to:") else _by(covers))
        elif domain := _DOMAIN.fullmatch(term):
            kinds.append("domain")
            tests.append(_about(domain[1]))
        elif word := re.fullmatch(r"(?:rule:)?([\w-]+)", term):
            kinds.append("rule")
            rule_words.append(word[1])
            tests.append(_of_rule(word[1]))
        else:
            raise InputError(f"{origin}: {term!r} is not an address, a network, a domain or a rule's name")
    if not tests or len(set(kinds)) < len(kinds):
        raise InputError(f"{origin}: {entry!r} must name one actor, target, domain or rule, or one of each")
    return Allowance(tuple(tests), tuple(rule_words), origin)


def check_rule_words(allowances: Iterable[Allowance], known: Collection[str]) -> None:
    """A misspelt rule would otherwise allow nothing, in silence."""
    words = sorted({word.lower() for word in known})
    for allowance in allowances:
        for word in allowance.rule_words:
            if word not in words:
                hint = next((f"; did you mean {near}?" for near in get_close_matches(word, words, 1)), "")
                raise InputError(f"{allowance.origin}: no rule or behaviour is called {word!r}{hint}")


def not_allowed(findings: Iterable[Finding], allowances: Sequence[Allowance], machines: Machines) -> list[Finding]:
    return [
        finding
        for finding in findings
        if not any(all(test(finding, machines) for test in allowance.tests) for allowance in allowances)
    ]


def link_address(typed: str) -> str | None:
    """As the tables spell it, from any of the usual spellings in lower case."""
    return bytes.fromhex(re.sub(r"[:.-]", "", typed)).hex(":") if _LINK_ADDRESS.fullmatch(typed) else None


def _address_test(term: str) -> Callable[[str], bool] | None:
    if link := link_address(term):
        return link.__eq__
    try:
        network = ip_network(term, strict=False) if "." in term or ":" in term else None
    except ValueError:
        return None

    def covers(address: str) -> bool:
        try:
            return network is not None and ip_address(address) in network
        except ValueError:
            return False

    return covers if network else None


def _by(covers: Callable[[str], bool]) -> Test:
    # Only as the actor: allowing a scanner must not hide an attack on it.
    return lambda finding, machines: finding.actor is not None and any(map(covers, machines.of(finding.actor)))


def _to(covers: Callable[[str], bool]) -> Test:
    return lambda finding, machines: (
        0 < finding.target_count <= len(finding.targets)
        and all(any(map(covers, machines.of(target))) for target in finding.targets)
    )


def _about(domain: str) -> Test:
    return lambda finding, _: (
        bool(finding.domains) and all(f".{name.lower().rstrip('.')}".endswith(f".{domain}") for name in finding.domains)
    )


def _of_rule(word: str) -> Test:
    return lambda finding, _: (
        word == finding.behaviour.lower()
        or (finding.rule is not None and word in (finding.rule.name.lower(), finding.rule.id.lower()))
    )
