"""One YAML document to one rule, by way of pySigma."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from sigma import correlations
from sigma.exceptions import SigmaError
from sigma.policy import SigmaPolicy
from sigma.policy.regex_engine import RE2RegexEngine, RegexPattern
from sigma.rule import SigmaDetection, SigmaDetections

from forensic.behaviour.catalogue import SCHEMAS
from forensic.findings import RuleCredit
from forensic.misuse.compiler import COMPARISONS, compile_condition
from forensic.misuse.conditions import Condition, Op, Test, join, negate
from forensic.misuse.documents import Document
from forensic.misuse.limits import check_condition
from forensic.misuse.logsources import OWN_PRODUCTS, LogSource, log_sources
from forensic.misuse.rules import STRENGTHS, Correlation, Member, Presentation, Rule, Search, UnsupportedError
from forensic.misuse.summaries import placeholders

# pySigma meets a value of the wrong type with whatever Python raises.
_PARSE_ERRORS = (SigmaError, ValueError, TypeError, AttributeError, RecursionError)
_TECHNIQUE = re.compile(r"attack\.(t\d{4}(?:\.\d{3})?)", re.IGNORECASE)
_OUR_KEYS = ("behaviour", "actor", "target", "summary", "examples")
_CORRELATION_KEYS = ("type", "rules", "aliases", "group-by", "timespan", "condition", "generate")
OTHER_LOGS = "they are for logs other than network traffic"


class _QuietRegexes(RE2RegexEngine):
    """RE2 would also print its complaint to standard error."""

    def compile(self, pattern: str, flags: int = 0) -> RegexPattern:
        options = self._re2.Options()
        options.log_errors = False
        return self._re2.compile(pattern, options)  # only its syntax is checked, which flags do not change


_POLICY = SigmaPolicy(regex_engine=_QuietRegexes())


def detection_rule(document: Document, filters: Iterable[Document]) -> Rule:
    logsource = document.section("logsource")
    sources = log_sources(logsource)
    if not sources:
        ours = logsource.get("product") in OWN_PRODUCTS
        raise UnsupportedError(f"sshids has no `{logsource.get('service')}` table" if ours else OTHER_LOGS)
    parsed = [(document, "detection", _parse(document, "detection"))]
    parsed += [(each, "filter", _parse(each, "filter")) for each in filters if _applies(each, document, sources)]
    searches: list[Search] = []
    for source in sources:
        parts = []
        for origin, key, alternatives in parsed:
            with _faults(origin, key):
                parts.append(join(False, (compile_condition(each, source) for each in alternatives)))
        search = Search(document.name, source.table, join(True, parts))
        if not searches or all(column in SCHEMAS[source.table].by_name for column in search.columns):
            searches.append(search)
    return Rule(_credit(document), _techniques(document), _presentation(document), document, tuple(searches))


def correlation_rule(document: Document, find: Callable[[str], Rule]) -> Rule:
    section = _section_of(document, "correlation", _CORRELATION_KEYS)
    condition = section.get("condition")
    variants = [section]
    if isinstance(condition, dict):  # pySigma takes one comparison at a time, and two make a range
        shared = {key: value for key, value in condition.items() if str(key).upper() not in COMPARISONS}
        ranges = [{**section, "condition": {**shared, key: condition[key]}} for key in condition if key not in shared]
        variants = ranges or variants
    with _faults(document, "correlation"):
        check_condition(condition, {})
        parses = [correlations.SigmaCorrelationRule.from_dict({"title": "-", "correlation": v}) for v in variants]
    parsed = parses[0]
    names = references(document)
    if not names:
        raise document.fault("the correlation names no rules", "correlation", "rules")
    aliases = {
        name: {a.alias: str(field) for a in parsed.aliases for to, field in a.mapping.items() if to.reference == name}
        for name in names
    }
    members = tuple(Member(find(name), aliases[name]) for name in names)
    shape = (parsed.type.name.lower(), members, tuple(parsed.group_by or ()), parsed.timespan.seconds)
    if isinstance(parsed.condition, correlations.SigmaExtendedCorrelationCondition):
        correlation = Correlation(*shape, (), formula=_formula(parsed.condition.parsed, names))
    else:
        conditions: list[Any] = [each.condition for each in parses]
        bounds = tuple((COMPARISONS[each.op.name], each.count) for each in conditions)
        if not all(count == 0 or 1e-18 < abs(count) < 1e18 for _, count in bounds):
            raise document.fault("a threshold is out of range", "correlation", "condition")
        field, percentile = parsed.condition.fieldref, parsed.condition.percentile
        if isinstance(field, list):
            raise UnsupportedError("they count several fields at once")
        if shape[0] != "value_percentile":
            percentile = 50
        if percentile is None or not 0 <= percentile <= 100:
            raise document.fault("`percentile` must be given, from 0 to 100", "correlation", "condition")
        correlation = Correlation(*shape, bounds, str(field) if shape[0].startswith("value") else None, percentile)
    return Rule(_credit(document), _techniques(document), _presentation(document), document, correlation=correlation)


def references(document: Document) -> list[str]:
    """The names or ids of the rules that a correlation or filter is about."""
    section = document.section("correlation" if "correlation" in document.content else "filter")
    if "correlation" in document.content and not section.get("rules") and isinstance(section.get("condition"), str):
        with _faults(document, "correlation", "condition"):
            check_condition(section["condition"], {})
            return correlations.SigmaExtendedCorrelationCondition(section["condition"]).get_referenced_rules()
    return _listed(section.get("rules"))


@contextmanager
def _faults(document: Document, *keys: str) -> Iterator[None]:
    try:
        yield
    except _PARSE_ERRORS as error:
        raise document.fault(error, *keys) from error


def _parse(document: Document, key: str) -> list[Any]:
    section = {name: value for name, value in document.section(key).items() if (key, name) != ("filter", "rules")}
    if "|" in str(section.get("condition")):
        raise UnsupportedError("they use Sigma 1's aggregations, which correlations have replaced")
    with _faults(document, key, "condition"):
        check_condition(section.get("condition"), section)
    try:
        detections = SigmaDetections.from_dict(section, policy=_POLICY)
    except _PARSE_ERRORS as error:
        _find_fault(document, key, section)
        raise document.fault(error, key) from error
    with _faults(document, key, "condition"):
        return [condition.parsed for condition in detections.parsed_condition]


def _find_fault(document: Document, key: str, section: dict[str, Any]) -> None:
    """Parses each field alone, to name the line of the one at fault."""
    for name, selection in section.items():
        items = [{field: value} for field, value in selection.items()] if isinstance(selection, dict) else [selection]
        for item in items:
            with _faults(document, key, name, *(item if isinstance(item, dict) else ())):
                SigmaDetection.from_definition(item, policy=_POLICY)


def _applies(filter_document: Document, rule: Document, sources: list[LogSource]) -> bool:
    named = references(filter_document)
    if named not in ([], ["any"]):
        return rule.name in named or str(rule.content.get("id")) in named
    logsource = filter_document.section("logsource")
    given = {key: logsource[key] for key in ("category", "product", "service") if key in logsource}
    same_table = given.get("product") in OWN_PRODUCTS and given.get("service") == sources[0].table
    return same_table or given.items() <= rule.section("logsource").items()


def _formula(node: Any, names: list[str]) -> Condition:  # noqa: ANN401
    if isinstance(node, correlations.SigmaRuleReference):
        return Test(node.reference, Op.NUMBER, (names.index(node.reference),))
    parts = [_formula(part, names) for part in node.args]
    if isinstance(node, correlations.CorrelationConditionNOT):
        return negate(parts[0])
    return join(isinstance(node, correlations.CorrelationConditionAND), parts)


def _credit(document: Document) -> RuleCredit:
    content = document.content
    if not content.get("title"):
        raise document.fault("the rule has no `title`")
    level = str(content.get("level") or "medium").lower()
    if level not in STRENGTHS:
        raise document.fault(f"`level` must be one of {', '.join(STRENGTHS)}", "level")
    author = ", ".join(_listed(content.get("author"))) or None
    title = " ".join(str(content["title"]).split())
    return RuleCredit(str(content.get("id") or document.name), document.name, title, author, level)


def _techniques(document: Document) -> tuple[str, ...]:
    found = map(_TECHNIQUE.fullmatch, _listed(document.content.get("tags")))
    return tuple(technique[1].upper() for technique in found if technique)


def _presentation(document: Document) -> Presentation:
    ours = _section_of(document, "sshids", _OUR_KEYS) if "sshids" in document.content else {}
    actor, target = (
        None if role not in ours else tuple(name for name in _listed(ours[role]) if name.lower() != "none")
        for role in ("actor", "target")
    )
    if actor == target == ():
        raise document.fault("a finding needs an actor or a target", "sshids", "actor")
    summary = " ".join(str(ours["summary"]).split()) if ours.get("summary") else None
    with _faults(document, "sshids", "summary"):
        placeholders(summary or "")
    behaviour = str(ours.get("behaviour") or document.name.lower().replace("_", "-"))
    return Presentation(behaviour, actor, target, summary, ours.get("examples") or {})


def _section_of(document: Document, name: str, keys: tuple[str, ...]) -> dict[str, Any]:
    for key in document.section(name):
        if key not in keys:
            raise document.fault(f"`{name}` takes {', '.join(keys)}; not `{key}`", name, key)
    return document.section(name)


def _listed(value: object) -> list[str]:
    return [] if value is None else [str(item) for item in (value if isinstance(value, list) else [value])]
